"""Dated records, table rows and entries about different subjects: alike, yet separate facts."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

from meditate.core.judge.rules import is_dated
from meditate.core.memory.discovery import INSTRUCTIONS, is_index
from meditate.core.memory.entry import MemoryEntry, row_cells
from meditate.core.memory.headings import base_title, subject
from meditate.core.memory.summaries import shape_of
from meditate.core.text import content_words, details, overlap, words
from meditate.core.wording import is_rounded

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_DAY = re.compile(
    r"\b(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[T ](?P<time>\d\d:\d\d))?"
    rf"|\b(?P<name>{'|'.join(_MONTHS)})[a-z]*\.? (?P<date>\d\d?)\b",
    re.IGNORECASE,
)
_ID = re.compile(r"\b[A-Z]+-\d+\b|#\d+|\b(?=\w*\d)(?=\w*[a-f])(?:0x)?[0-9a-f]{7,}\b")
_CONTRASTS = content_words(
    "production prod staging development dev local ci sandbox preview frontend backend client "
    "server web mobile desktop ios android windows macos linux legacy eu us"
)
_SHORT_CLAIM = 3
_SAME_KEY = 0.5


def _days(text: str) -> list[tuple[int, int, str, str]]:
    return [
        (int(m["month"]), int(m["day"]), m["year"], m["time"] or "")
        if m["year"]
        else (_MONTHS.index(m["name"].lower()) + 1, int(m["date"]), "", "")
        for m in _DAY.finditer(text)
    ]


def _same_day(a: tuple[int, int, str, str], b: tuple[int, int, str, str]) -> bool:
    return all(x == y or not x or not y for x, y in zip(a, b, strict=True))


def restated_dates(text: str, other: str) -> list[str]:
    """The dates of a text that the other has too, perhaps as `Apr 15` for `2026-04-15`."""
    known = _days(other)
    dates = zip(_DAY.finditer(text), _days(text), strict=True)
    return [match[0] for match, day in dates if any(_same_day(day, own) for own in known)]


@lru_cache(maxsize=4096)
def _stamps(titles: tuple[str, ...]) -> frozenset[str]:
    """The titles that hold a date or a number."""
    return frozenset(title for title in map(base_title, titles) if re.search(r"\d", title))


def is_logged(entry: MemoryEntry) -> bool:
    """Whether it stands under a dated heading or label."""
    return any(map(is_dated, (*entry.titles[-2:], *entry.above)))


def is_record(entry: MemoryEntry) -> bool:
    return entry.shape == "row" or is_dated(" ".join(entry.text.split()[:3]))


def under_separate_records(a: MemoryEntry, b: MemoryEntry) -> bool:
    """Headings that differ by a date or a number."""
    first, second = _stamps(a.titles), _stamps(b.titles)
    if first == second or not first or not second:
        return False
    shapes = [set(map(shape_of, first - second)), set(map(shape_of, second - first))]
    return (is_logged(a) and is_logged(b)) or bool(shapes[0] & shapes[1])


def separate_records(a: MemoryEntry, b: MemoryEntry) -> bool:
    """Whether two entries differ in a date or, being records, in an id, amount or key."""
    first, second = _days(a.text), _days(b.text)
    if first and second and not any(_same_day(x, y) for x in first for y in second):
        return True
    if (a.shape == "row") != (b.shape == "row"):
        # A row of some day is history, unless the other entry is about that day too.
        row, other = (first, second) if a.shape == "row" else (second, first)
        if row and not (other and _same_day(row[0], other[0])):
            return True
    if not (is_record(a) and is_record(b)) and not (first and second):
        return False
    if first and second and is_record(a) and is_record(b) and not _same_day(first[0], second[0]):
        return True
    ids = [set(_ID.findall(entry.text)) for entry in (a, b)]
    if ids[0] - ids[1] and ids[1] - ids[0]:
        return True
    return _amounts_differ(a.text, b.text) or _keys_differ(a, b)


def _amounts(text: str) -> dict[tuple[str, str], set[str]]:
    """The figures of a text, by the words on either side."""
    tokens = ["", *words(_DAY.sub("", text).replace("|", " cell ")), ""]
    found: dict[tuple[str, str], set[str]] = {}
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.lstrip("+-")[:1].isdigit():
            around = shape_of(before) + shape_of(after) + ("", "")
            found.setdefault((around[0], around[1]), set()).add(token.replace(",", ""))
    return found


def _amounts_differ(a: str, b: str) -> bool:
    first, second = _amounts(a), _amounts(b)

    def unmatched(figures: set[str], others: dict[tuple[str, str], set[str]]) -> bool:
        known = set().union(*others.values())
        return any(
            not any(x == y or is_rounded(x, y) or is_rounded(y, x) for y in known) for x in figures
        )

    shared = first.keys() & second.keys()
    return any(unmatched(first[k], second) and unmatched(second[k], first) for k in shared)


def _keys_differ(a: MemoryEntry, b: MemoryEntry) -> bool:
    """Rows of one kind of table are about what their first cell that is no date names."""
    if a.shape != "row" or a.columns != b.columns:
        return False
    for x, y in zip(row_cells(a.text), row_cells(b.text), strict=False):
        if not _DAY.match(x.strip("*_` ")):
            names = [set(map(str.casefold, details(f"of {cell}"))) for cell in (x, y)]
            short = max(len(x.split()), len(y.split())) <= _SHORT_CLAIM
            first, second = content_words(x), content_words(y)
            if short:
                return not (first <= second or second <= first)
            return overlap(x, y) < _SAME_KEY / 2 and names[0].isdisjoint(names[1])
    return False


def _subject(entry: MemoryEntry, with_file: bool) -> frozenset[str]:
    # These files are about the whole project, whatever their titles call it.
    general = entry.key.path in INSTRUCTIONS or is_index(entry.key.path)
    titles = [*entry.titles[general and entry.titled :], *entry.above]
    if with_file and not general:
        titles.append(posixpath.splitext(posixpath.basename(entry.key.path))[0])
    return subject(*titles)


def different_subjects(a: MemoryEntry, b: MemoryEntry) -> bool:
    """Whether the headings or parents of two entries make their words mean different things."""
    across = a.key.path != b.key.path
    first, second = _subject(a, across), _subject(b, across)
    said = [content_words(entry.text) for entry in (a, b)]
    only_a, only_b = first - second - said[1], second - first - said[0]
    if a.above != b.above and (subject(*a.above) & only_a or subject(*b.above) & only_b):
        return True
    if only_a & _CONTRASTS and only_b & _CONTRASTS:
        return True
    if not only_a or not only_b:
        return False
    shared = {word for word in said[0] & said[1] if word.isalpha()}
    if len(shared) < _SHORT_CLAIM:
        return True
    # Sections of one file that fill in the same form are about different things. Topic files
    # overlap, and a claim that stands in two of them is usually one claim.
    return not across and overlap(*(" ".join(shape_of(e.text)) for e in (a, b))) >= 0.8
