"""Two claims that cannot both hold."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from meditate.core.entry import Entry, pair_id
from meditate.core.findings.base import (
    Finding,
    JsonLine,
    entry_pane,
    finding_id,
    located,
    whereabouts,
)
from meditate.core.findings.card import Card, Choice, ChoiceId, Field, Note, Pane, Tweaks
from meditate.core.findings.gardening import rewrite
from meditate.core.judge.protocols import Investigation
from meditate.core.ledger import View
from meditate.core.operations import Decision, Operation, SetNote
from meditate.core.text import normalise

RESOLUTIONS: dict[str, ChoiceId] = {
    "verified_a": "a",
    "verified_b": "b",
    "neither": "neither",
    "escalate": "escalate",
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Conflict(Finding):
    resolution: ChoiceId | None = None
    """What an agent concluded."""

    def present(self, view: View, tweaks: Tweaks) -> Card:
        store = view.store(self.store)
        a, b = (view.current(entry) for entry in self.entries)
        if a is None or b is None:
            return Card(self.reason, moot="Another decision deletes one of the two claims.")
        if a.key == b.key:
            return Card(self.reason, moot="Another decision merges the two claims.")
        if any(view.final(e).status == "refuted" for e in self.entries):
            return Card(self.reason, moot="Another decision refutes one of the two claims.")

        # Named as scanned, so that the escalation is found again whatever was merged since.
        first, second = (entry.key for entry in self.entries)
        notes = [SetNote(first, second, True), SetNote(second, first, True)]
        settled = [replace(note, on=False) for note in notes if a.noted or b.noted]
        a_loses, b_loses = f"A is {store.fate(a)}", f"B is {store.fate(b)}"
        for_a = [*store.uphold(a), *store.overrule(b)]
        for_b = [*store.uphold(b), *store.overrule(a)]
        for_neither = [*store.overrule(a), *store.overrule(b)]
        choices = [
            Choice("a", "A is right", f"A stays; {b_loses}.", for_a),
            Choice("b", "B is right", f"B stays; {a_loses}.", for_b),
            Choice("neither", "neither", f"{a_loses}; {b_loses}.", for_neither),
        ]
        panes = [
            entry_pane(view, "A", a, "claim", b.text),
            entry_pane(view, "B", b, "claim", a.text),
        ]
        claims = {"a": a, "b": b}
        corrected = _corrected(view, claims, tweaks.texts)
        if corrected:
            operations: list[Operation] = []
            for name, text in corrected.items():
                operations += [rewrite(view, claims[name], text), *store.uphold(claims[name])]
            consequence = "Writes the correction and keeps both claims."
            choices.insert(0, Choice("accept", "correct", consequence, operations))
            after = view.after([*operations, *settled])
            for name in corrected:
                entry = after.current(claims[name]) or claims[name]
                title = f"{name.upper()}, corrected"
                panes.append(Pane(title, entry.markdown, "result", claims[name].markdown))
        choices = [replace(c, operations=[*c.operations, *settled]) for c in choices]
        if corrected:  # the person has seen the two as they will stand, and means both
            after_keys = [
                entry.key._replace(text=normalise(corrected.get(name, entry.text)))
                for name, entry in claims.items()
            ]
            choices[0] = replace(choices[0], dismissed=[pair_id(*after_keys)])
        choices.append(Choice("escalate", "escalate", "Both stay, noted as unresolved.", notes))
        changed = [name.upper() for name, entry in claims.items() if view.final(entry).reworded]
        remarks = [Note(f"{name} is shown as another decision words it.") for name in changed]
        for name, entry, rival in (("A", a, b), ("B", b, a)) if not corrected else ():
            remarks += [Note(f"{name}: {text}", "warning") for text in store.cautions(entry, rival)]
        return Card(
            self.reason,
            panes,
            choices,
            "accept" if corrected else self.resolution,
            remarks,
            [Field(n, n.upper(), corrected.get(n, entry.text)) for n, entry in claims.items()],
            reject="no conflict",
            code=store.code_for(a) or store.code_for(b),
            dated=list(zip("AB", self.entries, strict=True)),
        )

    def decide(self, card: Card, choice: str | None = None, confirmed: bool = False) -> Decision:
        decision = super().decide(card, choice, confirmed)
        a, b = self.entries
        if decision.rejects and (a.noted or b.noted):
            settled = (SetNote(a.key, b.key, False), SetNote(b.key, a.key, False))
            return replace(decision, operations=settled)
        return decision

    def actions(self, view: View) -> Iterable[JsonLine]:
        a, b = self.entries
        resolution = next((name for name, id in RESOLUTIONS.items() if id == self.resolution), None)
        yield {
            "action": "conflict",
            "entry_a": a.markdown,
            "entry_b": b.markdown,
            "resolution": resolution,
            "escalated": self.escalated,
        } | whereabouts(a, entry_a=a, entry_b=b)

    def investigated(self, found: Investigation) -> Conflict:
        lines = ", ".join(map(str, found.lines))
        shown = f" (line{'s' * (len(found.lines) > 1)} {lines})" if lines else ""
        resolution: ChoiceId = "escalate" if found.verdict == "unknown" else found.verdict
        return replace(self, resolution=resolution, reason=f"{found.reason}{shown}")


def conflict(
    a: Entry, b: Entry, reason: str, confidence: float = 1.0, resolution: ChoiceId | None = None
) -> Conflict:
    return Conflict(
        id=finding_id("conflict", a, b),
        kind="conflict",
        reason=reason,
        confidence=confidence,
        entries=(a, b),
        resolution=resolution,
        **located(a),
    )


def _corrected(view: View, claims: Mapping[str, Entry], texts: Mapping[str, str]) -> dict[str, str]:
    typed = {n: view.store(e.key.store).claim(texts.get(n, "")) for n, e in claims.items()}
    return {name: text for name, text in typed.items() if text and text != claims[name].text}
