"""A summary as labelled clauses, in a form that ignores the figures which a newer one replaces."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from meditate.core.memory.summaries import TRANSACTION
from meditate.core.text import FILLER, NUMBER_WORDS, content_words, sentences, stem, words

FIGURE = "#"
ASIDE = re.compile(r" \(([^()]*)\)")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
WORD = re.compile(rf"(?i:{_MONTH})\.? \d\d?\b\S*|\S+")
STATES = ("open", "resolved", "closed", "fixed")
_FIGURE = re.compile(rf"[~≈+-]?[$€£]?\d[\d.,:/-]*(?:t[\d:.]+z?)?[%km+]?|{_MONTH}\.? \d\d?")
_NAMES_BY_NUMBER = frozenset(["pr", "issue", "ticket", "part", "chapter", "top", "version", "no"])
_CURRENCIES = frozenset("usd usdc usdt eur eth weth btc sol dai".split())
_ENCLOSED = re.compile(r"`[^`]*`|\[[^\[\]]*\]\([^()]*\)|\"[^\"]*\"|“[^”]*”")
_TITLE_OR_ASIDE = re.compile(r"\"[^\"]*\"|“[^”]*”|\[[^\[\]]*\]|\([^()]*\)")
_BREAK = re.compile(r"(?P<label>:[*_]* | [—–-] )|,? (?:and|plus) |[,;] | [+·|] ")
NEUTRAL = content_words(
    "since daily weekly monthly explainer article skill post piece total count built shipped "
    "published written topic category covering including list latest last new newest recent "
    "recently added current currently now far date balance address wallet issue tracker "
    "status state summary update output"
)
"""Words that any summary may use, and that do not say what a clause is about."""

Masked = tuple[str, ...]


class Clause(NamedTuple):
    text: str
    label: str
    """What its sentence says before a colon or dash."""
    is_label: bool
    end: int
    """Where it ends in the whole text."""


def clauses(sentence: str, offset: int = 0) -> Iterator[Clause]:
    hidden = _ENCLOSED.sub(lambda match: "x" * len(match[0]), sentence)
    hidden = re.sub(r"\([^()]*\)", lambda match: "x" * len(match[0]), hidden)
    label, start = "", 0
    for match in _BREAK.finditer(hidden):
        text = sentence[start : match.start()]
        yield Clause(text, label, bool(match["label"]), offset + match.start())
        if match["label"]:
            label = sentence[start : match.end()]
        elif match[0] == "; ":
            label = ""
        start = match.end()
    text = sentence[start:].rstrip(".")
    yield Clause(text, label, False, offset + start + len(text))


def all_clauses(text: str) -> Iterator[Clause]:
    start = 0
    for sentence in sentences(text):
        start = text.find(sentence, start)
        yield from clauses(sentence, start)
        start += len(sentence)


@lru_cache(maxsize=50_000)
def masked(text: str) -> Masked:
    """One token a word, with each count, amount and date as `FIGURE`.

    Ids, versions, and the figures in a title or of a transaction stay: nothing supersedes them.
    """
    found = list(WORD.finditer(text))
    bare = [word[0].strip("*_`.,;:()").casefold() for word in found]
    if TRANSACTION.search(ASIDE.sub("", text)):
        return tuple(bare)
    fixed = {
        position
        for part in _TITLE_OR_ASIDE.finditer(text)
        if not part[0].startswith("(") or TRANSACTION.search(part[0])
        for position in range(*part.span())
    }
    before = ["", *(word[0] for word in found)]
    return tuple(
        FIGURE if word.start() not in fixed and _is_figure(previous, token, following) else token
        for word, previous, token, following in zip(
            found, before, bare, [*bare[1:], ""], strict=False
        )
    )


def _is_figure(previous: str, token: str, following: str) -> bool:
    if following in STATES and (token == "no" or token in NUMBER_WORDS):
        return True
    word = previous.strip("*_`.,;:()").casefold()
    if not _FIGURE.fullmatch(token) or word in _NAMES_BY_NUMBER:
        return False
    # "EIP 4844" is a name, and "Published 37 daily" is not.
    named = previous.isalpha() and not previous.islower() and token.replace(".", "").isdigit()
    return not named or word in FILLER or any(map(_goes_with_counts, (word, following)))


def _goes_with_counts(word: str) -> bool:
    return word in _CURRENCIES or word in STATES or stem(word) in NEUTRAL


@lru_cache(maxsize=50_000)
def gist(text: str) -> tuple[str, ...]:
    """What a text is about, in order: its words without figures and neutral ones."""
    said = words(" ".join(token for token in masked(text) if token != FIGURE))
    return tuple(stem(word) for word in said if word not in FILLER and stem(word) not in NEUTRAL)


def without_figures(text: str) -> str:
    pairs = zip(WORD.findall(text), masked(text), strict=True)
    return " ".join(word for word, token in pairs if token != FIGURE)


def sum_up_different_things(a: str, b: str) -> bool:
    """Such as `Frontend: 3 open` and `Backend: 7 open`."""
    first, second = _subject(a), _subject(b)
    return bool(first and second) and first.isdisjoint(second)


@lru_cache(maxsize=4096)
def _subject(summary: str) -> frozenset[str]:
    opening = next(clauses(summary))
    named = opening.is_label and FIGURE not in masked(opening.text)
    return frozenset(gist(opening.text) if named else ()) - set(map(stem, STATES))
