"""Folding what only one version of a text says into the version that stays, without a model."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache, reduce
from typing import NamedTuple

from meditate.core.judge.rules import is_dated
from meditate.core.memory.entry import MemoryEntry, row_cells, row_text
from meditate.core.memory.records import restated_dates
from meditate.core.memory.render import fitted_cells
from meditate.core.text import content_words, normalise, sentences
from meditate.core.wording import fold, missing_details

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_FIGURE = re.compile(rf"[~≈+-]?[$€£]?\d[\d.,:/-]*(?:t[\d:.]+z?)?[%km+]?|{_MONTH}\.? \d\d?")
_NAMES_BY_NUMBER = frozenset(["pr", "issue", "ticket", "part", "chapter", "top", "version", "no"])
_WORD = re.compile(rf"(?i:{_MONTH})\.? \d\d?\b\S*|\S+")
_ENCLOSED = re.compile(r"`[^`]*`|\[[^\[\]]*\]\([^()]*\)|\"[^\"]*\"|“[^”]*”")
_BREAK = re.compile(r"(?P<label>:[*_]* | [—–-] )|,? (?:and|plus) |[,;] | [+·|] ")
_ASIDE = re.compile(r" \(([^()]*)\)")
_ADDRESS_OR_LINK = re.compile(r"\b0x|\]\(")
_SERIES = re.compile(r"\d\W* (?:\w+ ){0,2}(?:daily|weekly|explainer|since)", re.IGNORECASE)

Masked = tuple[str, ...]


class Folded(NamedTuple):
    text: str
    exact: bool
    """Whether nothing but numbers and dates that the canonical text supersedes were dropped."""


class _Item(NamedTuple):
    text: str
    label: str
    """What its sentence says before a colon or dash."""
    is_label: bool
    end: int
    """Where it ends in the whole text."""


@lru_cache(maxsize=20_000)
def _masked(text: str) -> Masked:
    """One token a word, with every count, amount and date as `#`. Ids and versions stay."""
    tokens: list[str] = []
    for word in _WORD.findall(text):
        bare = word.strip("*_`.,;:()").casefold()
        names = bool(tokens) and tokens[-1] in _NAMES_BY_NUMBER
        tokens.append("#" if _FIGURE.fullmatch(bare) and not names else bare)
    return tuple(tokens)


def _items(sentence: str, offset: int) -> Iterator[_Item]:
    hidden = _ENCLOSED.sub(lambda match: "x" * len(match[0]), sentence)
    hidden = re.sub(r"\([^()]*\)", lambda match: "x" * len(match[0]), hidden)
    label, start = "", 0
    for match in _BREAK.finditer(hidden):
        text = sentence[start : match.start()]
        yield _Item(text, label, bool(match["label"]), offset + match.start())
        if match["label"]:
            label = sentence[start : match.end()]
        elif match[0] == "; ":
            label = ""
        start = match.end()
    text = sentence[start:].rstrip(".")
    yield _Item(text, label, False, offset + start + len(text))


@lru_cache(maxsize=4)
def _all_items(text: str) -> list[_Item]:
    return [item for part in sentences(text) for item in _items(part, text.find(part))]


def _joined(text: str, addition: str) -> str:
    stop = "" if text.rstrip("\"')`*_").endswith((".", "!", "?", "。")) else "."
    return f"{text}{stop} {addition}"


def fold_summary(canonical: str, others: Sequence[str], heading: str, counted: bool) -> Folded:
    """The canonical summary, with the items and sentences that only the others have."""
    folding = _Folding(canonical, heading, counted)
    for other in others:
        for sentence in sentences(other):
            folding.take(sentence)
    return Folded(folding.text, folding.exact)


def fold_whole(canonical: str, others: Sequence[str]) -> str:
    """For independent entries: no figure of one supersedes a figure of another."""
    unique = {normalise(text): text for text in reversed([canonical, *others])}
    order = dict.fromkeys(map(normalise, [canonical, *others]))
    return reduce(_joined, (unique[key] for key in order))


class _Folding:
    def __init__(self, text: str, heading: str, counted: bool) -> None:
        self.text = text
        self.exact = True
        self._canonical = text
        self._heading = heading
        self._counted = counted

    def take(self, sentence: str) -> None:
        items = list(_items(sentence, 0))
        new = [(item, rest) for item in items if (rest := self._new_part(item))]
        if not new:
            return
        renamed = any(item.is_label for item, _ in new) and not self._counted
        prose = "#" not in _masked(sentence) and not items[-1].label
        if renamed or prose or [rest for _, rest in new] == [item.text for item in items]:
            # Under another label, equal items and figures are about something else.
            self.text = _joined(self.text, sentence)
            return
        loose: dict[str, list[str]] = {}
        for item, rest in new:
            homes = [own for own in _all_items(self.text) if self._same_list(own, item)]
            # "Open: X" must not join the open list of a text that has X as resolved.
            overtaken = any(_masked(own.text) == _masked(rest) for own in _all_items(self.text))
            if homes and not item.is_label and rest == item.text and not overtaken:
                end = homes[-1].end
                joint = " + " if "#" in _masked(rest)[:1] and " + " in self.text[:end] else ", "
                self.text = f"{self.text[:end]}{joint}{rest}{self.text[end:]}"
            else:
                label = "" if "#" in _masked(item.label) else item.label
                loose.setdefault(label, []).append(rest)
        for label, rests in loose.items():
            addition = label + ", ".join(rest for rest in rests if rest not in label or not label)
            if addition and not any(other.startswith(addition) for other in loose):
                self.text = _joined(self.text, f"Earlier: {addition}.")

    def _same_list(self, own: _Item, item: _Item) -> bool:
        labels = _masked(own.label), _masked(item.label)
        both_count = self._counted and "#" in labels[0] and "#" in labels[1]
        alike = ("#" in _masked(own.text)[:1]) == ("#" in _masked(item.text)[:1])
        listed = bool(item.label) or "#" in _masked(item.text)[:1]
        return listed and alike and not own.is_label and (labels[0] == labels[1] or both_count)

    def _new_part(self, item: _Item) -> str:
        """What an item says that the text lacks, without the figures that are superseded."""
        masked = _masked(item.text)
        own = _all_items(self.text)
        if not self._counted and item.label:
            own = [other for other in own if not other.label or self._labels_agree(other, item)]
        if any(_masked(other.text) == masked for other in own):
            return ""
        if "#" not in masked:
            known = any(_find(masked, _masked(other.text)) for other in own if len(masked) > 1)
            only_names = item.is_label or bool(_ADDRESS_OR_LINK.search(item.text))
            return "" if known or (only_names and self._says_no_more(item.text)) else item.text
        asides = _ASIDE.findall(item.text)
        if asides and "#" in _masked(bare := _ASIDE.sub("", item.text)):
            rest = self._new_part(item._replace(text=bare))
            rests = [rest, *map(self._new_aside, asides)]
            return item.text if rest == bare else ", ".join(filter(None, rests))
        return self._without_superseded(item.text, masked, own)

    def _new_aside(self, aside: str) -> str:
        known = [item.text for own in _ASIDE.findall(self.text) for item in _items(own, 0)]
        items = [i for i in _items(aside, 0) if _masked(i.text) not in map(_masked, known)]
        new = [(item.label, rest) for item in items if (rest := self._new_part(item))]
        return ", ".join(dict.fromkeys(label + rest for label, rest in new))

    def _labels_agree(self, own: _Item, item: _Item) -> bool:
        return _meaning(item.label) <= _meaning(f"{own.label} {self._heading}")

    def _says_no_more(self, text: str) -> bool:
        """Whether the canonical text and its heading have every word and id of this one."""
        ids = {token for token in _masked(text) if re.search(r"\d", token)}
        known = _meaning(f"{self._canonical} {self._heading}")
        return _meaning(text) <= known and ids <= set(_masked(self.text))

    def _without_superseded(self, text: str, masked: Masked, own: Sequence[_Item]) -> str:
        best, rival = (0, 0), ""
        for other in own:
            run = _shared_run(masked, _masked(other.text))
            if run[1] - run[0] > best[1] - best[0]:
                best, rival = run, other.text
        words = _WORD.findall(text)
        rest = " ".join(words[: best[0]] + words[best[1] :])
        if rival and self._says_no_more(text):
            return ""
        if not rival or not self._counted:
            return text
        # "3 articles on Solana" may be no older version of "5 articles on AI".
        self.exact &= bool(_SERIES.search(text)) or _find(_masked(rival), masked)
        return rest.strip(",;: ")


def _meaning(text: str) -> set[str]:
    return content_words(" ".join(token for token in _masked(text) if token != "#"))


def _find(part: Masked, whole: Masked) -> bool:
    return any(whole[start : start + len(part)] == part for start in range(len(whole)))


def _shared_run(a: Masked, b: Masked) -> tuple[int, int]:
    """The longest stretch of `a` that `b` has too, and that holds a figure and a word."""
    blocks = SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
    runs = [(block.a, block.a + block.size) for block in blocks]
    runs = [run for run in runs if "#" in a[slice(*run)] and len(set(a[slice(*run)])) > 1]
    return max(runs, key=lambda run: run[1] - run[0], default=(0, 0))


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
