"""Keys with what they do, as the footers show them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from meditate.tui.drawing.ink import BLANK, clickable, line
from meditate.tui.drawing.lines import Line
from meditate.tui.themes import Palette


class Hint(NamedTuple):
    key: str
    label: str
    action: str = ""
    """What a click on it runs."""


def draw_hint(hint: Hint, palette: Palette) -> Line:
    row = line((hint.key, palette.strong("accent")), f" {hint.label}")
    return (row.on(clickable(hint.action)) if hint.action else row) + line("  ")


def flow(hints: Iterable[Hint], width: int, palette: Palette) -> list[Line]:
    """On as many lines as they need."""
    lines = [BLANK]
    for hint in hints:
        row = draw_hint(hint, palette)
        if lines[-1].cell_length and lines[-1].cell_length + row.cell_length - 2 > width:
            lines.append(BLANK)
        lines[-1] += row
    return [row.crop(0, max(row.cell_length - 2, 0)) for row in lines]


def fill(hints: Sequence[Hint], width: int, palette: Palette) -> tuple[Line, Sequence[Hint]]:
    """As many as fit on one line, and the rest."""
    row = BLANK
    for number, hint in enumerate(hints):
        longer = row + draw_hint(hint, palette)
        if longer.cell_length > width:
            return row, hints[number:]
        row = longer
    return row, ()
