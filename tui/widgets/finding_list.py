"""The tree of findings. Only the rows in view are drawn, however many there are."""

from __future__ import annotations

from textual import events
from textual.message import Message

from meditate.core.review.outline import Node, Outline
from meditate.tui.drawing.ink import frame, line, padded, thumb
from meditate.tui.drawing.lines import Line
from meditate.tui.drawing.rows import draw_row
from meditate.tui.widgets.canvas import Canvas


class FindingList(Canvas):
    class Moved(Message):
        """The mouse has moved the cursor."""

    def __init__(self, outline: Outline) -> None:
        super().__init__(self._draw, "list", self._scroll)
        self._outline = outline
        self._top = 0
        self._anchor: tuple[Node | None, int, int] = (None, 0, 0)
        """The cursor, its row and the height when the list was last drawn."""

    @property
    def page(self) -> int:
        return max(self.size.height - 3, 1)

    def _draw(self, width: int, height: int) -> list[Line]:
        outline, palette = self._outline, self.palette
        rows, position, height = outline.rows, outline.position, max(height - 2, 1)
        node, row, old_height = self._anchor
        if node is outline.cursor and height == old_height:
            self._top += position - row  # rows that arrive above must not push the cursor down
        else:
            margin = min(3, (height - 1) // 2)
            self._top = min(max(self._top, position + margin + 1 - height), position - margin)
        self._top = max(min(self._top, len(rows) - height), 0)
        self._anchor = (outline.cursor, position, height)
        body = [
            draw_row(outline.review, node, width - 2, palette, node is outline.cursor)
            for node in rows[self._top : self._top + height]
        ]
        name = "Every entry" if outline.every_entry else "Findings"
        query = f" / {outline.query.text}" if outline.query.text else ""
        title = line((name, palette.strong("")), (query, palette.strong("warning")))
        count = f"{outline.root.shown:,} match" if query else ""
        return frame(
            padded(body, height),
            width,
            palette.tone("faint"),
            title,
            line((count, palette.tone("muted"))),
            thumb(self._top, height, len(rows)),
            padding=0,
        )

    def _scroll(self, lines: int, y: int) -> None:
        self._top += lines

    async def on_click(self, event: events.Click) -> None:
        index = self._top + event.y - 1
        if 0 < event.y < self.size.height - 1 and index < len(self._outline.rows):
            node = self._outline.rows[index]
            if node is self._outline.cursor or event.x < 6:
                self._outline.fold(node, not node.folded)
            self._outline.select(node)
            self._anchor = (node, index, self._anchor[2])
            self.post_message(self.Moved())
