"""The part of MEMORY.md that an agent loads, and moving sections out to make room."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple, cast

from meditate.core.edits import Edits
from meditate.core.errors import Refused
from meditate.core.findings.base import Finding, JsonLine, finding_id
from meditate.core.findings.card import Card, Choice, Member, Note, Pane, Tweaks
from meditate.core.given import Line
from meditate.core.ledger import View
from meditate.core.memory import topics
from meditate.core.memory.document import STORE, MemoryDocument, Section
from meditate.core.memory.edit import previewed
from meditate.core.memory.entry import MemoryEntry
from meditate.core.memory.headings import SEPARATOR, base_heading, base_title
from meditate.core.memory.layout import apart, cuts
from meditate.core.memory.pointers import is_pointer_row, rebased
from meditate.core.memory.structure import unite_heading
from meditate.core.operations import Repair, Target
from meditate.core.settings import Settings
from meditate.core.text import counted, shorten
from meditate.core.textfile import Splice, TextFile
from meditate.core.workspace import Workspace

if TYPE_CHECKING:
    from meditate.core.memory.store import MemoryStore

MOVE_SECTION = "section"
_POINTER_LINES, _POINTER_BYTES = 3, 150  # about what stays of a section


class Size(NamedTuple):
    lines: int
    bytes: int

    def fits(self, settings: Settings) -> bool:
        return self.lines <= settings.max_lines and self.bytes <= settings.max_bytes

    def __str__(self) -> str:
        return f"{counted(self.lines, 'line')}, {counted(self.bytes, 'byte')}"


def size_of(file: TextFile) -> Size:
    return Size(len(file.lines), len(file.encode()))


def lines_loaded(file: TextFile, settings: Settings) -> int:
    """How many whole lines come before the cut."""
    lines = zip(file.lines[: settings.max_lines], file.endings, strict=False)
    ends = list(accumulate(len((line + ending).encode(file.encoding)) for line, ending in lines))
    return bisect_right(ends, settings.max_bytes - len(file.bom))


def past_the_cut(document: MemoryDocument, settings: Settings) -> list[MemoryEntry]:
    loaded = lines_loaded(document.file, settings)
    return [entry for entry in document.entries if entry.line - 1 + entry.own[1] > loaded]


@dataclass(frozen=True, kw_only=True, eq=False)
class OverBudget(Finding):
    sections: tuple[str, ...]
    """The headings of the sections that can be moved."""
    chosen: frozenset[int]
    unloaded: tuple[MemoryEntry, ...]
    target: Target | None = None

    def present(self, view: View, tweaks: Tweaks) -> Card:
        store = cast("MemoryStore", view.store(self.store))
        settings = store.scope.settings
        document = previewed(view, self.path)
        spans = [document.spans(heading) for heading in self.sections]
        chosen = self._chosen(tweaks)
        try:
            moves = self._destinations(store, [n for n in chosen if spans[n]], tweaks)
        except Refused as error:
            moves, refusal = {}, [Note(str(error), "warning")]
        else:
            refusal = []
        now = size_of(document.file)
        after = size_of(_moved_out(document, [(spans[n], path) for n, path in moves.items()]))
        verdict = "within the budget" if after.fits(settings) else "still over the budget"
        note = Note(f"{now} → {after}: {verdict}.", "pass" if after.fits(settings) else "warning")
        labels = [f"{name} ({_size(document, spans[n])})" for n, name in enumerate(self.sections)]
        listed = "\n".join(f"{entry.line}: {entry.text}" for entry in self.unloaded)
        panes = [Pane("Past the cut, never loaded", listed or "(no entry)", "claim")]
        if moves:
            moving = "\n".join(f"{labels[n]} → {path}" for n, path in moves.items())
            stubs = "\n\n".join(
                "\n".join(_stub(document, spans[n][0], p)) for n, p in moves.items()
            )
            plan = f"{moving}\n\nLeft in {self.path}:\n\n{stubs}\n\nThen it has {after}: {verdict}."
            panes.insert(0, Pane("The move", plan))
        operations = [
            Repair(STORE, MOVE_SECTION, self.path, (self.sections[number], path))
            for number, path in moves.items()
        ]
        consequence = f"Moves {counted(len(moves), 'section')} out, leaving a pointer to each."
        return Card(
            self.reason,
            panes,
            [Choice("accept", "move", consequence, operations)] if moves else [],
            "accept" if moves else None,
            [*refusal, note],
            members=[Member(n, label, n in chosen) for n, label in enumerate(labels)],
            swap="other section" if len(self.sections) > 1 else "",
            targets=[Target(path) for path in topics.topics_of(store, self.path)],
            reject="leave as it is",
        )

    def _chosen(self, tweaks: Tweaks) -> list[int]:
        """The proposal, then each section by itself."""
        variant = tweaks.variant % (len(self.sections) + 1)
        chosen = (frozenset([variant - 1]) if variant else self.chosen) ^ tweaks.toggled
        return sorted(chosen.intersection(range(len(self.sections))))

    def _destinations(
        self, store: MemoryStore, chosen: Sequence[int], tweaks: Tweaks
    ) -> dict[int, str]:
        target = tweaks.target or self.target
        paths: dict[int, str] = {}
        for number in chosen:
            title = self.sections[number].rpartition(SEPARATOR)[2]
            path = target.path if target else topics.new_topic(store, self.path, title)
            paths[number] = topics.checked_target(store, self.path, path, "").path
            if paths[number] == self.path:
                raise Refused("A section must move to another file to make room.")
        return paths

    def actions(self, view: View) -> Iterable[JsonLine]:
        yield {
            "action": "repair" if self.chosen else "flag",
            "sections": [self.sections[number] for number in sorted(self.chosen)],
            "past_the_cut": [entry.markdown for entry in self.unloaded],
        }

    def as_given(self, line: Line) -> Finding:
        names = line.fields.get("sections", [self.sections[number] for number in self.chosen])
        if not isinstance(names, list) or not names or any(n not in self.sections for n in names):
            raise Refused(f"“sections” must list some of: {', '.join(self.sections)}.")
        chosen = frozenset(map(self.sections.index, names))
        target = Target(line.path("target")) if line.optional("target") else None
        given = replace(self, chosen=chosen, target=target)
        given._destinations(cast("MemoryStore", line.store), sorted(chosen), Tweaks())
        return given


def over_budget(document: MemoryDocument, settings: Settings) -> Iterator[Finding]:
    size = size_of(document.file)
    if size.fits(settings):
        return
    unloaded = past_the_cut(document, settings)
    movable = _movable(document)
    loaded = lines_loaded(document.file, settings)
    first = f", from “{shorten(unloaded[0].text, 40)}” on" if unloaded else ""
    headings = tuple(spans[0].heading for spans in movable)
    yield OverBudget(
        id=finding_id("over-budget", document.path, *headings, *unloaded[:1]),
        store=STORE,
        kind="over-budget",
        path=document.path,
        line=loaded + 1,
        title=f"{counted(len(unloaded), 'entry', 'entries')} never loaded",
        reason=f"It has {size}, and an agent loads {settings.max_lines:,} lines or "
        f"{settings.max_bytes:,} bytes: {counted(len(unloaded), 'entry is', 'entries are')} "
        f"past the cut after line {loaded}{first}.",
        sections=headings,
        chosen=_enough(document, movable, size, settings),
        unloaded=tuple(unloaded),
    )


def _movable(document: MemoryDocument) -> list[list[Section]]:
    """The sections below the title, or the title's own if it has none, that a pointer shortens."""
    sections = [s for top in document.top.sections for s in _below_the_title(top)]
    spans: dict[tuple[str, ...], list[Section]] = defaultdict(list)
    for section in sections:
        spans[base_heading(section.heading)].append(section)
    sized = ((group, _size(document, group)) for group in spans.values())
    return [
        g for g, size in sized if size.lines > _POINTER_LINES or size.bytes > 2 * _POINTER_BYTES
    ]


