"""Reading a `graduate` line. Nothing in it is trusted."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from meditate.core.errors import Refused
from meditate.core.given import Line
from meditate.core.judge.protocols import Relation
from meditate.core.lessons.draft import Draft, Strategy
from meditate.core.lessons.gates import rival
from meditate.core.lessons.graduation import Graduation
from meditate.core.lessons.guide import Guide, Rule
from meditate.core.lessons.lesson import Lesson
from meditate.core.lessons.phrases import bare
from meditate.core.operations import Target
from meditate.core.text import content_words, normalise, shorten

if TYPE_CHECKING:
    from meditate.core.lessons.store import LessonStore

_SHARED_WORDS = 2
"""No judge runs on given lines, so this only keeps apart what plainly has nothing in common."""


def interpret(store: LessonStore, line: Line) -> Graduation:
    lessons = _lessons(store, line)
    path, text = line.path("target"), line.new_text("text", *lessons)
    strategy = _strategy(line)
    if strategy is Strategy.EXISTING:
        said_by = _rule(store.guide(path), line.optional("rule") or store.claim(text), locked=True)
        return _archiving(store, lessons, said_by)
    guide = store.source(path)
    section = guide.section(line.optional("section"))
    draft = Draft(Target(path, section.name), strategy, "").saying(text)
    if line.optional("rule") and draft.strategy is Strategy.EXPAND:
        anchor = _rule(guide, line.text("rule"), section.name)
        draft = draft._replace(anchor=anchor.key.text)
    for rule in section.rules if draft.strategy in (Strategy.RULE, Strategy.EXPAND) else ():
        # An agent may give the expanded rule whole.
        if more := re.fullmatch(rf"{re.escape(bare(rule.text))}[.!] +(.+)", draft.text):
            draft = Draft(draft.target, Strategy.EXPAND, more[1], rule.key.text)
    if draft.strategy is Strategy.EXPAND and not draft.anchor:
        raise Refused("“rule” is missing: an expansion must name the rule that it expands.")
    found = rival(draft, guide.entries)
    if found and found[1] is Relation.SAME and content_words(draft.text) <= found[0].words:
        return _archiving(store, lessons, found[0])
    finding = store.graduation(lessons, draft.target)
    reason = line.reason if line.optional("reason") else finding.reason
    return replace(finding, proposal=draft, reason=reason)


def _archiving(store: LessonStore, lessons: Sequence[Lesson], rule: Rule) -> Graduation:
    for lesson in lessons:
        if rule.words.isdisjoint(content_words(lesson.story)):
            raise Refused(f"“{shorten(rule.text)}” shares no keyword with {lesson.id}.")
    return store.graduation(lessons, said_by=rule)


def _strategy(line: Line) -> Strategy:
    try:
        return Strategy(line.optional("strategy") or Strategy.RULE)
    except ValueError:
        raise Refused(f"“strategy” must be one of {', '.join(Strategy)}.") from None


def _rule(guide: Guide, text: str, section: str | None = None, locked: bool = False) -> Rule:
    for rule in [*guide.entries, *(guide.locked if locked else ())]:
        quoted = text == rule.key.text or normalise(text) == rule.key.text
        if quoted and section in (None, rule.key.heading):
            return rule
    raise Refused(f"No rule of {guide.file.path} matches “{shorten(text)}”.")


def _lessons(store: LessonStore, line: Line) -> list[Lesson]:
    names = line.fields.get("lessons")
    names = [names] if isinstance(names, str) else names
    if not isinstance(names, list) or not names or not all(isinstance(n, str) for n in names):
        raise Refused("“lessons” must be a list of lesson ids.")
    first, *others = dict.fromkeys(store.named(name) for name in names)
    for other in others:
        shared = content_words(f"{first.title} {first.body.prose}")
        shared &= content_words(f"{other.title} {other.body.prose}")
        if len(shared) < _SHARED_WORDS and other.key not in store.survey.recurs[first.key]:
            raise Refused(f"{first.id} and {other.id} are not about one problem.")
    return [first, *others]
