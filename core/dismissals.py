"""Findings that a person rejected. They are not raised again until one of their texts changes."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

from meditate.core.operations import Decision
from meditate.core.project import Project
from meditate.core.records import change_records, read_records
from meditate.core.text import digest, shorten
from meditate.core.workspace import Workspace

PATH = ".meditate/dismissed.jsonl"


class Dismissal(NamedTuple):
    id: str
    kind: str
    path: str
    title: str
    pairs: tuple[str, ...]
    """So that the same entries do not come back in a group with other members."""


def read_dismissals(files: Project) -> tuple[list[Dismissal], list[int]]:
    """The dismissals, and the numbers of the lines that cannot be read."""
    records, broken = read_records(files, PATH)
    dismissals = []
    for record in records:
        pairs = record.get("pairs")
        texts = [str(record.get(name, "")) for name in ("id", "kind", "path", "title")]
        listed = tuple(map(str, pairs)) if isinstance(pairs, list) else ()
        dismissals.append(Dismissal(texts[0], texts[1], texts[2], texts[3], listed))
    return dismissals, broken


def dismiss(work: Workspace, decisions: Iterable[Decision]) -> None:
    new = {}
    for decision in sorted(decisions, key=lambda decision: (decision.path, decision.id)):
        if decision.rejects or decision.dismissed:
            id = decision.id if decision.rejects else digest(*decision.dismissed)
            title = shorten(decision.title, 100)
            new[id] = Dismissal(id, decision.kind, decision.path, title, decision.dismissed)
    if new:
        records = [dismissal._asdict() for dismissal in new.values()]
        change_records(work, PATH, lambda record: str(record.get("id")) in new, records)


def restore(work: Workspace, ids: Collection[str]) -> None:
    change_records(work, PATH, lambda record: str(record.get("id", "")) in ids)
