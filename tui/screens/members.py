"""Taking members out of a group, and putting them back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import BindingType

from meditate.core.findings.card import Member
from meditate.tui.drawing.hints import Hint
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.modal import bind
from meditate.tui.screens.picker import Numbered


class MembersDialog(Numbered[frozenset[int]]):
    """Answers with the numbers of the members that were turned round."""

    BINDINGS: ClassVar[list[BindingType]] = bind(turn="space")

    def __init__(self, members: Sequence[Member], show: Callable[[frozenset[int]], object]) -> None:
        super().__init__(len(members))
        self._members = members
        self._show = show
        self._turned: frozenset[int] = frozenset()

    def draw(self, width: int, height: int) -> list[Line]:
        def rows(index: int, width: int) -> list[Line]:
            number, text, included = self._members[index]
            if included != (number in self._turned):
                return self.item(index, "[x] in ", text, width, "success")
            return self.item(index, "[ ] out", text, width, "muted")

        body = self.choices.draw(rows, width - 4, max(self.app.size.height // 2, 3), self.palette)
        hints = [
            Hint(f"1-{min(len(self._members), 9)} space", "in or out", "turn"),
            Hint("enter", "done", "take"),
            Hint("esc", "cancel", "cancel"),
        ]
        return self.box("Members: one that is out stays as it is", body, hints, width, "primary")

    def action_pick(self, index: int) -> None:
        if index < len(self._members):
            self.choices.index = index
            self._turned ^= {self._members[index].number}
            self._show(self._turned)
            self.redraw()

    def action_turn(self) -> None:
        self.action_pick(self.choices.index)

    def action_take(self) -> None:
        self.answer(self._turned)
