"""Decisions to checked file changes, in memory."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from meditate.core.dismissals import dismiss
from meditate.core.edits import Edits
from meditate.core.errors import Refused, Unreadable
from meditate.core.escalations import open_pairs, settle_notes
from meditate.core.findings.base import Finding
from meditate.core.operations import Add, Decision, Repair, SetNote
from meditate.core.resolve import Outcome, Resolution, resolve
from meditate.core.scope import Scope
from meditate.core.store import Store
from meditate.core.stores import open_stores
from meditate.core.text import normalise, shorten
from meditate.core.workspace import FileChange, Savepoint, Workspace


@dataclass
class Plan:
    """What a write will do. Decisions can be added in rounds; each sees the ones before it."""

    scope: Scope
    unattended: bool = False
    work: Workspace = field(init=False)
    stores: Mapping[str, Store] = field(init=False)
    written: list[Decision] = field(default_factory=list)
    refused: list[tuple[Decision, str]] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    reports: dict[str, list[object]] = field(default_factory=lambda: defaultdict(list))
    """What each store put in `Edits.report`."""
    remaining: Sequence[Finding] = ()
    """The known findings that this write leaves open."""
    remarks: list[str] = field(default_factory=list)
    """Lines for the end of the summary."""
    notification: str = ""
    """The path of a message for `--notify` to send."""

    def __post_init__(self) -> None:
        self.work = Workspace(self.scope.root)
        self.stores = open_stores(self.work, self.scope)

    @property
    def changes(self) -> list[FileChange]:
        return self.work.changes()

    def add(self, decisions: Iterable[Decision]) -> None:
        """Carry out all the decisions that can be, together; the others join `refused`."""
        live = {decision.id: decision for decision in decisions}
        start = self.work.savepoint()
        while live:
            resolution = resolve(live.values(), self.stores)
            accepted = [live[id] for id in sorted(live) if id not in resolution.refused]
            dismiss(self.work, accepted)  # first, so that no repair does what was just rejected
            work = self._divide(accepted, resolution)
            refused: dict[str, str] = {}
            for name, edits in work.items():
                _StoreWrite(self.stores[name], self.work, edits).run()
                refused |= edits.refused
            refused |= resolution.refused
            self.refused += [(live.pop(id), reason) for id, reason in refused.items() if id in live]
            if not any(edits.refused for edits in work.values()):
                self.written += accepted
                for name, edits in work.items():
                    self.outcomes += edits.outcomes
                    self.reports[name] += edits.report
                return
            self.work.roll_back(start)

    def finish(self, known: Iterable[Finding] = ()) -> None:
        """Let the stores log the write. `known` are the findings that it was decided from."""
        settled = {decision.id for decision in self.written if decision.choice != "escalate"}
        self.remaining = [finding for finding in known if finding.id not in settled]
        if self.written or self.unattended:
            for store in self.stores.values():
                try:
                    store.record(self.work, self)
                except (Refused, Unreadable) as error:
                    self.remarks.append(f"No log was written: {error}")

    def locks(self) -> list[str]:
        edited = self.work.edited()
        return [lock for store in self.stores.values() for lock in store.locks(edited)]

    def _divide(self, decisions: Sequence[Decision], resolution: Resolution) -> dict[str, Edits]:
        outcomes = resolution.outcomes
        operations = [(op, decision.id) for decision in decisions for op in decision.operations]
        noting = {key.store for key, outcome in outcomes.items() if outcome.entry.noted}
        noting |= {op.entry.store for op, _ in operations if isinstance(op, SetNote)}
        if noting:
            entries = {e.key: e for name in sorted(noting) for e in self.stores[name].entries()}
            pairs, _ = open_pairs(self.work, entries.values())
            entries |= {key: outcome.entry for key, outcome in outcomes.items()}
            settle_notes(self.work, pairs, decisions, outcomes, entries)
        work: dict[str, Edits] = defaultdict(Edits)
        for outcome in sorted(outcomes.values(), key=lambda o: (o.entry.key.path, o.entry.line)):
            work[outcome.entry.key.store].outcomes.append(outcome)
        for operation, id in sorted(operations, key=lambda pair: repr(pair[0])):
            if isinstance(operation, Add):
                work[operation.store].adds.setdefault(operation, set()).add(id)
            elif isinstance(operation, Repair):
                work[operation.store].repairs.setdefault(operation, set()).add(id)
        return dict(sorted(work.items()))


class _StoreWrite:
    """One store's part of a write. Each step's result is parsed again and checked."""

    def __init__(self, store: Store, work: Workspace, edits: Edits) -> None:
        self._store = store
        self._work = work
        self._edits = edits

    def run(self) -> None:
        store, work, edits = self._store, self._work, self._edits
        start = work.savepoint()
        gone: Counter[str] = Counter()
        new: Counter[str] = Counter()
        for outcome in edits.outcomes:
            if work.pending(outcome.entry.key.path):  # another store may have moved its lines
                outcome.entry = store.find(outcome.entry.key) or outcome.entry
            if outcome.removed or outcome.reworded:
                gone[outcome.entry.key.text] += 1
                new[normalise(outcome.text)] += not outcome.removed
        with self._checked(gone, new):
            store.edit(work, edits)
        if not edits.refused and (edits.adds or edits.repairs):
            with self._checked(Counter(), Counter()):
                store.repair(work, edits)
        if not edits.refused:
            with self._checked(Counter(), Counter()):
                store.settle(work, work.edited(start))

    @contextmanager
    def _checked(self, gone: Counter[str], new: Counter[str]) -> Iterator[None]:
        before = self._work.savepoint()
        self._edits.released.clear()
        try:
            yield
            if not self._edits.refused:
                self._compare(before, gone, new)
        except (Refused, Unreadable) as error:
            self._refuse(str(error), getattr(error, "path", ""))

    def _compare(self, before: Savepoint, gone: Counter[str], new: Counter[str]) -> None:
        named = {outcome.entry.key.path for outcome in self._edits.outcomes} if gone else set()
        paths = sorted({*self._work.edited(before), *named})
        after = self._work.savepoint()
        self._work.roll_back(before)
        old = {path: self._survey(path, lenient=True) for path in paths}
        self._work.roll_back(after)
        now = {path: self._survey(path, lenient=False) for path in paths}
        expected, found = Counter(new), Counter[str]()
        expected.subtract(gone)
        for path in paths:
            expected.update(old[path][0])
            found.update(now[path][0])
            if now[path][1] > old[path][1]:
                self._refuse(f"The result would break the format of {path}.", path)
        for text in expected:
            lacking = expected[text] - found[text]
            released = self._edits.released[text]
            if lacking > released or (lacking < 0 and text in gone and not released):
                fate = "lose or garble" if lacking > 0 else "fail to remove"
                reason = f"The write would {fate} “{shorten(text)}”."
                for outcome in self._edits.outcomes if text in new or text in gone else ():
                    if text in (outcome.entry.key.text, normalise(outcome.text)):
                        self._edits.refuse(outcome, reason)
                if not self._edits.refused:
                    self._refuse(reason, next((p for p in paths if text in old[p][0]), ""))

    def _survey(self, path: str, lenient: bool) -> tuple[list[str], int]:
        """A file's entries and its number of format violations."""
        try:
            texts = [entry.key.text for entry in self._store.document(path).entries]
            return texts, self._store.violations(path)
        except Unreadable:
            if lenient:
                return [], 0
            raise

    def _refuse(self, reason: str, path: str) -> None:
        """Refuse the edits of one file; all of the store's if none of them names it."""
        edits = self._edits
        paths: list[tuple[Outcome | Add | Repair, set[str]]] = [
            *(
                (o, {o.entry.key.path, o.move.target.path if o.move else ""})
                for o in edits.outcomes
            ),
            *((add, {add.target.path}) for add in edits.adds),
            *((repair, {repair.path}) for repair in edits.repairs),
        ]
        culprits = [subject for subject, named in paths if path and path in named]
        for subject in culprits or [subject for subject, _ in paths]:
            edits.refuse(subject, reason)
