"""Merging claims without a model that can write, and checking what a merge loses or makes up."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from meditate.core.text import (
    FILLER,
    NUMBER_WORDS,
    content_words,
    details,
    sentences,
    stem,
    unwrap,
    words,
)

_PLACEHOLDER = re.compile(
    r"^\W*$|^\W*(?:todo|tbd|n/?a|null|none|same|unchanged|merged(?: text)?|placeholder)\W*$"
    r"|^<[^<>]*>$|^\[[^\[\]]*\]$|^\{[^{}]*\}$|^\W*(?:same as|see) \w+\W*$"
    r"|(?:\.\.\.|…)$|(?<!\w)[\[(<](?:\.\.\.|…)[\])>]"
    r"|\b(?:rest|remainder)(?: of (?:the )?\w+)?(?: (?:is|remains?|stays?))?"
    r" (?:unchanged|the same|as before|omitted)\b"
    r"|\b(?:existing|previous|original|remaining) (?:content|text|entry|entries)"
    r"(?: \w+)? (?:here|unchanged|omitted)\b|\bsame as (?:above|before)\b",
    re.IGNORECASE,
)
_DECIMAL = re.compile(r"[-+]?\d+(?:\.\d+)?")
_DIGITS = {word: str(number) for number, word in enumerate(NUMBER_WORDS)}


def is_placeholder(text: str, sources: Iterable[str] = ()) -> bool:
    """Whether the text stands in for real text. A phrase quoted from a source does not."""
    text = unwrap(text)
    known = [unwrap(source).casefold() for source in sources]
    return not text or any(
        not any(text[max(match.start() - 12, 0) : match.end()].casefold() in s for s in known)
        for match in _PLACEHOLDER.finditer(text)
    )


def is_rounded(rough: str, exact: str) -> bool:
    """Whether one figure is the other with fewer decimals."""
    if not (_DECIMAL.fullmatch(rough) and _DECIMAL.fullmatch(exact)):
        return False
    places = len(rough.partition(".")[2])
    if places >= len(exact.partition(".")[2]) or float(rough) == 0:
        return False
    return abs(float(rough) - float(exact)) <= 0.5 * 10**-places or exact.startswith(f"{rough}.")


@lru_cache(maxsize=4)
def _word_forms(texts: tuple[str, ...]) -> tuple[set[str], list[str]]:
    """With the decimals among them. Cached: a long result is compared with each of its inputs."""
    known = {word for text in texts for word in words(text)}
    known |= {_DIGITS[word] for word in known if word in _DIGITS}
    known |= {stem(word) for word in known} | {word.lstrip("+") for word in known}
    known |= {word.replace(",", "") for word in known}
    known |= {word.removesuffix("'s").removesuffix("’s") for word in known}
    return known, [word for word in known if "." in word]


_content_words = lru_cache(maxsize=4)(content_words)


def missing_details(text: str, others: Iterable[str]) -> list[str]:
    """The text's numbers, identifiers and names that none of the others has."""
    others = tuple(others)
    if text in others:
        return []
    known, figures = _word_forms(others)

    def is_known(word: str) -> bool:
        forms = (word, stem(word), word.replace(",", ""), f"-{word}", _DIGITS.get(word))
        return not known.isdisjoint(forms) or any(is_rounded(word, exact) for exact in figures)

    return [detail for detail in details(text) if not all(map(is_known, words(detail)))]


def fold(text: str, others: Sequence[str], known: Sequence[str] = (), whole: bool = False) -> str:
    """The text, then verbatim the others' sentences that hold a detail which it lacks.

    Details in `known` need no carrying. With `whole`, a sentence with any new word is carried.
    """
    for other in others:
        for sentence in sentences(other):
            if whole:
                adds = not content_words(sentence) <= content_words(" ".join([text, *known]))
            else:
                adds = bool(missing_details(sentence, [text, *known]))
            if adds:
                stop = "" if text.rstrip("\"')`*_").endswith((".", "!", "?", "。")) else "."
                text = f"{text}{stop} {sentence}"
    return text


def missing_phrases(text: str, result: str) -> list[str]:
    """The stretches of a text whose words the result does not have."""
    kept = _content_words(result)
    phrases: list[list[str]] = [[]]
    for token in text.split():
        meaning = content_words(token)
        if meaning - kept or (phrases[-1] and not meaning):
            phrases[-1].append(token)
        elif phrases[-1]:
            phrases.append([])
    for phrase in phrases:
        while phrase and set(words(phrase[-1])) <= FILLER:
            phrase.pop()
    return [" ".join(phrase).strip(".,;:") for phrase in phrases if phrase]
