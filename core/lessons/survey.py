"""How each lesson stands to the other lessons and to the rules that are already written."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from meditate.core.entry import Entry, EntryKey, pair_id
from meditate.core.judge.protocols import Relation, Verdict
from meditate.core.judge.rules import by_rules
from meditate.core.lessons.guide import Rule
from meditate.core.lessons.lesson import Lesson
from meditate.core.lessons.phrases import PROHIBITS, lower_first, plainly, with_stop
from meditate.core.matching.pairs import literal_pairs
from meditate.core.matching.policy import Match
from meditate.core.text import content_words, overlap, sentences
from meditate.core.wording import missing_details

_CLAUSE_END = re.compile(r"(?<=[^\s`]): | — |; |[.:]?\*\*:? ")
_SPECIFIC = 4
"""Advice of fewer words, such as “restart it”, does not say what it is for."""
_SAME_SUBJECT = 0.4


class _Facet(NamedTuple):
    owner: Entry
    part: Literal["title", "advice", "problem", "wrong", "rule", "clause", "mistake"]
    text: str


def reading(entry: Entry) -> str:
    """A lesson or a rule as judges see it."""
    if isinstance(entry, Lesson):
        return f"{with_stop(entry.title)} {entry.advice or entry.body.problem.lead}".strip()
    if isinstance(entry, Rule) and entry.negative and not PROHIBITS.match(entry.text):
        return f"Do not do this: {lower_first(entry.text)}"
    return entry.text


def literal_matches(
    lessons: Sequence[Lesson], rules: Sequence[Rule], set_apart: Container[str]
) -> list[Match]:
    """What the rules alone can tell, part by part. A is a lesson."""
    found = (facet for entry in (*lessons, *rules) for facet in _facets(entry) if facet.text)
    facets = [facet._replace(text=plainly(facet.text)) for facet in found]
    matches: dict[tuple[Entry, Entry], Match] = {}
    for first, second in literal_pairs([facet.text for facet in facets]) if lessons else ():
        a, b = facets[first], facets[second]
        if isinstance(a.owner, Lesson) and a.owner is not b.owner:
            verdict = _ruling(a.owner, a, b)
            known = matches.get((a.owner, b.owner))
            if verdict and (not known or _weight(verdict) > _weight(known.verdict)):
                matches[a.owner, b.owner] = Match(a.owner, b.owner, verdict)
    # A conflict that was corrected until both say the same is set apart, yet is a duplicate.
    return [
        match
        for match in matches.values()
        if match.verdict.relation is Relation.SAME
        or pair_id(match.a.key, match.b.key) not in set_apart
    ]


def _facets(entry: Entry) -> Iterator[_Facet]:
    if isinstance(entry, Lesson):
        yield _Facet(entry, "title", entry.title)
        yield _Facet(entry, "advice", entry.advice)
        yield _Facet(entry, "problem", entry.body.problem.lead)
        yield _Facet(entry, "wrong", entry.body.wrong.lead)
    elif isinstance(entry, Rule) and entry.negative and not PROHIBITS.match(entry.text):
        mistake = _CLAUSE_END.split(entry.text)[0]
        yield _Facet(entry, "mistake", mistake)
        yield _Facet(entry, "clause", f"Never {lower_first(mistake)}")
    elif isinstance(entry, Rule):
        yield _Facet(entry, "rule", entry.text)
        clauses = [c for s in sentences(entry.text) for c in _CLAUSE_END.split(s)]
        yield from (_Facet(entry, "clause", c) for c in clauses if len(clauses) > 1)


def _ruling(lesson: Lesson, a: _Facet, b: _Facet) -> Verdict | None:
    verdict = by_rules(a.text, b.text)
    if verdict is None or verdict.relation is Relation.DISTINCT:
        return None
    if a.part in ("problem", "wrong") or b.part in ("problem", "wrong", "mistake"):
        alike = (a.part, b.part) in (("problem", "problem"), ("wrong", "mistake"))
        return verdict if alike and verdict.merges and _is_specific(a, b) else None
    if not (a.part == b.part == "title" or _is_specific(a, b)):
        return None
    if isinstance(b.owner, Rule) and verdict.merges:
        if b.part == "clause" and verdict.relation is not Relation.SAME:
            return None
        if missing_details(lesson.advice, [b.owner.text]):  # the lesson knows more
            return replace(verdict, relation=Relation.A_CONTAINS_B)
    return verdict


def _is_specific(a: _Facet, b: _Facet) -> bool:
    size = min(len(content_words(facet.text)) for facet in (a, b))
    whole_rule = b.part in ("rule", "mistake") and size > 1
    return size >= _SPECIFIC or whole_rule or overlap(a.owner.text, b.owner.text) >= _SAME_SUBJECT


def _weight(verdict: Verdict) -> tuple[bool, bool, float]:
    adds = verdict.relation is Relation.A_CONTAINS_B
    return verdict.relation is Relation.CONFLICT, not adds, verdict.confidence


class Survey:
    """Matches by lesson. Each has that lesson as A."""

    def __init__(self, matches: Iterable[Match]) -> None:
        self.conflicts: dict[EntryKey, Match] = {}
        self.recurs: dict[EntryKey, dict[EntryKey, float]] = defaultdict(dict)
        """The lessons about the same problem, each with the judge's confidence."""
        self.said_by: dict[EntryKey, Match] = {}
        self.extends: dict[EntryKey, Rule] = {}
        """A rule that says part of the lesson."""
        for match in sorted(matches, key=_preference):
            for lesson in (entry for entry in match[:2] if isinstance(entry, Lesson)):
                self._add(match.seen_from(lesson))

    def _add(self, match: Match) -> None:
        lesson, other, verdict = match
        locked = isinstance(other, Rule) and other.locked
        if verdict.relation is Relation.CONFLICT:
            if not locked:
                self.conflicts[lesson.key] = match
        elif not isinstance(other, Rule):
            self.recurs[lesson.key][other.key] = verdict.confidence
        elif verdict.relation is not Relation.A_CONTAINS_B:
            self.said_by[lesson.key] = match
        elif not locked and not other.negative:
            self.extends[lesson.key] = other

    def groups(self, lessons: Sequence[Lesson]) -> Iterator[list[Lesson]]:
        """Each lesson once. The members of a group were all judged against its first."""
        left = {lesson.key: lesson for lesson in lessons}
        for hub in sorted(lessons, key=lambda lesson: -len(self.recurs[lesson.key])):
            if left.pop(hub.key, None):
                yield [hub, *(left.pop(key) for key in sorted(self.recurs[hub.key]) if key in left)]


def _preference(match: Match) -> tuple[bool, float]:
    """Later matches win: a source file over its generated copy, then the surer verdict."""
    return not (isinstance(match.b, Rule) and match.b.locked), match.verdict.confidence
