"""The code that a lesson cites, and whether it is still what the lesson was checked against."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from meditate.core.errors import Unreadable
from meditate.core.findings.card import CodeRef
from meditate.core.lessons.lesson import Lesson
from meditate.core.project import Project

_LINES = re.compile(r"(?::(\d{1,9})(?:-(\d{1,9}))?|#L(\d{1,9})(?:-L?(\d{1,9}))?)$")


class Fault(NamedTuple):
    citation: str
    why: Literal["missing", "changed"]

    def __str__(self) -> str:
        fate = "does not exist" if self.why == "missing" else "has changed since it was verified"
        return f"{self.citation}, which {fate}"


def cited(citation: str) -> CodeRef:
    match = _LINES.search(citation)
    if not match:
        return CodeRef(citation.removeprefix("./"))
    numbers = [int(number) for number in match.groups() if number]
    return CodeRef(citation[: match.start()].removeprefix("./"), lines=(numbers[0], numbers[-1]))


class Citations:
    """Reads each cited file once."""

    def __init__(self, files: Project) -> None:
        self._files = files
        self._known: dict[str, str | None] = {}

    def faults(self, lesson: Lesson) -> list[Fault]:
        faults = []
        recorded = lesson.header.fingerprints
        for citation in lesson.header.citations:
            path = cited(citation).path
            now = self.fingerprint(path)
            if now is None:
                faults.append(Fault(citation, "missing"))
            elif now and recorded.get(path) and recorded[path] != now:
                faults.append(Fault(citation, "changed"))
        return faults

    def exists(self, citation: str) -> bool:
        return self.fingerprint(cited(citation).path) is not None

    def fingerprints(self, citations: Iterable[str]) -> dict[str, str]:
        paths = (cited(citation).path for citation in citations)
        return {path: value for path in paths if (value := self.fingerprint(path))}

    def fingerprint(self, path: str) -> str | None:
        """None if the project has no such path; empty for a URL, a folder or a huge file."""
        if path not in self._known:
            self._known[path] = self._measure(path.replace("\\", "/"))
        return self._known[path]

    def _measure(self, path: str) -> str | None:
        if path.startswith(("https://", "http://")):
            return ""
        try:
            data = self._files.read(path)
        except Unreadable:
            return "" if self._files.is_dir(path) or self._files.is_file(path) else None
        except UnicodeError:
            return None
        if data is None:
            return None
        text = data.decode("utf-8", "replace").replace("\r\n", "\n")
        return hashlib.sha256(text.encode()).hexdigest()[:12]
