"""What a set of decisions makes of each entry. The order of the decisions never matters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import Unreadable
from meditate.core.operations import (
    Add,
    Carry,
    Decision,
    EntryOperation,
    Keep,
    Move,
    Remove,
    Repair,
    Rewrite,
    SetNote,
    SetStatus,
)
from meditate.core.text import normalise, shorten

if TYPE_CHECKING:
    from meditate.core.store import Store

_Kind = TypeVar("_Kind", bound=EntryOperation)


@dataclass(slots=True)
class Outcome:
    """What becomes of one entry."""

    entry: Entry
    text: str
    """Its text afterwards, with all that it absorbed folded in."""
    noted: bool
    removed: bool = False
    survivor: EntryKey | None = None
    """The entry that it ends up in, if it was merged away."""
    absorbed: list[Entry] = field(default_factory=list)
    status: str | None = None
    """A status that was set outright, and so wins over merged ones."""
    move: Move | None = None
    rewritten_by: tuple[str, ...] = ()
    decisions: set[str] = field(default_factory=set)

    @property
    def reworded(self) -> bool:
        return normalise(self.text) != self.entry.key.text


@dataclass(slots=True)
class Resolution:
    outcomes: dict[EntryKey, Outcome]
    refused: dict[str, str]
    """The reason for each decision that cannot be written."""
    unconfirmed: set[str]
    """Those of the refused that only lack a person's confirmation."""


def resolve(decisions: Iterable[Decision], stores: Mapping[str, Store]) -> Resolution:
    live = {decision.id: decision for decision in decisions}
    refused: dict[str, str] = {}
    unconfirmed: set[str] = set()
    entries: dict[EntryKey, Entry] = {}
    for decision in live.values():
        if reason := _look_up(decision, stores, entries):
            refused[decision.id] = reason
    while True:
        live = {id: decision for id, decision in live.items() if id not in refused}
        attempt = _Attempt(live, entries, stores)
        outcomes = attempt.outcomes()
        if not attempt.refused:
            return Resolution(outcomes, refused, unconfirmed)
        unconfirmed |= attempt.unconfirmed.keys() - attempt.clashes.keys()
        refused |= attempt.refused


def _look_up(
    decision: Decision, stores: Mapping[str, Store], entries: dict[EntryKey, Entry]
) -> str | None:
    for key in decision.entries():
        try:
            entry = stores[key.store].find(key) if key.store in stores else None
        except Unreadable as error:
            return str(error)
        if entry is None:
            return f"It is stale: “{shorten(key.text)}” has changed or is gone from {key.path}."
        entries[key] = entry
    return None


