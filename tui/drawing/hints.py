"""Keys with what they do, as the footers show them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from textual.strip import Strip

from meditate.tui.drawing.ink import BLANK, clickable, line
from meditate.tui.themes import Palette


class Hint(NamedTuple):
    key: str
    label: str
    action: str = ""
    """What a click on it runs."""


def draw_hint(hint: Hint, palette: Palette) -> Strip:
    strip = line((hint.key, palette.strong("accent")), f" {hint.label}")
    return (strip.apply_style(clickable(hint.action)) if hint.action else strip) + line("  ")


def flow(hints: Iterable[Hint], width: int, palette: Palette) -> list[Strip]:
    """On as many lines as they need."""
    lines = [BLANK]
    for hint in hints:
        strip = draw_hint(hint, palette)
        if lines[-1].cell_length and lines[-1].cell_length + strip.cell_length - 2 > width:
            lines.append(BLANK)
        lines[-1] += strip
    return [strip.crop(0, max(strip.cell_length - 2, 0)) for strip in lines]


def fill(hints: Sequence[Hint], width: int, palette: Palette) -> tuple[Strip, Sequence[Hint]]:
    """As many as fit on one line, and the rest."""
    strip = BLANK
    for number, hint in enumerate(hints):
        longer = strip + draw_hint(hint, palette)
        if longer.cell_length > width:
            return strip, hints[number:]
        strip = longer
    return strip, ()
