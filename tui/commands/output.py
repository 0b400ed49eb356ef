"""Results go to stdout; progress and notices go to stderr."""

from __future__ import annotations

import os
import sys
import time

import click

from meditate.tui.inert import inert

_BAR = 24
_REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"


def use_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def say(text: str) -> None:
    click.echo(inert(text))


def warn(text: str) -> None:
    click.echo(inert(text), err=True)


class ProgressLine:
    """One line that redraws itself on a terminal, and nothing in a pipe."""

    def __init__(self) -> None:
        self._enabled = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._drawn = False
        self._next = time.monotonic() + 3 * _REDRAW_SECONDS  # quick work needs no bar
        self._announced = False

    def show(self, stage: str, done: int, total: int, unit: str = "") -> None:
        if self._enabled and (time.monotonic() >= self._next or stage == "embedding"):
            filled = _BAR * done // max(total, 1)
            bar = "█" * filled + "░" * (_BAR - filled)
            click.echo(f"{_CLEAR_LINE}{stage} {bar} {done:,}/{total:,}{unit}", nl=False, err=True)
            self._drawn = True
            self._next = time.monotonic() + _REDRAW_SECONDS

    def downloading(self, done: int, total: int) -> None:
        if not self._announced:
            warn(f"Downloading the local models, {total / 1e6:.0f} MB, once.")
            self._announced = True
        self.show("downloading", round(done / 1e6), round(total / 1e6), " MB")

    def clear(self) -> None:
        if self._drawn:
            click.echo(_CLEAR_LINE, nl=False, err=True)
            self._drawn = False
