"""Work on many decisions at once. It reads only copies of a review, so a thread can do it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from meditate.core.findings.base import Finding
from meditate.core.findings.card import Tweaks
from meditate.core.findings.gardening import tending
from meditate.core.ledger import Ledger
from meditate.core.operations import Decision
from meditate.core.plan import Plan
from meditate.core.review.marks import Mark
from meditate.core.review.state import present
from meditate.core.store import Store


@dataclass
class Bulk:
    marks: dict[str, Mark] = field(default_factory=dict)
    kinds: Counter[str] = field(default_factory=Counter)
    unsafe: int = 0
    left: int = 0
    """Findings with no recommendation, or that need a confirmation or clash with a decision."""


def accept_all(
    findings: Iterable[tuple[Finding, Tweaks]],
    stores: Mapping[str, Store],
    earlier: Iterable[Decision],
) -> Bulk:
    """The recommended decisions, each with those before it in effect. None is ever confirmed."""
    ledger = Ledger(stores, earlier)
    bulk = Bulk()
    for finding, tweaks in findings:
        card = present(finding, ledger, tweaks)
        if card.moot:
            continue
        decision = finding.decide(card) if card.recommended else None
        if decision is None or ledger.trial(decision).refused:
            bulk.left += 1
            continue
        ledger.put(decision)
        bulk.marks[finding.id] = Mark(decision, tweaks)
        bulk.kinds[finding.kind] += 1
        bulk.unsafe += not finding.safe
    return bulk


def every_entry(stores: Mapping[str, Store]) -> list[Finding]:
    return [
        tending(entry)
        for store in stores.values()
        for entry in store.entries()
        if store.in_scope(entry.key.path) and store.scope.asks_for_section(entry.key.heading)
    ]


def gauges(store: Store, decisions: Sequence[Decision]) -> list[tuple[str, str, str]]:
    """Each of a store's figures: its label, and its value before and after the decisions."""
    before = after = store.gauges()
    own = [decision for decision in decisions if decision.store == store.name]
    if before and own:
        plan = Plan(store.scope)
        plan.add(own)
        after = plan.stores[store.name].gauges()
    return [(label, value, after.get(label, value)) for label, value in before.items()]
