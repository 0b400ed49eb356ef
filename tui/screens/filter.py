"""The filter, which takes effect as it is typed."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.widgets import Input

from meditate.tui.drawing.hints import Hint, flow
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.modal import Modal, bind
from meditate.tui.widgets.canvas import Canvas
from meditate.tui.widgets.line_box import LineBox


class FilterDialog(Modal[str]):
    BINDINGS: ClassVar[list[BindingType]] = bind(take="enter,down")

    def __init__(self, text: str, apply: Callable[[str], None]) -> None:
        super().__init__()
        self._before = self._used = text
        self._apply = apply
        self._box = LineBox(text, "words, kind:conflict, state:open, store:memory, path:src, -word")

    def compose(self) -> ComposeResult:
        with Vertical(id="form") as form:
            form.border_title = "Filter"
            yield self._box
            yield Canvas(self._draw, "rows")

    def on_mount(self) -> None:
        self.set_focus(self._box)

    def _draw(self, width: int, height: int) -> list[Line]:
        hints = [Hint("enter", "keep", "take"), Hint("esc", "cancel", "cancel")]
        return flow(hints, width, self.palette)

    def on_input_changed(self, event: Input.Changed) -> None:
        if self.app.screen is self and event.value == self._box.value:
            self._use(event.value)

    def _use(self, text: str) -> None:
        if text != self._used:
            self._used = text
            self._apply(text)

    def action_take(self) -> None:
        self._use(self._box.value)
        self.answer(self._box.value)

    def action_cancel(self) -> None:
        self._use(self._before)
        self.answer(None)
