"""One line of styled text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style


class Line(NamedTuple):
    """A key press makes a thousand of these, and each of Textual's strips sets up seven caches."""

    segments: tuple[Segment, ...]
    cell_length: int

    @classmethod
    def of(cls, segments: Iterable[Segment]) -> Line:
        parts = tuple(segments)
        return cls(parts, sum(cell_len(part.text) for part in parts))

    @classmethod
    def join(cls, lines: Iterable[Line]) -> Line:
        return sum(lines, cls((), 0))

    def __add__(self, other: Line) -> Line:  # type: ignore[override]
        return Line(self.segments + other.segments, self.cell_length + other.cell_length)

    def on(self, style: Style) -> Line:
        """With a style beneath its own."""
        return Line(tuple(Segment(t, style + own) for t, own, _ in self.segments), self.cell_length)

    def crop(self, start: int, end: int) -> Line:
        if start <= 0 and end >= self.cell_length:
            return self
        kept: list[Segment] = []
        position = 0
        for segment in self.segments:
            size = cell_len(segment.text)
            if position < end and position + size > start:
                if position + size > end:
                    segment = segment.split_cells(end - position)[0]
                kept.append(
                    segment.split_cells(start - position)[1] if position < start else segment
                )
            position += size
        return Line.of(kept)
