"""What the index should say, where that differs from what it says."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from meditate.core.operations import Repair
from meditate.core.shadow.dreams.archive import Archive
from meditate.core.shadow.dreams.dream import Dream, split_id
from meditate.core.shadow.dreams.lineage import find_parent
from meditate.core.shadow.dreams.table import (
    INDEX,
    Row,
    as_cell,
    bare,
    has_note,
    is_unknown,
    with_note,
    without_note,
)


class Change(StrEnum):
    ADD = "dream-add"
    REMOVE = "dream-remove"
    FILL = "dream-fill"
    PARENT = "dream-parent"
    NOTE = "stale-patch"


class Fault(NamedTuple):
    id: str
    """The dream's."""
    row: Row | None
    summary: str
    reason: str
    change: Change | None = None
    """None if only a person can mend it."""
    values: Mapping[str, str] = {}
    advice: str = ""

    @property
    def repair(self) -> Repair:
        """It holds the new cells, so that nothing is written but what was shown."""
        about = self.row.cells if self.row and self.change is Change.REMOVE else ()
        cells = (f"{column}={value}" for column, value in self.values.items())
        return Repair("shadow", str(self.change), INDEX, (self.id, *cells, *about))


def faults(archive: Archive, ids: set[str]) -> Iterator[Fault]:
    """Those of the given dreams and rows."""
    if archive.error:
        return
    for id in sorted(ids):
        dream, rows = archive.dreams.get(id), archive.rows.get(id, [])
        if dream is None:
            if id[:1].isalnum() and not is_unknown(id):  # not a placeholder such as “_none yet_”
                reason = f"The index lists {id}, but there is no such folder."
                for row in rows:
                    yield Fault(id, row, "row without a folder", reason, Change.REMOVE)
        elif dream.usable and rows:
            yield from _repeats(rows)
            yield from _of_row(archive, dream, rows[0])
        elif dream.usable:
            yield _missing_row(archive, dream)


def _missing_row(archive: Archive, dream: Dream) -> Fault:
    summary, reason = "missing row", f"The folder {dream.id} has no row in the index."
    if bare(as_cell(dream.id)) != dream.id:
        advice = "Its name cannot stand in a table. Rename the folder, then scan again."
        return Fault(dream.id, None, summary, reason, advice=advice)
    verdict = dream.verdict()
    parent = find_parent(archive, dream, "")
    values = {
        "dream_id": dream.id,
        "category": dream.category() or "unknown",
        "verdict": verdict.value if verdict else "unknown",
        "title": dream.title(manifest_first=True) or split_id(dream.id)[1],
        "branch": dream.stated("branch") or "unknown",
        "parent": parent.branch or archive.trunk,
        "tip_commit": dream.stated("tip_commit") or "unknown",
    }
    if archive.commits_behind(dream) > archive.max_commits_behind:
        values["title"] = with_note(values["title"])
    return Fault(dream.id, None, summary, reason, Change.ADD, values)


def _repeats(rows: list[Row]) -> Iterator[Fault]:
    seen = {tuple(rows[0].cells)}
    for row in rows[1:]:
        if tuple(row.cells) in seen:
            reason = f"The index has the same row for {row.id} twice."
            yield Fault(row.id, row, "repeated row", reason, Change.REMOVE)
        else:
            reason = f"The index has rows for {row.id} that differ."
            yield Fault(row.id, row, "second row", reason, advice="Delete the one that is wrong.")
        seen.add(tuple(row.cells))


def _of_row(archive: Archive, dream: Dream, row: Row) -> Iterator[Fault]:
    id = dream.id
    if not row.aligned:
        reason = f"The row of {id} has {len(row.cells)} cells, not {len(row.columns)}."
        advice = "Mend the row by hand; a bar in a title is the usual cause."
        yield Fault(id, row, "malformed row", reason, advice=advice)
        return
    found = {"category": dream.category, "title": dream.title}
    wanting = [c for c in ("category", "verdict", "title") if _is_wanting(dream, row, c)]
    values = {column: found[column]() for column in wanting if column in found}
    source = ""
    if "verdict" in wanting and (verdict := dream.verdict()):
        values["verdict"], source = verdict.value, f"; the verdict is from {verdict.source}"
    if _is_wanting(dream, row, "branch"):
        values["branch"] = dream.stated("branch")
    parent = find_parent(archive, dream, row.cell("parent")) if "parent" in row.columns else None
    if parent and parent.branch != bare(row.cell("parent")):
        values["parent"] = parent.branch
    values = {column: values[column] for column in row.columns if values.get(column)}
    if values:
        reason = f"The row of {id} lacks the {_listed(list(values))} that its files give{source}."
        yield Fault(id, row, _listed(list(values)), reason, Change.FILL, values)
    left = [c for c in wanting if c not in values and is_unknown(without_note(row.cell(c)))]
    if left and dream.has_report:
        reason = f"Neither the index nor the files of {id} give its {_listed(left)}."
        advice = f"Read {dream.report_path} and fill in the row."
        yield Fault(id, row, f"no {_listed(left)}", reason, advice=advice)
    if parent and parent.guesses:
        yield _guess(archive, row, parent.guesses)
    if "title" in row.columns and not has_note(row.cell("title")):
        behind = archive.commits_behind(dream)
        if behind > archive.max_commits_behind:
            reason = f"The base commit of {id} is {behind:,} commits behind HEAD."
            yield Fault(id, row, "old patch", reason, Change.NOTE)


def _guess(archive: Archive, row: Row, guesses: tuple[str, ...]) -> Fault:
    if len(guesses) > 1:
        more = [f"{len(guesses) - 4} more"] * (len(guesses) > 4)
        others = _listed([*guesses[:4], *more], "or")
        reason = f"By its slug, {row.id} may build on {others}."
        advice = "Put the right one's branch in the parent cell, or dismiss this."
        return Fault(row.id, row, "unclear parent", reason, advice=advice)
    reason = f"By its slug, {row.id} builds on {guesses[0]}."
    values = {"parent": archive.branch_of(guesses[0])}
    advice = "This is a guess from the names alone."
    return Fault(row.id, row, "likely parent", reason, Change.PARENT, values, advice)


def _is_wanting(dream: Dream, row: Row, column: str) -> bool:
    is_empty = dream.is_generic if column == "title" else is_unknown
    return column in row.columns and is_empty(row.cell(column))


def _listed(words: list[str], joint: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else words[0]
