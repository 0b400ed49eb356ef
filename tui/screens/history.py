"""Past writes: each one's diff, and undoing it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType

from meditate.core.project import Project
from meditate.core.text import counted
from meditate.core.write.history import Record, changes_of, history, undo
from meditate.tui.drawing.diff import draw_diffs, file_diffs
from meditate.tui.drawing.hints import Hint
from meditate.tui.drawing.ink import line
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.modal import bind
from meditate.tui.screens.questions import confirm
from meditate.tui.screens.records import Records
from meditate.tui.threads import in_thread


def when(record: Record) -> str:
    return f"{record.time.astimezone():%Y-%m-%d %H:%M}"


class HistoryScreen(Records[Record]):
    BINDINGS: ClassVar[list[BindingType]] = bind(undo="u")
    when_empty = "Nothing has been written in this project yet."
    page_title = "What it changed"
    list_share = 4

    def __init__(self, root: Path, changed: Callable[[str], None]) -> None:
        super().__init__("History", changed)
        self._project = Project(root)

    def load(self) -> list[Record]:
        return history(self._project)

    def draw_item(self, item: Record) -> Line:
        muted = self.palette.tone("muted")
        return line(
            (f"{item.id:>3}  ", self.palette.strong("accent")),
            (f"{when(item)}  {counted(len(item.paths), 'file'):<9} ", muted),
            ("undone  " if item.undone else "", self.palette.tone("warning")),
            (item.label, muted) if item.undone else item.label,
        )

    async def show_item(self, item: Record) -> None:
        diffs = await in_thread(lambda: file_diffs(changes_of(self._project, item)))
        self.pager.show(lambda width: draw_diffs(diffs, width, self.palette))

    def hints(self) -> list[Hint]:
        can_undo = self.chosen and not self.chosen.undone
        keys = [Hint("u", "undo this write", "undo")] if can_undo else []
        return [*keys, *([Hint("j k", "choose")] if self.items[1:] else []), *super().hints()]

    async def action_undo(self) -> None:
        record = self.chosen
        if record is None or record.undone:
            return
        files = counted(len(record.paths), "file")

        def job() -> str:
            notice = undo(self._project, record.id).notice
            return f"Undid write {record.id}, restoring {files}. {notice or ''}".strip()

        text = f"This restores {files}, byte for byte. If one has changed since, none is touched."
        await self.change(confirm(f"Undo write {record.id}?", text, "undo it"), job)
