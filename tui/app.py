"""The reviewer."""

from __future__ import annotations

import asyncio
import gc
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from meditate.core.review.drafts import Drafts
from meditate.core.review.scanner import Opener, Scanner
from meditate.core.scope import Scope
from meditate.core.text import counted
from meditate.tui.inert import inert
from meditate.tui.keys import KEYS, Keymap
from meditate.tui.screens.review import ReviewScreen
from meditate.tui.themes import OWN_THEMES, Palette, palette_for, theme_named
from meditate.tui.widgets.canvas import Canvas


class ReviewApp(App[Any]):
    TITLE = "meditate"
    CSS_PATH = "reviewer.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False)]

    def __init__(
        self,
        scope: Scope,
        *,
        findings: bytes | None = None,
        escalated: bool = False,
        opener: Opener | None = None,
        throwaway: bool = False,
    ) -> None:
        """Raises MeditateError if the settings name a key or a theme that there is not."""
        keymap, theme = Keymap(scope.settings.keys), theme_named(scope.settings.theme)
        super().__init__()
        for own in OWN_THEMES:
            self.register_theme(own)
        self.palette = Palette()
        # Under any other theme Textual answers NO_COLOR with shades of grey.
        self.theme = "ansi-dark" if self.no_color else theme
        self.animation_level = "none"
        self.scanner = Scanner(scope, findings, escalated, opener)
        self._reviewer_keys = keymap
        self._drafts = Drafts(scope.root, wanted=not throwaway)

    def get_default_screen(self) -> Screen[None]:
        self._restyle()
        self.main = ReviewScreen(self.scanner, self._reviewer_keys, self._drafts)
        return self.main

    def on_mount(self) -> None:
        self.set_keymap(self._reviewer_keys.remapped)
        self.theme_changed_signal.subscribe(self, lambda _: self._restyle())

    def on_unmount(self) -> None:
        self.scanner.close()

    def _restyle(self) -> None:
        palette = palette_for(self.current_theme, self.get_css_variables(), self.no_color)
        if palette != self.palette:
            self.palette = palette
            for screen in self.screen_stack:
                if isinstance(screen, ReviewScreen):
                    screen.detail.pager.forget()
                for canvas in screen.query(Canvas):
                    canvas.redraw()
                    canvas.refresh()

    async def on_event(self, event: events.Event) -> None:
        typed = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        await super().on_event(event)
        # Let a text box take each letter before the next key is read, which may be Enter.
        if typed and self.screen_stack and (box := self.focused):
            taken = asyncio.Event()
            if box.call_later(taken.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(taken.wait(), 1)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if screen is self.main:
            for key in KEYS.values():
                keys = self._reviewer_keys.all(key.id).replace("[", r"\[")
                yield SystemCommand(key.help, keys, partial(self.main.action_do, key.id))
        if not self.no_color:
            yield SystemCommand("Theme", "Try another theme", self.action_change_theme)

    def action_command_palette(self) -> None:
        if self.screen is self.main:
            super().action_command_palette()

    async def action_quit(self) -> None:
        """From any screen. Asked twice, it quits and keeps the decisions."""
        from meditate.tui.screens.modal import Modal
        from meditate.tui.screens.questions import QuitQuestion

        if not all(s.can_leave() for s in self.screen_stack if isinstance(s, Modal)):
            return
        if isinstance(self.screen, QuitQuestion):
            self.exit()
            return
        while self.screen is not self.main:
            self.screen.dismiss(None)
        await self.main.action_do("quit")


def run_review(
    scope: Scope, *, findings: bytes | None = None, escalated: bool = False, throwaway: bool = False
) -> int:
    """Open the reviewer, then print what it wrote. Returns the exit code."""
    app = ReviewApp(scope, findings=findings, escalated=escalated, throwaway=throwaway)
    # Or a scan in the background keeps each key waiting several times 5 ms for the interpreter.
    sys.setswitchinterval(0.0005)
    # A full collection stalls the screen for 0.2 s with 10,000 findings, so make them rare.
    gc.set_threshold(5_000, 10, 20)
    try:
        app.run()
    finally:
        app.scanner.close()
        gc.freeze()  # the process is about to end, and need not walk through it all again
    return report(app)


def report(app: ReviewApp) -> int:
    main, scanner = app.main, app.scanner
    lines = ["\n\n".join(main.written) or "Nothing was written."]
    if (count := len(main.review.ledger.decisions)) and main.drafts.kept:
        lines.append(f"Kept for next time: {counted(count, 'unwritten decision')}.")
    problems = [problem for problem in (scanner.judge_problem, main.failure) if problem]
    with suppress(OSError):  # the terminal may be gone
        print("\n".join(map(inert, "\n".join(lines).split("\n"))), flush=True)
        for problem in problems:
            print(inert(problem), file=sys.stderr)
    failed = main.failure or (scanner.judge_problem and scanner.judge_was_named)
    return 2 if failed or app.return_code else 0
