"""Carrying out decisions: rules are corrected, drafts are placed, and lessons are archived."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

from meditate.core.edits import Edits
from meditate.core.errors import Refused
from meditate.core.lessons import gates
from meditate.core.lessons.draft import Draft, Strategy
from meditate.core.lessons.guide import Rule
from meditate.core.lessons.lesson import Lesson, archived, reworded
from meditate.core.lessons.placing import removed, rewritten
from meditate.core.operations import Move
from meditate.core.resolve import Outcome
from meditate.core.text import normalise
from meditate.core.textfile import Splice
from meditate.core.workspace import Workspace

if TYPE_CHECKING:
    from meditate.core.lessons.store import LessonStore


class Archived(NamedTuple):
    id: str
    into: str


class Writer:
    def __init__(self, store: LessonStore, work: Workspace, edits: Edits) -> None:
        self._store, self._work, self._edits = store, work, edits
        self._outcomes = {outcome.entry.key: outcome for outcome in edits.outcomes}

    def run(self) -> None:
        outcomes = self._edits.outcomes
        self._correct_rules([o for o in outcomes if isinstance(o.entry, Rule)])
        lessons = [outcome for outcome in outcomes if isinstance(outcome.entry, Lesson)]
        self._graduate([outcome for outcome in lessons if outcome.move])
        for outcome in lessons:
            with self._edits.attempt(outcome):
                self._write_lesson(outcome)

    def _correct_rules(self, outcomes: Sequence[Outcome]) -> None:
        splices: dict[str, list[Splice]] = defaultdict(list)
        for outcome in outcomes:
            rule = cast(Rule, outcome.entry)
            with self._edits.attempt(outcome):
                survivor = self._outcomes.get(outcome.survivor) if outcome.survivor else None
                if outcome.move or (survivor and isinstance(survivor.entry, Lesson)):
                    raise Refused("A rule cannot be moved, nor merged into a lesson.")
                if outcome.removed:
                    file = self._store.guide(rule.key.path).file
                    splices[rule.key.path].append(removed(file, rule))
                elif outcome.reworded or outcome.noted != rule.noted:
                    lines = rewritten(rule, outcome.text, outcome.noted)
                    splices[rule.key.path].append(Splice(rule.line - 1, rule.end, lines))
        for path, some in splices.items():
            self._work.save(self._store.guide(path).file.edited(_apart(some)))

    def _graduate(self, outcomes: Sequence[Outcome]) -> None:
        """In the order of the lessons' files, so that the order of decisions never shows."""
        drafts: dict[Draft, list[Outcome]] = defaultdict(list)
        for outcome in outcomes:
            with self._edits.attempt(outcome):
                drafts[Draft.of(cast(Move, outcome.move))].append(outcome)
        files: dict[str, dict[Draft, list[Outcome]]] = defaultdict(dict)
        rules = self._store.all_rules() if drafts else []
        seen: dict[str, list[Draft]] = defaultdict(list)
        for draft, members in drafts.items():
            with self._edits.attempt(*members):
                if draft.strategy is not Strategy.EXISTING:
                    self._store.source(draft.target.path)
                alike = seen[normalise(draft.text).casefold()]
                gates.no_duplicate(draft, rules, alike).enforce()
                alike.append(draft)
                lessons = [cast(Lesson, member.entry).header.file for member in members]
                gates.traceable(lessons, draft.target.path, self._store.scope.today).enforce()
                files[draft.target.path][draft] = members
        for path, batch in files.items():
            self._place(path, batch)

    def _place(self, path: str, drafts: dict[Draft, list[Outcome]]) -> None:
        guide = self._store.guide(path)
        batch = {
            draft: [e.id for o in members for e in (o.entry, *o.absorbed) if isinstance(e, Lesson)]
            for draft, members in drafts.items()
        }
        try:
            after, checks = gates.applied(guide, batch)
            for gate in checks:
                gate.enforce()
        except Refused as error:
            refused = len(self._edits.refused)
            for draft, members in drafts.items():  # find out which of them is to blame
                with self._edits.attempt(*members):
                    for gate in gates.applied(guide, {draft: batch[draft]})[1]:
                        gate.enforce()
            if len(self._edits.refused) == refused:
                for member in (member for members in drafts.values() for member in members):
                    self._edits.refuse(member, str(error))
        else:
            self._edits.release(d.anchor for d in drafts if d.strategy is Strategy.EXPAND)
            self._work.save(after.file)

    def _write_lesson(self, outcome: Outcome) -> None:
        lesson = cast(Lesson, outcome.entry)
        if outcome.status:
            raise Refused("A lesson has no status to set; correct it or archive it.")
        file = reworded(lesson, outcome.text, outcome.noted)
        if outcome.removed or outcome.move:
            into = self._destination(outcome)
            gates.traceable([file], into, self._store.scope.today).enforce()
            file = archived(file, into, self._store.scope.today)
            self._edits.report.append(Archived(lesson.id, into))
        if outcome.move or outcome.reworded:  # advice typed alone comes back after its title
            self._edits.release([normalise(outcome.text)])
        self._work.save(file)

    def _destination(self, outcome: Outcome) -> str:
        """Where agents now meet what the lesson said; nowhere if it was wrong."""
        final = self._outcomes[outcome.survivor] if outcome.survivor else outcome
        if final.move:
            return final.move.target.path
        return "" if final.removed else final.entry.key.path


def _apart(splices: list[Splice]) -> list[Splice]:
    """Two neighbours that are deleted may both claim the blank line between them."""
    result: list[Splice] = []
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        result.append(splice._replace(start=max(splice.start, result[-1].end if result else 0)))
    return result
