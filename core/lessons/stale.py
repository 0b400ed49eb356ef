"""A lesson whose cited code is gone or has changed."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from meditate.core.findings.base import Finding, JsonLine, finding_id
from meditate.core.findings.card import Card, Choice, Field, Note, Pane, Tweaks
from meditate.core.findings.gardening import rewrite
from meditate.core.ledger import View
from meditate.core.lessons.citations import Citations, Fault, cited
from meditate.core.lessons.header import read_header
from meditate.core.lessons.lesson import Lesson, at_lesson, verified
from meditate.core.operations import Keep, Operation, Remove, Repair
from meditate.core.text import digest
from meditate.core.textfile import TextFile

if TYPE_CHECKING:
    from meditate.core.lessons.store import LessonStore

_VERIFY = "verify"
"""The repair's options are a digest of the code that was confirmed, then the citations."""


@dataclass(frozen=True, kw_only=True, eq=False)
class StaleCitation(Finding):
    faults: Sequence[Fault]

    def present(self, view: View, tweaks: Tweaks) -> Card:
        store = cast("LessonStore", view.store(self.store))
        outcome = view.outcome(self.entries[0])
        if outcome.removed or outcome.move:
            return Card(self.reason, moot="Another decision archives this lesson.")
        lesson = cast(Lesson, view.current(outcome.entry))
        old = lesson.header.citations
        typed = tweaks.texts.get("citations", ", ".join(old))
        listed = [part.strip() for part in typed.replace("\n", ",").split(",") if part.strip()]
        listed = list(old) if "citations" not in tweaks.texts else listed
        citations = [citation for citation in listed if store.citations.exists(citation)]
        text = store.claim(tweaks.texts.get("text", "")) or lesson.text
        change = rewrite(view, lesson, text) if text != lesson.text else Keep(lesson.key)
        options = (seal(store.citations, citations), *citations)
        operations: list[Operation] = [change, Repair(self.store, _VERIFY, self.path, options)]
        revised = cast(Lesson, view.after([change]).current(lesson) or lesson)
        prints = store.citations.fingerprints(citations)
        result = verified(revised.header.file, citations, prints, store.scope.today)
        after = result.text if text != lesson.text else _record(result)
        changed = [fault.citation for fault in self.faults if fault.why == "changed"]
        shown = [c for c in citations if c not in old] or changed or [self.faults[0].citation]
        renews = "Sets `verified` to today and renews the fingerprints; it can then graduate."
        return Card(
            self.reason,
            [
                Pane("Lesson", lesson.story, "claim", None, lesson.badge, lesson.id, lesson),
                Pane("If it still holds", after, "result", lesson.markdown),
            ],
            [
                Choice("accept", "still holds", renews, operations),
                Choice("delete", *store.discarding(lesson), [Remove(lesson.key)]),
            ],
            "accept",
            [
                Note(f"Drops the citation {gone}; if the file moved, edit it.", "warning")
                for gone in listed
                if gone not in citations
            ],
            [Field("citations", "Citations", typed), Field("text", "Lesson", text)],
            reject="leave it blocked",
            code=cited(shown[0]),
            dated=[("The lesson", self.entries[0])],
        )

    def actions(self, view: View) -> Iterable[JsonLine]:
        citations = {fault.citation: fault.why for fault in self.faults}
        yield {"action": "repair", "citations": citations}


def _record(file: TextFile) -> str:
    """The frontmatter from the citations on."""
    header = read_header(file)
    start = min(header.line(key) for key in ("citations", "verified") if key in header.values)
    return "\n".join(file.lines[start - 1 : header.end - 1])


def seal(known: Citations, citations: Iterable[str]) -> str:
    return digest(*(f"{known.fingerprint(cited(citation).path)}" for citation in citations))


def stale_citation(lesson: Lesson, faults: Sequence[Fault], known: Citations) -> StaleCitation:
    citations = [fault.citation for fault in faults]
    return StaleCitation(
        id=finding_id("stale-citation", seal(known, citations), *citations, lesson),
        kind="stale-citation",
        reason=f"It cites {', and '.join(map(str, faults))}.",
        entries=(lesson,),
        faults=faults,
        **at_lesson(lesson, "citations"),
    )
