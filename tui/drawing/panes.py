"""A card's panes: side by side where there is room, or one above the other."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from meditate.core.findings.card import Pane
from meditate.core.text import unwrap
from meditate.tui.drawing.ink import (
    AIR,
    BLANK,
    Span,
    beside,
    frame,
    line,
    padded,
    split_lines,
    wrap,
)
from meditate.tui.drawing.lines import Line
from meditate.tui.drawing.words import marked
from meditate.tui.themes import Palette

MIN_WIDTH = 25
_MAX_WIDTH = 100
_CONTEXT = 2
_GAP = "⋯ "
_WRAPPED_BULLET = re.compile(r"[-*+] .*(?:\n +(?![-*+|>] |\d+[.)] |_\(|```|~~~)\S.*)+")
_TONES = {
    "keep": "primary",
    "remove": "error",
    "claim": "warning",
    "result": "success",
    "context": "muted",
}
_SIGNS = {"keep": "=", "remove": "-", "claim": "│", "result": "+", "context": "│"}


def split(panes: Sequence[Pane], width: int, palette: Palette) -> list[Line]:
    places = _places_differ(panes)
    lines: list[Line] = []
    rows = _arranged(panes, width)
    width = min(width, max(map(len, rows), default=1) * _MAX_WIDTH)
    for columns in rows:
        share, spare = divmod(width, len(columns))
        widths = [share + (number < spare) for number in range(len(columns))]
        bodies = [
            [_body(pane, size - 4, palette, places) for pane in column]
            for column, size in zip(columns, widths, strict=True)
        ]
        heights = [sum(len(text) + len(foot) + 2 for text, foot in column) for column in bodies]
        drawn: list[list[Line]] = []
        for column, parts, size, height in zip(columns, bodies, widths, heights, strict=True):
            drawn.append([])
            for pane, (text, foot) in zip(column, parts, strict=True):
                stretch = max(heights) - height if pane is column[-1] else 0
                tone = _TONES[pane.role]
                title = line((pane.title, palette.strong(tone)))
                body = [*padded(text, len(text) + stretch), *foot]
                caption = line((_line_number(pane), palette.tone("muted")))
                drawn[-1] += frame(body, size, palette.tone(tone), title, caption)
        lines += beside(drawn, widths)
    return lines


def unified(panes: Sequence[Pane], width: int, palette: Palette) -> list[Line]:
    places = _places_differ(panes)
    lines: list[Line] = []
    for pane in panes:
        tone = _TONES[pane.role]
        lines += [AIR] if lines else []
        about = "".join(
            f" · {part}" for part in (*_about(pane, places), _line_number(pane)) if part
        )
        lines += wrap([(pane.title, palette.strong(tone)), (about, palette.tone("muted"))], width)
        before = unwrap(pane.against or "") if pane.role == "result" else ""
        for spans in split_lines(_text(pane, width - 2, palette)):
            text = unwrap("".join(part for part, _ in spans))
            stays = before and (text in before or text.startswith(_GAP))
            sign = line((f"{'=' if stays else _SIGNS[pane.role]} ", palette.strong(tone)))
            lines += [sign + row for row in wrap(spans, width - 2)] if text else [AIR]
    return lines


def _arranged(panes: Sequence[Pane], width: int) -> list[list[Sequence[Pane]]]:
    """Rows of columns of panes."""
    longest = max((pane.text.count("\n") for pane in panes), default=0)
    # Blocks of markdown, such as tables, are unreadable in columns that suit a sentence.
    fitting = max(width // (MIN_WIDTH if longest < 6 else 38), 1)
    if len(panes) <= min(fitting, 3):
        return [[[pane] for pane in panes]] if panes else []
    inputs = [pane for pane in panes if pane.role != "result"]
    results = [pane for pane in panes if pane.role == "result"]
    if len(inputs) > 2 and results and width // 40 >= 3:
        return [[inputs[:1], inputs[1:], results]]
    rows: list[list[Sequence[Pane]]] = []
    for group in (inputs, results):
        across = 2 if len(group) == 4 and fitting > 1 else min(fitting, 3)
        rows += [[[p] for p in group[i : i + across]] for i in range(0, len(group), across)]
    return rows


def _body(pane: Pane, width: int, palette: Palette, places: bool) -> tuple[list[Line], list[Line]]:
    text = wrap(_text(pane, width, palette), width)
    about = "\n".join(_about(pane, places))
    return text, [BLANK, *wrap([(about, palette.tone("muted"))], width, 0)] if about else []


def _text(pane: Pane, width: int, palette: Palette) -> list[Span]:
    """A bullet that its file wraps wider than the pane is wrapped once, not twice."""
    text, opening = pane.text, _WRAPPED_BULLET.match(pane.text)
    if opening and any(len(row) > width for row in opening[0].split("\n")):
        text = re.sub(r"\n +", " ", opening[0]) + text[opening.end() :]
    gaps = [row for row in text.split("\n") if row.startswith(_GAP)]
    against = pane.against and "\n".join([pane.against, *gaps])
    spans = marked(text, against, palette.mark(_TONES[pane.role]))
    return [(part, palette.tone("muted") if part in gaps else style) for part, style in spans]


def _about(pane: Pane, places: bool) -> list[str]:
    """Where all entries share a place, the title has named it, and the line is enough."""
    place = pane.place
    if number := _line_number(pane):
        place = place.removesuffix(f" · {number}") if places else ""
    spelled_out = pane.role == "result" and all(w in pane.text for w in pane.badge.split(" · "))
    return [part for part in ("" if spelled_out else pane.badge, place) if part]


def _line_number(pane: Pane) -> str:
    number = f"line {pane.entry.line}" if pane.entry else ""
    return number if pane.place.endswith(number) else ""


def folded(panes: Sequence[Pane]) -> list[Pane]:
    """The results, without long stretches of lines that stay as they are."""
    return [replace(p, text=_folded(p)) if p.role == "result" and p.against else p for p in panes]


def _folded(pane: Pane) -> str:
    before = set((pane.against or "").split("\n"))
    runs = [(same, list(run)) for same, run in groupby(pane.text.split("\n"), before.__contains__)]
    rows: list[str] = []
    for number, (same, run) in enumerate(runs):
        head, tail = run[: _CONTEXT if number else 1], run[-_CONTEXT:] if runs[number + 1 :] else []
        hidden = len(run) - len(head) - len(tail)
        rows += [*head, f"{_GAP}{hidden} unchanged lines", *tail] if same and hidden > 1 else run
    return "\n".join(rows)


def _places_differ(panes: Sequence[Pane]) -> bool:
    return len({pane.entry.key.place for pane in panes if pane.entry}) > 1
