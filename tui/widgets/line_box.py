"""One line to type in."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.widgets import Input

from meditate.tui.inert import inert


def in_order(bindings: Iterable[BindingType]) -> list[BindingType]:
    """Without priority, a backspace takes effect after letters that were typed later."""
    return [replace(binding, priority=True) for binding in Binding.make_bindings(bindings)]


class LineBox(Input):
    BINDINGS: ClassVar[list[BindingType]] = in_order(Input.BINDINGS)

    def __init__(self, value: str, placeholder: str) -> None:
        super().__init__(value, placeholder, compact=True, select_on_focus=False)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        return inert(value)
