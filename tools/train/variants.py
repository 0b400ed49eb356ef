"""Unlabelled pairs made from the training claims, for the teacher to label.

They lie close to the labelled pairs, on both sides of a verdict: one word turned round, a clause
dropped, another claim added. What a change does to the verdict is for the teacher to say.
"""

from __future__ import annotations

import random
import re
from collections.abc import Callable, Iterator

import numpy as np

from meditate.core.judge.local.embedder import LocalEmbedder
from meditate.core.judge.protocols import Relation
from tools.train import claims

_OPPOSITES = """before/after first/last always/never true/false more/less above/below with/without
min/max minimum/maximum largest/smallest larger/smaller longer/shorter longest/shortest up/down
higher/lower highest/lowest oldest/newest older/newer earlier/later left/right start/end on/off
leading/trailing uppercase/lowercase ascending/descending inclusive/exclusive enabled/disabled
accepted/rejected accepts/rejects allowed/forbidden kept/dropped keeps/drops keep/drop add/remove
added/removed adds/removes included/excluded includes/excludes ignored/honoured ignores/respects
preserved/lost preserves/discards required/optional same/different succeeds/fails valid/invalid
safe/unsafe raises/swallows throws/returns error/warning sensitive/insensitive empty/non-empty
read/write reads/writes open/closed opens/closes local/remote client/server request/response
input/output key/value keys/values seconds/milliseconds minutes/hours days/weeks daily/weekly
bytes/characters positive/negative absolute/relative public/private sync/async lazily/eagerly
manually/automatically shared/separate copied/shared copies/reuses changed/unchanged all/some
every/one only/also still/never stops/continues skipped/processed skips/processes most/least
prefer/avoid use/avoid must/may staging/production inside/outside new/existing missing/present
silently/loudly once/repeatedly unless/if stdout/stderr header/body done/pending fixed/open
monday/thursday friday/tuesday shallow/deep appends/overwrites replaces/extends wins/loses
none/zero null/empty nil/empty valueerror/typeerror keyerror/indexerror utc/local get/post"""
OPPOSITE: dict[str, list[str]] = {}
for _one, _other in (pair.split("/") for pair in _OPPOSITES.split()):
    OPPOSITE.setdefault(_one, []).append(_other)
    OPPOSITE.setdefault(_other, []).append(_one)

_WORD = re.compile(r"\b[A-Za-z]+\b(?!['’-])")
_NUMBER = re.compile(r"\d+")
_NAME = re.compile(r"`[^`]+`|\b\w+_\w+\b|\b\w*[a-z][A-Z]\w+\b|(?<=[a-z] )[A-Z]\w+")
_DENIAL = re.compile(r" not\b|(?<!ca)(?<!wo)n't\b|\bnever ")
_AUXILIARY = re.compile(r"\b(?:is|are|must|should|will|does)\b")
_CLAUSE = re.compile(r"(?<=[.;:]) |, (?=so|and|but|which|while|because|since|even|with)| \| ")

Edit = Callable[[str, list[str], random.Random], str]


def _replace(
    pattern: re.Pattern[str], text: str, chance: random.Random, by: Callable[[str], str]
) -> str:
    options = [
        text[: match.start()] + new + text[match.end() :]
        for match in pattern.finditer(text)
        if (new := by(match[0])) != match[0]
    ]
    return chance.choice(options or [text])


def opposite(text: str, others: list[str], chance: random.Random) -> str:
    def turned(word: str) -> str:
        if word.lower() not in OPPOSITE or word == "on":
            return word
        new = chance.choice(OPPOSITE[word.lower()])
        return new.capitalize() if word[0].isupper() else new

    return _replace(_WORD, text, chance, turned)


def negated(text: str, others: list[str], chance: random.Random) -> str:
    if _DENIAL.search(text):
        return _replace(_DENIAL, text, chance, lambda _: "")
    return _replace(_AUXILIARY, text, chance, lambda word: f"{word} not")


def renumbered(text: str, others: list[str], chance: random.Random) -> str:
    def moved(number: str) -> str:
        return str(abs(int(number) + chance.choice([-3, -1, 1, 2, 5]))).zfill(len(number))

    return _replace(_NUMBER, text, chance, moved)


def renamed(text: str, others: list[str], chance: random.Random) -> str:
    names = [name for name in _NAME.findall(" ".join(others)) if name not in text]
    return _replace(_NAME, text, chance, lambda name: chance.choice(names or [name]))


def shortened(text: str, others: list[str], chance: random.Random) -> str:
    cuts = [(text[: m.start()], text[m.end() :]) for m in _CLAUSE.finditer(text)]
    parts = [re.sub(r"^(?:so|and|but|while|because|since) ", "", p) for cut in cuts for p in cut]
    part = chance.choice([part for part in parts if part.count(" ") >= 3] or [text])
    return part if part == text else part[0].upper() + part[1:].rstrip(".;:") + "."


def lengthened(text: str, others: list[str], chance: random.Random) -> str:
    parts = [text, *chance.sample(others, min(len(others), chance.choice([1, 1, 2])))]
    chance.shuffle(parts)
    return " ".join(part if part.endswith(".") else f"{part}." for part in parts)


EDITS: list[Edit] = [opposite, opposite, negated, renumbered, renamed, shortened, lengthened]


def edited(groups: list[claims.Group], chance: random.Random) -> Iterator[tuple[str, str]]:
    for group in groups:
        for pair in claims.pairs([group]):
            others = [claim for claim in group["claims"] if claim not in (pair.a, pair.b)]
            for edit in EDITS:
                for kept, changed in (pair.a, pair.b), (pair.b, pair.a):
                    if pair.relation is Relation.DISTINCT:
                        odds = 0.03
                    else:
                        odds = 0.3 if edit is lengthened else 0.7
                    if chance.random() < odds and (new := edit(changed, others, chance)) != changed:
                        yield kept, new


def neighbours(groups: list[claims.Group], least: float) -> Iterator[tuple[str, str]]:
    """Each claim with its closest in another group: what a scan across headings asks about."""
    texts = [claim for group in groups for claim in group["claims"]]
    homes = np.array([number for number, group in enumerate(groups) for _ in group["claims"]])
    vectors = LocalEmbedder().embed(texts)
    for text, home, vector in zip(texts, homes, vectors, strict=True):
        cosines = np.where(homes == home, 0, vectors @ vector)
        if cosines.max() >= least:
            yield text, texts[cosines.argmax()]


def variants() -> list[tuple[str, str]]:
    groups = claims.groups("train") + claims.groups("contrasts")
    made = [*edited(groups, random.Random(2)), *neighbours(groups, 0.55)]
    return sorted({(min(pair), max(pair)) for pair in made if pair[0] != pair[1]})
