"""The block structure of a markdown file, with the lines that each block covers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal

from meditate.core.errors import Unreadable
from meditate.core.project import MAX_NESTING
from meditate.core.textfile import TextFile

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Kind = Literal["heading", "item", "paragraph", "table", "row", "code", "html", "quote", "rule"]

BULLET = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])(?:[ \t\xa0]+|$)")
_PASTED_BULLET = re.compile(r"(?m)^([ \t]*+[-*+])\xa0")  # a no-break space, as editors leave it
_ANY_ITEM = re.compile(r"\n[ \t]*+(?:[-*+]|\d{1,9}[.)])(?:[ \t\n\xa0]|$)")
_MAY_HIDE_A_HEADING = re.compile(r"\n {0,3}(?:```|~~~|<)|^\n---")
_BEFORE_A_HEADING = re.compile(r"(?=\n#{1,6} )")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_FRONTMATTER_KEY = re.compile(r"""["']?[\w-]+["']?\s*:|#""")
_MAX_TOKEN_LEVEL = 2 * MAX_NESTING  # a list and its item are a level each
_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "list_item_open": "item",
    "paragraph_open": "paragraph",
    "table_open": "table",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
    "blockquote_open": "quote",
    "hr": "rule",
}


@dataclass(slots=True)
class Block:
    """Covers `lines[start:end]`, without trailing blank lines.

    A list has no block of its own: its items stand among their neighbours. An item's children
    are its paragraphs, nested items and so on. A table's children are its rows, header first.
    """

    kind: Kind
    start: int
    end: int
    level: int = 0
    """A heading's number of `#`."""
    title: str = ""
    """A heading's text."""
    children: list[Block] = field(default_factory=list)


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_TOKEN_LEVEL + 4}).enable("table")
    # Link definitions are kept as paragraphs, and inline parsing is only a cost.
    return parser.disable(["inline", "text_join", "reference"])


def frontmatter_end(lines: Sequence[str]) -> int:
    """How many lines the YAML frontmatter takes, fences included."""
    if len(lines) < 2 or lines[0].rstrip() != "---":
        return 0
    closing = next((i for i in range(1, len(lines)) if lines[i].rstrip() in ("---", "...")), 0)
    first = next((line for line in lines[1:closing] if line.strip()), "#")
    return closing + 1 if closing and _FRONTMATTER_KEY.match(first) else 0


def read_blocks(file: TextFile) -> list[Block]:
    """The top-level blocks after the frontmatter."""
    skipped = frontmatter_end(file.lines)
    text = "\n" * skipped + "\n".join(file.lines[skipped:]) + "\n"
    tokens = _parser().parse(_PASTED_BULLET.sub(r"\1 ", text) if "\xa0" in text else text)
    top = Block("quote", 0, len(file.lines))
    open_blocks = [top]
    for token in tokens:
        kind = _KINDS.get(token.type)
        if token.nesting < 0:
            open_blocks.pop()
        elif kind and token.map:
            start, end = token.map
            if token.level > _MAX_TOKEN_LEVEL:
                reason = f"is nested more than {MAX_NESTING} levels deep on line {start + 1}"
                raise Unreadable(file.path, reason, start + 1)
            end = min(end, len(file.lines))
            while end > start + 1 and not file.lines[end - 1].strip():
                end -= 1
            block = Block(kind, start, end, int(token.tag[1]) if kind == "heading" else 0)
            open_blocks[-1].children.append(block)
            if token.nesting:
                open_blocks.append(block)
        elif token.nesting:
            open_blocks.append(open_blocks[-1])
        elif open_blocks[-1].kind == "heading":
            open_blocks[-1].title = token.content
    return top.children


def is_open_fence(file: TextFile, block: Block) -> bool:
    first, last = file.lines[block.start].strip(), file.lines[block.end - 1].strip()
    opens = block.kind == "code" and first.startswith(("```", "~~~"))
    return opens and (block.end - block.start == 1 or not last.startswith(first[:3]))


def may_hold_a_list(text: str) -> bool:
    return bool(_ANY_ITEM.search("\n" + text.replace("\r", "\n")))


def read_list_blocks(file: TextFile) -> list[Block]:
    """Like read_blocks, but it may give only the sections with a list, and their headings."""
    text = f"\n{file.text}"
    if _MAY_HIDE_A_HEADING.search(text):
        return read_blocks(file)
    # With no fence, comment or frontmatter about, such a heading ends whatever stands before it.
    kept: list[int] = []
    skipped_above: list[tuple[int, int]] = []
    start = 0
    for part in _BEFORE_A_HEADING.split(text):
        level = len(part[1:8]) - len(part[1:8].lstrip("#"))
        skipped_above = [heading for heading in skipped_above if heading[0] < level]
        count = part.count("\n")
        if _ANY_ITEM.search(part):
            kept += [*(line for _, line in skipped_above), *range(start, start + count)]
            skipped_above = []
        elif part[1 : level + 2].endswith("# "):
            skipped_above.append((level, start))
        start += count
    try:
        blocks = read_blocks(TextFile(file.path, [file.lines[index] for index in kept]))
    except Unreadable:
        return read_blocks(file)  # to name the right line
    stack = list(blocks)
    while stack:
        block = stack.pop()
        block.start, block.end = kept[block.start], kept[block.end - 1] + 1
        stack += block.children
    return blocks


def without_bullet(line: str) -> str:
    bullet = BULLET.match(line)
    return line[bullet.end() :] if bullet else line


def cells(row: str) -> list[str]:
    """A table row's cells, with their padding."""
    parts = _CELL_BORDER.split(row.strip())
    if not parts[0]:
        parts.pop(0)
    if parts and not parts[-1]:
        parts.pop()
    return parts


def with_cell(row: str, column: int, value: str) -> str:
    """The row with one cell's content replaced and all else, padding included, as it was."""
    parts = _CELL_BORDER.split(row)
    index = column + (not parts[0].strip())
    old = parts[index].strip()
    parts[index] = parts[index].replace(old, value, 1) if old else f" {value} "
    return "|".join(parts)
