"""Reading the lessons and the files that they graduate into, and what follows from them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from meditate.core.dismissals import read_dismissals
from meditate.core.entry import EntryKey
from meditate.core.errors import Refused, Unreadable
from meditate.core.judge.judge import Judge
from meditate.core.lessons.citations import Citations
from meditate.core.lessons.criteria import Criterion, criteria_met
from meditate.core.lessons.guide import Guide, Rule, read_guide
from meditate.core.lessons.header import Header
from meditate.core.lessons.layout import Layout, is_lesson_path
from meditate.core.lessons.lesson import Lesson, LessonFile, read_lesson
from meditate.core.lessons.ranking import Ranker, Ranking
from meditate.core.lessons.survey import Survey, literal_matches
from meditate.core.matching.policy import Match
from meditate.core.operations import Target
from meditate.core.store import BaseStore
from meditate.core.text import shorten
from meditate.core.textfile import TextFile


class Library(BaseStore[LessonFile | Guide]):
    """The reading half of the store. What it caches is for one scan or one given file."""

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.files)

    @cached_property
    def citations(self) -> Citations:
        return Citations(self.files)

    def paths(self) -> Sequence[str]:
        return [*self.layout.lessons, *self.layout.sources]

    def parse(self, path: str) -> LessonFile | Guide:
        if is_lesson_path(path) and self.files.read(path) is not None:
            return read_lesson(TextFile.open(self.files, path))
        if path in self.layout.sources or path in self.layout.generated:
            return read_guide(TextFile.open(self.files, path), path in self.layout.generated)
        return Guide(TextFile(path), (), (), ())

    # Lessons

    def lessons(self) -> list[Lesson]:
        """The active ones."""
        documents = (d for d in self.documents() if isinstance(d, LessonFile))
        return [lesson for document in documents for lesson in document.entries]

    def lesson(self, key: EntryKey) -> Lesson | None:
        with suppress(Unreadable):
            if isinstance(found := self.find(key), Lesson):
                return found
        return None

    def named(self, name: str) -> Lesson:
        """The active lesson with this id or file name. Raises Refused or Unreadable."""
        stem = _stem(name.strip().replace("\\", "/"))
        by_file = [path for path in self.layout.lessons if _stem(path) == stem]
        paths = self._paths_by_id.get(name.strip(), [])
        if len(paths) > 1 and not by_file:
            raise Refused(f"{len(paths)} lessons have the id “{name}”; give the file's name.")
        for path in paths if len(paths) == 1 else by_file:
            if self.scope.excludes(path):
                raise Refused(f"The settings exclude {path}.")
            if isinstance(document := self.document(path), LessonFile):
                if not document.entries:
                    raise Refused(f"{document.header.id} is already archived.")
                return document.entries[0]
        raise Refused(f"There is no lesson “{shorten(name)}”.")

    def name_of(self, lesson: Lesson) -> str:
        """Its id, unless another lesson has that too."""
        unique = len(self._paths_by_id.get(lesson.id, ())) == 1
        return lesson.id if unique else lesson.key.path.rpartition("/")[2]

    @cached_property
    def _paths_by_id(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        headers: list[Header] = [d.header for d in self.documents() if isinstance(d, LessonFile)]
        for header in headers:
            paths[header.id].append(header.file.path)
        return paths

    # Skill and instruction files

    def guide(self, path: str) -> Guide:
        """A source or a generated file. Raises Refused or Unreadable."""
        self.files.canonical(path)
        if path in self.layout.sources or path in self.layout.generated:
            document = self.document(path)
            if isinstance(document, Guide):
                return document
        if not self.files.is_file(path):
            raise Refused(f"{path} does not exist, and a rule never goes into a new file.")
        raise Refused(f"{path} is not a skill or instruction file.")

    def source(self, path: str) -> Guide:
        """A file that may be written to. Raises Refused or Unreadable."""
        if self.layout.is_generated(path):
            raise Refused(f"{path} is generated, and `opencastle sync` would overwrite the rule.")
        if self.scope.excludes(path):
            raise Refused(f"The settings exclude {path}.")
        return self.guide(path)

    def sources(self) -> list[Guide]:
        return self._readable(self.layout.sources)

    def rules(self) -> list[Rule]:
        return [rule for guide in self.sources() for rule in guide.entries]

    def all_rules(self) -> list[Rule]:
        """With those that OpenCastle generates, which agents read too."""
        guides = self._readable([*self.layout.sources, *self.layout.generated])
        return [rule for guide in guides for rule in (*guide.entries, *guide.locked)]

    def _readable(self, paths: Sequence[str]) -> list[Guide]:
        guides = []
        for path in (path for path in paths if not self.scope.excludes(path)):
            with suppress(Unreadable):
                if isinstance(document := self.document(path), Guide):
                    guides.append(document)
        return guides

    # What follows. Until a scan's judge is done, the rules alone say.

    @cached_property
    def literal(self) -> list[Match]:
        lessons = self.lessons()
        set_apart: set[str] = set()
        with suppress(Unreadable):
            set_apart = {pair for d in read_dismissals(self.files)[0] for pair in d.pairs}
        return literal_matches(lessons, self.all_rules() if lessons else (), set_apart)

    @cached_property
    def survey(self) -> Survey:
        return Survey(self.literal)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self.sources(), self.lessons(), Judge())

    @cached_property
    def _categories(self) -> Counter[str]:
        return Counter(lesson.category for lesson in self.lessons())

    def learn(self, matches: Sequence[Match], judge: Judge) -> None:
        self.survey = Survey([*self.literal, *matches])
        if judge.embedder.version:
            self._ranker = Ranker(self.sources(), self.lessons(), judge)

    def ranking(self, lessons: Sequence[Lesson], first: Target | None = None) -> Ranking:
        targets, good = self._ranker.rank([lesson.key for lesson in lessons])
        if first in targets:
            targets = (first, *(target for target in targets if target != first))
        return Ranking(targets, good)

    def criteria(self, lessons: Sequence[Lesson]) -> list[Criterion]:
        alike = {key for x in lessons for key in (x.key, *self.survey.recurs.get(x.key, ()))}
        cited = not any(self.citations.faults(lesson) for lesson in lessons)
        return criteria_met(lessons, self._categories, self.scope, len(alike), cited)

    def blocker(self, lesson: Lesson) -> str:
        """Why the lesson cannot graduate yet; empty if it can."""
        if match := self.survey.conflicts.get(lesson.key):
            other = f"“{shorten(match.b.text)}” in {match.b.key.path}"
            return f"{lesson.id} conflicts with {other}; resolve that first."
        if lesson.noted:
            return f"{lesson.id} is in an escalated conflict; resolve that first."
        for fault in self.citations.faults(lesson):
            return f"{lesson.id} cites {fault}; confirm that it still holds first."
        return ""


def _stem(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".md")
