"""A rule on its way into a file, and the operations that carry it there."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from meditate.core.errors import Refused
from meditate.core.lessons.body import is_fence
from meditate.core.lessons.lesson import Lesson
from meditate.core.lessons.phrases import with_stop
from meditate.core.markdown import BULLET, without_bullet
from meditate.core.operations import Move, Target
from meditate.core.text import unwrap
from meditate.core.textfile import split_lines

_ATTRIBUTION = re.compile(r"[ \t]*<!-- Merged from [^>]*-->")


class Strategy(StrEnum):
    RULE = "rule"
    ANTI_PATTERN = "anti-pattern"
    EXAMPLE = "example"
    EXPAND = "expand"
    ROW = "row"
    EXISTING = "existing"
    """A rule already says it, and only gets the attribution."""

    @property
    def label(self) -> str:
        return _LABELS.get(self, self.value)


_LABELS = {
    Strategy.EXAMPLE: "code example",
    Strategy.EXPAND: "expanded rule",
    Strategy.ROW: "table row",
    Strategy.EXISTING: "existing rule",
}


class Draft(NamedTuple):
    target: Target
    strategy: Strategy
    text: str
    """Without bullet or attribution. For an expansion, only the words that are added."""
    anchor: str = ""
    """The normalised text of the rule that is expanded, or that already says it."""

    def moves(self, lessons: Iterable[Lesson]) -> list[Move]:
        """Lessons that move with one draft become one rule."""
        options = (self.strategy.value, self.text, self.anchor)
        return [Move(lesson.key, self.target, options) for lesson in lessons]

    @classmethod
    def of(cls, move: Move) -> Draft:
        try:
            strategy, text, anchor = move.options
            return cls(move.target, Strategy(strategy), text, anchor)
        except ValueError:
            raise Refused("A lesson moves only as a drafted rule.") from None

    def saying(self, typed: str) -> Draft:
        """With a text that a person or an agent typed, in the form that the text has."""
        lines = split_lines(_ATTRIBUTION.sub("", typed).strip())
        fence = next((i for i, line in enumerate(lines) if is_fence(line)), len(lines))
        prose = _as_one_rule(lines[:fence])
        if fence < len(lines):
            indent = len(lines[fence]) - len(lines[fence].lstrip())
            code = [line[:indent].lstrip() + line[indent:] for line in lines[fence:]]
            text = "\n".join([prose, "", *code]).strip()
            return Draft(self.target, Strategy.EXAMPLE, text)
        if prose.startswith("|"):
            return Draft(self.target, Strategy.ROW, prose)
        if self.strategy in (Strategy.EXAMPLE, Strategy.EXISTING):
            return Draft(self.target, Strategy.RULE, prose)
        return self._replace(text=prose)


def _as_one_rule(lines: Sequence[str]) -> str:
    """Several items become its sentences, since their bullets would be stray marks in a line."""
    text = ""
    for line in lines:
        if BULLET.match(line) and text.strip() and not text.rstrip().endswith(":"):
            text = with_stop(text.rstrip())
        text += f" {without_bullet(line)}"
    return unwrap(text)


def attribution(ids: Iterable[str]) -> str:
    """One comment a lesson. No id can end it, or the table cell that it stands in."""
    escapes = {ord("<"): "&lt;", ord(">"): "&gt;", ord("|"): "&#124;", ord("`"): "&#96;"}
    return " ".join(f"<!-- Merged from {id.translate(escapes)} -->" for id in ids)
