"""Taking lines out of a file and putting lines in, without fusing or splitting other blocks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from meditate.core.errors import Refused
from meditate.core.markdown import BULLET
from meditate.core.memory.document import MemoryDocument, Section, read_document
from meditate.core.memory.entry import MemoryEntry
from meditate.core.memory.headings import SEPARATOR
from meditate.core.memory.render import with_opening
from meditate.core.textfile import Splice, TextFile

# After a paragraph, a list that does not start at 1 is more of its text, and a rule underlines it.
_FUSES_WITH_PROSE = re.compile(r" {0,3}(?:(?!1[.)])\d{1,9}[.)] |-+\s*$)")


def cuts(lines: Sequence[str], ranges: Iterable[tuple[int, int]]) -> list[Splice]:
    """Splices that remove whole blocks, and the blank lines that would be doubled."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if joined and not any(map(str.strip, lines[joined[-1][1] : start])):
            start = joined.pop()[0]
        joined.append((start, end))
    return [_cut(lines, start, end) for start, end in joined]


def _cut(lines: Sequence[str], start: int, end: int) -> Splice:
    before, after = start, end
    while before and not lines[before - 1].strip():
        before -= 1
    while after < len(lines) and not lines[after].strip():
        after += 1
    if not before:
        return Splice(start, after)
    if after > end or end == len(lines):
        return Splice(before, end)
    previous = lines[start - 1]
    after_prose = previous[:1].strip() and not BULLET.match(previous) and previous[0] != "#"
    return Splice(start, end, [""] if after_prose and _FUSES_WITH_PROSE.match(lines[end]) else [])


def last_entry(section: Section) -> MemoryEntry | None:
    """The entry that a section's own content ends with."""
    last = section.entries[-1] if section.entries else None
    return last if last and last.end == section.own_end else None


def next_opening(document: MemoryDocument, section: Section | None) -> str:
    """The bullet of an item that is added to a section."""
    last = last_entry(section) if section else None
    if last and last.shape == "item" and not last.depth:
        return re.sub(r"\d+", lambda number: str(int(number[0]) + 1), last.opening)
    items = (e for e in document.entries if e.shape == "item" and not e.numbered)
    return f"{next((item.opening.strip() for item in items), '-')} "


def find_section(document: MemoryDocument, heading: str) -> Section | None:
    """The section that a target names; without a name, the file's opening part."""
    if not heading:
        title = next(iter(document.top.sections), None)
        return title if title and title.level == 1 else document.top
    spans = document.spans(heading)
    return next((span for span in spans if span.heading == heading), spans[0] if spans else None)


def with_section(document: MemoryDocument, heading: str) -> tuple[MemoryDocument, Section]:
    """The document with that section, which is added at the end if it is missing."""
    section = find_section(document, heading)
    if section is None:
        outer, _, title = heading.rpartition(SEPARATOR)
        level, end = 2, len(document.file.lines)
        if outer:
            document, parent = with_section(document, outer)
            level, end = min(parent.level + 1, 6), parent.end
        file = document.file
        document = read_document(file.edited([apart(file, end, [f"{'#' * level} {title}"])]))
        section = next((s for s in document.top.walk() if s.level and s.start >= end), None)
        if section is None:
            raise Refused(f"{file.path} has a code fence or comment that is never closed.")
    return document, section


def apart(file: TextFile, position: int, lines: Sequence[str]) -> Splice:
    """Insert lines as blocks of their own."""
    before = [""] if position and file.lines[position - 1].strip() else []
    after = [""] if position < len(file.lines) and file.lines[position].strip() else []
    return Splice(position, position, [*before, *lines, *after])


def with_entries(
    document: MemoryDocument, heading: str, entries: Sequence[tuple[MemoryEntry | None, list[str]]]
) -> TextFile:
    """The file with entries, each with its lines, at the end of a section. None is a new item."""
    document, section = with_section(document, heading)
    file = document.file
    opening = next_opening(document, section)
    last = section.blocks[-1] if section.blocks else None
    ending: object = last.kind if last else "heading"
    if last and last.kind == "table":
        ending = _columns(file.lines[last.start])
    new: list[str] = []
    for entry, lines in entries:
        if entry is None or entry.shape == "item":
            tight = ending == "item" or (ending == "heading" and _hugs_headings(document))
            new += [""] * (not tight) + with_opening(lines, opening)
            opening = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), opening)
            ending = "item"
        elif entry.shape == "row":
            header = f"| {' | '.join(entry.columns)} |"
            if ending != _columns(header):
                new += ["", header, f"|{' --- |' * len(entry.columns)}"]
            new += [line.lstrip() for line in lines]
            ending = _columns(header)
        else:
            new += ["", lines[0].lstrip(), *lines[1:]]
            ending = "paragraph"
    position = section.own_end
    if not position:  # nothing but frontmatter, if anything, is before the first heading
        position = section.sections[0].start if section.sections else len(file.lines)
        return file.edited([apart(file, position, new[not new[0] :])])
    return file.edited([Splice(position, position, new)])


def _columns(header: str) -> tuple[str, ...]:
    return tuple(cell.strip().casefold() for cell in header.strip().strip("|").split("|"))


def _hugs_headings(document: MemoryDocument) -> bool:
    """Whether content follows its heading with no blank line."""
    filled = [s for s in document.top.walk() if s.level and s.blocks]
    return 2 * sum(s.blocks[0].start == s.body for s in filled) > len(filled)
