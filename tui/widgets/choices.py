"""A cursor in a short list, for the dialogs."""

from __future__ import annotations

from collections.abc import Callable

from meditate.tui.drawing.ink import clickable, fit, line
from meditate.tui.drawing.lines import Line
from meditate.tui.themes import Palette


class Choices:
    def __init__(self, count: int = 0) -> None:
        self.count = count
        self.index = 0
        self._top = 0

    def move(self, by: int) -> None:
        self.index = max(min(self.index + by, self.count - 1), 0)

    def draw(
        self, rows: Callable[[int, int], list[Line]], width: int, height: int, palette: Palette
    ) -> list[Line]:
        """`rows(index, width)` draws one item. A click on it runs the screen's `pick(index)`."""
        self.move(0)
        self._top = max(min(self._top, self.index), self.index - height + 1, 0)
        items = [
            self._item(index, rows(index, width - 2), width, palette)
            for index in range(self._top, min(self._top + height, self.count))
        ]
        while (
            self._top < self.index and sum(map(len, items[: self.index - self._top + 1])) > height
        ):
            self._top += 1
            del items[0]
        return [row for item in items for row in item][:height]

    def _item(self, index: int, rows: list[Line], width: int, palette: Palette) -> list[Line]:
        selected = index == self.index
        edge = line(("▌ " if selected else "  ", palette.tone("primary")))
        style = clickable(f"pick({index})") + (palette.cursor if selected else None)
        return [fit(edge + row, width).on(style) for row in rows]
