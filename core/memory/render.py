"""An entry's lines once decisions are carried out, in the style that it had."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Mapping, Sequence

from meditate.core.entry import EntryKey
from meditate.core.markdown import BULLET, cells, with_cell
from meditate.core.memory.document import indent_of, outline_of
from meditate.core.memory.entry import MemoryEntry, memory_entry, row_cells
from meditate.core.resolve import Outcome
from meditate.core.text import UNRESOLVED_NOTE, unwrap

_OPENS_A_BLOCK = re.compile(
    r"#{1,6}(?: |$)|```|~~~|>|<(?![a-z]+:)[a-zA-Z/!?]|[-*+](?: |$)|(?:[-*_=] ?)+$|\|"
    r"|(?P<number>\d{1,9})[.)](?: |$)"
)
_NARROWEST = 72


def defused(text: str) -> str:
    """The text, escaped where it would start a heading, fence, list or other block."""
    match = _OPENS_A_BLOCK.match(text)
    position = match.end("number") if match and match["number"] else 0
    return f"{text[:position]}\\{text[position:]}" if match else text


def fitted_cells(entry: MemoryEntry, text: str) -> list[str]:
    """One value for each cell that the row has. A surplus stays in the last one, as text."""
    width = max(len(entry.columns), len(row_cells(entry.text)))
    values = row_cells(text)
    values[width - 1 :] = [" \\| ".join(values[width - 1 :])] if len(values) >= width else []
    return values + [""] * (width - len(values))


def own_lines(entry: MemoryEntry, text: str, noted: bool) -> list[str]:
    old = entry.lines[slice(*entry.own)]
    text = unwrap(text)
    if text == entry.text and noted == entry.noted:
        return old
    note = f" {UNRESOLVED_NOTE}" if noted else ""
    if entry.shape == "row":
        return [_row(entry, old[0], text, note)]
    as_typed = text[:3] == entry.text[:3] and text.startswith("#")
    text = (text if as_typed else defused(text)) + note
    if len(old) == 1:
        return [entry.opening + text]
    return _wrapped(entry.opening, text, old)


def _row(entry: MemoryEntry, old: str, text: str, note: str) -> str:
    values = fitted_cells(entry, text)
    values[max((n for n, value in enumerate(values) if value), default=0)] += note
    before = cells(old)
    if len(before) != len(values) or not old.strip().startswith("|"):
        return f"{entry.opening}| {' | '.join(values)} |"
    for column, value in enumerate(values):
        if value != unwrap(before[column]):
            old = with_cell(old, column, f"{value} " if value.endswith("\\") else value)
    return old


def _wrapped(opening: str, text: str, old: Sequence[str]) -> list[str]:
    """The old lines as far as the text still agrees with them, then the rest at their width."""
    lines: list[str] = []
    for line in old[:-1]:
        content = unwrap(line if lines else line[len(opening) :])
        if not text.startswith(f"{content} ") or _OPENS_A_BLOCK.match(text[len(content) + 1 :]):
            break
        lines.append(line)
        text = text[len(content) + 1 :]
    margin = old[1][: len(old[1]) - len(old[1].lstrip())]
    width = max(_NARROWEST, *map(len, old)) - len(opening)
    parts = textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    for number, part in enumerate(parts):
        if number and (_OPENS_A_BLOCK.match(part) or not part.strip("|:- ")):
            lines[-1] += f" {part}"
        else:
            lines.append((margin if lines else opening) + part)
    return lines


def shifted(lines: Sequence[str], columns: int) -> list[str]:
    """The lines indented further, or less if `columns` is negative."""
    if not columns:
        return list(lines)
    return [
        " " * max(indent_of(line) + columns, 0) + line.lstrip(" \t") if line.strip() else line
        for line in lines
    ]


def with_opening(lines: Sequence[str], opening: str) -> list[str]:
    """An item's lines under another bullet and indentation."""
    first = next(number for number, line in enumerate(lines) if _is_bullet(lines, number))
    bullet = BULLET.match(lines[first])
    assert bullet
    return [
        *shifted(lines[:first], indent_of(opening) - indent_of(lines[first])),
        opening + lines[first][bullet.end() :],
        *shifted(lines[first + 1 :], _width(opening) - _width(bullet[0])),
    ]


def _is_bullet(lines: Sequence[str], number: int) -> bool:
    before = "".join(lines[:number])
    return bool(BULLET.match(lines[number])) and before.rfind("<!--") <= before.rfind("-->")


def _width(opening: str) -> int:
    return len(opening.expandtabs(4))


class Renderer:
    def __init__(self, outcomes: Mapping[EntryKey, Outcome]) -> None:
        self._outcomes = outcomes
        self._absorbed = {e.key for outcome in outcomes.values() for e in outcome.absorbed}
        self._open: set[EntryKey] = set()

    def leaves(self, entry: MemoryEntry) -> bool:
        """Whether the entry is gone from where it stands."""
        outcome = self._outcomes.get(entry.key)
        return entry.key in self._absorbed or bool(outcome and (outcome.removed or outcome.move))

    def lines(self, entry: MemoryEntry) -> list[str]:
        """The entry, with the comments and nested items of all that it absorbed."""
        outcome = self._outcomes.get(entry.key) or Outcome(entry, entry.text, entry.noted)
        if entry.key in self._open:  # merged into one of its own children, which a write refuses
            return []
        self._open.add(entry.key)
        comments = entry.lines[: entry.own[0]]
        nested = self._nested(entry)
        for other in map(memory_entry, outcome.absorbed if entry.shape == "item" else ()):
            comment = other.lines[: other.own[0]]
            if unwrap(" ".join(comment)) not in unwrap(" ".join(comments)):
                comments += shifted(comment, indent_of(entry.opening) - indent_of(other.opening))
            known = {outline_of(part) for part in nested}
            for part in self._nested(other):
                if outline_of(part) not in known:
                    nested.append(self._adopted(part, other, entry))
        self._open.discard(entry.key)
        own = own_lines(entry, outcome.text, outcome.noted)
        lines = [*comments, *own, *(line for part in nested for line in part)]
        while not lines[-1].strip():
            lines.pop()
        return lines

    def _nested(self, entry: MemoryEntry) -> list[list[str]]:
        """What follows an entry's own text: each child that stays, and what stands between."""
        parts = []
        lines = entry.lines
        position = entry.own[1]
        for child in entry.children:
            start = child.line - entry.line
            between = lines[position:start]
            if not self.leaves(child):
                parts += [between, self.lines(child)]
            elif any(map(str.strip, between)):
                parts.append(between)
            position = child.end - entry.line + 1
        return [part for part in [*parts, lines[position:]] if part]

    @staticmethod
    def _adopted(part: list[str], giver: MemoryEntry, taker: MemoryEntry) -> list[str]:
        if taker.children and BULLET.match(part[0]):
            return shifted(part, indent_of(taker.children[-1].opening) - indent_of(part[0]))
        return shifted(part, _width(taker.opening) - _width(giver.opening))
