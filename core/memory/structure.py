"""Repeated headings, and the pointer dedupe that follows every structural rewrite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from meditate.core.edits import Edits
from meditate.core.entry import EntryKey
from meditate.core.errors import Refused
from meditate.core.findings.base import Finding, JsonLine, finding_id
from meditate.core.findings.card import Card, Choice, Field, Note, Pane, Tweaks
from meditate.core.ledger import View
from meditate.core.memory.document import STORE, MemoryDocument, Section
from meditate.core.memory.drift import POINTER_DEDUPE, Drift, drift_in
from meditate.core.memory.edit import edited, previewed
from meditate.core.memory.entry import MemoryEntry, memory_entry
from meditate.core.memory.headings import base_heading, without_count
from meditate.core.memory.layout import cuts
from meditate.core.memory.policy import merges_of_copies
from meditate.core.memory.union import canonical_first, canonical_span, spans_by_heading, united
from meditate.core.operations import Operation, Repair
from meditate.core.resolve import Outcome
from meditate.core.scope import Scope
from meditate.core.text import counted, unwrap
from meditate.core.textfile import Splice, TextFile

MERGE_HEADING = "heading"


class HeadingMerged(NamedTuple):
    path: str
    title: str
    spans: int
    dropped: tuple[str, ...]
    """The titles that said something else, such as an older count."""


@dataclass(frozen=True, kw_only=True, eq=False)
class RepeatedHeading(Finding):
    titles: tuple[str, ...]
    canonical: int
    drifts: tuple[Drift, ...] = ()
    """The summaries in its spans that others supersede."""

    def present(self, view: View, tweaks: Tweaks) -> Card:
        before = previewed(view, self.path)
        spans = _spans(before, self.heading)
        if tuple(span.title for span in spans) != self.titles:
            return Card(self.reason, moot=f"The headings of {self.path} have changed.")
        canonical = (self.canonical + tweaks.variant) % len(spans)
        title = unwrap(tweaks.texts.get("heading", "")).strip("# ") or self.titles[canonical]
        collapsing: list[Operation] = []
        for drift in self.drifts:
            collapse = drift.present(view, Tweaks()).choice("accept")
            collapsing += collapse.operations if collapse else ()
        summaries = [entry.key for drift in self.drifts for entry in drift.entries]
        after = previewed(view.after(collapsing), self.path, summaries) if collapsing else before
        result = "\n".join(_merged(after, _spans(after, self.heading), canonical, title))
        texts = [before.text_of(span) for span in spans]
        panes = [
            Pane(
                f"Span {number + 1}{', canonical' * (number == canonical)}",
                texts[number],
                "keep" if number == canonical else "claim",
                result,
                place=f"{self.path} · line {span.start + 1}",
            )
            for number, span in enumerate(spans)
        ]
        panes.append(Pane("Result", result, "result", texts[canonical]))
        options = (self.heading, str(canonical), title, *self.titles)
        operations = [
            *collapsing,
            Repair(STORE, MERGE_HEADING, self.path, options),
            Repair(STORE, POINTER_DEDUPE, self.path),
        ]
        consequence = "Leaves one heading, where the first is, with every unique line."
        superseded = len(summaries) - len(self.drifts)
        note = "Every unique line stays."
        if superseded:
            note = f"Folds in {counted(superseded, 'older summary', 'older summaries')}. {note}"
        return Card(
            self.reason,
            panes,
            [Choice("accept", "merge", consequence, operations)],
            "accept",
            [Note(note.replace("Every", "Every other") if superseded else note, "pass")],
            [Field("heading", "Heading", title)],
            swap="other span first",
            reject="separate sections",
        )

    def actions(self, view: View) -> Iterable[JsonLine]:
        *spans, result = self.present(view, Tweaks()).panes
        before = "\n\n".join(span.text for span in spans)
        yield {"action": "repair", "before": before, "after": result.text}


def structural_findings(document: MemoryDocument, scope: Scope) -> Iterator[Finding]:
    for spans in spans_by_heading(document):
        drifts = list(drift_in(document, spans, scope))
        if len(spans) > 1:
            # A summary that the other span supersedes goes with its heading.
            settled = [d for d in drifts if isinstance(d, Drift) and d.safe and not d.independent]
            across = [d for d in settled if len({memory_entry(e).span for e in d.entries}) > 1]
            yield _repeated(document, spans, across)
            drifts = [drift for drift in drifts if drift not in across]
        yield from drifts


def _repeated(document: MemoryDocument, spans: list[Section], drifts: list[Drift]) -> Finding:
    titles = tuple(span.title for span in spans)
    exact = len(set(map(without_count, titles))) == 1
    lines = ", ".join(str(span.start + 1) for span in spans)
    about = (document.path, spans[0].heading, *titles, *(drift.id for drift in drifts))
    return RepeatedHeading(
        id=finding_id("duplicate-heading", *about),
        store=STORE,
        kind="duplicate-heading",
        path=document.path,
        line=spans[0].start + 1,
        heading=spans[0].heading,
        title=titles[0],
        reason=f"The heading stands {len(spans)} times{'' if exact else ', but for a suffix'}: "
        f"on lines {lines}.",
        safe=exact,
        confidence=1.0 if exact else 0.9,
        titles=titles,
        canonical=canonical_span(document, spans),
        drifts=tuple(drifts),
    )


def _spans(document: MemoryDocument, heading: str) -> list[Section]:
    return [span for span in document.spans(heading) if span.level == 2]


def _merged(
    document: MemoryDocument, spans: Sequence[Section], canonical: int, title: str
) -> list[str]:
    lines = united(document, canonical_first(spans, canonical))
    span = spans[canonical]
    return lines if title == span.title else [f"## {title}", *lines[span.body - span.start :]]


def merge_headings(document: MemoryDocument, repairs: Sequence[Repair], edits: Edits) -> TextFile:
    """Worked out again, so that what was added or decided since is in the result."""
    waiting = {base_heading(spans[0].heading): spans for spans in spans_by_heading(document)}
    merges = []
    for repair in repairs:
        with edits.attempt(repair):
            heading, canonical, title, *titles = repair.options
            spans = waiting.pop(base_heading(heading), [])
            if [span.title for span in spans] != titles:
                raise Refused(f"It is stale: the headings “{heading}” have changed.")
            merges.append((spans, _merged(document, spans, int(canonical), title)))
            dropped = tuple(old for old in titles if old.casefold() != title.casefold())
            edits.report.append(HeadingMerged(document.path, title, len(spans), dropped))
    return _replaced(document, merges, edits)


def unite_heading(document: MemoryDocument, heading: str, edits: Edits) -> TextFile:
    spans = _spans(document, heading)
    return _replaced(document, [(spans, united(document, spans))] if spans else [], edits)


def _replaced(
    document: MemoryDocument, merges: Sequence[tuple[list[Section], list[str]]], edits: Edits
) -> TextFile:
    splices = [Splice(spans[0].start, spans[0].end, lines) for spans, lines in merges]
    later = [(span.start, span.end) for spans, _ in merges for span in spans[1:]]
    for spans, _ in merges:
        # One copy of each text must remain.
        texts = [entry.key.text for span in spans for entry in span.all_entries()]
        edits.release(texts)
        edits.released.subtract(set(texts))
    return document.file.edited([*splices, *cuts(document.file.lines, later)])


def dedupe_pointers(document: MemoryDocument, dismissed: Container[str], edits: Edits) -> TextFile:
    copies: dict[object, list[MemoryEntry]] = defaultdict(list)
    for entry in document.entries:
        copies[entry.key[:-1]].append(entry)
    outcomes: dict[EntryKey, Outcome] = {}
    for merge in (merge for equal in copies.values() for merge in merges_of_copies(equal)):
        if merge.kind == "duplicate-pointer" and merge.safe and merge.id not in dismissed:
            keeper, *others = merge.entries
            noted = any(entry.noted for entry in merge.entries)
            outcomes[keeper.key] = Outcome(keeper, keeper.text, noted, absorbed=others)
    for entry in document.entries:
        if entry.key in outcomes:
            repeats = len(outcomes[entry.key].absorbed)
            edits.release([e.key.text for e in (entry, *entry.descendants())] * repeats)
    return edited(document, outcomes)
