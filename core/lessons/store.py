"""OpenCastle's lessons, which graduate into rules and are archived, but are never deleted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import Refused, Unreadable
from meditate.core.findings.base import Finding, finding_id
from meditate.core.findings.simple import unreadable
from meditate.core.lessons import given, index
from meditate.core.lessons.citations import cited
from meditate.core.lessons.graduation import Graduation, reason_for
from meditate.core.lessons.guide import Rule, plain
from meditate.core.lessons.header import read_header
from meditate.core.lessons.layout import HOME, INDEX, LESSONS, ROOT_FILES, STORE, is_lesson_path
from meditate.core.lessons.lesson import (
    Lesson,
    LessonFile,
    at_lesson,
    read_lesson,
    reworded,
    verified,
)
from meditate.core.lessons.library import Library
from meditate.core.lessons.placing import rewritten
from meditate.core.lessons.policy import LessonPolicy, lesson_conflict
from meditate.core.lessons.stale import seal, stale_citation
from meditate.core.lessons.writing import Archived, Writer
from meditate.core.operations import Target
from meditate.core.text import counted
from meditate.core.textfile import TextFile, split_lines
from meditate.core.wording import fold

if TYPE_CHECKING:
    from meditate.core.edits import Edits
    from meditate.core.findings.card import CodeRef
    from meditate.core.given import Line
    from meditate.core.judge.judge import Judge
    from meditate.core.matching.policy import Policy
    from meditate.core.plan import Plan
    from meditate.core.resolve import Outcome
    from meditate.core.workspace import Workspace


class LessonStore(Library):
    name = STORE
    looks_for = f"{LESSONS}/"
    overruled = "archived"
    actions = ("graduate",)

    @classmethod
    def found_in(cls, root: Path) -> bool:
        return (root / LESSONS).is_dir() or (root / INDEX).is_file()

    @classmethod
    def root_of(cls, path: Path) -> Path | None:
        for root in path.parents[:3]:
            inside = path.relative_to(root).as_posix()
            if (inside in (HOME, LESSONS, INDEX) or is_lesson_path(inside)) and cls.found_in(root):
                return root
        return None

    def in_scope(self, path: str) -> bool:
        """Skill files are read for their rules; the findings are about the lessons."""
        if self.scope.only == INDEX or (path == INDEX and self.scope.only == LESSONS):
            wanted = True
        else:
            wanted = self.scope.asks_for(path)
        if not is_lesson_path(path):
            return wanted and path == INDEX
        return wanted and self.is_new(path)

    def borrows(self, path: str) -> bool:
        return path in ROOT_FILES

    def entries(self) -> list[Entry]:
        return [e for e in super().entries() if e.noted or not self.borrows(e.key.path)]

    def claim(self, markdown: str) -> str:
        with suppress(Unreadable):
            lines = split_lines(markdown.strip())
            for lesson in read_lesson(TextFile("", lines, ["\n"] * len(lines))).entries:
                return lesson.text
        return plain(super().claim(markdown))

    def describe(self, key: EntryKey) -> str:
        return key.path if is_lesson_path(key.path) else super().describe(key)

    def code_for(self, entry: Entry) -> CodeRef | None:
        citations = entry.header.citations if isinstance(entry, Lesson) else ()
        return cited(citations[0]) if citations else None

    # Checking

    def check(self) -> Iterable[Finding]:
        try:
            self.files.canonical(LESSONS)
            if index.is_old_log(TextFile.open(self.files, INDEX)):
                reason = "is the old single-file log, which `opencastle sync` migrates to lessons/"
                flag = unreadable(STORE, Unreadable(INDEX, reason))
                yield replace(flag, advice="It is left alone. Run `opencastle sync`, then scan.")
        except Unreadable as error:
            yield unreadable(STORE, error)
        for lesson in self.lessons():
            if faults := self.citations.faults(lesson):
                yield stale_citation(lesson, faults, self.citations)
        for match in self.literal:
            if not match.verdict.merges and not (isinstance(match.b, Rule) and match.b.locked):
                yield lesson_conflict(match)

    def policy(self, judge: Judge) -> Policy:
        return LessonPolicy(self, judge)

    def notices(self) -> Iterable[str]:
        if self.layout.manifest_problem:
            yield self.layout.manifest_problem
        active, limit = len(self.lessons()), self.scope.settings.lessons_due
        if active > limit:
            yield f"A graduation pass is due: {active:,} lessons are active, more than {limit:,}."

    def gauges(self) -> dict[str, str]:
        return {"Active lessons": f"{len(self.lessons()):,}"}

    # Deciding

    def graduation(
        self,
        lessons: Sequence[Lesson],
        target: Target | None = None,
        said_by: Rule | None = None,
        confidence: float = 1.0,
    ) -> Graduation:
        """With no target, the best one, if it is good."""
        first = lessons[0]
        extended = (self.survey.extends.get(lesson.key) for lesson in lessons)
        extends = next(filter(None, extended), None)
        if rule := said_by or (None if target else extends):
            target = rule.home
        elif target is None:
            ranking = self.ranking(lessons)
            target = ranking.targets[0] if ranking.good else None
        alike = self.survey.recurs.get(first.key, {})
        criteria = self.criteria(lessons)
        entries = (*lessons, said_by) if said_by else tuple(lessons)
        kind = "duplicate" if said_by else "graduate"
        return Graduation(
            id=finding_id(kind, *entries),
            kind=kind,
            reason=reason_for(criteria, said_by),
            confidence=min(alike.get(lesson.key, confidence) for lesson in lessons),
            entries=entries,
            lessons=tuple(lessons),
            criteria=criteria,
            target=target,
            said_by=said_by,
            extends=extends,
            **at_lesson(first, "title"),
        )

    def fate(self, entry: Entry) -> str:
        return "archived" if isinstance(entry, Lesson) else "removed"

    def discarding(self, entry: Entry) -> tuple[str, str]:
        if isinstance(entry, Lesson):
            return "archive", "Archives the lesson. Its file stays, and no rule is written."
        return super().discarding(entry)

    def targets(self, entry: Entry) -> Sequence[Target]:
        return self.ranking([entry]).targets if isinstance(entry, Lesson) else ()

    def target(self, entry: Entry, file: str, section: str) -> Target:
        if not isinstance(entry, Lesson):
            raise Refused("A rule cannot be moved; only a lesson can, by graduating.")
        return Target(file, self.source(file).section(section).name)

    def moving(self, entry: Entry, target: Target) -> Finding | None:
        return self.graduation([entry], target) if isinstance(entry, Lesson) else None

    def interpret(self, line: Line) -> Finding:
        return given.interpret(self, line)

    def fold(self, entry: Entry, text: str, other: Entry, known: Sequence[str], whole: bool) -> str:
        extra = other.advice if isinstance(other, Lesson) else other.text
        return fold(text, [extra], known, whole)

    def revised(self, outcome: Outcome) -> Entry:
        entry = outcome.entry
        if isinstance(entry, Lesson):
            with suppress(Unreadable):
                file = reworded(entry, outcome.text, outcome.noted)
                return replace(read_lesson(file).entries[0], key=entry.key)
        elif outcome.reworded or outcome.noted != entry.noted:
            with suppress(Refused):
                lines = rewritten(cast(Rule, entry), outcome.text, outcome.noted)
                entry = replace(entry, markdown="\n".join(lines))
        return replace(entry, text=outcome.text, noted=outcome.noted)

    # Writing

    def edit(self, work: Workspace, edits: Edits) -> None:
        Writer(self, work, edits).run()

    def repair(self, work: Workspace, edits: Edits) -> None:
        for repair in edits.repairs:
            with edits.attempt(repair):
                confirmed, *citations = repair.options
                if confirmed != seal(self.citations, citations):
                    raise Refused(f"It is stale: the code that {repair.path} cites changed again.")
                prints = self.citations.fingerprints(citations)
                file = TextFile.open(work, repair.path)
                work.save(verified(file, citations, prints, self.scope.today))

    def settle(self, work: Workspace, edited: Sequence[str]) -> None:
        file = TextFile.open(work, INDEX) if any(map(is_lesson_path, edited)) else TextFile(INDEX)
        if not file.text.strip() or index.is_old_log(file):
            return
        headers, unread = [], set()
        for path in self.layout.lessons:
            try:
                headers.append(cast(LessonFile, self.document(path)).header)
            except Unreadable:
                unread.add(path)
                with suppress(Unreadable):  # a bad date does not keep a lesson out of the index
                    if (header := read_header(TextFile.open(work, path))).text("title"):
                        headers.append(header)
                        unread.remove(path)
        work.save(index.rebuilt(file, headers, unread))

    def record(self, work: Workspace, plan: Plan) -> None:
        archived = [done for done in plan.reports[STORE] if isinstance(done, Archived)]
        if archived:
            plan.remarks.append(f"Archived {counted(len(archived), 'lesson')}; no file is deleted:")
            plan.remarks += [f"  {id} → {into}" if into else f"  {id}" for id, into in archived]
        if archived or any(p.startswith(f"{HOME}/") for p in work.edited() if p in self.paths()):
            plan.remarks.append(
                "Run `opencastle sync` to update the copies that each editor reads."
            )
