"""A card's panes: side by side where there is room, or one above the other."""

from __future__ import annotations

from collections.abc import Sequence

from textual.strip import Strip

from meditate.core.findings.card import Pane
from meditate.tui.drawing.ink import BLANK, beside, frame, line, padded, wrap
from meditate.tui.drawing.words import marked
from meditate.tui.themes import Palette

MIN_WIDTH = 25
_MAX_WIDTH = 100
_TONES = {
    "keep": "primary",
    "remove": "error",
    "claim": "warning",
    "result": "success",
    "context": "muted",
}
_SIGNS = {"keep": "=", "remove": "-", "claim": "│", "result": "+", "context": "│"}


def split(panes: Sequence[Pane], width: int, palette: Palette) -> list[Strip]:
    places = _places_differ(panes)
    lines: list[Strip] = []
    for columns in _arranged(panes, width):
        share, spare = divmod(min(width, len(columns) * _MAX_WIDTH), len(columns))
        widths = [share + (number < spare) for number in range(len(columns))]
        bodies = [
            [_body(pane, size - 4, palette, places) for pane in column]
            for column, size in zip(columns, widths, strict=True)
        ]
        heights = [sum(len(text) + len(foot) + 2 for text, foot in column) for column in bodies]
        drawn: list[list[Strip]] = []
        for column, parts, size, height in zip(columns, bodies, widths, heights, strict=True):
            drawn.append([])
            for pane, (text, foot) in zip(column, parts, strict=True):
                stretch = max(heights) - height if pane is column[-1] else 0
                tone = _TONES[pane.role]
                title = line((pane.title, palette.strong(tone)))
                body = [*padded(text, len(text) + stretch), *foot]
                drawn[-1] += frame(body, size, palette.tone(tone), title)
        lines += beside(drawn, widths)
    return lines


def unified(panes: Sequence[Pane], width: int, palette: Palette) -> list[Strip]:
    places = _places_differ(panes)
    lines: list[Strip] = []
    for pane in panes:
        tone = _TONES[pane.role]
        about = "".join(f" · {part}" for part in _about(pane, places))
        lines += wrap([(pane.title, palette.strong(tone)), (about, palette.tone("muted"))], width)
        sign = line((f"{_SIGNS[pane.role]} ", palette.strong(tone)))
        text = marked(pane.text, pane.against, palette.mark(tone))
        lines += [sign + row for row in wrap(text, width - 2)]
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


def _body(
    pane: Pane, width: int, palette: Palette, places: bool
) -> tuple[list[Strip], list[Strip]]:
    text = wrap(marked(pane.text, pane.against, palette.mark(_TONES[pane.role])), width)
    about = "\n".join(_about(pane, places))
    return text, [BLANK, *wrap([(about, palette.tone("muted"))], width, 0)] if about else []


def _about(pane: Pane, places: bool) -> list[str]:
    """Where all entries share a place, the title has named it, and the line is enough."""
    place = f"line {pane.entry.line}" if pane.entry and pane.place and not places else pane.place
    return [part for part in (pane.badge, place) if part]


def _places_differ(panes: Sequence[Pane]) -> bool:
    return len({pane.entry.key.place for pane in panes if pane.entry}) > 1
