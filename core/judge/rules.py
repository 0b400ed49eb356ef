"""Verdicts that need no model: equal texts, containment, and one changed number or polarity."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from meditate.core.judge.protocols import DISTINCT, Relation, Verdict
from meditate.core.text import WORD, details, normalise, stem
from meditate.core.wording import is_rounded

Tokens = Sequence[str]

_TOKEN = re.compile(rf"{WORD.pattern}|(?<= )[-+*/%&|^~=]+(?= )|[;:.](?= )")
_DECORATION = re.compile(r"\*\*(\w[^*]*)\*\*|`|,(?= )")
_VERSION = r"(?:\b[A-Z]\w* |[vV]ersion |\bv|==)"
_BREAKS = frozenset(";:.")
_DATE = re.compile(
    r"\b\d{4}[-/.]\d\d?[-/.]\d\d?|\b\d\d?[/.]\d\d?[/.]\d{4}\b|\b\d\d?:\d\d:\d\d|\b20\d{6}\b"
    r"|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d{1,4}\b"
    r"|\b\d\d? (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\b|\d+年\d+月"
)
_BEFORE_AN_ID = r"(?:#|\b(?:[A-Z]+-|(?i:pr|issue|ticket|step|phase|run|day|week|item|case|id) ))"
_NEGATIONS = frozenset(
    "not no never cannot nicht kein keine nie niemals pas jamais nunca não non не 不 没".split()
)
_HELPERS = frozenset(["do", "does", "did", "always", "a", "an", "the", "ne", *_BREAKS])
_CONTRACTIONS = {"can't": "can", "cannot": "can", "won't": "will"}
_OPPOSITES = {
    "false": "true",
    "disabled": "enabled",
    "disable": "enable",
    "disables": "enables",
    "off": "on",
    "without": "with",
    "unsafe": "safe",
    "insensitive": "sensitive",
    "immutable": "mutable",
    "unsupported": "supported",
    "forbidden": "allowed",
    "optional": "required",
    "exclusive": "inclusive",
    "descending": "ascending",
}
# Words that make the rest of a sentence say less, or something else, than it does alone.
_QUALIFIERS = _NEGATIONS | frozenset(
    "if unless when whenever only except until once previously formerly used avoid stop "
    "rarely false wrong myth".split()
)
_SHORTEST_CONTAINED = 3


def tokens(text: str) -> list[str]:
    """Words and operators. Only a first capital is ignored: `SAVE20` is not `save20`."""
    return [_lower_first(token) for token in _TOKEN.findall(text)]


@lru_cache(maxsize=50_000)
def _lower_first(token: str) -> str:
    return (token.lower() if token.istitle() else token).replace("’", "'")


@lru_cache(maxsize=50_000)
def _neutral(token: str) -> tuple[str, bool]:
    """The token without its polarity, and whether it negates."""
    word = token.lower()
    if word in _OPPOSITES:
        return stem(_OPPOSITES[word]), True
    negates = word in _NEGATIONS or word.endswith("n't")
    word = _CONTRACTIONS.get(word) or word.removesuffix("n't")
    return ("" if word in _NEGATIONS or word in _HELPERS else stem(word)), negates


def _is_number(token: str) -> bool:
    return token.lstrip("+-")[:1].isdigit()


def skeleton(text_tokens: Tokens) -> tuple[str, ...]:
    """Equal for texts that differ only in numbers and polarity."""
    bare = (_neutral(token)[0] for token in text_tokens)
    return tuple("#" if _is_number(word) else word for word in bare if word)


def is_dated(text: str) -> bool:
    return bool(_DATE.search(text))


def by_rules(a: str, b: str) -> Verdict | None:
    """None where the rules cannot tell."""
    if normalise(a) == normalise(b):
        return Verdict(Relation.SAME, 1.0, "The same text.")
    first, second = tokens(a), tokens(b)
    if not first or not second:
        return DISTINCT
    bare_a, bare_b = _bare(a), _bare(b)
    if bare_a == bare_b and first == second:
        return Verdict(Relation.SAME, 0.97, "The same words, but for punctuation or emphasis.")
    if skeleton(first) == skeleton(second):
        return _nearly_equal(a, b, first, second)
    contained = Verdict(Relation.A_CONTAINS_B, 0.9, "One holds the other word for word.")
    if bare_b in bare_a and _contains(first, second):
        return contained
    return contained.flipped() if bare_a in bare_b and _contains(second, first) else None


def _bare(text: str) -> str:
    """Without emphasis, backticks and commas, but with every sign that code may depend on."""
    return _DECORATION.sub(r"\1", normalise(text)).casefold()


def _nearly_equal(a: str, b: str, first: Tokens, second: Tokens) -> Verdict | None:
    numbers = zip(filter(_is_number, first), filter(_is_number, second), strict=True)
    changed = [(x, y) for x, y in numbers if x.replace(",", "") != y.replace(",", "")]
    negations = [[_neutral(token)[1] for token in text].count(True) for text in (first, second)]
    flips = abs(negations[0] - negations[1])
    if not changed and not flips:
        return None
    rounded = Verdict(Relation.A_CONTAINS_B, 0.9, "One figure is the other, rounded.")
    versions = any(re.search(rf"{_VERSION}{re.escape(x)}(?![\w%])", a) for x, _ in changed[:9])
    if not flips and not versions and all(is_rounded(y, x) for x, y in changed):
        return rounded
    if not flips and not versions and all(is_rounded(x, y) for x, y in changed):
        return rounded.flipped()
    if len(changed) + flips > 1:
        return DISTINCT
    if flips:
        return Verdict(Relation.CONFLICT, 0.9, "The same words, but one says the opposite.")
    x, y = changed[0]
    if is_dated(a) or is_dated(b) or re.search(rf"{_BEFORE_AN_ID}{re.escape(x)}\b", a):
        return DISTINCT
    return Verdict(Relation.CONFLICT, 0.85, f"The same words, but one has {x} and the other {y}.")


def _contains(longer: Tokens, shorter: Tokens) -> bool:
    size = len(shorter)
    if size < _SHORTEST_CONTAINED:
        return False
    for start in range(len(longer) - size + 1):
        if longer[start] == shorter[0] and longer[start : start + size] == shorter:
            opens_a_clause = start == 0 or longer[start - 1] in _BREAKS
            before = _clause(longer[:start][::-1])
            after = _clause(longer[start + size :])
            qualified = any(word.lower() in _QUALIFIERS or "n't" in word for word in before)
            # "Retries on 503" is not in "Upload retries on 503": the subject may be another.
            if not qualified and not {"only", "unless", "except"} & set(after[:1]):
                return opens_a_clause or size >= len(before) * 3
    return False


def _clause(text_tokens: Tokens) -> Tokens:
    end = next((i for i, token in enumerate(text_tokens) if token in _BREAKS), len(text_tokens))
    return text_tokens[:end]


def swaps_a_name(a: str, b: str) -> bool:
    """Whether the texts are equal but for a name, which no judge may call a duplicate."""
    first, second = a.split(), b.split()
    if len(first) != len(second):
        return False
    changed = [(x, y) for x, y in zip(first, second, strict=True) if tokens(x) != tokens(y)]
    names = [{token for name in details(text) for token in tokens(name)} for text in (a, b)]
    return 0 < len(changed) <= 2 and any(
        names[0].intersection(tokens(x)) and names[1].intersection(tokens(y)) for x, y in changed
    )
