"""The JSON Lines files under `.meditate/`, which a team can commit."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from meditate.core.project import Project
from meditate.core.textfile import Splice, TextFile
from meditate.core.workspace import Workspace

Record = dict[str, Any]


def _numbered(file: TextFile) -> Iterator[tuple[int, Record | None]]:
    for index, line in enumerate(file.lines):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                record = None
            yield index, record if isinstance(record, dict) else None


def read_records(files: Project, path: str) -> tuple[list[Record], list[int]]:
    """The records, and the numbers of the lines that hold none."""
    lines = list(_numbered(TextFile.open(files, path)))
    return [r for _, r in lines if r is not None], [i + 1 for i, r in lines if r is None]


def change_records(
    work: Workspace, path: str, drop: Callable[[Record], bool], add: Iterable[Record] = ()
) -> None:
    """Lines that this version cannot read stay as they are."""
    file = TextFile.open(work, path)
    dropped = [Splice(i, i + 1) for i, record in _numbered(file) if record and drop(record)]
    added = [json.dumps(record, ensure_ascii=False) for record in add]
    if dropped or added:
        file = file.edited(dropped).appended(added)
        work.write(path, file.encode() if file.lines else None)
