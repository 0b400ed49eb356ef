"""A list item, table row or paragraph, and the text that it holds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from meditate.core.entry import Entry
from meditate.core.markdown import BULLET, cells, without_bullet
from meditate.core.text import counted, unwrap, without_note
from meditate.core.textfile import split_lines

Shape = Literal["item", "row", "paragraph"]

_COMMENTS_BEFORE_AN_ITEM = re.compile(rf"(?:<!--(?:(?!-->).)*-->\s*)+(?={BULLET.pattern})", re.S)
_NESTED_BLOCK = re.compile(rf"{BULLET.pattern}|\s*(?:```|~~~|<!--|[>|#])")
_ROW = re.compile(r"\|")
CELL_BORDER = re.compile(r"(?<!\\)\|")


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class MemoryEntry(Entry):
    """`text` is its own words. Nested items are entries too, and go wherever it goes."""

    shape: Shape
    own: tuple[int, int]
    """Which of its lines hold `text`: before them is its comment, after them what it nests."""
    span: int
    """The line of its heading, which tells repeated headings apart."""
    part: int = 0
    """How many code blocks stand between that heading and it."""
    titles: tuple[str, ...] = ()
    """The headings above it, outermost first, with the file's title."""
    titled: bool = False
    """The first of those is the only top heading of its file."""
    above: tuple[str, ...] = ()
    """The label that introduces its list, then the items that it is nested in."""
    holder: int = 0
    """The line of the last of those."""
    depth: int = 0
    columns: tuple[str, ...] = ()
    """The header of a row's table."""
    introduces: bool = False
    """It is the label of the list, table or code after it."""
    children: list[MemoryEntry] = field(default_factory=list)

    @property
    def lines(self) -> list[str]:
        return self.markdown.split("\n")

    @property
    def opening(self) -> str:
        """Its first line up to the text: indentation and bullet."""
        first = self.lines[self.own[0]]
        bullet = BULLET.match(first) if self.shape == "item" else None
        return bullet[0] if bullet else first[: len(first) - len(first.lstrip())]

    @property
    def numbered(self) -> bool:
        return self.opening.strip()[:1].isdigit()

    @property
    def has_attachments(self) -> bool:
        return self.own != (0, self.end - self.line + 1)

    @property
    def badge(self) -> str:
        parts = [counted(len(self.children), "nested item")] if self.children else []
        if not parts and self.own[1] <= self.end - self.line:
            parts.append("nested text")
        parts += ["a comment"] if self.own[0] else []
        return f"with {' and '.join(parts)}" if parts else ""

    def descendants(self) -> Iterator[MemoryEntry]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def holds(self, other: Entry) -> bool:
        return other.key.path == self.key.path and self.line < other.line <= self.end


def memory_entry(entry: Entry) -> MemoryEntry:
    assert isinstance(entry, MemoryEntry)
    return entry


def row_text(values: list[str]) -> str:
    values = [value.strip() for value in values]
    while values and not values[-1]:
        values.pop()
    # An empty first cell keeps the outer border, or it would read as that border.
    return unwrap(("| " if values and not values[0] else "") + " | ".join(values))


def row_cells(text: str) -> list[str]:
    return [value.strip() for value in CELL_BORDER.split(text.removeprefix("|"))]


def split_claim(markdown: str) -> tuple[str, list[str]]:
    """An entry's own text, and the lines that are nested in it."""
    markdown = markdown.strip("\r\n")
    comments = _COMMENTS_BEFORE_AN_ITEM.match(markdown.lstrip())
    lines = split_lines(markdown.lstrip()[comments.end() :] if comments else markdown)
    if len(lines) == 1 and _ROW.match(lines[0].strip()):
        return without_note(row_text(cells(lines[0])))[0], []
    end = len(lines)
    if BULLET.match(lines[0]):
        ends = (n for n in range(1, end) if not lines[n].strip() or _NESTED_BLOCK.match(lines[n]))
        end = next(ends, end)
    return without_note(without_bullet(" ".join(lines[:end]).strip()))[0], lines[end:]
