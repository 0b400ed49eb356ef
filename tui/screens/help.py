"""The help, and the notices in full."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import ClassVar

from textual.binding import BindingType

from meditate.tui.drawing.hints import Hint, flow
from meditate.tui.drawing.ink import BLANK, beside, line, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.drawing.rows import CONFLICT, LOOKS
from meditate.tui.keys import GROUPS, Keymap
from meditate.tui.screens.modal import Sheet, bind
from meditate.tui.themes import BOLD, Palette

_COLUMN = 56


class Reading(Sheet[None]):
    BINDINGS: ClassVar[list[BindingType]] = bind(cancel="q,enter,?")


def help_sheet(keymap: Keymap) -> Reading:
    def draw(width: int, palette: Palette) -> Iterator[Line]:
        promise = (
            f"No key changes a file by itself. {keymap['write']} shows the whole diff first, "
            f"{keymap['undo']} takes back a decision, and {keymap['history']} takes back a write."
        )
        yield from wrap([(promise, BOLD)], width)
        yield BLANK
        count = max(min(width // _COLUMN, 3), 1)
        size = width // count
        groups = [_group(name, keymap, size - 2, palette) for name in GROUPS]
        columns: list[list[Line]] = [[] for _ in range(count)]
        total, done = sum(map(len, groups)), 0
        for group in groups:
            columns[(done + len(group) // 2) * count // total] += group
            done += len(group)
        yield from beside(columns, [size] * count)
        states = [Hint(sign, state) for state, (sign, _) in LOOKS.items()]
        yield from flow(
            [states[0], Hint(CONFLICT[0], "open conflict"), *states[1:]], width, palette
        )
        others = "ctrl+p finds any command and the themes. Rows and keys can be clicked."
        yield from wrap([(others, palette.tone("muted"))], width)

    return Reading("Keys", draw)


def _group(name: str, keymap: Keymap, width: int, palette: Palette) -> list[Line]:
    lines = [line((name, palette.strong("primary")))]
    for key in GROUPS[name]:
        keys = (f"{keymap.all(key.id):<10} ", palette.strong("accent"))
        lines += wrap([keys, key.help], width, 11)
    return [*lines, BLANK]


def notices_sheet(notices: Sequence[tuple[str, str]]) -> Reading:
    def draw(width: int, palette: Palette) -> Iterator[Line]:
        for text, tone in notices:
            yield from wrap([(f"- {text}", palette.tone(tone.replace("muted", "")))], width)

    return Reading("Notices", draw)
