"""Widgets that draw their own lines, so that a key press needs no layout and parses no markup."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, cast

from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from meditate.tui.drawing.ink import BLANK, fit, padded, thumb
from meditate.tui.drawing.lines import Line
from meditate.tui.themes import Palette

if TYPE_CHECKING:
    from meditate.tui.app import ReviewApp

WHEEL_LINES = 3
_LOOK_AHEAD = 300


class Canvas(Widget):
    """Shows what `draw(width, height)` gives. With `height: auto` it is as tall as that."""

    ALLOW_SELECT = False

    def __init__(
        self,
        draw: Callable[[int, int], Sequence[Line]],
        id: str,
        wheel: Callable[[int, int], None] | None = None,
    ) -> None:
        """`wheel` gets the lines to scroll by and the row under the pointer."""
        super().__init__(id=id)
        self._paint = draw
        self._wheel = wheel
        self._painted: tuple[tuple[int, int], Sequence[Line]] | None = None

    @property
    def palette(self) -> Palette:
        return cast("ReviewApp", self.app).palette

    @property
    def _grows(self) -> bool:
        return bool(self.styles.height and self.styles.height.is_auto)

    def redraw(self) -> None:
        """Only the rows that differ are sent to the terminal."""
        before, self._painted = self._painted, None
        if before is None or not self.size.width:
            self.refresh(layout=self._grows)
            return
        (width, height), old = before
        new = self._lines(width, height)
        if len(new) != len(old):
            self.refresh(layout=self._grows)
        elif rows := [Region(0, y, width, 1) for y, row in enumerate(new) if row != old[y]]:
            self.refresh(*rows)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width, 0))

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        lines = self._lines(width, 0 if self._grows else height)
        row = lines[y] if y < len(lines) else BLANK
        return Strip(fit(row.crop(0, width), width).on(self.palette.base).segments, width)

    def _lines(self, width: int, height: int) -> Sequence[Line]:
        if self._painted is None or self._painted[0] != (width, height):
            self._painted = (width, height), self._paint(width, height)
        return self._painted[1]

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.app.run_action(action, self.screen)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        if self._wheel:
            self._wheel(WHEEL_LINES, event.y)
            self.redraw()

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        if self._wheel:
            self._wheel(-WHEEL_LINES, event.y)
            self.redraw()


class Pager:
    """A window on some lines, which are drawn only as they come near it."""

    def __init__(self, draw: Callable[[int], Iterable[Line]] = lambda width: ()) -> None:
        self.offset = 0
        self.height = 1
        self.show(draw)

    def show(self, draw: Callable[[int], Iterable[Line]], from_top: bool = True) -> None:
        self._draw = draw
        self._width = -1
        self._lines: list[Line] = []
        self._rest: Iterator[Line] = iter(())
        self.offset = 0 if from_top else self.offset

    def forget(self) -> None:
        self.show(self._draw, from_top=False)

    def scroll(self, lines: int) -> None:
        self.offset = max(self.offset + lines, 0)

    def length(self, width: int) -> int:
        """At least this many lines; exact once the window is near the end."""
        if width != self._width:
            self._width, self._lines, self._rest = width, [], iter(self._draw(width))
        self._lines += islice(self._rest, max(self.offset + _LOOK_AHEAD - len(self._lines), 0))
        return len(self._lines)

    def window(self, width: int, height: int) -> list[Line]:
        self.height = height
        self.offset = max(min(self.offset, self.length(width) - height), 0)
        return padded(self._lines[self.offset : self.offset + height], height)

    @property
    def thumb(self) -> range:
        return thumb(self.offset, self.height, len(self._lines))

    @property
    def has_more(self) -> bool:
        return self.offset + self.height < len(self._lines)
