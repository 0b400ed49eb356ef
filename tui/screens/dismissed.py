"""Findings that were rejected for good, and bringing one back."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from textual.binding import BindingType

from meditate.core import api
from meditate.core.dismissals import PATH, Dismissal, read_dismissals, restore
from meditate.core.project import Project
from meditate.core.scope import Scope
from meditate.core.text import shorten
from meditate.tui.drawing.hints import Hint
from meditate.tui.drawing.ink import line, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.modal import bind
from meditate.tui.screens.questions import confirm
from meditate.tui.screens.records import Records


class DismissedScreen(Records[Dismissal]):
    BINDINGS: ClassVar[list[BindingType]] = bind(restore="enter,u")
    when_empty = "No rejection has been written in this project."
    list_share = 2

    def __init__(self, scope: Scope, changed: Callable[[str], None]) -> None:
        super().__init__("Rejected findings", changed)
        self._scope = scope

    def load(self) -> list[Dismissal]:
        return read_dismissals(Project(self._scope.root))[0][::-1]

    def draw_item(self, item: Dismissal) -> Line:
        return line((f"{item.kind:<15} ", self.palette.tone("primary")), item.title)

    async def show_item(self, item: Dismissal) -> None:
        self.page_title = item.path
        fate = f"\n\nIt is kept in {PATH}, and not raised again until one of its texts changes."
        self.pager.show(lambda width: wrap([item.title, (fate, self.palette.tone("muted"))], width))

    def hints(self) -> list[Hint]:
        keys = [Hint("enter", "bring it back", "restore"), Hint("j k", "choose")]
        return [*(keys if self.items else []), *super().hints()]

    async def action_restore(self) -> None:
        if (item := self.chosen) is None:
            return

        def job() -> str:
            label = "rejection taken back"
            api.transact(self._scope, lambda plan: restore(plan.work, {item.id}), label=label)
            return f"Brought back “{shorten(item.title, 40)}”."

        text = f"“{item.title}”\n\nThis takes its line out of {PATH}, so that scans raise it again."
        await self.change(confirm("Bring this finding back?", text, "bring it back"), job)
