"""What the judge compares: lessons with each other, and with the rules already written."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from meditate.core.entry import Entry
from meditate.core.findings.base import Finding
from meditate.core.findings.conflict import conflict
from meditate.core.judge.judge import Judge
from meditate.core.judge.protocols import Relation, Verdict
from meditate.core.lessons.guide import Rule
from meditate.core.lessons.lesson import Lesson
from meditate.core.lessons.survey import reading
from meditate.core.matching.policy import Match, Policy
from meditate.core.text import content_words
from meditate.core.wording import missing_details

if TYPE_CHECKING:
    from meditate.core.lessons.store import LessonStore

_SURE_OF_A_RULE = 0.7
_SURE_IT_IS_SAID = 0.9
_WORDS_IN_COMMON = 2


class LessonPolicy(Policy):
    def __init__(self, store: LessonStore, judge: Judge) -> None:
        self._store, self._judge = store, judge
        lessons = store.lessons()
        self._words = {lesson: content_words(reading(lesson)) for lesson in lessons}
        # Without a model there is nothing to add to what `check` found part by part.
        super().__init__([*lessons, *store.rules()] if judge.comparer and lessons else [])

    def place(self, entry: Entry) -> Hashable:
        return ""  # a category is too loose a label to keep lessons apart

    def reading(self, entry: Entry) -> str:
        return reading(entry)

    def comparable(self, a: Entry, b: Entry) -> bool:
        lesson, other = (a, b) if isinstance(a, Lesson) else (b, a)
        if not isinstance(lesson, Lesson) or not isinstance(other, Rule):
            return isinstance(lesson, Lesson)
        # Rules outnumber lessons by far, and a model's time goes to the likely pairs.
        return len(self._words[lesson] & other.words) >= _WORDS_IN_COMMON

    def amend(self, a: Entry, b: Entry, verdict: Verdict) -> Verdict | None:
        lesson, rule = (a, b) if isinstance(a, Lesson) else (b, a)
        if not isinstance(lesson, Lesson) or not isinstance(rule, Rule):
            return verdict
        if verdict.confidence < _SURE_OF_A_RULE:
            return None
        doubtful = verdict.confidence < _SURE_IT_IS_SAID
        if verdict.merges and (doubtful or missing_details(lesson.advice, [rule.text])):
            # Archiving into a rule that says less would take the rest from every agent.
            adds = replace(verdict, relation=Relation.A_CONTAINS_B)
            return adds if lesson is a else adds.flipped()
        return verdict

    def lane(self, a: Entry, b: Entry) -> str | None:
        return None

    def on_copies(self, copies: Sequence[Entry]) -> Iterable[Finding]:
        return ()

    def on_conflict(self, match: Match) -> Iterable[Finding]:
        yield lesson_conflict(match)

    def finish(self, matches: Sequence[Match]) -> Iterable[Finding]:
        store = self._store
        store.learn(matches, self._judge)
        said_by = store.survey.said_by
        free = [lesson for lesson in store.lessons() if not store.blocker(lesson)]
        for lesson in (lesson for lesson in free if lesson.key in said_by):
            _, rule, verdict = said_by[lesson.key]
            if isinstance(rule, Rule):
                yield store.graduation([lesson], said_by=rule, confidence=verdict.confidence)
        groups = store.survey.groups([lesson for lesson in free if lesson.key not in said_by])
        ripe = [group for group in groups if any(c.qualifies for c in store.criteria(group))]
        for group in sorted(ripe, key=lambda group: -len(store.criteria(group))):
            yield store.graduation(group)


def lesson_conflict(match: Match) -> Finding:
    """The lesson is A."""
    a, b, verdict = match if isinstance(match.a, Lesson) else match.seen_from(match.b)
    other = f"a rule in {b.key.path}" if isinstance(b, Rule) else "another lesson"
    reason = f"It contradicts {other}, and cannot graduate until that is settled. {verdict.reason}"
    return conflict(a, b, reason.strip(), verdict.confidence)
