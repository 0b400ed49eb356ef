"""What a write did, counted from what was written."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from meditate.core.entry import EntryKey
from meditate.core.escalations import QUESTION, open_pairs
from meditate.core.operations import Remove
from meditate.core.plan import Plan
from meditate.core.store import Store
from meditate.core.text import counted, shorten

_ALWAYS = (
    "Files scanned",
    "Duplicates merged",
    "Near-dupes absorbed",
    "Conflicts resolved",
    "Conflicts escalated",
    "Cross-scope fixed",
)
_LABELS = {
    "duplicate": "Duplicates merged",
    "duplicate-pointer": "Duplicates merged",
    "near-duplicate": "Near-dupes absorbed",
    "conflict": "Conflicts resolved",
    "cross-scope": "Cross-scope fixed",
    "preference": "Cross-scope fixed",
    "duplicate-heading": "Headings merged",
    "section-drift": "Sections collapsed",
    "over-budget": "Sections moved",
    "graduate": "Lessons graduated",
    "stale-citation": "Citations settled",
    "entry": "Entries tended",
}
_MERGES = ("Duplicates merged", "Near-dupes absorbed")
_NEED_A_PERSON = ("dream-report", "unreadable")


@dataclass(frozen=True, slots=True)
class Summary:
    counts: dict[str, int]
    escalated: list[tuple[str, str, str]]
    """Each open escalation's place and two claims."""
    attention: list[str]
    remarks: list[str]

    def __str__(self) -> str:
        lines = ["Meditate Summary", "================"]
        lines += [f"  {f'{label}:':<20} {count}" for label, count in self.counts.items()]
        if self.escalated:
            lines += ["", "Escalated (needs your input):"]
        for place, a, b in self.escalated:
            claims = f'"{shorten(a, 120)}" vs "{shorten(b, 120)}"'
            lines += [f"  {place}", f"    - {claims}", f"    {QUESTION}"]
        if self.attention:
            lines += ["", "Skipped (needs your review):", *(f"  {r}" for r in self.attention)]
        return "\n".join([*lines, *([""] if self.remarks else []), *self.remarks])


def summarise(plan: Plan) -> Summary:
    counts = Counter(dict.fromkeys(_ALWAYS, 0))
    counts["Files scanned"] = sum(
        store.in_scope(path) and not plan.scope.excludes(path)
        for store in plan.stores.values()
        for path in store.paths()
    )
    counted_already: set[EntryKey] = set()
    for decision in plan.written:
        label = _LABELS.get(decision.kind, "Repairs made")
        removals = {op.entry for op in decision.operations if isinstance(op, Remove)}
        if decision.rejects:
            counts["Findings dismissed"] += 1
        elif decision.choice == "escalate":
            counts["Conflicts escalated"] += 1
        elif label in _MERGES and removals:
            counts[label] += len(removals - counted_already)
            counted_already |= removals
        elif decision.kind == "graduate":  # several lessons can become one rule
            counts[label] += len(set(decision.entries()))
        else:
            counts[label] += 1
    counts["Total entries removed"] = _entries_removed(plan)
    escalated = [
        (store.describe(a.key), a.text, b.text)
        for store in plan.stores.values()
        for a, b in open_pairs(plan.work, store.entries())[0]
    ]
    attention = [finding.reason for finding in plan.remaining if finding.kind in _NEED_A_PERSON]
    remarks = list(plan.remarks)
    if plan.unattended and (left := len(plan.remaining) - len(attention)):
        remarks.append(f"Left for a person: {counted(left, 'finding')}. Run `meditate review`.")
    return Summary(dict(counts), escalated, attention, remarks)


def _entries_removed(plan: Plan) -> int:
    """How many fewer entries the edited files hold than before. Archived ones are not gone."""

    def held(store: Store, paths: set[str]) -> int:
        entries = (entry for path in paths for entry in store.document(path).entries)
        return sum(store.fate(entry) != "archived" for entry in entries)

    before = Plan(plan.scope).stores
    edited = set(plan.work.edited())
    removed = 0
    for name, store in plan.stores.items() if edited else ():
        paths = edited & {*before[name].paths(), *store.paths()}
        paths = {path for path in paths if not store.borrows(path)}
        removed += max(held(before[name], paths) - held(store, paths), 0)
    return removed
