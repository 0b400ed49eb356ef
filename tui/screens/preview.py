"""The whole diff before a write, and the summary after it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.binding import BindingType

from meditate.core import api
from meditate.core.errors import MeditateError
from meditate.core.findings.base import Finding
from meditate.core.operations import Decision
from meditate.core.scope import Scope
from meditate.core.text import counted, shorten
from meditate.tui.drawing.diff import FileDiff, draw_diffs, file_diffs
from meditate.tui.drawing.hints import Hint
from meditate.tui.drawing.ink import BLANK, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.modal import Sheet, bind
from meditate.tui.themes import BOLD, Palette
from meditate.tui.threads import in_thread


class Preview(Sheet[api.Result]):
    """Answers with what was written."""

    BINDINGS: ClassVar[list[BindingType]] = bind(write="enter", cancel="q")

    def __init__(
        self, scope: Scope, decisions: Sequence[Decision], known: Sequence[Finding]
    ) -> None:
        super().__init__("Preview: nothing is written yet")
        self.message = ("Working out the changes…", "muted")
        self._write = partial(api.write, scope, known=known)
        self._decisions = decisions
        self._shown: api.Result | None = None

    def on_mount(self) -> None:
        self.run_worker(self._work_out())

    async def _work_out(self) -> None:
        try:
            result = await in_thread(partial(self._write, self._decisions, dry_run=True))
        except MeditateError as error:
            self.say(str(error), "error")
            return
        diffs = await in_thread(partial(file_diffs, result.changes))
        self._shown = result
        self.pager.show(partial(self._draw_changes, result, diffs))
        self.say("" if result.written else "None of the decisions can be written.", "warning")

    def _draw_changes(
        self, result: api.Result, diffs: Sequence[FileDiff], width: int
    ) -> Iterator[Line]:
        counts = [
            f"{label.lower()} {n:,}" for label, n in [*result.summary.counts.items()][1:] if n
        ]
        size = f"{counted(len(result.written), 'decision')}, {counted(len(diffs), 'file')}"
        yield from wrap([(size, BOLD), f": {', '.join(counts)}" if counts else ""], width)
        for refusal in _refusals(result):
            yield from wrap([(f"▲ {refusal}", self.palette.tone("warning"))], width, 2)
        yield BLANK
        yield from draw_diffs(diffs, width, self.palette)

    def hints(self) -> list[Hint]:
        if self._shown is None or not self._shown.written:
            return super().hints()
        files = counted(len(self._shown.changes), "file")
        return [Hint("enter", f"write {files}", "write"), Hint("esc", "back, unwritten", "cancel")]

    def action_write(self) -> None:
        if self._shown and self._shown.written and not self.writing:
            self.writing = True
            self.say("Writing…")
            self.run_worker(self._commit(self._shown))

    async def _commit(self, shown: api.Result) -> None:
        try:
            # Only what the diff showed, even if a refused decision has become possible since.
            result = await in_thread(partial(self._write, shown.written))
        except MeditateError as error:
            self.say(f"{error} Your decisions are kept; enter tries again.", "error")
        else:
            self.answer(replace(result, refused=[*shown.refused, *result.refused]))
        finally:
            self.writing = False


class Written(Sheet[str]):
    BINDINGS: ClassVar[list[BindingType]] = bind(cancel="enter", leave="q")

    def hints(self) -> list[Hint]:
        return [Hint("enter", "back to the review", "cancel"), Hint("q", "quit", "leave")]

    def action_leave(self) -> None:
        self.answer("quit")


def summary_sheet(result: api.Result) -> Written:
    def draw(width: int, palette: Palette) -> Iterator[Line]:
        yield from wrap([outcome_text(result)], width)
        yield BLANK
        for change in result.changes:
            yield from wrap([("✓ ", palette.strong("success")), change.path], width, 2)

    return Written("Written" if result.record else "No file was changed", draw)


def outcome_text(result: api.Result) -> str:
    notice = result.record.notice if result.record else None
    return "\n\n".join(filter(None, [str(result.summary), "\n".join(_refusals(result)), notice]))


def _refusals(result: api.Result) -> list[str]:
    return [
        f"Not written: {decision.kind} “{shorten(decision.title, 40)}”. {reason}"
        for decision, reason in result.refused
    ]