def _below_the_title(section: Section) -> list[Section]:
    return section.sections if section.level == 1 and section.sections else [section]


def _size(document: MemoryDocument, spans: Sequence[Section]) -> Size:
    lines = [line for span in spans for line in document.file.lines[span.start : span.end]]
    return Size(len(lines), len("\n".join(lines).encode(document.file.encoding)))


def _enough(
    document: MemoryDocument, movable: Sequence[list[Section]], size: Size, settings: Settings
) -> frozenset[int]:
    """The largest sections, until the rest fits. Lists of pointers go last."""

    def priority(number: int) -> tuple[bool, int]:
        entries = [entry for span in movable[number] for entry in span.all_entries()]
        is_an_index = 2 * sum(is_pointer_row(entry.text) for entry in entries) > len(entries)
        own = _size(document, movable[number])
        return is_an_index, -(own.bytes if size.bytes > settings.max_bytes else own.lines)

    chosen = set()
    left = size
    for number in sorted(range(len(movable)), key=priority):
        if left.fits(settings):
            break
        chosen.add(number)
        own = _size(document, movable[number])
        left = Size(
            left.lines - own.lines + _POINTER_LINES, left.bytes - own.bytes + _POINTER_BYTES
        )
    return frozenset(chosen)


def _stub(document: MemoryDocument, span: Section, path: str) -> list[str]:
    """The heading, and a pointer in place of the content."""
    gap = [""] if span.body < span.end and not document.file.lines[span.body].strip() else []
    pointer = f"See {topics.link_to(path, span.title, document.path)}."
    return [*document.file.lines[span.start : span.body], *gap, pointer]


def _moved_out(document: MemoryDocument, moves: Sequence[tuple[list[Section], str]]) -> TextFile:
    stubs = [Splice(s[0].start, s[0].end, _stub(document, s[0], path)) for s, path in moves]
    later = [(span.start, span.end) for spans, _ in moves for span in spans[1:]]
    return document.file.edited([*stubs, *cuts(document.file.lines, later)])


def move_section(store: MemoryStore, work: Workspace, repair: Repair, edits: Edits) -> None:
    """With whatever was added to it since it was shown."""
    heading, path = repair.options
    document = store.document(repair.path)
    spans = document.spans(heading)
    if not spans:
        raise Refused(f"It is stale: {repair.path} no longer has a section “{heading}”.")
    path = topics.checked_target(store, repair.path, path, "").path
    if not work.is_file(path):
        topics.start_topic(store, work, path, repair.path, spans[0].title)
    for span in spans:
        destination = store.document(path)
        named = base_title(topics.title_of(destination)) == base_title(span.title)
        bare = named and not any(top.sections for top in destination.top.sections)
        lines = list(document.file.lines[span.body if bare else span.start : span.end])
        code = [block for s in span.walk() for block in s.blocks if block.kind == "code"]
        opaque = {n for b in code for n in range(b.start, b.end)}
        first = span.end - len(lines)
        lines = [
            line if number in opaque else rebased(line, repair.path, path)
            for number, line in enumerate(lines, first)
        ]
        while lines and not lines[0].strip():
            lines.pop(0)
        file = destination.file
        work.save(file.edited([apart(file, len(file.lines), lines)] if lines else []))
        relinked = (e for e in span.all_entries() if rebased(e.text, repair.path, path) != e.text)
        edits.release(entry.key.text for entry in relinked)
    work.save(unite_heading(store.document(path), spans[0].title, edits))
    work.save(_moved_out(document, [(spans, path)]))
