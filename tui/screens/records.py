"""A list of things that the project remembers, with the chosen one shown in full beneath."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType

from meditate.core.errors import MeditateError
from meditate.tui.drawing.hints import Hint
from meditate.tui.drawing.ink import frame, line, padded, thumb
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.modal import Sheet, bind
from meditate.tui.screens.questions import Question
from meditate.tui.threads import in_thread, latest
from meditate.tui.widgets.canvas import Canvas
from meditate.tui.widgets.choices import Choices

Item = TypeVar("Item")


class Records(Sheet[None], Generic[Item]):
    BINDINGS: ClassVar[list[BindingType]] = bind(cancel="q")
    when_empty = ""
    page_title = ""
    list_share = 3
    """The list takes at most one part in this many of the height."""

    def __init__(self, heading: str, changed: Callable[[str], None]) -> None:
        """`changed` is told, in a sentence, of each change to the project."""
        super().__init__(heading)
        self.items: Sequence[Item] = ()
        self._changed = changed
        self._choices = Choices()
        self._loaded = False
        self._list_height = 0

    def load(self) -> Sequence[Item]:
        """Runs in a thread."""
        raise NotImplementedError

    def draw_item(self, item: Item) -> Line:
        raise NotImplementedError

    async def show_item(self, item: Item) -> None:
        raise NotImplementedError

    @property
    def chosen(self) -> Item | None:
        return self.items[self._choices.index] if self.items else None

    def compose(self) -> ComposeResult:
        yield Canvas(self.draw, "sheet", self._wheel)

    def on_mount(self) -> None:
        self.run_worker(self._reload())

    def draw(self, width: int, height: int) -> list[Line]:
        palette, count = self.palette, len(self.items)
        rows = max(min(count, height // self.list_share), 1)
        body = self._choices.draw(
            lambda index, _: [self.draw_item(self.items[index])], width - 2, rows, palette
        )
        body = body or [line(f" {self.when_empty if self._loaded else 'Reading…'}")]
        title = line((self.heading, palette.strong("primary")))
        scroll = thumb(self._choices.index * (count - rows) // max(count - 1, 1), rows, count)
        top = frame(
            padded(body, rows), width, palette.tone("faint"), title, thumb=scroll, padding=0
        )
        self._list_height = len(top)
        foot = self.draw_foot(width, self.pager.length(width - 4) > height - len(top) - 3)
        room = height - len(top) - len(foot)
        page = self.draw_page(self.page_title, width, room) if count else padded([], room)
        return [*top, *page, *foot]

    def scrolling_hint(self) -> Hint:
        return Hint("J K", "scroll", "page_down")

    def action_down(self) -> None:
        self.action_pick(self._choices.index + 1)

    def action_up(self) -> None:
        self.action_pick(self._choices.index - 1)

    def action_pick(self, index: int) -> None:
        self._choices.move(index - self._choices.index)
        latest(self, "item", self._show_chosen)
        self.say("")

    async def change(self, question: Question, job: Callable[[], str]) -> None:
        """Ask, then run a job that changes the project and says what it did."""

        def answered(answer: str | None) -> None:
            if answer:
                self.writing = True
                self.run_worker(self._change(job))

        if not self.writing:
            await self.app.push_screen(question, answered)

    async def _change(self, job: Callable[[], str]) -> None:
        try:
            sentence = await in_thread(job)
        except MeditateError as error:
            self.say(str(error), "error")
        else:
            self._changed(sentence)
            self.say(sentence, "success")
            await self._reload()
        finally:
            self.writing = False

    async def _reload(self) -> None:
        try:
            self.items = await in_thread(self.load)
        except MeditateError as error:
            self.say(str(error), "error")
        self._loaded = True
        self._choices.count = len(self.items)
        self._choices.move(0)
        await self._show_chosen()

    async def _show_chosen(self) -> None:
        try:
            if self.chosen is not None:
                await self.show_item(self.chosen)
        except MeditateError as error:
            self.pager.show(lambda width: ())
            self.say(str(error), "error")
        self.redraw()

    def _wheel(self, lines: int, y: int) -> None:
        if y < self._list_height:
            self.action_pick(self._choices.index + lines // abs(lines))
        else:
            self.pager.scroll(lines)
