"""Marking the words in which two texts differ."""

from __future__ import annotations

import re

from rich.style import Style

from meditate.core.text import WORD
from meditate.tui.drawing.ink import Span
from meditate.tui.themes import PLAIN

_TOKEN = re.compile(r"\S+")


def marked(text: str, against: str | None, mark: Style, style: Style = PLAIN) -> list[Span]:
    """The text, with `mark` on the words that the other lacks."""
    if against is None:
        return [(text, style)]
    lines, other_lines = text.split("\n"), against.split("\n")
    shared = set(lines) & set(other_lines)
    # A figure on a line that both have says nothing about the lines that differ.
    own, other = (" ".join(s for s in side if s not in shared) for side in (lines, other_lines))
    pattern, known = WORD, set(WORD.findall(other.casefold()))
    if known == set(WORD.findall(own.casefold())):  # only punctuation differs
        pattern, known = _TOKEN, set(other.casefold().split())
    spans: list[Span] = []
    for number, current in enumerate(lines):
        position = 0
        spans.append(("\n" if number else "", style))
        for start, end in () if current in shared else _runs(current, pattern, known):
            spans += [(current[position:start], style), (current[start:end], style + mark)]
            position = end
        spans.append((current[position:], style))
    return spans


def _runs(text: str, pattern: re.Pattern[str], known: set[str]) -> list[list[int]]:
    runs: list[list[int]] = []
    continues = False
    for word in pattern.finditer(text):
        new = word[0].casefold() not in known
        if new and continues:
            runs[-1][1] = word.end()
        elif new:
            runs.append(list(word.span()))
        continues = new
    return runs
