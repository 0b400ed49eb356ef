"""Driving the real reviewer without a terminal, for its tests, pictures and benchmark."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from textual import events
from textual.keys import _character_to_key
from textual.pilot import Pilot

from meditate.tui.app import ReviewApp

PATIENCE_SECONDS = 120


def send(app: ReviewApp, key: str) -> None:
    """As a terminal would, without waiting for the key's effect."""
    character = " " if key == "space" else key if len(key) == 1 else None
    app.post_message(events.Key(_character_to_key(key) if len(key) == 1 else key, character))


async def settle(pilot: Pilot, scan: bool = True) -> None:
    """Wait until every worker is done, and with `scan` the scan too, however slow the machine."""
    app = pilot.app
    deadline = time.monotonic() + PATIENCE_SECONDS
    quiet = 0
    while quiet < 2 and app.is_running and app.return_code is None:
        await pilot.pause(0.005)
        groups = [worker.group for worker in app.workers if not worker.is_finished]
        scanning = app.main.finished is None or app.scanner.download
        quiet = quiet + 1 if groups == ["scan"] and not (scan and scanning) else 0
        if time.monotonic() > deadline:
            raise TimeoutError(f"The reviewer is still busy with {groups}.")


async def press(pilot: Pilot, *keys: str, scan: bool = True) -> None:
    """Press each key and wait for all that it starts. A key in quotes is text to type."""
    for key in keys:
        for one in key[1:-1] if len(key) > 2 and key[0] == key[-1] == '"' else [key]:
            send(pilot.app, one)
        await settle(pilot, scan)


async def until(pilot: Pilot, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The reviewer never got there.")
        await asyncio.sleep(0.01)
    await settle(pilot, scan=False)


def screen_text(app: ReviewApp) -> str:
    """The top screen's characters."""
    return "\n".join(strip.text.rstrip() for strip in app.screen._compositor.render_strips())
