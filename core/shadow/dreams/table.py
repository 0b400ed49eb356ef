"""`_dreams/_index.md`: a table with one row a dream."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from meditate.core.markdown import cells, with_cell
from meditate.core.shadow import layout
from meditate.core.shadow.dreams.prose import visible
from meditate.core.textfile import Splice, TextFile

FOLDER = layout.DREAMS
INDEX = f"{FOLDER}/_index.md"
COLUMNS = ("dream_id", "category", "verdict", "title", "branch", "parent", "tip_commit")
STALE_NOTE = "⚠️ patch may not apply cleanly"

_NOTE = re.compile(r"(?:⚠\ufe0f? ?)?patch may not apply cleanly", re.IGNORECASE)
_LINK = re.compile(r"\[([^\]]*)\]\(.*\)")
_UNKNOWN = frozenset(("", "unknown", "none", "null", "n/a", "tbd", "?", "-", "—", "~"))


class Row(NamedTuple):
    number: int
    """Its line, from 0."""
    text: str
    columns: tuple[str, ...]
    cells: list[str]

    @property
    def id(self) -> str:
        return bare(self.cell("dream_id")).removeprefix("_dreams/").rstrip("/")

    @property
    def aligned(self) -> bool:
        return len(self.cells) == len(self.columns)

    def cell(self, column: str) -> str:
        return dict(zip(self.columns, self.cells, strict=False)).get(column, "")

    def changed(self, values: Mapping[str, str], note: bool = False) -> str:
        """The line with these cells replaced. A stale-patch note stays, at the title's end."""
        values = dict(values)
        title = self.cell("title")
        if note or ("title" in values and has_note(title)):
            values["title"] = with_note(values.get("title", title))
        text = self.text
        for column, value in values.items():
            text = with_cell(text, self.columns.index(column), value)
        return text


class Table:
    def __init__(self, file: TextFile) -> None:
        self.file = file
        self.rows: list[Row] = []
        self.columns: tuple[str, ...] = COLUMNS
        self._end: int | None = None
        self._read()

    def new_row(self, values: Mapping[str, str]) -> str:
        return _line([values.get(column, "") for column in self.columns])

    def addition(self, rows: list[str]) -> Splice:
        """The rows at the table's end; with a header, if the file has no table."""
        if self._end is not None:
            return Splice(self._end, self._end, rows)
        lines = self.file.lines
        lead = ["# Dream Experiment Archive", ""] if not lines else [""] * bool(lines[-1].strip())
        header = [_line(list(COLUMNS)), f"|{'|'.join('-' * (len(c) + 2) for c in COLUMNS)}|"]
        return Splice(len(lines), len(lines), [*lead, *header, *rows])

    def _read(self) -> None:
        # ShadowFrog appends rows at the file's end, so a gap or a note does not end the table.
        lines = self.file.lines
        columns: tuple[str, ...] | None = None
        for number, line in visible(lines):
            if "|" not in line or _is_rule(line):
                continue
            found = [cell.strip() for cell in cells(line)]
            names = tuple(bare(cell).casefold().replace(" ", "_") for cell in found)
            ruled = number + 1 < len(lines) and _is_rule(lines[number + 1])
            if "dream_id" in names:
                self.columns = columns = names
                self._end = number + 1 + ruled
            elif ruled and not (found and found[0][:8].isdecimal()):
                columns = ()  # some other table
            elif (line.startswith("|") or number == self._end) and (
                columns or (columns is None and len(found) == len(COLUMNS))
            ):
                self.rows.append(Row(number, lines[number], self.columns, found))
                self._end = number + 1


def bare(cell: str) -> str:
    """A name without the link, backticks or bold around it."""
    link = _LINK.fullmatch(cell)
    return (link[1] if link else cell).strip("`* ")


def is_unknown(value: str) -> bool:
    return bare(value).strip("_").casefold() in _UNKNOWN


def as_cell(text: str) -> str:
    """Text that stays in one cell. ShadowFrog splits a row at every bar, escaped or not."""
    text = "".join(c for c in " ".join(text.split()) if c.isprintable())
    return text.replace("|", "¦").strip().rstrip("\\ ")


def has_note(title: str) -> bool:
    return bool(_NOTE.search(title))


def without_note(title: str) -> str:
    return _NOTE.sub("", title).strip()


def with_note(title: str) -> str:
    return title if has_note(title) else f"{title} {STALE_NOTE}".lstrip()


def _line(values: list[str]) -> str:
    return f"| {' | '.join(values)} |"


def _is_rule(line: str) -> bool:
    return "|" in line and "--" in line and not line.strip("|-: \t")
