"""`meditate undo` and `meditate history`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from meditate.tui.commands.options import finish_interrupted_write, path_argument
from meditate.tui.commands.output import say, warn

if TYPE_CHECKING:
    from meditate.core.project import Project

_PATHS_SHOWN = 5


@click.command()
@path_argument
@click.option("--id", "number", type=int, help="Revert this write of `history`, not the last.")
def undo(path: str | None, number: int | None) -> int:
    """Revert the last write, byte for byte."""
    from meditate.core.text import counted
    from meditate.core.write import history as journal

    # It recovers by itself: an interrupted write is the last one, and no earlier one is meant.
    record = journal.undo(_project(path), number)
    if record.notice:
        warn(record.notice)
    files = counted(len(record.paths), "file")
    say(f"Undid write {record.id} ({record.label}); {files} restored.")
    return 0


@click.command()
@path_argument
def history(path: str | None) -> int:
    """List past writes, newest first."""
    from meditate.core.write import history as journal

    project = _project(path)
    finish_interrupted_write(project.root)
    records = journal.history(project)
    for record in records:
        time = record.time.astimezone().strftime("%Y-%m-%d %H:%M")
        say(f"{record.id:>4}  {time}  {record.label}{'  (undone)' if record.undone else ''}")
        for changed in record.paths[:_PATHS_SHOWN]:
            say(f"      {changed}")
        if len(record.paths) > _PATHS_SHOWN:
            say(f"      and {len(record.paths) - _PATHS_SHOWN} more")
    if not records:
        say("Nothing has been written here yet.")
    return 0


def _project(path: str | None) -> Project:
    from pathlib import Path

    from meditate.core.project import Project
    from meditate.core.stores import locate

    return Project(locate(Path(path) if path else None).root)
