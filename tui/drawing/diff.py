"""File changes as a diff with line numbers and the changed words marked."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from meditate.core.workspace import FileChange
from meditate.core.write.diff import unified_diff
from meditate.tui.drawing.ink import BLANK, Span, fit, line, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.drawing.words import marked
from meditate.tui.themes import PLAIN, Palette

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_TONES = {"-": "error", "+": "success"}
_BOOKKEEPING = re.compile(r"(?<!\.md)$|/_index\.md$|/logs/|^\.pending-")


class FileDiff(NamedTuple):
    path: str
    fate: str
    lines: list[str]
    """The hunks of a unified diff."""

    def tally(self, sign: str) -> int:
        return sum(text.startswith(sign) for text in self.lines)


def file_diffs(changes: Iterable[FileChange]) -> list[FileDiff]:
    """Slow: for a worker. What was decided comes before the counts and logs that follow from it."""
    diffs = []
    for change in sorted(changes, key=lambda change: bool(_BOOKKEEPING.search(change.path))):
        _, mark, hunks = unified_diff([change]).partition("\n@@ ")
        lines = [text.removesuffix("\r") for text in (mark + hunks).split("\n") if text]
        fate = "new" if change.before is None else "deleted" if change.after is None else ""
        diffs.append(FileDiff(change.path, fate, lines))
    return diffs


def draw_diffs(diffs: Sequence[FileDiff], width: int, palette: Palette) -> Iterator[Line]:
    for diff in diffs:
        title = [
            (diff.path, palette.strong("primary")),
            (f" ({diff.fate})" if diff.fate else "", palette.tone("warning")),
            (f"  +{diff.tally('+')}", palette.tone("success")),
            (f" -{diff.tally('-')}", palette.tone("error")),
        ]
        yield from wrap(title, width, 0)
        yield line(("─" * width, palette.tone("faint")))
        yield from _hunks(diff.lines, width, palette)
        yield BLANK


def _hunks(lines: Sequence[str], width: int, palette: Palette) -> Iterator[Line]:
    old = new = 0
    muted = palette.tone("muted")
    for changed, run in groupby(lines, key=lambda text: text[0] in _TONES):
        for sign, spans in _marked_run(list(run), palette) if changed else _plain_run(run):
            if hunk := _HUNK.match(f"{sign}{spans[0][0]}"):
                if old or new:
                    yield line(("   ⋯", muted))
                old, new = int(hunk[1]), int(hunk[2])
                continue
            number = "" if sign == "\\" else str(old if sign == "-" else new)
            old, new = old + (sign in " -"), new + (sign in " +")
            tone = _TONES.get(sign, "")
            for index, row in enumerate(wrap(spans, width - 7)):
                gutter = line((f"{'' if index else number:>4} ", muted))
                row = line((f"{sign} ", palette.strong(tone))) + row
                yield fit(gutter + row, width).on(palette.wash(tone))


def _plain_run(run: Iterable[str]) -> list[tuple[str, list[Span]]]:
    return [(text[0], [(text[1:], PLAIN)]) for text in run]


def _marked_run(run: Sequence[str], palette: Palette) -> Iterator[tuple[str, list[Span]]]:
    sides = {sign: [text[1:] for text in run if text[0] == sign] for sign in _TONES}
    paired = len(sides["-"]) == len(sides["+"])
    for sign, other in ("-+", "+-"):
        whole = " ".join(sides[other]) if 0 < len(sides[other]) < 200 else None
        for index, text in enumerate(sides[sign]):
            against = sides[other][index] if paired else whole
            yield sign, marked(text, against, palette.mark(_TONES[sign]))
