"""Findings about a file rather than about claims: one to repair, or one only to know of."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from meditate.core.errors import Unreadable
from meditate.core.findings.base import Finding, JsonLine, entry_pane, finding_id
from meditate.core.findings.card import Card, Choice, Note, Pane, Tweaks
from meditate.core.ledger import View
from meditate.core.operations import Operation


@dataclass(frozen=True, kw_only=True, eq=False)
class Flag(Finding):
    """There is nothing to write."""

    excerpt: str = ""
    advice: str = ""
    """The next step."""

    def present(self, view: View, tweaks: Tweaks) -> Card:
        entries = [current for entry in self.entries if (current := view.current(entry))]
        if self.entries and not entries:
            return Card(self.reason, moot="Another decision deletes this entry.")
        panes = [entry_pane(view, "Entry", entry, "claim", None) for entry in entries]
        if self.excerpt:
            panes.append(Pane(self.path, self.excerpt))
        return Card(self.reason, panes, notes=[Note(self.advice)] if self.advice else [])

    def actions(self, view: View) -> Iterable[JsonLine]:
        yield {"action": "flag"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Fix(Finding):
    """One change, shown before and after. A `repair` line gives it by id."""

    before: str
    after: str
    operations: Sequence[Operation]
    label: str = "repair"
    notes: Sequence[Note] = ()

    def present(self, view: View, tweaks: Tweaks) -> Card:
        if any(view.outcome(entry).removed for entry in self.entries):
            return Card(self.reason, moot="Another decision removes this entry.")
        entry = self.entries[0] if self.entries else None
        panes = [
            Pane("Before", self.before or "(nothing)", "remove", self.after, entry=entry),
            Pane("After", self.after or "(nothing)", "result", self.before),
        ]
        choice = Choice("accept", self.label, f"Changes {self.path} as shown.", self.operations)
        return Card(self.reason, panes, [choice], "accept", self.notes, reject="leave as it is")

    def actions(self, view: View) -> Iterable[JsonLine]:
        yield {"action": "repair", "before": self.before, "after": self.after}

    def pairs(self) -> tuple[str, ...]:
        return ()


def unreadable(store: str, error: Unreadable) -> Flag:
    return Flag(
        id=finding_id("unreadable", error.path, error.reason),
        store=store,
        kind="unreadable",
        path=error.path,
        line=error.line,
        title=f"It {error.reason}",
        reason=str(error),
        advice="This file was skipped and the rest were scanned. Mend it, then scan again.",
    )
