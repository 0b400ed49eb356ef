"""A lesson's body: problem, wrong approach, correct approach and reason, or else free prose."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from meditate.core.markdown import BULLET, Block, read_blocks, without_bullet
from meditate.core.text import without_note
from meditate.core.textfile import TextFile

FREE = ""
_SYNONYMS = {"symptom": "problem", "solution": "correct", "fix": "correct", "reason": "why"}
_NAMES = "|".join(["problem|(?:wrong|correct)(?: approach)?|why|merged|archived", *_SYNONYMS])
LABEL = re.compile(
    rf"\s*(?:[-*+❌✅]\s+)?(?:\*\*|__)({_NAMES})(?::(?:\*\*|__)|(?:\*\*|__):?)[ \t]*"
    rf"|#{{1,6}}\s+({_NAMES}):?\s*$"
    r"|(problem|wrong approach|correct approach|why):[ \t]*",
    re.IGNORECASE,
)
_NO_PROSE = re.compile(r"\s*(?:#{1,6}\s|<!--|\||---\s*$)")


@dataclass(slots=True)
class Paragraph:
    start: int
    end: int
    label: str
    """What stands before the text on its first line."""
    text: str
    listed: bool = False


@dataclass(slots=True)
class Part:
    paragraphs: list[Paragraph] = field(default_factory=list)
    code: list[list[str]] = field(default_factory=list)
    """Fenced blocks, with their fences."""

    @property
    def opening(self) -> Paragraph | None:
        """The first paragraph with text, or else the bare label."""
        written = (paragraph for paragraph in self.paragraphs if paragraph.text)
        return next(written, self.paragraphs[0] if self.paragraphs else None)

    @property
    def lead(self) -> str:
        return self.opening.text if self.opening else ""

    @property
    def prose(self) -> str:
        return " ".join(paragraph.text for paragraph in self.paragraphs if paragraph.text)


@dataclass(frozen=True, slots=True)
class Body:
    problem: Part
    wrong: Part
    correct: Part
    why: Part
    free: Part

    @property
    def is_free(self) -> bool:
        return not any(p.paragraphs for p in (self.problem, self.wrong, self.correct, self.why))

    @property
    def advice(self) -> Part:
        return self.free if self.is_free else self.correct

    @property
    def prose(self) -> str:
        parts = (self.free, self.problem, self.wrong, self.correct, self.why)
        return " ".join(part.prose for part in parts if part.prose)


def read_body(file: TextFile, start: int) -> Body:
    parts: dict[str, Part] = defaultdict(Part)
    fences = _fences(file)
    part = parts[FREE]
    paragraph: Paragraph | None = None
    index = start
    while index < len(file.lines):
        line = file.lines[index]
        if index in fences:
            indent = len(line) - len(line.lstrip())
            code = file.lines[index : fences[index]]
            part.code.append([row[:indent].lstrip() + row[indent:] for row in code])
            paragraph, index = None, fences[index]
            continue
        if label := LABEL.match(line):
            name = (label[1] or label[2] or label[3]).split()[0].lower()
            part = parts[_SYNONYMS.get(name, name)]
            # A list may start on the line of its label.
            text = without_bullet(line[label.end() :])
            paragraph = Paragraph(index, index + 1, line.removesuffix(text), text)
            paragraph.listed = bool(BULLET.match(line[label.end() :]))
            part.paragraphs.append(paragraph)
            paragraph = None if label[2] else paragraph
        elif not without_note(line)[0] or _NO_PROSE.match(line):
            paragraph = None
        elif paragraph and not BULLET.match(line):
            paragraph.text, paragraph.end = f"{paragraph.text} {line}", index + 1
        else:
            text = without_bullet(line)
            paragraph = Paragraph(index, index + 1, line.removesuffix(text), text)
            paragraph.listed = bool(BULLET.match(line))
            part.paragraphs.append(paragraph)
        index += 1
    for paragraph in (paragraph for part in parts.values() for paragraph in part.paragraphs):
        paragraph.text = without_note(paragraph.text)[0]
    return Body(*(parts[name] for name in ("problem", "wrong", "correct", "why", FREE)))


def _fences(file: TextFile) -> dict[int, int]:
    """The end of each fenced block, by its first line."""

    def within(blocks: list[Block]) -> Iterator[tuple[int, int]]:
        for block in blocks:
            if block.kind == "code" and is_fence(file.lines[block.start]):
                yield block.start, block.end
            yield from within(block.children)

    return dict(within(read_blocks(file))) if any(map(is_fence, file.lines)) else {}


def is_fence(line: str) -> bool:
    return line.lstrip().startswith(("```", "~~~"))
