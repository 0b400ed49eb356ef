"""Source code, highlighted and numbered."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from meditate.core.findings.card import CodeRef
from meditate.tui.drawing.ink import line, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.themes import Palette

_LEXED_CHARACTERS = 200_000
_LINE_CHARACTERS = 2_000
_TONES = (
    ("Token.Comment", "muted"),
    ("Token.Keyword", "accent"),
    ("Token.Operator.Word", "accent"),
    ("Token.Literal.String", "success"),
    ("Token.Literal", "warning"),
    ("Token.Name.Function", "primary"),
    ("Token.Name.Class", "primary"),
    ("Token.Name.Builtin", "secondary"),
    ("Token.Name.Decorator", "secondary"),
    ("Token.Name.Exception", "secondary"),
    ("Token.Generic.Heading", "primary"),
)


class Listing(NamedTuple):
    title: str
    lines: list[list[tuple[str, str]]]
    """Each line's pieces, with their tones."""
    spans: tuple[tuple[int, int], ...]
    problem: str

    @property
    def start(self) -> int:
        """The index of the line to show first."""
        return self.spans[0][0] - 1 if self.spans else 0


def load_listing(root: Path, about: CodeRef) -> Listing:
    """Slow: for a worker."""
    from pygments.lexers import get_lexer_by_name

    from meditate.core.evidence.code import load_code

    code = load_code(root, *about)
    texts = code.source.removesuffix("\n").split("\n") if code.source else []
    lines = [[(text, "")] for text in texts]
    first = code.spans[0][0] - 1 if code.spans and len(code.source) > _LEXED_CHARACTERS else 0
    part = "\n".join(texts[first:])[:_LEXED_CHARACTERS]
    lexed: list[list[tuple[str, str]]] = [[]]
    for _, token, text in get_lexer_by_name(code.language).get_tokens_unprocessed(f"{part}\n"):
        name = str(token)
        tone = next((tone for prefix, tone in _TONES if name.startswith(prefix)), "")
        for number, piece in enumerate(text.split("\n")):
            if number:
                lexed.append([])
            lexed[-1].append((piece, tone))
    for index, pieces in zip(range(first, len(texts)), lexed, strict=False):
        if "".join(piece for piece, _ in pieces) == texts[index]:
            lines[index] = pieces
    at = f":{code.spans[0][0]}" if code.spans else ""
    title = " · ".join(filter(None, (f"{code.path}{at}", about.symbol)))
    return Listing(title, lines, code.spans, code.problem)


def draw_code(listing: Listing, first: int, width: int, palette: Palette) -> Iterator[Line]:
    """From the line with that index on. The symbol's lines have a bar beside their numbers."""
    if listing.problem:
        yield from wrap([(listing.problem, palette.tone("warning"))], width, 0)
    digits = len(str(len(listing.lines)))
    for number in range(first + 1, len(listing.lines) + 1):
        inside = any(start <= number <= end for start, end in listing.spans)
        bar = (" ▏" if inside else "  ", palette.tone("primary"))
        pieces = listing.lines[number - 1]
        if sum(len(text) for text, _ in pieces) > _LINE_CHARACTERS:  # minified code
            pieces = [("".join(text for text, _ in pieces)[:_LINE_CHARACTERS] + "…", "")]
        rows = wrap([(text, palette.tone(tone)) for text, tone in pieces], width - digits - 2)
        for index, row in enumerate(rows):
            label = ("" if index else str(number)).rjust(digits)
            yield line((label, palette.tone("primary" if inside else "muted")), bar) + row
