"""Unwritten decisions, and entries as they would be with those decisions in effect."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import Unreadable
from meditate.core.operations import Decision, Operation
from meditate.core.resolve import Outcome, Resolution, resolve

if TYPE_CHECKING:
    from meditate.core.store import Store


class Ledger:
    """Answers in time that depends on the decisions that share entries, not on all of them."""

    def __init__(self, stores: Mapping[str, Store], decisions: Iterable[Decision] = ()) -> None:
        self.stores = stores
        self.decisions: dict[str, Decision] = {}
        self._touching: dict[EntryKey, set[str]] = defaultdict(set)
        for decision in decisions:
            self.put(decision)

    def put(self, decision: Decision) -> None:
        self.drop(decision.id)
        self.decisions[decision.id] = decision
        for key in decision.entries():
            self._touching[key].add(decision.id)

    def drop(self, id: str) -> None:
        if decision := self.decisions.pop(id, None):
            for key in decision.entries():
                self._touching[key].discard(id)

    def linked(self, keys: Iterable[EntryKey], without: str = "") -> list[Decision]:
        """The decisions that bear on these entries, directly or through one another."""
        found: dict[str, Decision] = {}
        stack = list(keys)
        while stack:
            for id in self._touching.get(stack.pop(), set()) - {without}:
                if id not in found:
                    found[id] = self.decisions[id]
                    stack += found[id].entries()
        return list(found.values())

    def trial(self, decision: Decision) -> Resolution:
        """What would come of putting this decision in."""
        return resolve([*self.linked(decision.entries(), decision.id), decision], self.stores)

    def view(self, without: str = "") -> View:
        """For showing a finding: `without` is its id, as its own decision is not yet in effect."""
        return View(self, without)


class View:
    def __init__(self, ledger: Ledger, without: str, trying: Decision | None = None) -> None:
        self.ledger = ledger
        self._without = without
        self._trying = trying
        self._outcomes: dict[EntryKey, Outcome] = {}

    def store(self, name: str) -> Store:
        return self.ledger.stores[name]

    def after(self, operations: Iterable[Operation]) -> View:
        """The view with these operations in effect too."""
        trying = Decision(self._without, "", "", "", "", "", tuple(operations), confirmed=True)
        return View(self.ledger, self._without, trying)

    def outcome(self, entry: Entry) -> Outcome:
        if entry.key not in self._outcomes:
            trying = [self._trying] if self._trying else []
            keys = [entry.key, *(key for decision in trying for key in decision.entries())]
            decisions = [*self.ledger.linked(keys, self._without), *trying]
            self._outcomes |= resolve(decisions, self.ledger.stores).outcomes
        if entry.key not in self._outcomes:
            self._outcomes[entry.key] = self._untouched(entry)
        return self._outcomes[entry.key]

    def final(self, entry: Entry) -> Outcome:
        """The outcome of the entry, or of its survivor if it was merged away."""
        outcome = self.outcome(entry)
        return self._outcomes[outcome.survivor] if outcome.survivor else outcome

    def current(self, entry: Entry) -> Entry | None:
        """The entry, or its survivor, as it would be written; None if it is deleted.

        The key stays that of the entry on disk, so operations can name it.
        """
        outcome = self.final(entry)
        if outcome.removed:
            return None
        return self.store(entry.key.store).revised(outcome) if outcome.decisions else outcome.entry

    def _untouched(self, entry: Entry) -> Outcome:
        try:
            fresh = self.store(entry.key.store).find(entry.key)
        except Unreadable:
            fresh = None
        return Outcome(fresh or entry, entry.text, (fresh or entry).noted, removed=fresh is None)
