"""A per-file shadow or `_prefs.md`, read into sections, entries and links."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from meditate.core.entry import KeyMaker
from meditate.core.markdown import Block, may_hold_a_list, read_blocks, read_list_blocks
from meditate.core.shadow import layout
from meditate.core.shadow.bullets import is_tidy, take_apart
from meditate.core.shadow.discovery import Discovery
from meditate.core.text import unwrap
from meditate.core.textfile import TextFile, decode

_PLACEHOLDER = re.compile(r"[_*](?:No [\w -]+ yet|None yet)\.?[_*]", re.IGNORECASE)
_LINK = re.compile(r"\]\(\s*<?((?:[^()\s]*[/\\])?_cross[/\\]([^()\s#]+?)\.md)(?:#[^()\s]*)?>?\s*\)")
_FIXED = {name.casefold(): name for name in (layout.FILE_LEVEL, layout.CROSS_REFERENCES)}
_NOT_SYMBOLS = ("file-level", "notes", "metadata")


@dataclass(slots=True)
class Section:
    heading: str
    """Without backticks."""
    title: Block | None
    """None for what stands before the first heading."""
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
        return [section for section in _sections(read_list_blocks(self.file)) if section.items]

    def placeholders(self, section: Section) -> list[Block]:
        return [
            block
            for block in section.blocks
            if block.kind == "paragraph" and _PLACEHOLDER.fullmatch(self.text_of(block).strip())
        ]

    def text_of(self, block: Block) -> str:
        return "\n".join(self.file.lines[block.start : block.end])

    def _read_items(self) -> None:
        name = KeyMaker("shadow", self.path)
        entries, links = [], []
        for section in self.filled_sections:
            for item in section.items:
                item.children.clear()
                if not section.holds_links:
                    entries += self._entry(item, section.heading, name)
                elif link := _LINK.search(self.text_of(item)):
                    links.append(Link(link[2], link[1], item))
        self.entries, self.links = entries, links

    def _entry(self, item: Block, heading: str, name: KeyMaker) -> list[Discovery]:
        lines = self.file.lines[item.start : item.end]
        parts = take_apart(lines)
        if not parts.text:
            return []
        entry = Discovery(
            key=name(heading, parts.text),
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
    for block in blocks:
        if block.kind != "heading":
            sections[-1].blocks.append(block)
        elif block.level == 1:
            sections.append(Section("", block))
        else:
            heading = unwrap(block.title.replace("`", ""))
            sections.append(Section(_FIXED.get(heading.casefold(), heading), block))
    return sections
