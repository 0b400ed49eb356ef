"""Conflicts left for later. The note marks each claim; a record says which two belong together."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from heapq import nlargest

from meditate.core.entry import Entry, EntryKey, pair_id
from meditate.core.errors import Unreadable
from meditate.core.findings.base import Finding, finding_id, located
from meditate.core.findings.conflict import conflict
from meditate.core.findings.simple import Fix
from meditate.core.operations import Decision, SetNote
from meditate.core.project import Project
from meditate.core.records import change_records, read_records
from meditate.core.resolve import Outcome
from meditate.core.text import UNRESOLVED_NOTE, normalise, overlap
from meditate.core.workspace import Workspace

PATH = ".meditate/escalated.jsonl"
QUESTION = "Both claims have evidence. Which behavior is correct?"
_NEIGHBOURS = 20

EntryPair = tuple[Entry, Entry]


def _name(key: EntryKey) -> str:
    return pair_id(key, key)


def open_pairs(files: Project, entries: Iterable[Entry]) -> tuple[list[EntryPair], list[Entry]]:
    """The escalated pairs, and the noted entries that have no partner."""
    noted = {_name(entry.key): entry for entry in entries if entry.noted}
    pairs: dict[str, EntryPair] = {}
    with suppress(Unreadable):
        for record in read_records(files, PATH)[0] if noted else ():
            a, b = (noted.get(str(record.get(side))) for side in "ab")
            if a and b and a is not b:
                pairs[pair_id(a.key, b.key)] = (a, b)
    # Notes that an agent wrote have no record: their partner is the likeliest noted entry.
    paired = {entry for pair in pairs.values() for entry in pair}
    ordered = list(noted.values())
    alone = []
    for position, entry in enumerate(ordered):
        if entry in paired:
            continue
        near = ordered[max(position - _NEIGHBOURS, 0) : position + _NEIGHBOURS]
        others = [o for o in near if o is not entry and _could_pair(entry, o, o in paired)]
        for partner in nlargest(1, others, key=lambda o: _fit(entry, o, o in paired)):
            pairs[pair_id(entry.key, partner.key)] = (entry, partner)
            paired |= {entry, partner}
        if not others:
            alone.append(entry)
    return [_in_order(*pair) for pair in pairs.values()], alone


def _could_pair(entry: Entry, other: Entry, taken: bool) -> bool:
    together = entry.key.place == other.key.place
    return together or (not taken and overlap(entry.text, other.text) > 0)


def _fit(entry: Entry, other: Entry, taken: bool) -> tuple[bool, bool, float]:
    return entry.key.place == other.key.place, not taken, overlap(entry.text, other.text)


def _in_order(a: Entry, b: Entry) -> EntryPair:
    return (a, b) if (a.key.path, a.line) <= (b.key.path, b.line) else (b, a)


def escalated_findings(pairs: Sequence[EntryPair], alone: Sequence[Entry]) -> Iterator[Finding]:
    for a, b in pairs:
        yield replace(conflict(a, b, f"Escalated earlier. {QUESTION}"), escalated=True)
    for entry in alone:
        yield Fix(
            id=finding_id("conflict", entry),
            kind="conflict",
            reason="It is noted as an unresolved conflict, but no other entry is.",
            entries=(entry,),
            escalated=True,
            before=f"{entry.text} {UNRESOLVED_NOTE}",
            after=entry.text,
            operations=[SetNote(entry.key, entry.key, False)],
            label="remove the note",
            **located(entry),
        )


def settle_notes(
    work: Workspace,
    before: Sequence[EntryPair],
    decisions: Sequence[Decision],
    outcomes: dict[EntryKey, Outcome],
    entries: Mapping[EntryKey, Entry],
) -> None:
    """Leave the note on exactly the entries that are still in an open escalation."""

    def final(key: EntryKey) -> Outcome:
        entry = entries[key]
        outcome = outcomes.get(key) or Outcome(entry, entry.text, entry.noted)
        return outcomes[outcome.survivor] if outcome.survivor else outcome

    notes = [op for decision in decisions for op in decision.operations if isinstance(op, SetNote)]
    closed = {pair_id(note.entry, note.partner) for note in notes if not note.on}
    touched = [(a.key, b.key) for a, b in before if a.key in outcomes or b.key in outcomes]
    untouched = [(a, b) for a, b in before if a.key not in outcomes and b.key not in outcomes]
    still_noted = {entry.key for pair in untouched for entry in pair}
    records: dict[tuple[str, str], None] = {}
    involved: dict[EntryKey, Outcome] = {}
    for a, b in [*touched, *((note.entry, note.partner) for note in notes if note.on)]:
        sides = (final(a), final(b))
        involved |= {side.entry.key: side for side in sides}
        over = any(side.removed or side.status == "refuted" for side in sides)
        if not over and pair_id(a, b) not in closed and sides[0].entry is not sides[1].entry:
            still_noted |= {side.entry.key for side in sides}
            first, second = sorted(_name(_key_afterwards(side)) for side in sides)
            records[first, second] = None
        causes = sides[0].decisions | sides[1].decisions
        for side in sides:
            side.decisions = side.decisions or causes
    for key, outcome in involved.items():
        outcome.noted = key in still_noted
        if outcome.noted != outcome.entry.noted:
            outcomes.setdefault(key, outcome)
    if involved:
        stale = {tuple(sorted((_name(a), _name(b)))) for a, b in touched} | records.keys()
        new = [{"a": a, "b": b} for a, b in sorted(records)]
        change_records(work, PATH, lambda r: (str(r.get("a")), str(r.get("b"))) in stale, new)


def _key_afterwards(outcome: Outcome) -> EntryKey:
    key = outcome.entry.key._replace(text=normalise(outcome.text))
    if outcome.move:
        path, section = outcome.move.target
        return key._replace(path=path, heading=section, parent="")
    return key
