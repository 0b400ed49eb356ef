"""The findings of a review and the decisions taken on them. Nothing here changes a project."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import MeditateError, Refused, Unreadable
from meditate.core.findings.base import Finding
from meditate.core.findings.card import Card, Tweaks
from meditate.core.findings.conflict import Conflict
from meditate.core.findings.gardening import tending
from meditate.core.ledger import Ledger
from meditate.core.operations import Decision
from meditate.core.review.drafts import Drafts
from meditate.core.review.marks import UNMARKED, Effect, Mark, State, Step
from meditate.core.review.remembered import Remembered, remembered
from meditate.core.store import Store

_CHANGED = "Its file has changed since it was found, so it no longer applies."


class Unconfirmed(Refused):
    """The decision touches a `source: user` entry, and can be taken once a person confirms it."""


class Review:
    def __init__(self, stores: Mapping[str, Store], drafts: Drafts | None = None) -> None:
        self.ledger = Ledger(stores)
        self.findings: dict[str, Finding] = {}
        self.listed: set[str] = set()
        """The findings that only stand for an entry, so that a person can reach it."""
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.revision = 0
        """Grows whenever a mark changes."""
        self._drafts = drafts
        self._investigated: dict[str, Conflict] = {}
        self._marks: dict[str, Mark] = {}
        self._moot: set[str] = set()
        self._stale: set[str] = set()
        self._unseen: set[str] = set()
        self._about: dict[EntryKey, set[str]] = defaultdict(set)
        self._changed: dict[str, None] = {}

    # Reading

    @property
    def decisions(self) -> list[Decision]:
        return list(self.ledger.decisions.values())

    def mark(self, id: str) -> Mark:
        return self._marks.get(id, UNMARKED)

    def state(self, id: str) -> State:
        decision, _, skipped = self.mark(id)
        if id in self._stale:
            return State.STALE
        if decision:
            named = {"reject": State.REJECTED, "escalate": State.ESCALATED}
            return named.get(decision.choice, State.ACCEPTED)
        if id in self._moot:
            return State.MOOT
        if self.is_plain(id):
            return State.LISTED
        return State.SKIPPED if skipped else State.OPEN

    def is_plain(self, id: str) -> bool:
        """Whether it is an entry that nothing flags and nobody has touched."""
        return id in self.listed and id not in self._marks

    def card(self, id: str, tweaks: Tweaks | None = None) -> Card:
        """The finding with the other decisions in effect, and its own tweaks or these."""
        finding = self.findings[id]
        if id in self._stale:
            return Card(finding.reason, moot=_CHANGED)
        return present(finding, self.ledger, tweaks or self.mark(id).tweaks)

    def unsettled(self) -> list[Finding]:
        """The findings that a write is decided from, or leaves open."""
        over = self.listed | self._moot | self._stale
        return [finding for id, finding in self.findings.items() if id not in over]

    def take_changed(self) -> list[str]:
        """The findings that have come, gone or changed since this was last called."""
        changed, self._changed = self._changed, {}
        return list(changed)

    # Following the scan

    def add(self, finding: Finding) -> None:
        id = finding.id
        known = self.findings.get(id)
        if (found := self._investigated.get(id)) and isinstance(finding, Conflict):
            finding = replace(finding, resolution=found.resolution, reason=found.reason)
        self.listed.discard(id)
        self._unseen.discard(id)
        self._enter(finding)
        # The id can outlast a change of members, but a decision was about those that it showed.
        regrouped = known and not isinstance(known, Remembered) and _keys(known) != _keys(finding)
        if regrouped and id in self._marks:
            self._set({id: UNMARKED})
            self._forget_steps({id})

    def investigated(self, found: Conflict) -> None:
        """Keep what a judge has concluded about a conflict, through later scans too."""
        self._investigated[found.id] = found
        if found.id in self.findings and found.id not in self._stale:
            self.add(self.findings[found.id])

    def reach(self, entry: Entry) -> str:
        """The id of the finding through which an entry is corrected, deleted or moved."""
        return self.list_entry(tending(self._on_disk(entry.key) or entry))

    def list_entry(self, finding: Finding) -> str:
        if finding.id in self.listed or finding.id not in self.findings:
            self.listed.add(finding.id)
            self._enter(finding)
        return finding.id

    def rebase(self, stores: Mapping[str, Store], keep: str = "") -> int:
        """Go on with the files as a new scan reads them. Returns how many decisions went stale.

        What no longer applies is dropped, unless it was decided or is `keep`.
        """
        self.ledger.stores = stores
        self._unseen = self.findings.keys() - self.listed
        before = len(self._stale & self.ledger.decisions.keys())
        for id in list(self.findings):
            if self._is_stale(id):
                self._outdate(id, keep)
            elif id in self._stale and id in self.ledger.decisions:
                self._stale.discard(id)
                self._changed[id] = None
        return max(len(self._stale & self.ledger.decisions.keys()) - before, 0)

    def sweep(self, keep: str = "") -> None:
        """After a whole scan: drop the undecided findings that it did not find again."""
        for id in self._unseen & self.findings.keys() - self.ledger.decisions.keys():
            self._outdate(id, keep)
        self._unseen = set()

    def restore(self, marks: Mapping[str, Mark]) -> None:
        """Take up the marks of an earlier review, whether or not their findings have come yet."""
        for id, mark in marks.items():
            if mark.decision and id not in self.findings:
                keys = mark.decision.entries()
                entry = self._on_disk(keys[0]) if keys else None
                if entry and tending(entry).id == id:
                    self.reach(entry)
                else:
                    self._enter(remembered(mark.decision, entry))
        self._set(marks)

    def written(self, decisions: Iterable[Decision]) -> None:
        """Forget what a write has settled. Decisions that it refused stay, unless stale."""
        settled = {decision.id for decision in decisions} | self._moot | self._stale
        for id in settled & self.findings.keys():
            self._remove(id)
        self._set(dict.fromkeys(settled & self._marks.keys(), UNMARKED))
        self.done, self.undone = [], []
        if self._drafts:
            self._drafts.tidy()

    def start_over(self) -> None:
        """Take back every mark, as one step."""
        self.step("start afresh", dict.fromkeys(self._marks, UNMARKED))

    def discard(self) -> None:
        self._set(dict.fromkeys(self._marks, UNMARKED))
        if self._drafts:
            self._drafts.tidy()

    # Deciding

    def decide(
        self, id: str, choice: str, tweaks: Tweaks | None = None, confirmed: bool = False
    ) -> Effect:
        """Take a choice of the finding's card, or `reject`. Raises Refused or Unconfirmed."""
        tweaks = tweaks or self.mark(id).tweaks
        card = self.card(id, tweaks)
        if card.moot:
            raise Refused(card.moot)
        if choice != "reject" and not card.choice(choice):
            warnings = [note.text for note in card.notes if note.level == "warning"]
            raise Refused(" ".join(warnings) or "There is nothing to write.")
        decision = self.findings[id].decide(card, choice, confirmed)
        trial = self.ledger.trial(decision)
        for other, reason in trial.refused.items():
            if other not in trial.unconfirmed and other not in self._stale:
                raise Refused(reason)
        if trial.unconfirmed and not confirmed:
            raise Unconfirmed(trial.refused[min(trial.unconfirmed)])
        marks = {id: Mark(decision, tweaks)}
        for other in trial.unconfirmed:  # earlier merges, which now lead into the protected entry
            agreed = replace(self.ledger.decisions[other], confirmed=True)
            marks[other] = self.mark(other)._replace(decision=agreed)
        taken = card.choice(choice)
        return self.step(taken.label if taken else card.reject, marks)

    def skip(self, id: str) -> Effect:
        """Leave a finding for later, taking back any decision on it."""
        tweaks = UNMARKED.tweaks if id in self.listed else self.mark(id).tweaks
        return self.step("skip", {id: Mark(None, tweaks, id not in self.listed)})

    def tweak(self, id: str, tweaks: Tweaks, label: str) -> Effect:
        """Adjust a finding. It is then undecided, since any decision was about something else."""
        return self.step(label, {id: Mark(None, tweaks)})

    def step(self, label: str, marks: Mapping[str, Mark]) -> Effect:
        marks = {id: mark for id, mark in marks.items() if id in self.findings}
        before = {id: self.mark(id) for id in marks}
        if marks == before:
            return Effect()
        self.done.append(Step(label, before, marks))
        self.undone.clear()
        return self._set(marks)

    def undo(self) -> Step | None:
        if not self.done:
            return None
        self.undone.append(step := self.done.pop())
        self._set(step.before)
        return step

    def redo(self) -> Step | None:
        if not self.undone:
            return None
        self.done.append(step := self.undone.pop())
        self._set(step.after)
        return step

    # Keeping the books

    def _set(self, marks: Mapping[str, Mark]) -> Effect:
        self.revision += 1
        keys: set[EntryKey] = set()
        for id, mark in marks.items():
            for decision in filter(None, (self._marks.pop(id, UNMARKED).decision, mark.decision)):
                keys.update(decision.entries())
            self.ledger.drop(id)
            if mark != UNMARKED:
                self._marks[id] = mark
            if mark.decision:
                self.ledger.put(mark.decision)
        if self._drafts:
            self._drafts.save(marks)
        keys.update(key for decision in self.ledger.linked(keys) for key in decision.entries())
        others = {id for key in keys for id in self._about.get(key, ())} - marks.keys()
        was_open = [id for id in others if self.state(id) in (State.OPEN, State.SKIPPED)]
        for id in [*marks, *others]:
            if id in self.findings:
                self._assess(id)
        moot = sum(id in self._moot for id in was_open)
        return Effect(moot, len(was_open) - moot)

    def _assess(self, id: str) -> None:
        self._changed[id] = None
        self._moot.discard(id)
        if self._is_stale(id):
            self._stale.add(id)
        elif id not in self.ledger.decisions and isinstance(self.findings[id], Remembered):
            self._moot.add(id)
        elif id not in self.ledger.decisions:
            reached = self.ledger.linked(_keys(self.findings[id]))
            if reached and self.card(id).moot:
                self._moot.add(id)

    def _enter(self, finding: Finding) -> None:
        self.findings[finding.id] = finding
        self._stale.discard(finding.id)
        for key in _keys(finding):
            self._about[key].add(finding.id)
        self._assess(finding.id)

    def _is_stale(self, id: str) -> bool:
        decision = self.ledger.decisions.get(id)
        keys = decision.entries() if decision else _keys(self.findings[id])
        return not all(map(self._on_disk, keys))

    def _on_disk(self, key: EntryKey) -> Entry | None:
        try:
            store = self.ledger.stores.get(key.store)
            return store.find(key) if store else None
        except Unreadable:
            return None

    def _outdate(self, id: str, keep: str) -> None:
        if id == keep or id in self.ledger.decisions:
            self._stale.add(id)
            self._changed[id] = None
        else:
            self._remove(id)
            self._forget_steps({id})

    def _remove(self, id: str) -> None:
        for key in _keys(self.findings.pop(id)):
            self._about[key].discard(id)
        for ids in (self.listed, self._moot, self._stale):
            ids.discard(id)
        self._changed[id] = None

    def _forget_steps(self, ids: Collection[str]) -> None:
        """Undo and redo must not bring back a decision on a finding that is no longer there."""

        def without(marks: Mapping[str, Mark]) -> dict[str, Mark]:
            return {id: mark for id, mark in marks.items() if id not in ids}

        for steps in (self.done, self.undone):
            if any(id in step.after for step in steps for id in ids):
                left = [
                    Step(step.label, without(step.before), without(step.after)) for step in steps
                ]
                steps[:] = [step for step in left if step.after]


def present(finding: Finding, ledger: Ledger, tweaks: Tweaks) -> Card:
    try:
        return finding.present(ledger.view(without=finding.id), tweaks)
    except MeditateError as error:
        return Card(finding.reason, moot=str(error))


def _keys(finding: Finding) -> list[EntryKey]:
    return [entry.key for entry in finding.entries]
