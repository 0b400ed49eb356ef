"""Entries that say the same: one stays, and takes over what the others add."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from meditate.core.entry import Entry, pair_id
from meditate.core.errors import JudgeError, Refused
from meditate.core.findings.base import Finding, JsonLine, entry_pane, whereabouts
from meditate.core.findings.card import Card, Choice, Field, Member, Note, Pane, Tweaks
from meditate.core.ledger import View
from meditate.core.operations import Carry, Operation, Remove, Rewrite
from meditate.core.text import counted, normalise, shorten
from meditate.core.wording import is_placeholder, missing_details, missing_phrases

if TYPE_CHECKING:
    from meditate.core.judge.protocols import Assistant


@dataclass(frozen=True, kw_only=True, eq=False)
class Merge(Finding):
    """`entries[0]` is the one to keep. Entries are numbered by their position."""

    carry: Carry = Carry.DETAILS
    proposal: str | None = None
    """The merged text as an agent worded it."""
    keepers: tuple[int, ...] | None = None
    """The entries that may be the one kept, starting with 0; by default all."""
    spared: frozenset[int] = frozenset()
    """Members that are shown, but stay unless the person says otherwise."""

    def present(self, view: View, tweaks: Tweaks) -> Card:
        keepers = self.keepers or range(len(self.entries))
        kept = keepers[tweaks.variant % len(keepers)]
        keeper = view.current(self.entries[kept])
        members = self._members_left(view, kept) if keeper else {}
        if keeper is None or not members:
            return Card(self.reason, moot="Other decisions have already merged or deleted these.")
        spared = (self.spared ^ tweaks.toggled) if len(self.entries) > 2 else self.spared
        removed = [entry for number, entry in members.items() if number not in spared]
        proposal = self.proposal if not kept and not tweaks.toggled else None
        text = tweaks.texts.get("merged", proposal)
        operations = self.operations(view, keeper, removed, text)
        result = view.after(operations).current(keeper) or keeper

        others = " ".join(entry.text for entry in members.values())
        panes = [entry_pane(view, "Keep", keeper, "keep", others)]
        for number, entry in members.items():
            if number in spared:
                panes.append(entry_pane(view, "Stays", entry, "context", keeper.text))
            else:
                panes.append(entry_pane(view, "Remove", entry, "remove", keeper.text))
        panes.append(Pane("Merged", result.markdown, "result", keeper.markdown, result.badge))
        apart = [
            pair_id(members[number].key, keeper.key._replace(text=normalise(result.text)))
            for number in sorted(members.keys() & spared & tweaks.toggled)
        ]
        archives = removed and view.store(self.store).fate(removed[0]) == "archived"
        count = counted(len(removed), "entry", "entries")
        consequence = f"{'Archives' if archives else 'Removes'} {count} and writes Merged."
        return Card(
            self.reason,
            panes,
            [Choice("accept", "merge", consequence, operations, apart)] if removed else [],
            "accept" if removed else None,
            self._notes(keeper, removed, result, len(members)),
            [Field("merged", "Merged", result.text)],
            [Member(n, e.text, n not in spared) for n, e in members.items() if self._is_group],
            swap="swap" if len(keepers) > 1 else "",
            reject="not a duplicate",
            code=view.store(self.store).code_for(keeper),
        )

    @property
    def _is_group(self) -> bool:
        return len(self.entries) > 2

    def _members_left(self, view: View, kept: int) -> dict[int, Entry]:
        """An entry that another decision merged elsewhere leaves: its survivor was not judged."""
        home = view.final(self.entries[kept]).entry.key
        return {
            number: current
            for number, entry in enumerate(self.entries)
            if number != kept and entry.key != home and not view.outcome(entry).removed
            if (current := view.current(entry))
        }

    def operations(
        self, view: View, keeper: Entry, removed: Sequence[Entry], text: str | None
    ) -> list[Operation]:
        """Without a rewrite where possible, because plain merges compose with any other."""
        store = view.store(self.store)
        outcomes = [view.outcome(entry) for entry in (keeper, *removed)]
        earlier = tuple(id for outcome in outcomes for id in outcome.rewritten_by)
        folded = keeper.text
        if self.carry is not Carry.NOTHING and (earlier or text is not None):
            for entry in removed:
                folded = store.fold(keeper, folded, entry, [], self.carry is Carry.EVERYTHING)
        text = folded if text is None else store.claim(text)
        if not earlier and normalise(text) in (normalise(folded), normalise(keeper.text)):
            carry = self.carry if normalise(text) == normalise(folded) else Carry.NOTHING
            return [Remove(entry.key, keeper.key, carry) for entry in removed]
        covers = tuple(e.key for outcome in outcomes for e in (outcome.entry, *outcome.absorbed))
        removals = [Remove(entry.key, keeper.key, self.carry) for entry in removed]
        return [*removals, Rewrite(keeper.key, text, covers, earlier)]

    def _notes(self, keeper: Entry, removed: list[Entry], result: Entry, left: int) -> list[Note]:
        notes = change_notes([keeper, *removed], result)
        if gone := len(self.entries) - 1 - left:
            notes.append(Note(f"Other decisions already settle {counted(gone, 'member')}."))
        if len({entry.refuted for entry in (keeper, *removed)}) > 1:
            notes.append(Note("One of these is refuted and another is not.", "warning"))
        return notes

    def actions(self, view: View) -> Iterable[JsonLine]:
        keeper = self.entries[0]
        merged = self.present(view, Tweaks()).panes[-1].text
        for entry in self.removed_by_default():
            texts = {"keep": keeper.markdown, "remove": entry.markdown, "merged": merged}
            home = {"file": keeper.key.path.removeprefix(view.store(self.store).folder)}
            yield {"action": "merge", **home, "symbol": keeper.key.heading, **texts} | whereabouts(
                keeper, keep=keeper, remove=entry
            )

    def removed_by_default(self) -> list[Entry]:
        return [e for number, e in enumerate(self.entries) if number and number not in self.spared]

    @property
    def wants_wording(self) -> bool:
        return self.proposal is None and len({entry.key.text for entry in self.entries}) > 1

    def worded(self, assistant: Assistant, view: View) -> Finding:
        texts = [entry.text for entry in (self.entries[0], *self.removed_by_default())]
        worded = replace(self, proposal=assistant.merge(texts), safe=False)
        worded.vet_judge(view)
        return worded

    def vet_judge(self, view: View) -> None:
        """A judge was asked for every detail, so its wording may not drop one either."""
        try:
            self.vet(view)
        except Refused as error:
            raise JudgeError(str(error)) from None
        if self.proposal is not None:
            known = [self.proposal, self.heading]
            merged = (self.entries[0], *self.removed_by_default())
            if dropped := [d for entry in merged for d in missing_details(entry.text, known)]:
                raise JudgeError(f"The merged text drops {_listed(dropped)}.")

    @property
    def joins_on(self) -> Hashable | None:
        return self.entries[0].key, self.proposal

    def joined(self, others: Sequence[Any]) -> Finding:
        members = {entry.key: entry for part in (self, *others) for entry in part.entries}
        return replace(self, entries=tuple(members.values()))

    def vet(self, view: View) -> None:
        if self.proposal is None:
            return
        text = view.store(self.store).claim(self.proposal)
        if is_placeholder(text, [entry.text for entry in self.entries]):
            raise Refused("The merged text is empty or a placeholder.")
        refuse_unclaimed(view, self.proposal, self.entries)
        if invented := missing_details(text, _sources(self.entries)):
            raise Refused(f"The merged text has {_listed(invented)}, found in none of its entries.")


def refuse_unclaimed(view: View, markdown: str, sources: Sequence[Entry]) -> None:
    for part in view.store(sources[0].key.store).unclaimed(markdown):
        if not any(part.strip() in source.markdown for source in sources):
            raise Refused(
                f"The new text must be one claim, and “{shorten(part)}” is not part of it."
            )


def change_notes(inputs: Sequence[Entry], result: Entry) -> list[Note]:
    """What a result drops from its inputs, and what it has that none of them had."""
    if all(entry.text == result.text for entry in inputs):
        return []
    known = [result.text, result.key.heading]
    dropped = [detail for entry in inputs for detail in missing_details(entry.text, known)]
    phrases = [p for entry in inputs for p in missing_phrases(entry.text, " ".join(known))]
    notes = []
    if dropped:
        notes.append(Note(f"Drops {_listed(dropped)}.", "warning"))
    if invented := missing_details(result.text, _sources(inputs)):
        notes.append(Note(f"Adds {_listed(invented)}, found in no entry.", "warning"))
    if phrases:
        notes.append(Note(f"Not carried over: {_listed(phrases)}"))
    return notes


def _sources(entries: Iterable[Entry]) -> list[str]:
    return [text for e in entries for text in (e.markdown, e.key.heading, e.key.path)]


def _listed(texts: Iterable[str]) -> str:
    return ", ".join(f"“{text}”" for text in dict.fromkeys(texts))
