"""Files to findings, as a stream that a screen or a report can follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

from meditate.core import dismissals
from meditate.core.assist import assisted, checked_proposal, needs_assistant
from meditate.core.entry import Entry, pair_id
from meditate.core.errors import MeditateError, Unreadable
from meditate.core.escalations import escalated_findings, open_pairs
from meditate.core.events import Notice, Progress
from meditate.core.findings.base import Finding
from meditate.core.findings.simple import unreadable
from meditate.core.judge.judge import Judge
from meditate.core.ledger import Ledger
from meditate.core.matching.matcher import Event, Matcher
from meditate.core.project import Project
from meditate.core.scope import Scope
from meditate.core.store import Store
from meditate.core.stores import open_stores
from meditate.core.text import counted

_FILES_A_REPORT = 200


class Scan:
    """Iterate over it once. Findings of the rules come first, then the likeliest of the model's.

    It writes nothing under the project.
    """

    def __init__(
        self, scope: Scope, judge: Judge, files: Project | None = None, investigate: bool = False
    ) -> None:
        if investigate and judge.assistant is None:
            raise MeditateError(f"Investigating needs an agent judge, and this is {judge.name}.")
        self.scope = scope
        self.judge = judge
        self.files = files or Project(scope.root)
        self.stores = open_stores(self.files, scope)
        self.view = Ledger(self.stores).view()
        """For presenting the findings with no decision in effect."""
        self.files_scanned = 0
        self.entries_scanned = 0
        self.dismissed = 0
        self.unjudged: Counter[str] = Counter()
        """How many pairs or conflicts the judge left without an answer, by reason."""
        self._investigate = investigate
        self._dismissed: set[str] = set()
        self._set_apart: set[str] = set()
        self._seen: set[str] = set()

    @property
    def failure(self) -> str:
        """Why this scan cannot be called complete; empty if it can."""
        if not self.unjudged:
            return ""
        count = counted(self.unjudged.total(), "pair")
        return f"{self.judge.name} left {count} unjudged: {self.unjudged.most_common(1)[0][0]}"

    def findings(self) -> list[Finding]:
        return [event for event in self if isinstance(event, Finding)]

    def __iter__(self) -> Iterator[Event]:
        yield from map(Notice, self.judge.notices)
        yield from self._read_dismissals()
        for_assistant: list[Finding] = []
        for event in self._events():
            if self.judge.closed:
                return
            if not isinstance(event, Finding):
                yield event
            elif self._is_wanted(event):
                finding = checked_proposal(event, self.view)
                if self.judge.assistant and needs_assistant(finding, self._investigate):
                    for_assistant.append(finding)
                else:
                    yield finding
        if self.scope.section and not self._seen and not self._has_section():
            yield Notice(f"No entry stands under a heading that holds “{self.scope.section}”.")
        if self.judge.assistant:
            yield from assisted(for_assistant, self.judge.assistant, self.view, self.unjudged)

    def _has_section(self) -> bool:
        entries = (entry for store in self.stores.values() for entry in store.entries())
        return any(self.scope.asks_for_section(entry.key.heading) for entry in entries)

    def _read_dismissals(self) -> Iterator[Event]:
        try:
            dismissed, broken = dismissals.read_dismissals(self.files)
        except Unreadable as error:
            yield unreadable(self.scope.stores[0], error)
            return
        self._dismissed = {dismissal.id for dismissal in dismissed}
        self._set_apart = {pair for dismissal in dismissed for pair in dismissal.pairs}
        if broken:
            yield Notice(f"Line {broken[0]} of {dismissals.PATH} is not a JSON object; skipped.")

    def _events(self) -> Iterator[Event]:
        matchers = []
        paired: set[tuple[str, int]] = set()
        for store in self.stores.values():
            try:
                yield from self._read(store)
            except Unreadable as error:
                yield unreadable(store.name, error)
                continue
            pairs, alone = open_pairs(self.files, store.entries())
            self._set_apart |= {pair_id(a.key, b.key) for a, b in pairs}
            # Two stores can read one file, and only one of them may know a note's partner.
            paired |= {(entry.key.path, entry.line) for pair in pairs for entry in pair}
            alone = [entry for entry in alone if (entry.key.path, entry.line) not in paired]
            yield from escalated_findings(pairs, alone)
            yield from store.check()
            yield from map(Notice, store.notices())
            in_scope = partial(self._covers, cache(store.in_scope))
            matchers.append(
                Matcher(store.policy(self.judge), self.judge, in_scope, self._set_apart)
            )
            yield from matchers[-1].by_rules()
        for matcher in matchers:
            yield from matcher.by_model()
            self.unjudged += matcher.unjudged

    def _read(self, store: Store) -> Iterable[Event]:
        paths = [path for path in store.paths() if not self.scope.excludes(path)]
        for done, path in enumerate(paths):
            if done % _FILES_A_REPORT == 0:
                yield Progress("reading", done, len(paths))
            try:
                entries = store.document(path).entries
            except Unreadable as error:
                yield unreadable(store.name, error)
            else:
                if store.in_scope(path):
                    self.files_scanned += 1
                    self.entries_scanned += len(entries)

    def _covers(self, in_scope: Callable[[str], bool], entry: Entry) -> bool:
        return in_scope(entry.key.path) and self.scope.asks_for_section(entry.key.heading)

    def _is_wanted(self, finding: Finding) -> bool:
        store = self.stores[finding.store]
        if finding.kind == "unreadable":
            wanted = self.scope.asks_for(finding.path) or store.in_scope(finding.path)
        else:
            places = [(finding.path, finding.heading), *(e.key[1:3] for e in finding.entries)]
            wanted = any(
                store.in_scope(path) and self.scope.asks_for_section(heading)
                for path, heading in places
            )
        if not wanted or self.scope.excludes(finding.path) or finding.id in self._seen:
            return False
        self._seen.add(finding.id)
        if finding.id in self._dismissed and not finding.escalated:
            self.dismissed += 1
            return False
        return True
