"""When a lesson has proven itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from meditate.core.lessons.lesson import Lesson
from meditate.core.scope import Scope
from meditate.core.text import counted

CROWDED_CATEGORY = 5


class Criterion(NamedTuple):
    name: str
    detail: str

    @property
    def qualifies(self) -> bool:
        """Valid citations raise a lesson's rank, but are no reason by themselves."""
        return self.name != "citations"


def criteria_met(
    lessons: Sequence[Lesson], categories: Counter[str], scope: Scope, times: int, cited: bool
) -> list[Criterion]:
    """`times` is how many lessons describe the problem; `cited` whether all citations hold."""
    met = []
    age = max(((scope.today - x.added).days for x in lessons if x.added), default=0)
    if age > scope.settings.lesson_age_days:
        met.append(Criterion("age", f"added {counted(age, 'day')} ago"))
    if any(lesson.severity.strip().lower() == "high" for lesson in lessons):
        met.append(Criterion("severity", "high"))
    category = max((lesson.category for lesson in lessons), key=categories.__getitem__)
    if times > 1:
        met.append(Criterion("recurrence", f"{times} lessons describe this problem"))
    elif categories[category] >= CROWDED_CATEGORY:
        met.append(Criterion("recurrence", f"{categories[category]} lessons in {category}"))
    citations = {citation for lesson in lessons for citation in lesson.header.citations}
    if citations and cited:
        met.append(Criterion("citations", f"{len(citations)} valid"))
    return met


def listed(criteria: Sequence[Criterion]) -> str:
    return ", ".join(f"{name} ({detail})" for name, detail in criteria)
