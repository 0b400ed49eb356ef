"""The source code that a claim is about."""

from __future__ import annotations

import codecs
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from meditate.core.errors import Unreadable
from meditate.core.evidence.definitions import GRAMMARS
from meditate.core.evidence.symbols import find_symbol, unix_newlines
from meditate.core.project import Project

MAX_SOURCE_BYTES = 2 * 1024 * 1024
MAX_EXCERPT_CHARACTERS = 24_000
CUT_NOTE = "[the rest is left out]"


@dataclass(frozen=True, slots=True)
class Code:
    path: str
    source: str
    """The whole file with `\\n` line endings; empty if it could not be read."""
    spans: tuple[tuple[int, int], ...]
    """The first and last line of each definition, counted from 1."""
    language: str
    """The name of a Pygments lexer."""
    problem: str
    """Why there is no code or no span, as a sentence; empty if all is well."""

    def excerpt(self) -> tuple[str, int]:
        """The symbol's text, or else the file's, bounded, and the number of its first line.

        What stands between two definitions is blanked, so that the lines keep their numbers.
        """
        lines = self.source.removesuffix("\n").split("\n")
        spans = self.spans or ((1, len(lines)),)
        start = spans[0][0]
        shown = [""] * (max(last for _, last in spans) - start + 1)
        for first, last in spans:
            shown[first - start : last - start + 1] = lines[first - 1 : last]
        text = "\n".join(shown)
        if len(text) > MAX_EXCERPT_CHARACTERS:
            kept = text[: MAX_EXCERPT_CHARACTERS - len(CUT_NOTE) - 1].rsplit("\n", 1)[0]
            text = f"{kept}\n{CUT_NOTE}"
        return text, start


def load_code(
    root: Path, path: str, symbol: str = "", lines: tuple[int, int] | None = None
) -> Code:
    """The file with the symbol's lines, or the given ones, marked. A failure is its `problem`."""
    try:
        source = _read(root, path)
    except Unreadable as error:
        return Code(path, "", (), "text", str(error))
    spans = find_symbol(path, source, symbol) if symbol else []
    problem = f"{path} does not define {symbol}." if symbol and not spans else ""
    if lines and not spans:
        count = source.removesuffix("\n").count("\n") + 1
        first, last = max(1, min(lines)), max(1, *lines)
        if first <= count:
            spans = [(first, min(last, count))]
        else:
            problem = problem or f"{path} ends at line {count}, before line {first}."
    return Code(path, source, tuple(spans), _language(path), problem)


def _read(root: Path, path: str) -> str:
    try:
        content = Project(root).read(path)
    except (OSError, ValueError) as error:
        raise Unreadable(path, "cannot be read") from error
    if content is None:
        raise Unreadable(path, "does not exist")
    if len(content) > MAX_SOURCE_BYTES:
        raise Unreadable(path, f"is too large to show (over {MAX_SOURCE_BYTES >> 20} MiB)")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    source = content.decode("utf-16" if wide else "utf-8-sig", "replace")
    if "\0" in source:
        raise Unreadable(path, "is a binary file")
    return unix_newlines(source)


def _language(path: str) -> str:
    from pygments.lexers import find_lexer_class_for_filename

    name = PurePosixPath(path).name
    if GRAMMARS.get(PurePosixPath(path).suffix) == "cpp":
        return "cpp"  # Pygments takes .h for C, and knows only some of C++'s suffixes
    lexer = find_lexer_class_for_filename(name)
    return lexer.aliases[0] if lexer and lexer.aliases else "text"
