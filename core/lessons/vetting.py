"""What speaks against the wording of a rule: it refuses an agent's, and warns a person."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from meditate.core.lessons.draft import Draft, Strategy
from meditate.core.lessons.gates import prose_of
from meditate.core.lessons.lesson import Lesson
from meditate.core.lessons.phrases import narrates
from meditate.core.text import content_words, sentences, shorten, words
from meditate.core.wording import is_placeholder, missing_details

if TYPE_CHECKING:
    from meditate.core.lessons.store import LessonStore

_LONGEST_RULE = 500
_SHORTEST_QUOTE = 4
_LABEL = re.compile(r"\b(?:Problem|Wrong approach|Correct approach)\W{0,2}:")


def objections(store: LessonStore, draft: Draft, lessons: Sequence[Lesson]) -> Iterator[str]:
    if draft.strategy is Strategy.EXISTING:
        return
    stories = [lesson.story for lesson in lessons]
    prose = prose_of(draft)
    if is_placeholder(prose or draft.text, stories):
        yield "The rule is empty or a placeholder."
        return
    if quoted := _LABEL.search(prose):
        yield f"It copies the incident report (“{quoted[0]}”); rewrite it as a rule."
    for lesson in lessons:
        if incident := _copied(draft, lesson):
            yield f"It copies the incident verbatim (“{shorten(incident)}”); rewrite it as a rule."
    if len(prose) > _LONGEST_RULE and not any(prose.count(x.advice) for x in lessons if x.advice):
        yield f"It is longer than {_LONGEST_RULE} characters; a rule is a sentence or two."
    guide = store.guide(draft.target.path)
    known = [*(x.markdown for x in lessons), guide.file.path, guide.file.text]
    if invented := missing_details(draft.text.replace("```", " ").replace("\\|", "|"), known):
        names = ", ".join(f"“{detail}”" for detail in invented)
        yield f"The rule has {names}, found neither in its lessons nor in its target."
    if content_words(draft.text).isdisjoint(content_words(" ".join(stories))):
        yield "The rule shares no keyword with its lesson."


def _copied(draft: Draft, lesson: Lesson) -> str:
    """A sentence of the lesson's story that the draft repeats word for word."""
    written = f" {' '.join(words(draft.text))} "

    def repeats(text: str) -> bool:
        quote = " ".join(words(text))
        known = any(quote in " ".join(words(part)) for part in (lesson.title, body.correct.prose))
        return quote.count(" ") + 1 >= _SHORTEST_QUOTE and not known and f" {quote} " in written

    body = lesson.body
    told = [sentence for sentence in sentences(body.free.prose) if narrates(sentence)]
    for sentence in sentences(body.problem.prose):
        # A table may list symptoms.
        told += [sentence] if draft.strategy is not Strategy.ROW or narrates(sentence) else []
    if len(sentences(body.free.prose)) > 2:
        told.append(body.free.prose)
    return next(filter(repeats, told), "")
