"""What an entry takes over from one that is merged into it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from meditate.core.judge.rules import is_dated
from meditate.core.memory.entry import MemoryEntry, row_cells, row_text
from meditate.core.memory.records import restated_dates
from meditate.core.memory.render import fitted_cells
from meditate.core.text import content_words
from meditate.core.wording import fold, missing_details


def _spelt_out(text: str, other: str) -> list[str]:
    """Names such as GitHub, where the other text has their initials."""
    initials = set(re.findall(r"\b[A-Z]{2,}\b", other))
    names = re.findall(r"\b(?:[A-Z][a-z]+){2,}\b", text)
    return [name for name in names if re.sub("[a-z]", "", name) in initials]


def fold_entry(
    entry: MemoryEntry, text: str, other: MemoryEntry, known: Sequence[str], whole: bool
) -> str:
    """A row keeps its columns: each detail goes to the column of the same name, or the last."""
    known = [*known, *restated_dates(other.text, text), *_spelt_out(other.text, text)]
    if entry.shape != "row" and other.shape != "row":
        return fold(text, [other.text], known, whole)
    values = fitted_cells(entry, text) if entry.shape == "row" else [text]
    columns = [column.casefold() for column in entry.columns]
    given = row_cells(other.text) if other.shape == "row" else [other.text.replace("|", "\\|")]
    for name, value in zip([*other.columns, *[""] * len(given)], given, strict=False):
        column = columns.index(name.casefold()) if name and name.casefold() in columns else -1
        column = -1 if is_dated(values[column]) and len(values[column].split()) == 1 else column
        for clause in re.split(r"; |, (?![^()]*\))", value):
            so_far = [*values, *known]
            if whole:
                adds = not content_words(clause) <= content_words(" ".join(so_far))
            else:
                adds = bool(missing_details(f"of {clause}", so_far))
            if adds:
                joint = ", " if ", " in values[column] and "; " not in values[column] else "; "
                values[column] = joint.join(filter(None, [values[column].rstrip("."), clause]))
    return row_text(values) if entry.shape == "row" else values[0]
