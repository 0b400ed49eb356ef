"""A skill or instruction file: its sections, and the rules that stand in them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from meditate.core.entry import Entry, KeyMaker
from meditate.core.errors import Refused
from meditate.core.lessons.layout import STORE
from meditate.core.markdown import BULLET, Block, cells, frontmatter_end, read_blocks
from meditate.core.operations import Target
from meditate.core.text import content_words, shorten, unwrap, without_note
from meditate.core.textfile import TextFile

COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
MANAGED_START, MANAGED_END = ">>> OpenCastle managed", "<<< OpenCastle managed"
_CHECKBOX = re.compile(r"\[[ xX]\] +")
_NEGATIVE = re.compile(
    r"\W*(?:.*\banti-?\s?patterns?|(?:common |known )?mistakes(?: to avoid)?"
    r"|(?:(?:what|things) to )?avoid|what not to do|don['’]?ts?|do not|never(?: do(?: this)?)?"
    r"|forbidden|prohibited)\W*$",
    re.IGNORECASE,
)

Shape = Literal["item", "row", "paragraph"]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Rule(Entry):
    """A list item without its children, a table row or a paragraph."""

    shape: Shape
    prefix: str
    """An item's indent, bullet and checkbox."""
    block: Block
    negative: bool
    """It is listed as something not to do."""
    locked: bool
    """`opencastle sync` overwrites it."""
    words: frozenset[str]

    @property
    def home(self) -> Target:
        return Target(self.key.path, self.key.heading)


@dataclass(slots=True)
class Section:
    """From a heading to the next of any level, or to a part that OpenCastle manages."""

    name: str
    """The heading, after those above it if the file has it twice."""
    trail: tuple[str, ...]
    level: int
    start: int
    end: int
    """Without trailing blank lines and horizontal rules."""
    blocks: list[Block] = field(default_factory=list)
    rules: list[Rule] = field(default_factory=list)

    @property
    def negative(self) -> bool:
        return bool(self.trail and _NEGATIVE.match(self.trail[-1]))

    @property
    def table(self) -> Block | None:
        return next((block for block in reversed(self.blocks) if block.kind == "table"), None)


@dataclass(frozen=True, slots=True)
class Guide:
    file: TextFile
    sections: Sequence[Section]
    """Where a rule may be written."""
    entries: Sequence[Rule]
    locked: Sequence[Rule]

    @property
    def description(self) -> str:
        return unwrap(" ".join(self.file.lines[: frontmatter_end(self.file.lines)][1:-1]))

    def section(self, name: str) -> Section:
        """The section as an agent may loosely quote it. Raises Refused."""
        wanted = _loosely(name)
        found = (
            [section for section in self.sections if section.name == name]
            or [section for section in self.sections if _loosely(section.name) == wanted]
            or [s for s in self.sections if s.trail and _loosely(s.trail[-1]) == wanted]
        )
        if len(found) == 1:
            return found[0]
        if any(_loosely(rule.key.heading) == wanted for rule in self.locked):
            raise Refused(f"`opencastle sync` overwrites “{name}” in {self.file.path}.")
        names = shorten(", ".join(section.name for section in found or self.sections), 200)
        problem = "several sections" if found else "no section"
        raise Refused(f"{self.file.path} has {problem} “{name}”; choose from: {names}.")

    def text_of(self, section: Section) -> str:
        return "\n".join(self.file.lines[section.start : section.end])


def _loosely(heading: str) -> str:
    return unwrap(heading.replace("`", "")).strip("# ").casefold()


def plain(markdown: str) -> str:
    """A rule's text: one line, with no comment and no unresolved note."""
    return without_note(COMMENT.sub("", markdown))[0]


def row_text(row: str) -> str:
    return plain(" | ".join(cell.strip() for cell in cells(COMMENT.sub("", row))))


def read_guide(file: TextFile, generated: bool = False) -> Guide:
    sections, closed = _divide(file)
    _name_apart(sections)
    keys = KeyMaker(STORE, file.path)
    for locked, group in ((generated, sections), (True, closed)):
        for section in group:
            section.rules = list(_rules(file, section, keys, locked))
    if generated:
        sections, closed = [], sections + closed
    entries, fixed = ([r for s in group for r in s.rules] for group in (sections, closed))
    return Guide(file, sections, entries, fixed)


def _divide(file: TextFile) -> tuple[list[Section], list[Section]]:
    """The sections that can take a rule, and those that cannot."""
    top = frontmatter_end(file.lines)
    preamble = section = Section("", (), 0, top, top)
    sections: list[Section] = [preamble]
    closed: list[Section] = []
    above: list[Block] = []
    managed = False
    for block in read_blocks(file):
        lines = [] if block.kind == "code" else file.lines[block.start : block.end]
        markers = [x for x in lines if x.lstrip().startswith(("<!--", "#")) and "OpenCastle" in x]
        opens = any(MANAGED_START in line for line in markers)
        closes = any(MANAGED_END in line for line in markers)
        if opens or closes:
            managed = not closes
            section = Section("", (), 0, block.end, block.end)
            (closed if managed else sections).append(section)
        elif block.kind == "heading":
            above = [*(heading for heading in above if heading.level < block.level), block]
            trail = tuple(plain(heading.title) for heading in above)
            section = Section(trail[-1], trail, block.level, block.start, block.end)
            (closed if managed else sections).append(section)
        elif block.kind != "rule":
            section.blocks.append(block)
            section.end = block.end
    # Text under no heading is a place only if it is there, or if the file has nothing else.
    used = [section for section in sections if section.trail or section.blocks]
    return used or ([] if closed else [preamble]), closed


def _name_apart(sections: Sequence[Section]) -> None:
    uses = Counter(section.name for section in sections)
    seen: Counter[str] = Counter()
    for section in sections:
        if uses[section.name] > 1:
            name = " › ".join(section.trail[-2:])
            seen[name] += 1
            section.name = name if seen[name] == 1 else f"{name} ({seen[name]})".strip()


def _rules(file: TextFile, section: Section, keys: KeyMaker, locked: bool) -> Iterator[Rule]:
    def rule(shape: Shape, block: Block, end: int, negative: bool) -> Iterator[Rule]:
        markdown = "\n".join(file.lines[block.start : end])
        prefix = bullet[0] if shape == "item" and (bullet := BULLET.match(markdown)) else ""
        if prefix and (box := _CHECKBOX.match(markdown, len(prefix))):
            prefix += box[0]
        if text := row_text(markdown) if shape == "row" else plain(markdown[len(prefix) :]):
            yield Rule(
                key=keys(section.name, text),
                line=block.start + 1,
                end=end,
                markdown=markdown,
                text=text,
                noted=without_note(markdown)[1],
                shape=shape,
                prefix=prefix,
                block=block,
                negative=negative,
                locked=locked,
                words=frozenset(content_words(text)),
            )

    def item(block: Block, negative: bool) -> Iterator[Rule]:
        first = block.children[0] if block.children else None
        if first and first.kind == "paragraph" and first.start == block.start:
            yield from rule("item", block, first.end, negative)
        for child in block.children:
            if child.kind == "item":
                yield from item(child, negative)

    negative = section.negative
    for block in section.blocks:
        if block.kind == "item":
            yield from item(block, negative)
        elif block.kind == "table":
            for row in block.children[1:]:
                yield from rule("row", row, row.end, section.negative)
        elif block.kind == "paragraph":
            label = bool(_NEGATIVE.match(file.lines[block.end - 1]))
            negative = section.negative or label
            if not label:
                yield from rule("paragraph", block, block.end, False)
