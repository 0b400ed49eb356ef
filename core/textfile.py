"""A file as lines, edited so that every other byte stays as it was."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from meditate.core.errors import Refused, Unreadable
from meditate.core.project import Project

_BOMS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE_END = re.compile(r"(\r\n|\r|\n)")  # as markdown counts lines, unlike str.splitlines
_CONFLICT_START = re.compile(r"(?<![^\r\n])<{7}(?![^ \r\n])")
_CONFLICT_END = re.compile(r"(?<![^\r\n])>{7}(?![^ \r\n])")


class Splice(NamedTuple):
    """Replace `lines[start:end]`."""

    start: int
    end: int
    lines: Sequence[str] = ()


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)[::2]


def decode(path: str, data: bytes) -> tuple[str, bytes, str]:
    """The text, its BOM and its encoding."""
    bom, encoding = next(((b, e) for b, e in _BOMS if data.startswith(b)), (b"", "utf-8"))
    try:
        text = data[len(bom) :].decode(encoding)
    except UnicodeDecodeError as error:
        offset = len(bom) + error.start
        line = data.count(b"\n", 0, offset) + 1
        reason = f"is not UTF-8 or UTF-16: byte {offset} on line {line} cannot be decoded"
        raise Unreadable(path, reason, line) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        reason = f"has a NUL byte on line {line}: it is binary, UTF-32 or UTF-16 without a BOM"
        raise Unreadable(path, reason, line)
    start = _CONFLICT_START.search(text) if "<<<<<<<" in text else None
    if start and _CONFLICT_END.search(text, start.end()):
        line = len(split_lines(text[: start.start()]))
        raise Unreadable(path, f"has git conflict markers from line {line}", line)
    return text, bom, encoding


@dataclass(frozen=True, slots=True)
class TextFile:
    path: str
    lines: Sequence[str] = ()
    endings: Sequence[str] = ()
    """One a line; the last is empty if the file has no final newline."""
    bom: bytes = b""
    encoding: str = "utf-8"

    @classmethod
    def parse(cls, path: str, data: bytes) -> TextFile:
        text, bom, encoding = decode(path, data)
        if "\r" in text:
            parts = _LINE_END.split(text)
            lines, endings = parts[::2], parts[1::2]
        else:
            lines = text.split("\n")
            endings = ["\n"] * (len(lines) - 1)
        if lines[-1]:
            endings.append("")
        else:
            lines.pop()
        return cls(path, lines, endings, bom, encoding)

    @classmethod
    def open(cls, files: Project, path: str) -> TextFile:
        """The file; an empty one if it does not exist."""
        return cls.parse(path, files.read(path) or b"")

    @property
    def text(self) -> str:
        """The content with LF line ends."""
        return "\n".join(self.lines)

    def encode(self) -> bytes:
        text = "".join(map(str.__add__, self.lines, self.endings))
        try:
            return self.bom + text.encode(self.encoding)
        except UnicodeEncodeError:
            raise Refused(f"The new text for {self.path} is not valid Unicode.") from None

    def appended(self, lines: Sequence[str]) -> TextFile:
        return self.edited([Splice(len(self.lines), len(self.lines), lines)])

    def edited(self, splices: Iterable[Splice]) -> TextFile:
        """Apply splices that all refer to this file's line numbers and do not overlap."""
        lines: list[str] = []
        endings: list[str] = []
        position = 0
        for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
            if start < position:
                raise Refused(f"Two edits overlap at line {start + 1} of {self.path}.")
            lines += self.lines[position:start]
            endings += self.endings[position:start]
            kept = dict(zip(self.lines[start:end], self.endings[start:end], strict=True))
            lines += new
            endings += [kept.get(line) or self._ending_near(start) for line in new]
            position = end
        lines += self.lines[position:]
        endings += self.endings[position:]
        if lines and self.endings and not self.endings[-1]:
            usual = self._ending_near(len(self.lines))
            endings = [ending or usual for ending in endings[:-1]] + [""]
        return replace(self, lines=lines, endings=endings)

    def _ending_near(self, index: int) -> str:
        nearby = self.endings[max(index - 2, 0) : index + 1]
        return next((ending for ending in reversed(nearby) if ending), "\n")
