"""Where two lists of lines differ, and joining two sets of such differences."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import AnyStr, NamedTuple

_SMALL = 10_000  # difflib takes quadratic time or worse, so it only gets gaps of this area
_MAX_DEPTH = 12


class Hunk(NamedTuple):
    """`old[old_start:old_end]` became `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def hunks(old: Sequence[AnyStr], new: Sequence[AnyStr]) -> list[Hunk]:
    return _narrow(old, new, Hunk(0, len(old), 0, len(new)), 0)


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """Both sides' changes to the base; None if they touch the same or neighbouring lines."""
    if b"\0" in base:  # UTF-16, where a newline byte can be half of another character
        return None
    lines = base.splitlines(keepends=True)
    edits = set()
    for side in (ours.splitlines(keepends=True), theirs.splitlines(keepends=True)):
        edits |= {(a, b, b"".join(side[c:d])) for a, b, c, d in hunks(lines, side)}
    merged: list[bytes] = []
    position = -1
    for start, end, text in sorted(edits):
        if start <= position:
            return None
        merged += [*lines[max(position, 0) : start], text]
        position = end
    return b"".join(merged + lines[max(position, 0) :])


def _narrow(old: Sequence[AnyStr], new: Sequence[AnyStr], gap: Hunk, depth: int) -> list[Hunk]:
    a, b, c, d = gap
    while a < b and c < d and old[a] == new[c]:
        a, c = a + 1, c + 1
    while a < b and c < d and old[b - 1] == new[d - 1]:
        b, d = b - 1, d - 1
    if a == b or c == d:
        return [Hunk(a, b, c, d)] if a < b or c < d else []
    if (b - a) * (d - c) <= _SMALL:
        steps = SequenceMatcher(None, old[a:b], new[c:d], autojunk=False).get_opcodes()
        return [Hunk(a + i, a + j, c + k, c + m) for tag, i, j, k, m in steps if tag != "equal"]
    anchors: list[tuple[int, int]] = (
        _anchors(old, new, Hunk(a, b, c, d)) if depth < _MAX_DEPTH else []
    )
    if not anchors:
        return [Hunk(a, b, c, d)]
    found: list[Hunk] = []
    for i, k in [*anchors, (b, d)]:
        if a < i or c < k:
            found += _narrow(old, new, Hunk(a, i, c, k), depth + 1)
        a, c = i + 1, k + 1
    return found


def _anchors(old: Sequence[AnyStr], new: Sequence[AnyStr], gap: Hunk) -> list[tuple[int, int]]:
    """Patience diff: the longest run, in order, of lines that both sides hold equally often."""
    in_old: dict[AnyStr, list[int]] = defaultdict(list)
    in_new: dict[AnyStr, list[int]] = defaultdict(list)
    for index in range(gap.old_start, gap.old_end):
        in_old[old[index]].append(index)
    for index in range(gap.new_start, gap.new_end):
        in_new[new[index]].append(index)
    even = [(at, in_new[line]) for line, at in in_old.items() if len(at) == len(in_new[line])]
    unique = [places for places in even if len(places[0]) == 1]
    pairs = sorted(pair for places in unique or even for pair in zip(*places, strict=True))
    tops: list[int] = []
    heights = []
    for _, place in pairs:
        height = bisect_left(tops, place)
        tops[height : height + 1] = [place]
        heights.append(height)
    run: list[tuple[int, int]] = []
    for pair, height in zip(reversed(pairs), reversed(heights), strict=True):
        if height == len(tops) - 1 - len(run):
            run.append(pair)
    return run[::-1]
