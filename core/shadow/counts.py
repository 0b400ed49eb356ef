"""The counts in `_index.md` and `_meta/state.json`, which follow every write."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from meditate.core.errors import Unreadable
from meditate.core.findings.base import Finding, finding_id
from meditate.core.findings.simple import Fix, unreadable
from meditate.core.markdown import cells, with_cell
from meditate.core.operations import Repair
from meditate.core.shadow import layout
from meditate.core.shadow.reader import ShadowReader
from meditate.core.text import counted
from meditate.core.textfile import Splice, TextFile, decode
from meditate.core.workspace import Workspace

REPAIR = "index"

_TOTALS = re.compile(r"(?i)((?:^>|\|)\s*(Discoveries|Cross-cutting):\s*)\d{1,18}(?=\s*(?:\||$))")
_SHOWN = 40
_UNDER_A_HEADER = re.compile(r"\s*\|[\s:|]*-[\s:|-]*")


class _Row(NamedTuple):
    at: int
    column: int
    file: str
    listed: int


class Counts:
    """What the shadow holds. A file that cannot be read keeps the count that the index gives."""

    def __init__(self, store: ShadowReader) -> None:
        self._store = store
        self._by_file = store.discovery_counts()
        self._index = TextFile.open(store.files, layout.INDEX)
        self._rows = list(self._read_rows())
        listed = {row.file: row.listed for row in self._rows}
        self.total = sum(
            listed.get(file, 0) if count is None else count for file, count in self._by_file.items()
        )

    def _read_rows(self) -> Iterator[_Row]:
        after_count: int | None = 0
        lines = self._index.lines
        for at, line in enumerate(lines):
            row = [cell.strip() for cell in cells(line)] if line.lstrip().startswith("|") else []
            if row and _UNDER_A_HEADER.fullmatch(lines[at + 1] if at + 1 < len(lines) else ""):
                names = [name.strip("*").lower() for name in reversed(row)]
                after_count = names.index("discoveries") if "discoveries" in names else None
            elif after_count is not None and len(row) > after_count + 1:
                # Counted from the end, since a symbol such as `operator|` adds a cell before it.
                column = len(row) - 1 - after_count
                if row[column].isdecimal() and len(row[column]) < 18:
                    yield _Row(at, column, row[0].strip("`").replace("\\", "/"), int(row[column]))

    def index_splices(self, files: Collection[str] | None = None) -> list[Splice]:
        """What is wrong in the totals, and in the rows of these files or of all."""
        lines = self._index.lines
        crosses = sum(map(layout.is_cross, self._store.paths()))
        totals = {"discoveries": self.total, "cross-cutting": crosses}
        splices = []
        for at, line in enumerate(lines[: self._rows[0][0]] if self._rows else lines):
            right = _TOTALS.sub(lambda m: f"{m[1]}{totals[m[2].lower()]}", line)
            if right != line:
                splices.append(Splice(at, at + 1, [right]))
        for at, column, file, listed in self._rows:
            count = self._by_file.get(file)
            if count is not None and count != listed and (files is None or file in files):
                right = with_cell(lines[at], column, str(count))
                splices.append(Splice(at, at + 1, [right]))
        return splices

    def findings(self) -> Iterator[Finding]:
        if splices := self.index_splices():
            before = "\n".join(self._index.lines[splice.start] for splice in splices[:_SHOWN])
            after = "\n".join(splice.lines[0] for splice in splices[:_SHOWN])
            reason = f"The counts on {counted(len(splices), 'line')} are not what the shadow holds."
            yield _fix(layout.INDEX, splices[0].start + 1, reason, before, after)
        stated = read_state(self._store).get("total_discoveries", self.total)
        if stated != self.total:
            reason = f"It counts {stated} discoveries, and the shadow holds {self.total}."
            before, after = (f'"total_discoveries": {count}' for count in (stated, self.total))
            yield _fix(layout.STATE, 1, reason, before, after)

    def write_index(self, work: Workspace, files: Collection[str] | None = None) -> None:
        if splices := self.index_splices(files):
            work.save(self._index.edited(splices))


def check_counts(store: ShadowReader) -> Iterator[Finding]:
    try:
        yield from Counts(store).findings()
    except Unreadable as error:
        yield unreadable(store.name, error)


def _fix(path: str, line: int, reason: str, before: str, after: str) -> Fix:
    return Fix(
        id=finding_id(REPAIR, path),
        store="shadow",
        kind=REPAIR,
        path=path,
        line=line,
        title="Counts are out of date",
        reason=reason,
        safe=True,
        before=before,
        after=after,
        operations=[Repair("shadow", REPAIR, path)],
        label="recount",
    )


def read_state(store: ShadowReader) -> dict[str, Any]:
    data = store.files.read(layout.STATE)
    try:
        state = {} if data is None else json.loads(decode(layout.STATE, data)[0])
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise Unreadable(layout.STATE, f"is not valid JSON on line {line}", line) from None
    if not isinstance(state, dict):
        raise Unreadable(layout.STATE, "is not a JSON object")
    return state


def last_update(store: ShadowReader) -> float:
    """When any tool last updated the shadow; 0 if that is not known."""
    try:
        time = datetime.fromisoformat(str(read_state(store).get("last_update_at")))
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    except (Unreadable, ValueError, OverflowError):
        return 0.0


def follow_write(store: ShadowReader, work: Workspace, edited: Collection[str]) -> None:
    """An index or state that cannot be read is reported by the scan, and does not stop a write."""
    files = {layout.source_of(path) for path in edited}
    with suppress(Unreadable):
        Counts(store).write_index(work, files)
    with suppress(Unreadable):
        write_state(store, work)


def write_state(store: ShadowReader, work: Workspace) -> None:
    if not work.is_file(layout.STATE):
        return
    values = {
        "last_update_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "last_update_type": "meditate",
        "total_discoveries": Counts(store).total,
    }
    wanted = read_state(store) | values
    file = TextFile.open(work, layout.STATE)
    text = file.text
    for name, value in values.items():
        pattern = rf'("{name}"\s*:\s*)(?:"[^"\\]*"|[\w.+-]+)'
        text = re.sub(pattern, rf"\g<1>{json.dumps(value)}", text, count=1)
    if json.loads(text) != wanted:  # a key was missing, or is nested too
        text = json.dumps(wanted, indent=2, ensure_ascii=False)
    work.save(file.edited([Splice(0, len(file.lines), text.split("\n"))]))
