"""What a person has done to a finding, and the steps that undo and redo move between."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from meditate.core.findings.card import Tweaks
from meditate.core.operations import Decision


class State(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ESCALATED = "escalated"
    SKIPPED = "skipped"
    MOOT = "moot"
    """Other decisions have left nothing to decide."""
    STALE = "stale"
    """Its file has changed since it was found."""
    LISTED = "listed"
    """An entry that nothing flags."""


class Mark(NamedTuple):
    decision: Decision | None = None
    tweaks: Tweaks = Tweaks()
    skipped: bool = False


UNMARKED = Mark()


class Step(NamedTuple):
    """Marks by finding id, starting with the finding that the step was taken on."""

    label: str
    before: Mapping[str, Mark]
    after: Mapping[str, Mark]


class Effect(NamedTuple):
    """How many other undecided findings a step reached."""

    moot: int = 0
    changed: int = 0
