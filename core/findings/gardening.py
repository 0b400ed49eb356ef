"""Correcting, deleting or moving one entry, whether or not anything flagged it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from meditate.core.entry import Entry
from meditate.core.findings.base import (
    Finding,
    JsonLine,
    entry_pane,
    finding_id,
    located,
    whereabouts,
)
from meditate.core.findings.card import Card, Choice, ChoiceId, Field, Note, Pane, Tweaks
from meditate.core.findings.merge import change_notes, refuse_unclaimed
from meditate.core.ledger import View
from meditate.core.operations import Move, Operation, Remove, Rewrite, Target


@dataclass(frozen=True, kw_only=True, eq=False)
class Tending(Finding):
    """One entry. An agent may have proposed to delete it, a new text or a new place."""

    delete: bool = False
    text: str | None = None
    target: Target | None = None

    def present(self, view: View, tweaks: Tweaks) -> Card:
        store = view.store(self.store)
        entry = view.current(self.entries[0])
        if entry is None or view.outcome(self.entries[0]).removed:
            return Card(self.reason, moot="Another decision removes this entry.")
        text = store.claim(tweaks.texts.get("text", self.text or "")) or entry.text
        target = tweaks.target or self.target
        if target and (move := store.moving(entry, target)):
            return move.present(view, tweaks)
        operations: list[Operation] = [rewrite(view, entry, text)] if text != entry.text else []
        if target:
            operations.append(Move(entry.key, target))
        panes = [entry_pane(view, "Entry", entry, "remove" if self.delete else "claim", text)]
        choices = [Choice("delete", *store.discarding(entry), [Remove(entry.key)])]
        recommended: ChoiceId | None = "delete" if self.delete else None
        result = view.after(operations).current(entry) or entry
        if operations:
            place = " › ".join(filter(None, target or ()))
            panes.append(Pane("Result", result.markdown, "result", entry.markdown, place=place))
            consequence = f"Moves the entry to {place}." if target else "Rewrites the entry."
            choices.append(Choice("accept", "move" if target else "edit", consequence, operations))
            recommended = "accept"
        return Card(
            self.reason,
            panes,
            choices,
            recommended,
            change_notes([entry], result) if operations else [*map(Note, store.cautions(entry))],
            [Field("text", "Entry", text)],
            reject="leave as it is",
            code=store.code_for(entry),
            dated=[("The entry", self.entries[0])],
        )

    def vet(self, view: View) -> None:
        if self.text is not None:
            refuse_unclaimed(view, self.text, self.entries)
        if self.target and (move := view.store(self.store).moving(self.entries[0], self.target)):
            move.vet(view)

    def actions(self, view: View) -> Iterable[JsonLine]:
        entry = self.entries[0]
        named = {"entry": entry.markdown} | whereabouts(entry, entry=entry)
        if self.text is not None:
            yield {"action": "edit", "text": self.text} | named
        if self.target:
            file = self.target.path.removeprefix(view.store(self.store).folder)
            yield {"action": "move", "target": file, "section": self.target.section} | named
        if self.text is None and not self.target:
            yield {"action": "delete" if self.delete else "flag"} | named


def tending(entry: Entry) -> Tending:
    """The finding through which a person reaches any entry."""
    return Tending(
        id=finding_id("entry", str(entry.key.occurrence), entry),
        kind="entry",
        reason="Any entry can be corrected, deleted or moved, flagged or not.",
        entries=(entry,),
        **located(entry),
    )


def rewrite(view: View, entry: Entry, text: str) -> Rewrite:
    """Replace the text that the view shows for an entry, earlier merges and edits included."""
    outcome = view.final(entry)
    covers = tuple(other.key for other in outcome.absorbed)
    return Rewrite(outcome.entry.key, text, covers, outcome.rewritten_by)
