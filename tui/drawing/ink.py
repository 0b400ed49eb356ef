"""Lines of styled text. Everything on screen passes through `line` or `wrap`, and so `inert`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rich.cells import cell_len, chop_cells
from rich.segment import Segment
from rich.style import Style

from meditate.tui.drawing.lines import Line
from meditate.tui.inert import inert
from meditate.tui.themes import PLAIN

Span = tuple[str, Style]
Text = str | Span
BLANK = Line((), 0)
AIR = Line((), 0)
"""A blank line that is left out where there is no room for it."""

_PIECE = re.compile(r" +|[^ ]+")
_JOINT = re.compile(r"[^/:_、。-]+[/:_、。-]*|[/:_、。-]+")
_HANGING = re.compile(r" *(?:[-*+|] +|\d{1,3}[.)] +)?")


@lru_cache(maxsize=512)
def clickable(action: str) -> Style:
    """A style that makes a click on its text run one of the screen's actions."""
    return Style(meta={"action": action})


def _span(text: Text) -> Span:
    return (text, PLAIN) if isinstance(text, str) else text


def _shown(text: str) -> str:
    return text if text.isascii() and text.isprintable() else inert(text.replace("\t", "    "))


def line(*texts: Text) -> Line:
    return Line.of(Segment(_shown(t.replace("\n", " ")), s) for t, s in map(_span, texts) if t)


def fit(row: Line, width: int, keep_end: bool = False) -> Line:
    """Exactly that wide, with an ellipsis where it is cut."""
    over = row.cell_length - width
    if over <= 0:
        return row + Line((Segment(" " * -over, PLAIN),), -over) if over else row
    if width < 1:
        return BLANK
    kept = row.crop(over + 1, row.cell_length) if keep_end else row.crop(0, width - 1)
    styles = [segment.style for segment in kept.segments] or [PLAIN]
    dots = Line.of([Segment("…", styles[0 if keep_end else -1])])
    return Line.join([dots, kept] if keep_end else [kept, dots])


def ends(left: Line, right: Line, width: int) -> Line:
    """One line with something at each end. The left gives way."""
    return fit(fit(left, width - right.cell_length) + right, width)


def wrap(texts: Iterable[Text], width: int, hang: int | None = None) -> list[Line]:
    """Nothing is cut off. A wrapped line hangs by `hang`, or under its indent or bullet."""
    return [row for spans in split_lines(texts) for row in _wrapped(spans, max(width, 2), hang)]


def split_lines(texts: Iterable[Text]) -> list[list[Span]]:
    lines: list[list[Span]] = [[]]
    for text, style in map(_span, texts):
        for number, part in enumerate(text.split("\n")):
            if number:
                lines.append([])
            if part:
                lines[-1].append((_shown(part), style))
    return lines


def _wrapped(spans: Sequence[Span], width: int, hang: int | None) -> list[Line]:
    plain = "".join(text for text, _ in spans)
    whole = [Segment(*span) for span in spans]
    if cell_len(plain) <= width:
        return [Line.of(whole)]
    if hang is None:
        hang = match.end() if (match := _HANGING.match(plain)) else 0
    hang = hang if hang <= width // 2 else 0
    rows: list[list[int]] = [[0, 0]]  # where each starts and ends in `plain`
    room, position = width, 0
    for piece in _PIECE.findall(plain):
        for part in _broken(piece, width - hang):
            size = cell_len(part)
            if size > room and part[0] != " ":
                rows.append([position, position])
                room = width - hang
            position += len(part)
            room -= size
            if part[0] != " ":
                rows[-1][1] = position
    margin = [Segment(" " * hang, PLAIN)] if hang else []
    return [
        Line.of([*(margin if number else ()), *segments])
        for number, segments in enumerate(_cut(spans, rows))
    ]


def _broken(word: str, width: int) -> list[str]:
    """A path or name that no line can hold breaks after its punctuation, if it has any."""
    if word[0] == " " or cell_len(word) <= width:
        return [word]
    return [part for joint in _JOINT.findall(word) for part in chop_cells(joint, width)]


def _cut(spans: Sequence[Span], rows: Sequence[Sequence[int]]) -> Iterable[list[Segment]]:
    index = offset = 0
    for start, end in rows:
        segments = []
        while index < len(spans):
            text, style = spans[index]
            if part := text[max(start - offset, 0) : max(end - offset, 0)]:
                segments.append(Segment(part, style))
            if offset + len(text) > end:
                break
            index, offset = index + 1, offset + len(text)
        yield segments


def frame(
    body: Sequence[Line],
    width: int,
    style: Style,
    title: Line = BLANK,
    caption: Line = BLANK,
    thumb: range = range(0),
    padding: int = 1,
) -> list[Line]:
    """A box round some lines. `thumb` holds the rows where its right side shows the scroll."""
    gap = " " * padding

    def edge(left: str, label: Line, right: str, at_end: bool) -> Line:
        if label.cell_length:
            label = line(" ") + fit(label, min(label.cell_length, width - 6)) + line(" ")
        rule = "─" * (width - 3 - label.cell_length)
        before, after = (rule, "─") if at_end else ("─", rule)
        return fit(line((left + before, style)) + label + line((after + right, style)), width)

    side = line((f"│{gap}", style))
    others = line((f"{gap}│", style)), line((f"{gap}┃", style))
    inner = width - 2 - 2 * padding
    return [
        edge("╭", title, "╮", False),
        *(Line.join([side, fit(row, inner), others[y in thumb]]) for y, row in enumerate(body)),
        edge("╰", caption, "╯", True),
    ]


def thumb(offset: int, visible: int, total: int) -> range:
    if total <= visible or visible < 1:
        return range(0)
    size = max(1, visible * visible // total)
    start = min(round((visible - size) * offset / (total - visible)), visible - size)
    return range(start, start + size)


def padded(lines: Sequence[Line], height: int) -> list[Line]:
    return [*lines[: max(height, 0)], *[BLANK] * (height - len(lines))]


def beside(columns: Sequence[Sequence[Line]], widths: Sequence[int]) -> list[Line]:
    height = max(map(len, columns))
    rows = zip(*(padded(column, height) for column in columns), strict=True)
    return [Line.join(map(fit, row, widths)) for row in rows]
