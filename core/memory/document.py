"""A memory file as sections and entries."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from meditate.core.entry import KeyMaker
from meditate.core.markdown import BULLET, Block, cells, read_blocks, without_bullet
from meditate.core.memory.entry import MemoryEntry, Shape, row_text
from meditate.core.memory.headings import SEPARATOR, base_heading, plain_title
from meditate.core.memory.summaries import competing, marks, summary_kind
from meditate.core.text import digest, normalise, without_note
from meditate.core.textfile import TextFile

STORE = "memory"
_FIELD = re.compile(r"\s*\*\*[^*]+(?::\*\*|\*\*:)")
_LABEL = re.compile(
    r".*[:：][*_]*|(?:\*\*|__)[^*]+(?:\*\*|__)|\W*\d{4}-\d\d-\d\d.*|\*\*[^*]+:\*\*.*"
)
_REGION_MARKER = re.compile(r"\b(?:begin|start|end|stop|enable|disable)\b|>>>|<<<|<!--\s*/", re.I)


@dataclass(slots=True, eq=False)
class Section:
    """One span of a heading. The file itself is a section of level 0."""

    title: str
    level: int
    start: int
    body: int
    """Its heading is `lines[start:body]`."""
    own_end: int
    """Where its content before any subsection ends, without blank lines."""
    end: int
    heading: str = ""
    """Its title after those of the sections that it is in, without the file's title."""
    titles: tuple[str, ...] = ()
    blocks: list[Block] = field(default_factory=list)
    entries: list[MemoryEntry] = field(default_factory=list)
    """Those that are neither nested nor in a subsection."""
    sections: list[Section] = field(default_factory=list)

    def walk(self) -> Iterator[Section]:
        yield self
        for section in self.sections:
            yield from section.walk()

    def all_entries(self) -> Iterator[MemoryEntry]:
        for entry in (entry for section in self.walk() for entry in section.entries):
            yield entry
            yield from entry.descendants()


@dataclass(frozen=True, slots=True)
class MemoryDocument:
    file: TextFile
    top: Section
    entries: Sequence[MemoryEntry]

    @property
    def path(self) -> str:
        return self.file.path

    def spans(self, heading: str) -> list[Section]:
        """The sections of a heading, with or without a suffix such as `(continued)`."""
        wanted = base_heading(heading)
        return [s for s in self.top.walk() if s.level and base_heading(s.heading) == wanted]

    def text_of(self, section: Section) -> str:
        return "\n".join(self.file.lines[section.start : section.end])


def read_document(file: TextFile) -> MemoryDocument:
    top = _outline(file)
    reader = _Reader(file, titled=[section.level for section in top.sections] == [1])
    for section in top.walk():
        reader.read(section)
    return MemoryDocument(file, top, reader.entries)


def _outline(file: TextFile) -> Section:
    top = Section("", 0, 0, 0, 0, 0)
    open_sections = [top]
    for block in _unmanaged(read_blocks(file), file.lines):
        if block.kind == "heading":
            while open_sections[-1].level >= block.level:
                open_sections.pop()
            title = plain_title(block.title)
            first = top.sections[0].title if top.sections else title
            trail = [s.title for s in open_sections[1:] if s.level > 1 or s.title != first]
            section = Section(title, block.level, block.start, block.end, block.end, block.end)
            section.heading = SEPARATOR.join([*trail, title])
            section.titles = (*open_sections[-1].titles, title)
            open_sections[-1].sections.append(section)
            open_sections.append(section)
        else:
            open_sections[-1].blocks.append(block)
            open_sections[-1].own_end = block.end
        for section in open_sections:
            section.end = block.end
    return top