class _Attempt:
    """One pass over decisions whose entries all exist."""

    def __init__(
        self,
        decisions: Mapping[str, Decision],
        entries: Mapping[EntryKey, Entry],
        stores: Mapping[str, Store],
    ) -> None:
        self.clashes: dict[str, str] = {}
        self.unconfirmed: dict[str, str] = {}
        self._decisions = decisions
        self._entries = entries
        self._stores = stores
        self._merges: dict[EntryKey, list[tuple[str, Remove]]] = defaultdict(list)
        self._others: dict[EntryKey, list[tuple[str, EntryOperation]]] = defaultdict(list)
        for id in sorted(decisions):
            for operation in decisions[id].operations:
                if isinstance(operation, Remove) and operation.into:
                    self._merges[operation.entry].append((id, operation))
                elif not isinstance(operation, Add | Repair):
                    self._others[operation.entry].append((id, operation))

    @property
    def refused(self) -> dict[str, str]:
        return self.unconfirmed | self.clashes

    def outcomes(self) -> dict[EntryKey, Outcome]:
        keys = sorted({key for decision in self._decisions.values() for key in decision.entries()})
        groups: dict[EntryKey, list[EntryKey]] = defaultdict(list)
        outcomes: dict[EntryKey, Outcome] = {}
        for key in keys:
            survivors = self._survivors(key)
            for survivor in survivors:
                groups[survivor].append(key)
            if key in self._merges and survivors:
                entry = self._entries[key]
                ids = {id for id, _ in self._merges[key]}
                outcomes[key] = Outcome(entry, entry.text, False, True, survivors[0], decisions=ids)
                if entry.protected:
                    self._need_confirmation(ids, "delete", entry)
        if not self.clashes:
            for survivor, members in groups.items():
                outcomes[survivor] = self._settle(survivor, members)
        return outcomes

    def _survivors(self, key: EntryKey) -> list[EntryKey]:
        """Where an entry ends up: itself, or each entry that it is merged into."""
        reached: set[EntryKey] = set()
        stack = [key]
        while stack:
            for id, merge in self._merges.get(stack.pop(), ()):
                if merge.into == key:
                    self.clashes[id] = f"“{shorten(key.text)}” would be merged into itself."
                elif merge.into and merge.into not in reached:
                    reached.add(merge.into)
                    stack.append(merge.into)
        return sorted(other for other in reached | {key} if other not in self._merges)

    def _settle(self, key: EntryKey, members: list[EntryKey]) -> Outcome:
        entry = self._entries[key]
        absorbed = [self._entries[member] for member in members if member != key]
        absorbed.sort(key=lambda other: (other.key.path, other.line))
        operations = [pair for member in members for pair in self._others.get(member, ())]
        merged_by = {id for other in absorbed for id, _ in self._merges[other.key]}
        outcome = Outcome(
            entry,
            entry.text,
            noted=any(other.noted for other in [entry, *absorbed]),
            absorbed=absorbed,
            decisions=merged_by | {id for id, _ in operations},
        )

        def of(kind: type[_Kind]) -> list[tuple[str, _Kind]]:
            return [(id, operation) for id, operation in operations if isinstance(operation, kind)]

        superseded = {id for _, rewrite in of(Rewrite) for id in rewrite.supersedes}
        rewrites = [pair for pair in of(Rewrite) if pair[0] not in superseded] or of(Rewrite)
        statuses, moves, deletions = of(SetStatus), of(Move), of(Remove)
        self._agree(entry, "rewritten", [(id, normalise(op.text)) for id, op in rewrites])
        self._agree(entry, "given a status", [(id, op.status) for id, op in statuses])
        self._agree(entry, "moved", [(id, (op.target, op.options)) for id, op in moves])
        if deletions:
            needed = {id for id, _ in [*of(Keep), *rewrites, *moves]} - {id for id, _ in deletions}
            for id in [*needed, *(id for id, _ in deletions)] if needed else []:
                self.clashes[id] = f"“{shorten(entry.text)}” would be both kept and deleted."
        outcome.removed = bool(deletions)
        outcome.status = statuses[0][1].status if statuses else None
        outcome.move = moves[0][1] if moves else None
        outcome.rewritten_by = tuple(id for id, _ in of(Rewrite))
        if notes := of(SetNote):
            outcome.noted = any(note.on for _, note in notes)
        outcome.text = self._fold(entry, absorbed, [rewrite for _, rewrite in rewrites])

        protected = next((other for other in [entry, *absorbed] if other.protected), None)
        if protected:
            refutations = [id for id, op in statuses if op.status == "refuted"]
            self._need_confirmation([id for id, _ in deletions], "delete", protected)
            self._need_confirmation([] if protected.refuted else refutations, "refute", protected)
            if outcome.reworded:
                rewording = [id for id, _ in rewrites] or self._adding_text(entry, absorbed)
                self._need_confirmation(rewording, "reword", protected)
        return outcome

    def _fold(self, entry: Entry, absorbed: list[Entry], rewrites: list[Rewrite]) -> str:
        text = rewrites[0].text if rewrites else entry.text
        covered = {key for rewrite in rewrites for key in (rewrite.entry, *rewrite.covers)}
        covered = covered or {entry.key}
        members = [entry, *absorbed]
        # What a rewrite took out on purpose must not come back through a merge.
        known = [member.text for member in members if member.key in covered]
        for member in members:
            carries = {merge.carry for _, merge in self._merges.get(member.key, ())}
            if member.key not in covered and carries != {Carry.NOTHING}:
                whole = Carry.EVERYTHING in carries
                text = self._stores[entry.key.store].fold(entry, text, member, known, whole)
        return text

    def _adding_text(self, entry: Entry, absorbed: list[Entry]) -> list[str]:
        adding = [other for other in absorbed if self._fold(entry, [other], []) != entry.text]
        return [id for other in adding for id, _ in self._merges[other.key]]

    def _agree(self, entry: Entry, verb: str, wishes: list[tuple[str, object]]) -> None:
        if len({wish for _, wish in wishes}) > 1:
            for id, _ in wishes:
                self.clashes[id] = f"“{shorten(entry.text)}” would be {verb} in two different ways."

    def _need_confirmation(self, ids: Iterable[str], verb: str, entry: Entry) -> None:
        for id in ids:
            if not self._decisions[id].confirmed:
                self.unconfirmed[id] = (
                    f"It would {verb} “{shorten(entry.text)}”, a source: user entry, "
                    "which needs its own confirmation in the reviewer."
                )
