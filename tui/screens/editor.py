"""Editing a result or a claim, with the finding above following every key."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import TextArea

from meditate.core.findings.card import Card, Field, Note
from meditate.tui.drawing.card import draw_notes
from meditate.tui.drawing.hints import Hint, flow
from meditate.tui.drawing.lines import Line
from meditate.tui.inert import inert
from meditate.tui.screens.modal import Modal, bind
from meditate.tui.widgets.canvas import Canvas
from meditate.tui.widgets.line_box import in_order

_NOTE_ROWS = 3


class TextBox(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = in_order(TextArea.BINDINGS)

    def __init__(self, field: Field) -> None:
        super().__init__(field.text, highlight_cursor_line=False)
        self.border_title = Content(inert(field.label))
        self.cursor_blink = False
        self.at_first = self.text

    def get_line(self, line_index: int) -> Text:
        """One stand-in for each unsafe character, while the text itself keeps them."""
        text = self.document.get_line(line_index)
        if not text.isprintable():
            text = "".join(c if c == "\t" or inert(c) == c else "�" for c in text)
        return Text(text, end="", no_wrap=True)


class Editor(Modal[Mapping[str, str]]):
    """Answers with the fields that were changed."""

    BINDINGS: ClassVar[list[BindingType]] = bind(
        take="ctrl+s", enter="enter", new_line="ctrl+j,shift+enter", other="tab,shift+tab"
    )

    def __init__(self, fields: Sequence[Field], show: Callable[[Mapping[str, str]], Card]) -> None:
        super().__init__()
        self._boxes = {field.name: TextBox(field) for field in fields}
        self._show = show
        self._is_block = any("\n" in field.text for field in fields)
        self._notes: list[Note] = []

    def compose(self) -> ComposeResult:
        with Vertical(id="editor", classes="several" if len(self._boxes) > 1 else ""):
            yield from self._boxes.values()
            yield Canvas(self._draw, "rows")

    def on_mount(self) -> None:
        for box in self._boxes.values():
            box.move_cursor(box.document.end)
        self.set_focus(next(iter(self._boxes.values())))

    @property
    def _changed(self) -> dict[str, str]:
        return {name: box.text for name, box in self._boxes.items() if box.text != box.at_first}

    def on_text_area_changed(self) -> None:
        if self.app.screen is self:
            card = self._show(self._changed)
            warnings = [note for note in card.notes if note.level == "warning"]
            self._notes = [Note(card.moot, "warning")] if card.moot else warnings
            self.redraw()

    def _draw(self, width: int, height: int) -> list[Line]:
        hints = [
            Hint("ctrl+s" if self._is_block else "enter", "accept this text", "take"),
            *([Hint("tab", "other field", "other")] if len(self._boxes) > 1 else []),
            Hint("ctrl+z", "undo typing"),
            Hint("esc", "cancel", "cancel"),
        ]
        notes = draw_notes(self._notes, width, self.palette)[:_NOTE_ROWS]
        return [*notes, *flow(hints, width, self.palette)]

    def can_leave(self) -> bool:
        if self._changed:
            self._notes = [Note("Accept or cancel this edit before you quit.", "warning")]
            self.redraw()
        return not self._changed

    def action_take(self) -> None:
        if all(text.strip() for text in self._changed.values()):
            self.answer(self._changed)
        else:
            self._notes = [Note("The text is empty. To delete an entry, cancel first.", "warning")]
            self.redraw()

    def action_enter(self) -> None:
        if self._is_block:
            self.action_new_line()
        else:
            self.action_take()

    def action_new_line(self) -> None:
        if isinstance(self.focused, TextBox):
            self.focused.insert("\n", maintain_selection_offset=False)

    def action_other(self) -> None:
        self.focus_next(TextBox)
