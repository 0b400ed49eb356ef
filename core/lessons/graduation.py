"""The finding that turns one lesson, or several about one problem, into a rule."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple, cast

from meditate.core.errors import JudgeError, Refused, Unreadable
from meditate.core.findings.base import Finding, JsonLine
from meditate.core.findings.card import Card, Choice, Field, Member, Note, Pane, Tweaks
from meditate.core.ledger import View
from meditate.core.lessons import gates
from meditate.core.lessons.criteria import Criterion, listed
from meditate.core.lessons.draft import Draft, Strategy
from meditate.core.lessons.drafting import drafts
from meditate.core.lessons.guide import Guide, Rule
from meditate.core.lessons.lesson import Lesson
from meditate.core.lessons.placing import placed
from meditate.core.lessons.vetting import objections
from meditate.core.operations import Decision, Move, Target
from meditate.core.text import counted, shorten
from meditate.core.wording import missing_details

if TYPE_CHECKING:
    from meditate.core.judge.protocols import Assistant
    from meditate.core.lessons.store import LessonStore

_RUNNERS_UP = 3
_AROUND = 12
"""Lines of a long section that are shown on each side of the rule."""


class _Trial(NamedTuple):
    gates: list[gates.Gate]
    section: Pane | None


@dataclass(frozen=True, kw_only=True, eq=False)
class Graduation(Finding):
    lessons: tuple[Lesson, ...]
    criteria: Sequence[Criterion] = ()
    target: Target | None = None
    """None if nothing fits well: the person chooses."""
    said_by: Rule | None = None
    extends: Rule | None = None
    proposal: Draft | None = None
    """As an agent worded it."""

    def present(self, view: View, tweaks: Tweaks) -> Card:
        store = _store(view)
        members = self._members_left(view)
        if not members:
            return Card(self.reason, moot="Other decisions archive or graduate this lesson.")
        grouped = len(members) > 1
        lessons = [x for n, x in members.items() if not grouped or n not in tweaks.toggled]
        card = Card(
            self.reason,
            [_lesson_pane(lesson) for lesson in lessons or members.values()],
            members=[Member(n, x.title, x in lessons) for n, x in members.items() if grouped],
            targets=store.ranking(self.lessons, first=self.target).targets,
            reject="not the same" if self.said_by else "keep as a lesson",
            code=store.code_for(self.lessons[0]),
        )
        notes = [Note(f"{name.capitalize()}: {detail}.") for name, detail in self.criteria]
        if blockers := [Note(why, "warning") for x in lessons if (why := store.blocker(x))]:
            return replace(card, notes=[*notes, *blockers], targets=())
        target = tweaks.target or self.target
        if not lessons:
            return replace(card, notes=[Note("Every lesson is left out.", "warning")])
        if target is None:
            return replace(card, notes=[*notes, Note(_homeless(card.targets), "warning")])
        try:
            options = self._drafts(store, lessons, target)
        except (Refused, Unreadable) as error:
            return replace(card, notes=[*notes, Note(str(error), "warning")])
        offered = options[tweaks.variant % len(options)]
        following = options[(tweaks.variant + 1) % len(options)]
        typed = tweaks.texts.get(offered.strategy.value)
        draft = offered if typed is None else offered.saying(typed)
        trial = _try(view, draft, lessons)
        notes += [Note(gate.text, "pass" if gate.passed else "warning") for gate in trial.gates]
        if typed is not None:
            notes += [Note(text, "warning") for text in objections(store, draft, lessons)]
        elif draft.strategy is not Strategy.EXISTING and not self.proposal:
            notes += self._hints(lessons)
        advice = " ".join(lesson.body.advice.prose for lesson in lessons)
        if dropped := missing_details(advice, [draft.text, draft.anchor]):
            notes.append(Note(f"Leaves out {', '.join(f'“{detail}”' for detail in dropped)}."))
        passed = all(gate.passed for gate in trial.gates)
        existing = draft.strategy is Strategy.EXISTING
        title = "The rule that says it" if existing else f"Draft: {draft.strategy.label}"
        return replace(
            card,
            panes=[*card.panes, Pane(title, draft.text, "keep"), *filter(None, [trial.section])],
            choices=[_choice(draft, lessons)] if passed else [],
            recommended="accept" if passed else None,
            notes=notes,
            fields=[] if existing else [Field(offered.strategy.value, "Draft", draft.text)],
            swap=following.strategy.label if len(options) > 1 else "",
        )

    def _hints(self, lessons: Sequence[Lesson]) -> Iterable[Note]:
        if self.extends:
            yield Note(f"“{shorten(self.extends.text)}” may say some or all of it already.")
        if all(lesson.body.is_free for lesson in lessons):
            yield Note("The lesson is free prose, so the draft is its title; edit it as needed.")

    def _members_left(self, view: View) -> dict[int, Lesson]:
        outcomes = enumerate(view.outcome(lesson) for lesson in self.lessons)
        return {
            number: cast(Lesson, view.current(outcome.entry))
            for number, outcome in outcomes
            if not outcome.removed and not outcome.move
        }

    def _drafts(self, store: LessonStore, lessons: Sequence[Lesson], target: Target) -> list[Draft]:
        rule, proposal = self.said_by, self.proposal
        first = []
        if rule and target == rule.home:
            first = [_already_said(rule)]
            if rule.locked:
                return first
        elif proposal and (target == proposal.target or proposal.strategy is Strategy.RULE):
            first = [proposal._replace(target=target)]
        guide = store.source(target.path)
        own = drafts(lessons, guide, guide.section(target.section), self.extends)
        if self.extends and not rule and target == self.extends.home:
            own.append(_already_said(self.extends))
        return first + [d for d in own if not first or d.strategy is not first[0].strategy]

    def _default(self, view: View) -> tuple[Draft | None, Card]:
        card = self.present(view, Tweaks())
        choice = card.choice("accept")
        return (Draft.of(cast(Move, choice.operations[0])) if choice else None), card

    def decide(self, card: Card, choice: str | None = None, confirmed: bool = False) -> Decision:
        if choice != "reject" and not card.choices and not card.moot:
            raise Refused(_obstacle(card))
        return super().decide(card, choice, confirmed)

    def pairs(self) -> tuple[str, ...]:
        """Lessons that stay lessons are still about one problem."""
        return super().pairs() if self.said_by else ()

    def actions(self, view: View) -> Iterable[JsonLine]:
        draft, card = self._default(view)
        line: JsonLine = {
            "lessons": [_store(view).name_of(lesson) for lesson in self.lessons],
            "criteria": [criterion.name for criterion in self.criteria],
            "targets": [{"target": p, "section": s} for p, s in card.targets[:_RUNNERS_UP]],
        }
        if draft is None:
            yield {"action": "flag", "obstacle": _obstacle(card)} | line
        else:
            path, section = draft.target
            line |= {"target": path, "section": section, "text": draft.text}
            line |= {"strategy": draft.strategy.value, "rule": draft.anchor or None}
            yield {"action": "graduate"} | line

    def report(self, view: View) -> list[tuple[str, str]]:
        draft, card = self._default(view)
        rows = [("Lesson", f"{lesson.id} — {lesson.title}") for lesson in self.lessons]
        if draft is None:
            path, section = self.target or ("none", "none")
            return [*rows, ("Target", path), ("Section", section), ("Edit", _obstacle(card))]
        guide = _store(view).guide(draft.target.path)
        file = placed(guide, {draft: [lesson.id for lesson in self.lessons]})
        start, end = _changed(guide.file.lines, file.lines)
        edit = "\n".join(file.lines[start:end]).strip("\n") or f"none; it says “{draft.text}”"
        path, section = draft.target
        return [*rows, ("Target", path), ("Section", section or "(no heading)"), ("Edit", edit)]

    @property
    def wants_wording(self) -> bool:
        return self.target is not None and self.proposal is None and self.said_by is None

    def worded(self, assistant: Assistant, view: View) -> Finding:
        store, target = _store(view), cast(Target, self.target)
        guide = store.source(target.path)
        story = "\n\n".join(lesson.story for lesson in self.lessons)
        text = assistant.draft_rule(story, guide.text_of(guide.section(target.section)))
        worded = replace(self, proposal=Draft(target, Strategy.RULE, "").saying(text))
        try:
            worded.vet(view)
        except Refused as error:
            raise JudgeError(str(error)) from None
        return worded

    def vet(self, view: View) -> None:
        store = _store(view)
        for lesson in self.lessons:
            if blocker := store.blocker(lesson):
                raise Refused(blocker)
        if not self.said_by and not any(criterion.qualifies for criterion in self.criteria):
            days = store.scope.settings.lesson_age_days
            raise Refused(
                f"{self.lessons[0].id} is not known to be older than {days} days, "
                "and has neither high severity nor recurrence."
            )
        for objection in objections(store, self.proposal, self.lessons) if self.proposal else ():
            raise Refused(objection)
        draft, card = self._default(view)
        if draft is None:
            raise Refused(_obstacle(card))


def reason_for(criteria: Sequence[Criterion], said_by: Rule | None) -> str:
    if said_by:
        return f"A rule in {said_by.key.path} already says this."
    if any(criterion.qualifies for criterion in criteria):
        return f"Ready to become a rule: {listed(criteria)}."
    return "It is no candidate yet, but you may know that it blocked work."


def _already_said(rule: Rule) -> Draft:
    return Draft(rule.home, Strategy.EXISTING, rule.text, rule.key.text)


def _store(view: View) -> LessonStore:
    return cast("LessonStore", view.store("lessons"))


def _lesson_pane(lesson: Lesson) -> Pane:
    return Pane("Lesson", lesson.story, "claim", None, lesson.badge, lesson.id, lesson)


def _homeless(targets: Sequence[Target]) -> str:
    if not targets:
        return "There is no skill or instruction file to put it in, and none is ever created."
    return f"No file fits it well, so choose a target; the closest is {targets[0].path}."


def _obstacle(card: Card) -> str:
    return card.moot or " ".join(note.text for note in card.notes if note.level == "warning")


def _choice(draft: Draft, lessons: Sequence[Lesson]) -> Choice:
    archives = f"rchives {counted(len(lessons), 'lesson')}"
    if draft.strategy is Strategy.EXISTING:
        consequence = f"A{archives} into the rule in {draft.target.path}, and adds no second one."
        return Choice("accept", "archive into the rule", consequence, draft.moves(lessons))
    consequence = f"Writes the {draft.strategy.label} to {draft.target.path} and a{archives}."
    return Choice("accept", "graduate", consequence, draft.moves(lessons))


def _try(view: View, draft: Draft, lessons: Sequence[Lesson]) -> _Trial:
    """The four gates, and the section as it will stand with the other decisions in effect."""
    store = _store(view)
    path = draft.target.path
    others = _decided(view, lessons)
    checks = [
        gates.no_duplicate(draft, store.all_rules(), others),
        gates.traceable([lesson.header.file for lesson in lessons], path, store.scope.today),
    ]
    guide = store.guide(path)
    try:
        beside = {d: ids for d, ids in others.items() if d.target == draft.target and d != draft}
        ids = [*others.get(draft, ()), *(lesson.id for lesson in lessons)]
        after, more = gates.applied(guide, beside | {draft: ids})
    except Refused as error:
        return _Trial([*checks, gates.Gate(False, str(error))], None)
    before = placed(guide, beside).lines
    return _Trial([*checks, *more], _section_pane(before, after, draft.target))


def _decided(view: View, lessons: Sequence[Lesson]) -> dict[Draft, list[str]]:
    """The graduations of other lessons that wait to be written."""
    store, own = _store(view), {lesson.key for lesson in lessons}
    decided: dict[Draft, list[str]] = {}
    for decision in view.ledger.decisions.values():
        for move in decision.operations if decision.store == store.name else ():
            if isinstance(move, Move) and move.options and move.entry not in own:
                lesson = store.lesson(move.entry)
                if lesson:
                    decided.setdefault(Draft.of(move), []).append(lesson.id)
    return decided


def _section_pane(before: Sequence[str], after: Guide, target: Target) -> Pane | None:
    section = next((s for s in after.sections if s.name == target.section), None)
    if section is None:
        return None
    lines = after.file.lines
    first, last = _changed(before, lines)
    start, end = max(section.start, first - _AROUND), min(section.end, last + _AROUND)
    shown = ["…"] * (start > section.start) + [*lines[start:end]] + ["…"] * (end < section.end)
    old = [*before[start : end - len(lines) + len(before)], "…"]
    place = " › ".join(filter(None, target))
    return Pane("Target", "\n".join(shown), "result", "\n".join(old), place=place)


def _changed(before: Sequence[str], after: Sequence[str]) -> tuple[int, int]:
    """The stretch of `after` that differs."""
    start = end = 0
    while start < len(before) and before[start] == after[start]:
        start += 1
    while end < len(before) - start and before[-1 - end] == after[-1 - end]:
        end += 1
    return start, len(after) - end
