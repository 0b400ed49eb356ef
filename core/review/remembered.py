"""A decision from an earlier review, standing in for a finding that the scan has not brought."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from meditate.core.entry import Entry
from meditate.core.findings.base import Finding, JsonLine
from meditate.core.findings.card import Card, Note, Pane, Tweaks
from meditate.core.ledger import View
from meditate.core.operations import Decision


@dataclass(frozen=True, kw_only=True, eq=False)
class Remembered(Finding):
    def present(self, view: View, tweaks: Tweaks) -> Card:
        note = Note("The preview of the write shows what it changes.")
        return Card(self.reason, [Pane("About", self.title)], notes=[note])

    def actions(self, view: View) -> Iterable[JsonLine]:
        return ()


def remembered(decision: Decision, entry: Entry | None) -> Remembered:
    """`entry` is one that the decision names, to put it in its place."""
    here = entry if entry and entry.key.path == decision.path else None
    return Remembered(
        id=decision.id,
        store=decision.store,
        kind=decision.kind,
        path=decision.path,
        line=here.line if here else 1,
        heading=here.key.heading if here else "",
        title=decision.title,
        reason="Decided in an earlier review; this scan has not raised it.",
    )