def _unmanaged(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[Block]:
    """The blocks, with each part that another tool generates as one opaque block."""
    managed: Block | None = None
    for block in blocks:
        comment = "\n".join(lines[block.start : block.end]) if block.kind == "html" else ""
        if managed:
            managed.end = block.end
        elif ">>> OpenCastle managed" in comment:
            managed = Block("quote", block.start, block.end)
        else:
            yield block
        if managed and "<<< OpenCastle managed" in comment:
            yield managed
            managed = None
    yield from [managed] if managed else []


class _Reader:
    def __init__(self, file: TextFile, titled: bool) -> None:
        self.entries: list[MemoryEntry] = []
        self._titled = titled
        self._lines = file.lines
        self._key = KeyMaker(STORE, file.path)

    def read(self, section: Section) -> None:
        self._section = section
        label: MemoryEntry | None = None
        blocks = section.blocks
        kinds = [*(block.kind for block in blocks), ""]
        # Where several lists each follow a paragraph, those paragraphs are what tells them apart.
        self._all_label = sum(pair == ("paragraph", "item") for pair in pairwise(kinds)) > 1
        self._part = 0
        for number, block in enumerate(blocks):
            following = kinds[number + 1]
            if block.kind == "code":
                self._part += 1
            elif block.kind == "item":
                start = self._with_comments(blocks, number)
                section.entries += self._item(block, start, label, 0, following == "code")
            elif block.kind == "table":
                section.entries += self._rows(block, label)
            elif block.kind == "paragraph":
                section.entries += self._paragraphs(block, following)
                last = section.entries[-1] if section.entries else None
                label = last if last and last.introduces else None

    def _with_comments(self, siblings: Sequence[Block], number: int) -> int:
        """Where an item starts, counting the comments directly above it."""
        start = siblings[number].start
        while number and siblings[number - 1].kind == "html" and siblings[number - 1].end == start:
            number -= 1
            text = "\n".join(self._lines[siblings[number].start : start]).strip()
            is_comment = text.startswith("<!--") and text.endswith("-->")
            if not is_comment or _REGION_MARKER.search(text):
                break
            start = siblings[number].start
        return start

    def _item(
        self,
        block: Block,
        start: int,
        holder: MemoryEntry | None,
        depth: int,
        introduces: bool = False,
    ) -> list[MemoryEntry]:
        inner = block.children
        own_end = block.start + 1
        for child in inner:
            # A bullet that begins with `## ` wraps into a paragraph of its own.
            wraps = child.kind == "paragraph" and inner[0].kind == "heading"
            if child.start > block.start and not (wraps and child.start == own_end):
                break
            own_end = child.end
        text = without_bullet(" ".join(self._lines[block.start : own_end]))
        lines = (start, block.start, own_end, block.end)
        entry = self._entry("item", lines, text, holder, depth, introduces=introduces)
        children = [
            child
            for number, nested in enumerate(inner)
            if nested.kind == "item" and nested.start >= own_end
            for child in self._item(
                nested, max(self._with_comments(inner, number), own_end), entry or holder, depth + 1
            )
        ]
        if entry is None:
            return children
        entry.children.extend(children)
        return [entry]

    def _rows(self, table: Block, label: MemoryEntry | None) -> Iterator[MemoryEntry]:
        columns = tuple(cell.strip() for cell in cells(self._lines[table.start]))
        for row in table.children[1:]:
            text = row_text(cells(self._lines[row.start]))
            lines = (row.start, row.start, row.end, row.end)
            if entry := self._entry("row", lines, text, label, 0, columns=columns):
                yield entry

    def _paragraphs(self, block: Block, following: str) -> Iterator[MemoryEntry]:
        """Lines that an agent wrote as separate records, but with no blank line between them."""
        starts = [block.start]
        for number in range(block.start + 1, block.end):
            if self._starts_a_record(self._lines[starts[-1]], self._lines[number]):
                starts.append(number)
        for start, end in zip(starts, [*starts[1:], block.end], strict=True):
            text = " ".join(self._lines[start:end])
            is_label = following in ("item", "table") and self._is_label(without_note(text)[0])
            introduces = end == block.end and (is_label or following == "code")
            lines = (start, start, end, end)
            if entry := self._entry("paragraph", lines, text, None, 0, introduces=introduces):
                yield entry

    def _is_label(self, text: str) -> bool:
        is_summary = marks(summary_kind(self._section.title), text)
        return bool(_LABEL.fullmatch(text) or (self._all_label and not is_summary))

    def _starts_a_record(self, first: str, line: str) -> bool:
        if _FIELD.match(line) and _FIELD.match(first):
            return True
        kind = summary_kind(self._section.title)
        return not line.lstrip()[:1].islower() and competing(kind, first, line)

    def _entry(
        self,
        shape: Shape,
        lines: tuple[int, int, int, int],
        text: str,
        holder: MemoryEntry | None,
        depth: int,
        **more: Any,
    ) -> MemoryEntry | None:
        """`lines` are where it starts, where its own text starts and ends, and where it ends."""
        start, own_start, own_end, end = lines
        text, noted = without_note(text)
        if not text:
            return None
        above = (*holder.above, holder.text) if holder else ()
        nested = outline_of(self._lines[own_end:end])
        section = self._section
        entry = MemoryEntry(
            key=self._key(section.heading, text, SEPARATOR.join(above), nested and digest(nested)),
            line=start + 1,
            end=end,
            markdown="\n".join(self._lines[start:end]),
            text=text,
            noted=noted,
            shape=shape,
            own=(own_start - start, own_end - start),
            span=section.start,
            part=self._part,
            titles=section.titles,
            titled=self._titled,
            above=above,
            holder=holder.line if holder else 0,
            depth=depth,
            **more,
        )
        self.entries.append(entry)
        return entry


def outline_of(lines: Sequence[str]) -> str:
    """Lines in a form that ignores wrapping and the kind of bullet, but not nesting or code."""
    parts: list[str] = []
    indents: list[int] = []
    margin = min((indent_of(line) for line in lines if line.strip()), default=0)
    fenced = False
    for line in lines:
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if fenced:
            parts.append(line.expandtabs(4)[margin:])
        elif BULLET.match(line):
            indents = [indent for indent in indents if indent < indent_of(line)]
            indents.append(indent_of(line))
            parts.append(f"{len(indents)}\0{without_note(without_bullet(line))[0]}")
        elif line.strip():
            parts[-1:] = [f"{''.join(parts[-1:])} {without_note(line)[0]}"]
    return "\n".join(part if "\0" not in part else normalise(part) for part in parts)


def indent_of(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip(" "))
