"""One section from the spans of a repeated heading. Every unique line survives as it was."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from meditate.core.markdown import Block, cells
from meditate.core.memory.document import MemoryDocument, Section, indent_of
from meditate.core.memory.entry import MemoryEntry
from meditate.core.memory.headings import base_heading, heading_count, without_count
from meditate.core.memory.render import shifted
from meditate.core.memory.summaries import Kind, count_rank, resolved_issues, summary_kind
from meditate.core.text import normalise


class _Unit(NamedTuple):
    """A block, or a table's header or row."""

    start: int
    end: int
    identity: Hashable
    """Units with the same identity say the same in the same place."""
    group: tuple[object, ...] = ()
    """Which list or table it belongs to: its label, then its kind."""


def spans_by_heading(document: MemoryDocument) -> list[list[Section]]:
    """Each H2 with all of its spans."""
    spans: dict[tuple[str, ...], list[Section]] = defaultdict(list)
    for section in document.top.walk():
        if section.level == 2 and section.title:
            spans[base_heading(section.heading)].append(section)
    return list(spans.values())


def canonical_span(document: MemoryDocument, spans: Sequence[Section]) -> int:
    """The highest count, the most resolved issues, or else the first, which is the newest."""
    kind = summary_kind(spans[0].title)

    def rank(span: Section) -> tuple[int, int]:
        if kind is Kind.TRACKER:
            lines = [line for line in document.file.lines[span.body : span.end] if line.strip()]
            return resolved_issues("\n".join(lines)), len(lines)
        blocks = [e for e in span.entries if e.shape != "row" and kind is Kind.COUNTED]
        return max([(heading_count(span.title), 0), *(count_rank(e.text) for e in blocks)])

    return max(range(len(spans)), key=lambda number: rank(spans[number]))


def canonical_first(spans: Sequence[Section], canonical: int) -> list[Section]:
    return [spans[canonical], *spans[:canonical], *spans[canonical + 1 :]]


def united(document: MemoryDocument, spans: Sequence[Section]) -> list[str]:
    """The lines of the first span, heading included, with all that only the others have."""
    lines = document.file.lines
    result = [*lines[spans[0].start : spans[0].body], *_own_content(lines, spans)]
    namesakes: list[list[Section]] = []
    for span in spans:
        earlier = {(g[0].level, without_count(g[0].title)): g for g in reversed(namesakes)}
        for section in span.sections:
            if group := earlier.pop((section.level, without_count(section.title)), None):
                group.append(section)
            else:
                namesakes.append([section])
    for group in namesakes:
        gap = _gap(lines, group[0].start)
        result += [*(gap if group[0] in spans[0].sections else [""]), *united(document, group)]
    return result


def _gap(lines: Sequence[str], start: int) -> list[str]:
    first = start
    while first and not lines[first - 1].strip():
        first -= 1
    return list(lines[first:start])


def _own_content(lines: Sequence[str], spans: Sequence[Section]) -> list[str]:
    runs = [[unit] for unit in _units(lines, spans[0])]
    seen = {run[0].identity for run in runs}
    homes = {run[0].group: run for run in runs}
    for unit in (unit for span in spans[1:] for unit in _new_units(lines, span, seen)):
        if unit.group and unit.group in homes:
            homes[unit.group].append(unit)
            continue
        homes[unit.group] = [unit]
        # At the end, a list without a label would seem to belong to the last label.
        labelled = unit.group[:1] == ("",) and any(any(r[0].group[:1]) for r in runs[-1:])
        runs.insert(0 if labelled else len(runs), homes[unit.group])
    result: list[str] = []
    previous: _Unit | None = None
    for run in runs:
        for unit in run:
            gap = _gap(lines, unit.start)
            if previous is None:
                own = spans[0].blocks
                gap = _gap(lines, own[0].start if own else _first_line(spans, unit))
            elif previous.end != unit.start - len(gap):
                gap = [] if unit.group and unit.group == previous.group else [""]
            inset = indent_of(lines[run[0].start]) - indent_of(lines[unit.start])
            result += [*gap, *shifted(lines[unit.start : unit.end], inset)]
            previous = unit
    return result


def _new_units(lines: Sequence[str], span: Section, seen: set[Hashable]) -> Iterator[_Unit]:
    """A list stays after a new block that precedes it, which may say what the list is."""
    preface: int | None = None
    for unit in _units(lines, span):
        new = unit.identity not in seen
        seen.add(unit.identity)
        if not unit.group:
            preface = unit.start if new else None
        elif preface and unit.group[:2] == ("", "list"):
            unit = unit._replace(group=(preface, *unit.group[1:]))
        if new:
            yield unit


def _first_line(spans: Sequence[Section], unit: _Unit) -> int:
    return next((span.blocks[0].start for span in spans if span.blocks), unit.start)


def _units(lines: Sequence[str], span: Section) -> Iterator[_Unit]:
    starting = {entry.line - 1: entry for entry in span.entries}
    steps = _numbered_lists(span.entries)
    position = 0
    for number, block in enumerate(span.blocks):
        if block.end <= position:
            continue  # an item that was taken with its comment
        position = block.start
        neighbours = span.blocks[max(number - 1, 0) : number + 2]
        if block.kind == "table":
            yield from _table(lines, block, starting)
            continue
        while position < block.end and (entry := starting.get(position)):
            comment = normalise(" ".join(entry.lines[: entry.own[0]]))
            identity: Hashable = (entry.key[3:-1], entry.shape, entry.part, entry.noted, comment)
            group: tuple[object, ...] = (entry.key.parent, "list") if entry.shape == "item" else ()
            if entry in steps:
                identity, group = (steps[entry], entry.opening, entry.key.text), (*group, span)
            elif entry.introduces and neighbours[-1].kind == "code":
                identity = identity, *lines[neighbours[-1].start : neighbours[-1].end]
                group = ()
            yield _Unit(position, entry.end, identity, group)
            position = entry.end
        if position < block.end:
            after = neighbours[0].start if block.kind == "code" else position
            yield _Unit(position, block.end, tuple(lines[after : block.end]))
            position = block.end


def _table(lines: Sequence[str], table: Block, starting: dict[int, MemoryEntry]) -> Iterator[_Unit]:
    rows = [starting.get(row.start) for row in table.children[1:]]
    label = next((row.key.parent for row in rows if row), "")
    group = (label, *(cell.strip() for cell in cells(lines[table.start])))
    yield _Unit(table.start, table.start + 2, group, group)
    for block, row in zip(table.children[1:], rows, strict=True):
        said = (row.key.text, row.noted) if row else lines[block.start]
        yield _Unit(block.start, block.end, (group, said), group)


def _numbered_lists(entries: Sequence[MemoryEntry]) -> dict[MemoryEntry, Hashable]:
    """Steps only make sense together, so each is identified by its whole list."""
    lists: dict[MemoryEntry, Hashable] = {}
    for numbered, run in groupby(entries, key=lambda entry: entry.numbered):
        steps = list(run)
        if numbered:
            whole = hash(tuple((step.key.parent, step.markdown) for step in steps))
            lists |= {step: (whole, number) for number, step in enumerate(steps)}
    return lists
