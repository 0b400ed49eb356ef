"""The main screen: it follows the scan, and keeps its widgets in step with the review."""

from __future__ import annotations

import asyncio
import inspect
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, ClassVar, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.screen import Screen

from meditate.core.errors import MeditateError
from meditate.core.events import Notice, Progress
from meditate.core.findings.base import Finding
from meditate.core.findings.card import Card, Tweaks
from meditate.core.project import Project
from meditate.core.review import bulk
from meditate.core.review.drafts import Drafts
from meditate.core.review.outline import Outline
from meditate.core.review.scanner import Event, Finished, RefusedLine, Scanner, Started
from meditate.core.review.state import Review
from meditate.core.stores import open_stores
from meditate.core.text import counted
from meditate.tui import keys
from meditate.tui.actions import ACTIONS
from meditate.tui.actions.viewing import list_entries
from meditate.tui.actions.writing import offer_drafts
from meditate.tui.themes import Palette
from meditate.tui.threads import in_thread, latest
from meditate.tui.widgets import bars
from meditate.tui.widgets.canvas import Canvas
from meditate.tui.widgets.detail import Detail
from meditate.tui.widgets.finding_list import FindingList

if TYPE_CHECKING:
    from meditate.tui.app import ReviewApp

_Answer = TypeVar("_Answer")

NARROW = 100
_POLL_SECONDS = 0.05
_BATCH_SECONDS = 0.01
"""How long arriving findings may keep a key waiting."""
_REDRAW_SECONDS = 0.2


class ReviewScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.BINDINGS]
    AUTO_FOCUS = ""
    ALLOW_SELECT = False

    def __init__(self, scanner: Scanner, keymap: keys.Keymap, drafts: Drafts) -> None:
        super().__init__()
        self.scanner = scanner
        self.scope = scope = scanner.scope
        self.keymap = keymap
        self.drafts = drafts
        self.review = Review(open_stores(Project(scope.root), scope), self.drafts)
        self.outline: Outline = Outline(self.review)
        self.card: Card | None = None
        self.trying: Tweaks | None = None
        """Tweaks that a dialog is showing the effect of, before they are taken."""
        self.progress: Progress | None = None
        self.finished: Finished | None = None
        self.failure = ""
        """Why the last scan that ended was incomplete."""
        self.message = ("", "")
        self.notices: dict[str, str] = {}
        """The tone of each."""
        self.read_notices: set[str] = set()
        self.written: list[str] = []
        """What this review has done to the project, to be printed when it ends."""
        self.finding_list: FindingList = FindingList(self.outline)
        self.detail: Detail = Detail(self)
        self._bars = [
            Canvas(partial(draw, self), id)
            for draw, id in (
                (bars.draw_header, "header"),
                (bars.draw_banner, "banner"),
                (bars.draw_footer, "footer"),
            )
        ]
        self._shown: tuple[object, ...] = ()
        self._gauged: tuple[object, ...] = ()
        self._gauging = threading.Lock()
        self._changed_outside = False

    @property
    def palette(self) -> Palette:
        return cast("ReviewApp", self.app).palette

    @property
    def is_narrow(self) -> bool:
        return self.size.width < NARROW

    def compose(self) -> ComposeResult:
        header, banner, footer = self._bars
        yield from (header, banner, Container(self.finding_list, self.detail, id="body"), footer)

    def on_mount(self) -> None:
        self.call_after_refresh(self._begin)

    def _begin(self) -> None:
        """After the first paint, which the scan would only slow down."""
        self.run_worker(self._follow(), group="scan")

    def on_resize(self, event: events.Resize) -> None:
        self.set_class(event.size.width < NARROW, "narrow")
        self.detail.pager.forget()
        self.show()

    def on_finding_list_moved(self) -> None:
        self.message = ("", "")
        self.show()

    async def action_do(self, id: str) -> None:
        self.message = ("", "")
        await self.attempt(partial(ACTIONS[id], self))

    async def attempt(self, job: Callable[[], object]) -> None:
        """Run an action and show what came of it; a refusal becomes the message."""
        try:
            if inspect.isawaitable(result := job()):
                await result
        except MeditateError as error:
            self.say(str(error), "warning")
        self.show()

    async def ask(self, dialog: Screen[_Answer], then: Callable[[_Answer], object]) -> None:
        """Open a dialog; `then` gets its answer, unless it is cancelled."""

        async def answered(answer: _Answer | None) -> None:
            self.trying = None
            await self.attempt(lambda: None if answer is None else then(answer))

        await self.app.push_screen(dialog, answered)

    def say(self, text: str, tone: str = "muted") -> None:
        self.message = (text, tone)

    def all_notices(self) -> list[tuple[str, str]]:
        return [*bars.standing_notices(self), *self.notices.items()]

    def rescan(self) -> None:
        self.finished = None
        self.scanner.rescan()

    def show(self) -> None:
        """Bring every widget up to date."""
        self.outline.sync()
        node, finding = self.outline.cursor, self.outline.finding
        state = node.state if finding and node else (node and node.shown, self.finished)
        review = self.review
        shown = (node, finding, state, review.ledger.stores, review.revision, self.trying)
        if changed := shown != self._shown:
            self._shown = shown
            self.card = self.review.card(finding.id, self.trying) if finding else None
        self.detail.show(node, self.card, changed or node is None)
        self.set_class(self.is_narrow and self.detail.shows_code, "code")
        for canvas in (self.finding_list, *self._bars):
            canvas.redraw()
        self._measure()

    def _measure(self) -> None:
        finding, ledger = self.outline.finding, self.review.ledger
        if finding and self.finished:
            wanted = (finding.store, ledger.stores, self.review.revision)
            if wanted != self._gauged:
                self._gauged = wanted
                latest(self, "gauge", partial(self._gauge, finding.store))

    async def _gauge(self, name: str) -> None:
        await asyncio.sleep(0.15)
        wanted, store = self._gauged, self.review.ledger.stores[name]
        decisions = self.review.decisions

        def measure() -> list[tuple[str, str, str]]:
            with self._gauging:  # on a large file, quick keys must not pile up threads
                return bulk.gauges(store, decisions) if wanted is self._gauged else []

        try:
            gauges = await in_thread(measure)
        except MeditateError:
            gauges = []
        if gauges != self.detail.gauges.get(name, []):
            self.detail.gauges[name] = gauges
            self.detail.redraw()

    # Following the scan

    async def _follow(self) -> None:
        self.scanner.start()
        await offer_drafts(self)
        drawn, status, behind = 0.0, None, False
        while True:
            deadline, busy = time.monotonic() + _BATCH_SECONDS, False
            for event in self.scanner.events():
                self._take(event)
                behind = True
                if busy := time.monotonic() > deadline:
                    break
            self.outline.sync()
            scanner, now = self.scanner, time.monotonic()
            current = (scanner.download, scanner.judge_problem, scanner.judge.name)
            urgent = behind and (self.finished or self._shown[:1] != (self.outline.cursor,))
            if urgent or ((behind or current != status) and now - drawn > _REDRAW_SECONDS):
                drawn, status, behind = now, current, False
                self.show()
            await asyncio.sleep(0.005 if busy else _POLL_SECONDS)

    def _take(self, event: Event) -> None:
        # What an agent's edit makes stale stays under the cursor, or the next key would hit
        # a finding that the person has not seen.
        keep = self.outline.cursor.id if self.outline.cursor and self._changed_outside else ""
        if isinstance(event, Finding):
            self.review.add(event)
        elif isinstance(event, Progress):
            self.progress = event
        elif isinstance(event, Notice):
            self.notices[event.text] = "muted"
        elif isinstance(event, RefusedLine):
            self.notices[f"Line {event.number} was refused: {event.reason}"] = "warning"
        elif isinstance(event, Started):
            self._start(event)
        else:
            self.progress, self.finished, self.failure = None, event, event.failure
            if not event.failure:
                self.review.sweep(keep)

    def _start(self, event: Started) -> None:
        self.finished, self.progress = None, None
        self._changed_outside = bool(event.changed)
        keep = self.outline.cursor.id if self.outline.cursor and event.changed else ""
        stale = self.review.rebase(event.stores, keep)
        self.detail.forget_evidence()
        cause = f"{event.changed} has changed, so the findings were refreshed. " * bool(
            event.changed
        )
        if stale:
            self.say(f"{cause}{counted(stale, 'decision')} went stale.", "warning")
        elif cause:
            self.say(cause)
        if self.outline.every_entry:
            latest(self, "entries", partial(list_entries, self))
