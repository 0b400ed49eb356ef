"""Which blocks of a section are versions of one summary, and which of them is canonical."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from meditate.core.judge.rules import is_dated
from meditate.core.memory.headings import base_title
from meditate.core.memory.pointers import pointers
from meditate.core.text import stem, words


class Kind(Enum):
    COUNTED = auto()
    LESSONS = auto()
    WALLET = auto()
    TRACKER = auto()
    NEWSLETTERS = auto()
    MULTI_LINE = auto()
    OTHER = auto()


_KINDS = {
    "recent articles": Kind.COUNTED,
    "skills built": Kind.COUNTED,
    "lessons learned": Kind.LESSONS,
    "wallet": Kind.WALLET,
    "issue tracker": Kind.TRACKER,
    "recent newsletters": Kind.NEWSLETTERS,
    "known follow-ups": Kind.MULTI_LINE,
    "operational status": Kind.MULTI_LINE,
    "topic files": Kind.MULTI_LINE,
}
_NUMBER = r"(?<![\w#/.:-])(\d[\d,]{0,12})"
_COUNT = re.compile(
    rf"{_NUMBER}\+? (since|daily|weekly|monthly|explainers?|articles?|skills?|total|built|shipped"
    r"|published|written|posts?|pieces?)\b"
    r"|\b(?:total|count|skills(?: built)?|articles)\W{1,3}(\d[\d,]{0,12})(?![\w/-]|\.\d)"
)
_TOTAL = re.compile(r"\(\d+ since \d|\d daily \+ \d")
_SERIES = frozenset(["daily", "weekly", "monthly", "explainer", "explainers"])
_WORDS_BEFORE_A_COUNT = 3
_ADDRESS = re.compile(r"\b0x[0-9a-fA-F]{2,}(?:(?:\.{2,3}|…)[0-9a-fA-F]*)?|\b(?=\w*\d)\w{26,}\b")
_CHAINS = frozenset(
    "base ethereum mainnet testnet sepolia arbitrum optimism polygon solana bsc avalanche".split()
)
_MOVES_MONEY = (
    r"\b(?:received|sent|paid|spent|bought|sold|swapped|transferred|withdrew|deposited|funded"
    r"|topped up|bridged|earned|refunded|claimed)\b"
)
TRANSACTION = re.compile(_MOVES_MONEY, re.IGNORECASE)
_LEDGER_ROW = re.compile(rf"{_MOVES_MONEY}\W+\d")
ISSUE_ID = re.compile(r"\b[A-Za-z]+-\d+\b|#\d+")
_STATE = r"(open|resolved|closed|fixed)"
_STATE_COUNT = re.compile(
    rf"{_NUMBER} (?:issues? )?(?:are |still )?{_STATE}\b"
    rf"|\b{_STATE}(?: issues?)?(?: ?[:(=] ?)(\d{{1,9}})\b"
)
_TRACKER_STATE = re.compile(
    rf"\b(?:no|all|zero) (?:issues )?{_STATE}\b|^{_STATE}(?: issues?)?:|\b{_STATE}: (?:\w+-|#)\d"
    rf"|(?:-|#)\d+(?:,| and) (?:\w+-|#)\d+ {_STATE}\b"
)
# The words before the link of a sentence that only sends the reader elsewhere.
_REFERS = re.compile(
    r"(?:(?:for|the|all|full|more|other|older|lessons?|details|list|learned)[ ,:—-]*){0,6}"
    r"(?:(?:are |now |live |kept |tracked |moved ){0,3}(?:in|to|at)|see(?: also)?|refer to):?"
    r"|(?:(?:all|full|lessons?|details|list|learned) ?){1,3}:"
)


def summary_kind(title: str) -> Kind:
    return _KINDS.get(base_title(title), Kind.OTHER)


def _plain(text: str) -> str:
    return re.sub(r"[*_`]", "", text).strip().casefold()


def counts(text: str) -> list[tuple[int, str]]:
    """The counts that a block opens with, each with its unit."""
    plain = _plain(text)
    found = list(_COUNT.finditer(plain))
    before = plain[: found[0].start()] if found else ""
    in_passing = len(words(before)) > _WORDS_BEFORE_A_COUNT and not _TOTAL.search(plain)
    if in_passing or is_dated(before) or re.search('["“[]', before):
        return []
    return [
        (int((m[1] or m[3]).replace(",", "")), stem(m[2]) if m[2] in _SERIES else "total")
        for m in found
    ]


def count_rank(text: str) -> tuple[int, int]:
    """The leading count decides, then all the counts together."""
    numbers = [number for number, _ in counts(text)]
    return (numbers[0], sum(numbers)) if numbers else (0, 0)


def resolved_issues(text: str) -> int:
    """How many resolved issues a text mentions, by a count or by their ids."""
    plain = _plain(text)
    stated = [
        int((match[1] or match[4]).replace(",", ""))
        for match in _STATE_COUNT.finditer(plain)
        if (match[2] or match[3]) != "open"
    ]
    clauses = re.split(r"[.;] |\n|(?=\bopen:)", plain)
    done = [c for c in clauses if re.search(r"\b(?:resolved|closed|fixed)\b", c)]
    return max([*stated, len({id for clause in done for id in ISSUE_ID.findall(clause)})])


def shape_of(text: str) -> tuple[str, ...]:
    return tuple("#" if word.lstrip("+-")[:1].isdigit() else word for word in words(text))


@lru_cache(maxsize=4096)
def marks(kind: Kind, text: str) -> frozenset[object]:
    """What a block sums up. Blocks that share a mark are versions of one summary."""
    plain = _plain(text)
    if kind is Kind.COUNTED:
        return frozenset(unit for _, unit in counts(text))
    if kind is Kind.LESSONS:
        found = pointers(text)
        refers = found and _REFERS.fullmatch(_plain(text[: found[0].span[0]]))
        return frozenset(["pointer"] if refers else [])
    if kind is Kind.WALLET:
        if _LEDGER_ROW.search(plain.partition("(")[0]) and "balance" not in plain:
            return frozenset()  # a payment is a record of its own
        if address := _ADDRESS.search(text):
            return frozenset([address[0].casefold()])
        return frozenset([shape_of(plain)] if "balance" in plain else [])
    if kind is Kind.TRACKER:
        if ISSUE_ID.match(plain) and not _TRACKER_STATE.search(plain):
            return frozenset()
        matches = [*_STATE_COUNT.finditer(plain), *_TRACKER_STATE.finditer(plain)]
        states = {group for match in matches for group in match.groups() if group}
        return frozenset(state == "open" for state in states if state.isalpha())
    return frozenset()


def listed_marks(kind: Kind, text: str) -> frozenset[object]:
    """The marks in a section that the settings list, which may be one of the user's own."""
    if kind is not Kind.OTHER:
        return marks(kind, text)
    opening = shape_of(text)[:3]
    counted = "#" in opening and not is_dated(" ".join(text.split()[:3]))
    unit = opening[: opening.index("#") + 2] if counted else ()
    return frozenset([unit] if unit and not ISSUE_ID.match(_plain(text)) else [])


def on_other_chains(a: str, b: str) -> bool:
    """One address on two chains is two wallets."""
    first, second = (_CHAINS.intersection(words(text)) for text in (a, b))
    return bool(first and second) and first.isdisjoint(second)


def competing(kind: Kind, a: str, b: str) -> bool:
    return not marks(kind, a).isdisjoint(marks(kind, b))
