"""Competing versions of one summary in a section that should hold a single one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from meditate.core.entry import Entry
from meditate.core.errors import JudgeError, Refused
from meditate.core.findings.base import Finding, JsonLine, finding_id, located
from meditate.core.findings.card import Card, Note, Tweaks
from meditate.core.findings.simple import Flag
from meditate.core.given import Line
from meditate.core.ledger import View
from meditate.core.markdown import BULLET
from meditate.core.memory.clauses import sum_up_different_things
from meditate.core.memory.discovery import is_index
from meditate.core.memory.document import STORE, MemoryDocument, Section
from meditate.core.memory.entry import MemoryEntry, memory_entry, row_cells, row_text
from meditate.core.memory.folding import Folded, fold_summary, fold_whole
from meditate.core.memory.headings import base_title
from meditate.core.memory.policy import MemoryMerge
from meditate.core.memory.render import defused, fitted_cells
from meditate.core.memory.summaries import (
    Kind,
    count_rank,
    listed_marks,
    on_other_chains,
    summary_kind,
)
from meditate.core.memory.union import canonical_first, canonical_span
from meditate.core.operations import Carry, Operation, Repair
from meditate.core.scope import Scope
from meditate.core.text import counted

if TYPE_CHECKING:
    from meditate.core.judge.protocols import Assistant

POINTER_DEDUPE = "pointers"
_TITLES = {"Keep": "Canonical", "Remove": "Superseded", "Merged": "Result"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Drift(MemoryMerge):
    """`entries[0]` is the canonical block."""

    summary: Kind
    independent: bool = False
    """The blocks are too many rather than versions of each other, so nothing is superseded."""

    def folded(self, keeper: Entry, others: Sequence[Entry]) -> Folded:
        if not self.independent:
            return fold_summary(keeper.text, [e.text for e in others], self.heading, self.summary)
        row = memory_entry(keeper)
        texts = [_as_prose(memory_entry(other), in_a_cell=row.shape == "row") for other in others]
        if row.shape != "row":
            return Folded(fold_whole(row.text, texts), True)
        *first, last = fitted_cells(row, row.text)
        return Folded(row_text([*first, fold_whole(last, texts).lstrip(". ")]), True)

    def operations(
        self, view: View, keeper: Entry, removed: Sequence[Entry], text: str | None
    ) -> list[Operation]:
        if text is None:
            text = self.folded(keeper, removed).text
            # A first row of “12” makes “12. …”, whose number must not pass for a bullet.
            text = defused(text) if BULLET.match(text) else text
        merges = super().operations(view, keeper, removed, text)
        return [*merges, Repair(STORE, POINTER_DEDUPE, self.path)]

    def present(self, view: View, tweaks: Tweaks) -> Card:
        card = super().present(view, tweaks)
        if card.moot:
            return card
        titles = _TITLES | ({"Remove": "Folded in"} if self.independent else {})
        plain = self.safe and tweaks == Tweaks()
        kept = Note("Only superseded numbers and dates are dropped.", "pass")
        return replace(
            card,
            panes=[replace(pane, title=titles.get(pane.title, pane.title)) for pane in card.panes],
            choices=[
                replace(choice, label="collapse", consequence="Leaves one block: the result.")
                for choice in card.choices
            ],
            notes=[kept] * (not self.independent) if plain else card.notes,
            swap="other block" if card.swap else "",
            reject="not drift",
        )

    def actions(self, view: View) -> Iterable[JsonLine]:
        before = "\n".join(entry.markdown for entry in sorted(self.entries, key=lambda e: e.line))
        after = self.present(view, Tweaks()).panes[-1].text
        wording = {"text": self.proposal} if self.proposal else {}
        yield {"action": "repair", "before": before, "after": after, **wording}

    def as_given(self, line: Line) -> Finding:
        if line.fields.get("text") is None:
            return self
        return replace(self, proposal=line.new_text("text", *self.entries), safe=False)

    @property
    def wants_wording(self) -> bool:
        return self.proposal is None and (
            self.folded(self.entries[0], self.entries[1:]).text != self.entries[0].text
        )

    def worded(self, assistant: Assistant, view: View) -> Finding:
        canonical, *others = (entry.text for entry in self.entries)
        worded = replace(self, proposal=assistant.fold(canonical, others), safe=False)
        try:
            worded.vet(view)
        except Refused as error:
            raise JudgeError(str(error)) from None
        return worded


def _as_prose(entry: MemoryEntry, in_a_cell: bool) -> str:
    if entry.shape == "row":
        return " — ".join(filter(None, row_cells(entry.text)))
    return entry.text.replace("|", "\\|") if in_a_cell else entry.text


def is_checked(title: str, scope: Scope) -> bool:
    listed = base_title(title) in map(base_title, scope.settings.sections)
    return listed and summary_kind(title) is not Kind.MULTI_LINE


def drift_in(document: MemoryDocument, spans: Sequence[Section], scope: Scope) -> Iterator[Finding]:
    """The drift under one heading, over all of its spans."""
    title = spans[0].title
    if not is_checked(title, scope):
        return
    kind = summary_kind(title)
    ordered = canonical_first(spans, canonical_span(document, spans))
    blocks = [entry for span in ordered for entry in span.entries if not entry.introduces]
    most = scope.settings.max_newsletters
    if kind is Kind.NEWSLETTERS:
        if len(rows := [e for e in blocks if e.shape != "paragraph"] or blocks) > most:
            reason = f"{title} has {len(rows)} rows, and should have at most {most}."
            yield from _drift(rows, kind, reason, independent=True)
        return
    versions = list(_versions(blocks, kind))
    for group in versions:
        yield from _drift(group, kind, f"{len(group)} versions of one summary compete.")
    # The literal rule waits until the versions are settled, lest it fold in superseded counts.
    if scope.strict and not versions and (is_index(document.path) or document.path == scope.only):
        yield from _by_the_letter(document, ordered, blocks, kind)


def _versions(blocks: Sequence[MemoryEntry], kind: Kind) -> Iterator[list[MemoryEntry]]:
    groups: list[list[MemoryEntry]] = []
    marked: dict[object, list[list[MemoryEntry]]] = defaultdict(list)
    for entry in blocks:
        marks = [(entry.key.parent, mark) for mark in listed_marks(kind, entry.text)]
        if entry.shape == "row" or not marks:
            continue
        rivals = [group for mark in marks for group in marked[mark]]
        if kind is Kind.WALLET:
            rivals = [group for group in rivals if not on_other_chains(group[0].text, entry.text)]
        elif kind is not Kind.LESSONS:
            rivals = [g for g in rivals if not sum_up_different_things(g[0].text, entry.text)]
        group = min(rivals, key=lambda group: group[0].line, default=[])
        if not group:
            groups.append(group)
        group.append(entry)
        for mark in marks:
            if not any(group is other for other in marked[mark]):
                marked[mark].append(group)
    return (group for group in groups if len(group) > 1)


def _by_the_letter(
    document: MemoryDocument, spans: Sequence[Section], blocks: list[MemoryEntry], kind: Kind
) -> Iterator[Finding]:
    content = [line for s in spans for line in document.file.lines[s.body : s.end] if line.strip()]
    reason = f"{spans[0].title} has {counted(len(content), 'line')}, and --strict allows one."
    if len(blocks) > 1:
        yield from _drift(blocks, kind, reason, independent=True)
    elif len(content) > 1:
        yield Flag(
            id=finding_id("section-drift", document.path, *content),
            store=STORE,
            kind="section-drift",
            path=document.path,
            line=spans[0].start + 1,
            heading=spans[0].heading,
            title=spans[0].title,
            reason=reason,
            excerpt="\n".join(content),
            advice="Its lines are not separate blocks, so there is nothing to fold.",
        )


def _drift(
    blocks: Sequence[MemoryEntry], kind: Kind, reason: str, independent: bool = False
) -> Iterator[Drift]:
    ranked = [e for e in blocks if kind is Kind.COUNTED and e.shape != "row"] or blocks[:1]
    canonical = max(ranked, key=lambda entry: count_rank(entry.text))
    takes_all = canonical.shape == "item"
    others = [e for e in blocks if e is not canonical and (takes_all or not e.has_attachments)]
    if others:
        drift = Drift(
            id=finding_id("section-drift", str(independent), canonical, *others),
            kind="section-drift",
            reason=reason,
            entries=(canonical, *others),
            carry=Carry.NOTHING,
            summary=kind,
            independent=independent,
            **located(canonical),
        )
        # A fold keeps the words of a table but not its columns, and nested items but not whose.
        blurs = any(entry.shape == "row" for entry in blocks) or (
            independent and sum(entry.has_attachments for entry in blocks) > 1
        )
        yield replace(drift, safe=not blurs and drift.folded(canonical, others).exact)
