"""Scanning in the background for as long as a review lasts: again whenever the files change.

Its threads are daemons, so that none holds up quitting.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from meditate.core.errors import JudgeError, MeditateError
from meditate.core.events import Notice, Progress
from meditate.core.findings.base import Finding
from meditate.core.judge.choose import open_judge
from meditate.core.judge.judge import Judge
from meditate.core.review.watch import WatchedProject
from meditate.core.scan import Scan
from meditate.core.scope import Scope
from meditate.core.store import Store

POLL_SECONDS = 1.0
_PATIENCE_SECONDS = 20.0
"""A model's scan runs at least this long before a change restarts it, so that it gets ahead."""

Opener = Callable[[str, Callable[[int, int], None]], Judge]


class Started(NamedTuple):
    stores: Mapping[str, Store]
    changed: str
    """The file whose change led to this scan; empty if it was asked for."""


class Finished(NamedTuple):
    files: int = 0
    entries: int = 0
    dismissed: int = 0
    failure: str = ""
    """Why the scan is not complete."""


class RefusedLine(NamedTuple):
    number: int
    reason: str


Event = Started | Finding | Progress | Notice | RefusedLine | Finished


class Scanner:
    def __init__(
        self,
        scope: Scope,
        given: bytes | None = None,
        escalated: bool = False,
        opener: Opener | None = None,
    ) -> None:
        self.scope = scope
        self.judge = Judge()
        self.download: Progress | None = None
        """In bytes, while the local models are being fetched."""
        self.judge_problem = ""
        self.settled: set[str] = set()
        """Given findings that have been written, and so are not to be read again."""
        self._given = given
        self._escalated = escalated
        self._open = opener or partial(open_judge, project=scope.root)
        self._files: WatchedProject | None = None
        self._events: deque[tuple[int, Event]] = deque()
        self._round = 1
        self._cause = ""
        self._scanning_since: float | None = None
        self._wanted = threading.Event()
        self._closed = threading.Event()

    @property
    def judges(self) -> bool:
        """Whether the findings depend on the judge."""
        return self._given is None and not self._escalated

    @property
    def judge_was_named(self) -> bool:
        return self.scope.settings.judge != "auto"

    def start(self) -> None:
        self._wanted.set()
        _in_background(self._serve)
        _in_background(self._watch)

    def events(self) -> Iterator[Event]:
        """What has come in so far, without waiting."""
        while self._events:
            round, event = self._events.popleft()
            if round == self._round:
                yield event

    def rescan(self, changed: str = "") -> None:
        self._files = None
        self._cause = changed
        self._round += 1
        self._wanted.set()

    def look_for_changes(self) -> None:
        files = self._files
        if files and (path := files.changed()) and files is self._files:
            self.rescan(path)

    def fetch_models(self) -> None:
        """Download the local judge, then scan with it."""
        if self.download is None:
            self.download, self.judge_problem = Progress("downloading", 0, 0), ""
            _in_background(self._fetch)

    def close(self) -> None:
        self._closed.set()
        self._wanted.set()
        self.judge.close()

    def _serve(self) -> None:
        self._open_judge()
        first = True
        while self._wanted.wait() and not self._closed.is_set():
            self._wanted.clear()
            round = self._round
            self._scanning_since = time.monotonic()
            try:
                for event in self._scan(first):
                    if round != self._round or self._closed.is_set():
                        break
                    self._events.append((round, event))
            except Exception as error:  # the decisions made so far must still be writable
                self._events.append((round, Finished(failure=_explained(error))))
            self._scanning_since = None
            first = False
        self.judge.close()

    def _open_judge(self) -> None:
        name = self.scope.settings.judge
        if not self.judges and name in ("auto", "local"):
            return
        try:
            self.judge = self._open("auto" if name == "local" else name, self._downloaded)
        except Exception as error:
            self.judge_problem = _explained(error)
        if name == "local" and self.judge.fell_back:
            self.fetch_models()

    def _scan(self, first: bool) -> Iterator[Event]:
        files = WatchedProject(self.scope.root)
        judge, cause = self.judge, self._cause
        self._files = files
        given = None
        if self._given is None:
            scan = Scan(self.scope, judge if self.judges else Judge(), files)
        else:
            from meditate.core.intake import read_given

            given = read_given(self.scope, self._given, files=files)
            scan = given.scan
        for store in () if first else scan.stores.values():
            with suppress(MeditateError):
                store.entries()  # here, or the screen's thread would have to parse them
        yield Started(scan.stores, cause)
        if not judge.fell_back:
            yield from map(Notice, judge.notices)
        if given and first:
            yield from (RefusedLine(*refusal) for refusal in given.refused)
            yield from map(Notice, given.notices)
        for event in [f for f in given.findings if f.id not in self.settled] if given else scan:
            if isinstance(event, Finding) and self._escalated and not event.escalated:
                continue
            if not (isinstance(event, Notice) and event.text in judge.notices):
                yield event
        yield Finished(scan.files_scanned, scan.entries_scanned, scan.dismissed, scan.failure)

    def _fetch(self) -> None:
        try:
            judge = self._open("local", self._downloaded)
        except Exception as error:
            self.judge_problem = _explained(error)
        else:
            self.judge = judge
            self.rescan()
        self.download = None

    def _downloaded(self, done: int, total: int) -> None:
        if self._closed.is_set():
            raise JudgeError("The download was stopped.")
        self.download = Progress("downloading", done, total)

    def _watch(self) -> None:
        pause = POLL_SECONDS
        while not self._closed.wait(pause):
            since, now = self._scanning_since, time.monotonic()
            if since is None or now - since > _PATIENCE_SECONDS:
                self.look_for_changes()
                pause = max(POLL_SECONDS, 20 * (time.monotonic() - now))  # a huge store, less often


def _in_background(job: Callable[[], None]) -> None:
    threading.Thread(target=job, daemon=True).start()


def _explained(error: Exception) -> str:
    if isinstance(error, MeditateError):
        return str(error)
    return f"The scan stopped on an unexpected {type(error).__name__}: {error}"
