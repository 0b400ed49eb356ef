"""One lesson file, read and changed. It is never deleted, and never dumped again."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from meditate.core.entry import Entry, KeyMaker
from meditate.core.errors import Unreadable
from meditate.core.findings.base import located
from meditate.core.lessons.body import Body, read_body
from meditate.core.lessons.header import Header, Value, read_header
from meditate.core.lessons.layout import STORE
from meditate.core.text import UNRESOLVED_NOTE, unwrap, without_note
from meditate.core.textfile import Splice, TextFile

_JOINT = " — "
"""Between the title and the advice in a lesson's `text`, so that one edit can correct both."""
_NOTE = re.compile(r" ?\(conflict unresolved \S+ needs user input\)", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Lesson(Entry):
    """An active lesson. Its heading is its category."""

    id: str
    title: str
    severity: str
    added: date | None
    header: Header
    body: Body

    @property
    def category(self) -> str:
        return self.key.heading

    @property
    def advice(self) -> str:
        return self.body.advice.lead

    @property
    def story(self) -> str:
        """The title and the body as markdown."""
        body = "\n".join(self.header.file.lines[self.header.end :]).strip()
        return f"{self.title}\n\n{body}".strip()

    @property
    def badge(self) -> str:
        return f"{self.severity} · {self.category} · {self.added or 'undated'}"


@dataclass(frozen=True, slots=True)
class LessonFile:
    header: Header
    entries: Sequence[Lesson]
    """Empty once the lesson is archived."""


def read_lesson(file: TextFile) -> LessonFile:
    header = read_header(file)
    title = unwrap(header.text("title"))
    if not title:
        line = header.line("title")
        raise Unreadable(file.path, f"has no `title` in its frontmatter, at line {line}", line)
    if header.archived:
        return LessonFile(header, ())
    header.day("verified")
    body = read_body(file, header.end)
    text = _JOINT.join(filter(None, (title, body.advice.lead)))
    lesson = Lesson(
        key=KeyMaker(STORE, file.path)(unwrap(header.text("category", "general")), text),
        line=1,
        end=len(file.lines),
        markdown=file.text,
        text=text,
        noted=without_note(file.text)[1],
        id=header.id,
        title=title,
        severity=header.text("severity", "medium"),
        added=header.day("added"),
        header=header,
        body=body,
    )
    return LessonFile(header, (lesson,))


def at_lesson(lesson: Lesson, key: str) -> dict[str, Any]:
    """The fields that put a finding at one key of a lesson's frontmatter."""
    return located(lesson) | {"title": lesson.title, "line": lesson.header.line(key)}


def reworded(lesson: Lesson, text: str, noted: bool) -> TextFile:
    """The file with a new `Lesson.text`. Text with no dash after a title is the advice alone."""
    file = lesson.header.file
    if text != lesson.text:
        title, advice = _title_and_advice(lesson, text)
        if advice != lesson.advice:
            file = _with_advice(lesson, advice)
        if title != lesson.title:
            file = _with_values(file, {"title": title})
    if noted == without_note(file.text)[1]:
        return file
    return _with_last_line(file, UNRESOLVED_NOTE) if noted else _without_note(file)


def archived(file: TextFile, into: str, today: date) -> TextFile:
    """With no `into`, the lesson was wrong and went nowhere."""
    file = _with_values(_without_note(file), {"status": "archived", "mergedInto": into})
    return _with_last_line(file, trace(into, today))


def trace(into: str, today: date) -> str:
    """OpenCastle drops frontmatter keys that it does not know, so the date is in the body."""
    return f"**Merged:** into {into} on {today}" if into else f"**Archived:** on {today}"


def verified(
    file: TextFile, citations: Sequence[str], fingerprints: Mapping[str, str], today: date
) -> TextFile:
    if tuple(citations) != read_header(file).citations:
        file = _with_values(file, {"citations": citations})
    return _with_values(file, {"verified": str(today), "fingerprints": fingerprints})


def _title_and_advice(lesson: Lesson, text: str) -> tuple[str, str]:
    if text.startswith(lesson.title + _JOINT):
        return lesson.title, text.removeprefix(lesson.title + _JOINT)
    if text.endswith(_JOINT + lesson.advice):
        return text.removesuffix(_JOINT + lesson.advice), lesson.advice
    title, joint, advice = text.partition(_JOINT)
    if joint:
        return title, advice
    return (lesson.title, text) if lesson.advice else (text, "")


def _with_advice(lesson: Lesson, advice: str) -> TextFile:
    file, opening = lesson.header.file, lesson.body.advice.opening
    if opening is None:
        label = "" if lesson.body.is_free else "**Correct approach:** "
        return _with_last_line(file, label + advice)
    label = opening.label.rstrip()
    lines = [label, "", advice] if label.startswith("#") else [f"{label} {advice}".lstrip()]
    return file.edited([Splice(opening.start, opening.end, lines)])


def _with_values(file: TextFile, values: Mapping[str, Value]) -> TextFile:
    for key, value in values.items():
        file = read_header(file).with_value(key, value)
    return file


def _with_last_line(file: TextFile, line: str) -> TextFile:
    return file.appended(["", line] if file.lines[-1].strip() else [line])


def _without_note(file: TextFile) -> TextFile:
    splices = []
    for index, line in enumerate(file.lines):
        rest = _NOTE.sub("", line)
        if rest != line and rest.strip():
            splices.append(Splice(index, index + 1, [rest]))
        elif rest != line:
            splices.append(Splice(index - (not file.lines[index - 1].strip()), index + 1))
    return file.edited(splices)
