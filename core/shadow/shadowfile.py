"""A per-file shadow or `_prefs.md`, read into sections, entries and links."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from meditate.core.entry import KeyMaker
from meditate.core.errors import Unreadable
from meditate.core.markdown import (
    Block,
    is_open_fence,
    may_hold_a_list,
    read_blocks,
    read_list_blocks,
)
from meditate.core.shadow import layout
from meditate.core.shadow.bullets import is_tidy, take_apart
from meditate.core.shadow.discovery import Discovery
from meditate.core.text import unwrap
from meditate.core.textfile import TextFile, decode

_PLACEHOLDER = re.compile(r"[_*](?:No [\w -]+ yet|None yet)\.?[_*]", re.IGNORECASE)
_LINK = re.compile(r"\[[^\[\]]{0,500}\]\(\s?<?([^()<>#\n]{1,1000}\.md)(?:#[^()\s]{0,200})?>?\s?\)")
_INTO_CROSS = re.compile(r"(?:^|/)_cross/(.+)\.md$")
_FIXED = {name.casefold(): name for name in (layout.FILE_LEVEL, layout.CROSS_REFERENCES)}
_NOT_SYMBOLS = ("file-level", "notes", "metadata")


@dataclass(slots=True)
class Section:
    heading: str
    """Without backticks."""
    title: Block | None
    """None for what stands before the first heading."""
    context: str = ""
    """The headings around it that the symbol alone does not tell, such as a method's class."""
    blocks: list[Block] = field(default_factory=list)

    @property
    def items(self) -> list[Block]:
        return [block for block in self.blocks if block.kind == "item"]

    @property
    def holds_links(self) -> bool:
        return self.heading.casefold().startswith(layout.CROSS_REFERENCES.casefold())

    @property
    def lacks_backticks(self) -> bool:
        if self.title is None or self.title.level not in (2, 3) or self.holds_links:
            return False
        return "`" not in self.title.title and not self.heading.casefold().startswith(_NOT_SYMBOLS)


class Link(NamedTuple):
    """A back-link to a cross entry."""

    slug: str
    target: str
    markdown: str
    item: Block


class ShadowFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self._data = data
        self.entries: Sequence[Discovery] = ()
        self.links: Sequence[Link] = ()
        # Most shadows hold no bullet, and are parsed only if they are to be edited.
        if may_hold_a_list(decode(path, data)[0]):
            self._read_items()

    @cached_property
    def file(self) -> TextFile:
        return TextFile.parse(self.path, self._data)

    @cached_property
    def sections(self) -> list[Section]:
        return _sections(read_blocks(self.file))

    @cached_property
    def filled_sections(self) -> list[Section]:
        """The sections that hold a bullet, found without parsing the many that are empty."""
        blocks = read_list_blocks(self.file)
        if (
            blocks
            and is_open_fence(self.file, blocks[-1])
            and may_hold_a_list(self.text_of(blocks[-1]))
        ):
            line = blocks[-1].start + 1
            reason = f"has a code fence from line {line} that is never closed, and hides entries"
            raise Unreadable(self.path, reason, line)
        return [section for section in _sections(blocks) if section.items]

    def placeholders(self, section: Section) -> list[Block]:
        return [block for block in section.blocks if self._is_placeholder(block)]

    def _is_placeholder(self, block: Block) -> bool:
        return block.kind == "paragraph" and bool(
            _PLACEHOLDER.fullmatch(self.text_of(block).strip())
        )

    def text_of(self, block: Block) -> str:
        return "\n".join(self.file.lines[block.start : block.end])

    def _read_items(self) -> None:
        name = KeyMaker("shadow", self.path)
        entries: list[Discovery] = []
        links: list[Link] = []
        for section in self.filled_sections:
            lead_in = ""  # such as “On Windows:”, which makes equal bullets different facts
            for block in section.blocks:
                block.children.clear()
                if block.kind == "paragraph" and not self._is_placeholder(block):
                    lead_in = self.text_of(block)
                elif block.kind == "item" and section.holds_links:
                    links += self._links(block)
                elif block.kind == "item":
                    parent = f"{section.context} {lead_in}"
                    entries += self._entry(block, section.heading, parent, name)
        self.entries, self.links = entries, links

    def _links(self, item: Block) -> Iterator[Link]:
        for link in _LINK.finditer(self.text_of(item)):
            if slug := _INTO_CROSS.search(unquote(link[1]).replace("\\", "/")):
                yield Link(slug[1], link[1], link[0], item)

    def _entry(self, item: Block, heading: str, parent: str, name: KeyMaker) -> list[Discovery]:
        lines = self.file.lines[item.start : item.end]
        parts = take_apart(lines)
        if not parts.text:
            return []
        entry = Discovery(
            key=name(heading, parts.text, parent),
            line=item.start + 1,
            end=item.end,
            markdown="\n".join(lines),
            text=parts.text,
            noted=parts.noted,
            metadata=parts.metadata,
            refs=tuple(parts.refs),
            dreams=tuple(parts.dreams),
            extra=tuple(parts.extra),
            tidy=is_tidy(lines, parts),
        )
        return [entry]


def _sections(blocks: list[Block]) -> list[Section]:
    sections = [Section("", None)]
    around: dict[int, Section] = {}
    for block in blocks:
        if block.kind != "heading":
            sections[-1].blocks.append(block)
            continue
        around = {level: section for level, section in around.items() if level < block.level}
        outer = next(reversed(around.values()), sections[0])
        title = unwrap(block.title.replace("`", ""))
        if block.level == 1:
            section = Section("", block)
        elif block.level > 3 and outer.heading and "`" not in block.title:
            section = Section(outer.heading, block, f"{outer.context} {title}")
        else:
            context = "" if "." in title or "::" in title else outer.heading
            section = Section(_FIXED.get(title.casefold(), title), block, context)
        around[block.level] = section
        sections.append(section)
    return sections
