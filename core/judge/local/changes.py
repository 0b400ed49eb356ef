"""Differences that rule out a merge, however alike a model finds two texts."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from meditate.core.wording import is_rounded

ALIKE = 0.6
"""From this share of words in common and in order, two texts are compared word by word."""

_WORD = re.compile(r"(?<![\w-])-{0,2}\w+(?:[./:'-]\w+)*|\w+|[<>!=]=|[<>]")
_NUMBER = re.compile(r"(?<![\w.])v?((?:(?<!\S)-)?\d+(?:\.\d+)*)")
_THOUSANDS = re.compile(r"(?<=\d)[,_](?=\d{3}(?!\d))")
_MEASURE = re.compile(rf"{_NUMBER.pattern} ?([a-zA-Z%]+)")
_KILO = re.compile(r"(?<![\w.])(\d{1,9}(?:\.\d+)?)k\b")
_NAME = re.compile(r"^--?[a-zA-Z]|[A-Z]|\w[_./]\w|[a-z]\d")
_CODE = re.compile(r"`([^`]+)`")
_NEGATION = re.compile(r"(?:not|no|never|cannot|without|\w+n't)$")
_AUXILIARIES = {"do", "does", "did", "is", "are", "will", "can", "must", "should", "always", "with"}
_SPELLED = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS = {word: str(value) for value, word in enumerate(_SPELLED.split())}


def ruled_out(a: str, b: str) -> str:
    """What changed between the texts, as a reason; empty if nothing rules out a merge."""
    a, b = (_KILO.sub(lambda m: f"{float(m[1]) * 1000:.0f}", text) for text in (a, b))
    a, b = (_THOUSANDS.sub("", text).replace("’", "'") for text in (a, b))
    words = _WORD.findall(a), _WORD.findall(b)
    lower = [[_DIGITS.get(w.lower(), w.lower()) for w in side] for side in words]
    matcher = SequenceMatcher(None, lower[0], lower[1], autojunk=False)
    shared = sum(block.size for block in matcher.get_matching_blocks())
    alike = shared >= ALIKE * min(map(len, lower))
    if _a_figure_changed(a, b):
        return "the numbers differ"
    if not alike:
        return ""
    code = {word for span in _CODE.findall(f"{a} {b}") for word in _WORD.findall(span)}
    for kind, a_start, a_end, b_start, b_end in matcher.get_opcodes():
        if kind == "equal":
            continue
        old, new = lower[0][a_start:a_end], lower[1][b_start:b_end]
        if _negates(old, new):
            return "one denies what the other says"
        if not (0 < len(old) <= 3 and 0 < len(new) <= 3):
            continue
        if _each_has_its_own(_numbers(" ".join(old)), _numbers(" ".join(new))):
            return "the numbers differ"
        old_names = _names(words[0], a_start, a_end, code)
        if _each_has_its_own(old_names, _names(words[1], b_start, b_end, code)):
            return "the names differ"
    return ""


def _each_has_its_own(a: set[str], b: set[str]) -> bool:
    return bool(a - b and b - a)


def _a_figure_changed(a: str, b: str) -> bool:
    """As many numbers on either side, or numbers of one unit, and they disagree.

    Other numbers may be a rule and an example of it, which is for the model to say.
    """
    first, second = _numbers(a), _numbers(b)
    if not _figures_differ(first, second):
        return False
    units = [
        {unit.lower().removesuffix("s") for figure, unit in _MEASURE.findall(text) if figure in own}
        for text, own in ((a, first - second), (b, second - first))
    ]
    return len(first) == len(second) or bool(units[0] & units[1])


def _figures_differ(a: set[str], b: set[str]) -> bool:
    rounded = {n for x in a for y in b if is_rounded(x, y) or is_rounded(y, x) for n in (x, y)}
    return _each_has_its_own(a - rounded, b - rounded)


def _numbers(text: str) -> set[str]:
    return {re.sub(r"^0+(?=\d)", "", number) for number in _NUMBER.findall(text)}


def _names(words: list[str], start: int, end: int, code: set[str]) -> set[str]:
    return {
        word.lower()
        for place, word in enumerate(words[start:end], start)
        if word in code or _NAME.search(word if place else word[1:])
    }


def _negates(old: list[str], new: list[str]) -> bool:
    """Whether the words differ in a negation and in nothing else."""
    denials = [sum(bool(_NEGATION.match(word)) for word in side) for side in (old, new)]
    rest = [
        [
            word.rstrip("eisy")
            for word in side
            if not (_NEGATION.match(word) or word in _AUXILIARIES)
        ]
        for side in (old, new)
    ]
    return sum(denials) % 2 == 1 and rest[0] == rest[1]
