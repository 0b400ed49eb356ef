"""What every screen above the review shares."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen

from meditate.tui.drawing.hints import Hint, flow
from meditate.tui.drawing.ink import BLANK, fit, frame, line, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.themes import Palette
from meditate.tui.widgets.canvas import Canvas, Pager

if TYPE_CHECKING:
    from meditate.tui.app import ReviewApp

Answer = TypeVar("Answer")


def bind(**actions: str) -> list[BindingType]:
    """Each action's keys. With priority, keys take effect in the order in which they were typed."""
    return [Binding(keys, action, show=False, priority=True) for action, keys in actions.items()]


class Modal(ModalScreen[Answer]):
    """Cancelling it answers None."""

    BINDINGS: ClassVar[list[BindingType]] = bind(cancel="escape")
    ALLOW_SELECT = False
    writing = False
    """While the project is being changed, the screen cannot be left."""

    @property
    def palette(self) -> Palette:
        return cast("ReviewApp", self.app).palette

    def answer(self, answer: Answer | None) -> None:
        if self.app.screen is self:
            self.dismiss(answer)

    def can_leave(self) -> bool:
        """Whether quitting may close it. If not, it says why."""
        return not self.writing

    def action_cancel(self) -> None:
        if not self.writing:
            self.answer(None)

    def redraw(self) -> None:
        for canvas in self.query(Canvas):
            canvas.redraw()

    def box(
        self, title: str, body: Sequence[Line], hints: Sequence[Hint], width: int, tone: str
    ) -> list[Line]:
        """A dialog's frame. The body is drawn 4 cells narrower."""
        keys = flow(hints, width - 4, self.palette)
        body = body[: max(self.app.size.height - len(keys) - 3, 1)]
        heading = line((title, self.palette.strong(tone)))
        return frame([*body, BLANK, *keys], width, self.palette.tone(tone), heading)


class Sheet(Modal[Answer]):
    """The whole screen: a title, lines that scroll, and keys."""

    BINDINGS: ClassVar[list[BindingType]] = bind(
        down="j,down",
        up="k,up",
        page_down="space,pagedown,J,ctrl+d",
        page_up="b,pageup,K,ctrl+u",
        top="g,home",
        bottom="G,end",
    )

    def __init__(
        self,
        heading: str,
        draw: Callable[[int, Palette], Iterable[Line]] = lambda width, palette: (),
    ) -> None:
        super().__init__()
        self.heading = heading
        self.message = ("", "")
        self.pager = Pager(lambda width: draw(width, self.palette))

    def compose(self) -> ComposeResult:
        yield Canvas(self.draw, "sheet", lambda lines, y: self.pager.scroll(lines))

    def hints(self) -> list[Hint]:
        return [Hint("esc", "back", "cancel")]

    def scrolling_hint(self) -> Hint:
        return Hint("j k space", "scroll", "page_down")

    def draw(self, width: int, height: int) -> list[Line]:
        foot = self.draw_foot(width, scrolls=self.pager.length(width - 4) > height - 3)
        return [*self.draw_page(self.heading, width, height - len(foot)), *foot]

    def draw_page(self, title: str, width: int, height: int) -> list[Line]:
        palette = self.palette
        body = self.pager.window(width - 4, max(height - 2, 1))
        more = line(("▼ more" if self.pager.has_more else "", palette.strong("warning")))
        heading = line((title, palette.strong("primary")))
        return frame(body, width, palette.tone("faint"), heading, more, self.pager.thumb)

    def draw_foot(self, width: int, scrolls: bool) -> list[Line]:
        text, tone = self.message
        message = wrap([(f" {text}", self.palette.strong(tone))], width - 1, 1) if text else []
        hints = [*self.hints(), *([self.scrolling_hint()] if scrolls else [])]
        keys = [fit(line(" ") + row, width) for row in flow(hints, width - 2, self.palette)]
        return [*message, *(row.on(self.palette.bar) for row in keys)]

    def say(self, text: str, tone: str = "muted") -> None:
        self.message = (text, tone)
        self.redraw()

    def _scroll(self, lines: int) -> None:
        self.pager.scroll(lines)
        self.redraw()

    def action_down(self) -> None:
        self._scroll(1)

    def action_up(self) -> None:
        self._scroll(-1)

    def action_page_down(self) -> None:
        self._scroll(max(self.pager.height - 2, 1))

    def action_page_up(self) -> None:
        self._scroll(-max(self.pager.height - 2, 1))

    def action_top(self) -> None:
        self._scroll(-self.pager.offset)

    def action_bottom(self) -> None:
        self._scroll(sys.maxsize // 4 - self.pager.offset)
