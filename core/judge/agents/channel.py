"""A way to put one prompt to a model, and the ways in which that fails."""

import math
import os
import re
from enum import Enum, auto
from typing import Any, Protocol

from meditate.core.errors import JudgeError

Schema = dict[str, Any]

MAX_REPLY_BYTES = 2 * 1024 * 1024
TOO_LONG = re.compile(r"context.(size|length|window)|too (long|large|many tokens)", re.IGNORECASE)
"""How services say that a prompt does not fit."""


class Blame(Enum):
    REPLY = auto()
    """This prompt got a bad answer; a smaller one may do better."""
    LENGTH = auto()
    """This prompt is more than the model can take."""
    SERVICE = auto()
    """The same prompt may work after a pause."""
    SETUP = auto()
    """No prompt will work until the user changes something."""


class Failure(Exception):
    """One request failed. The text continues a sentence such as "The llm judge …"."""

    def __init__(self, what: str, blame: Blame, quote: str = "", retry_after: float = 0) -> None:
        super().__init__(what)
        self.what = what
        self.blame = blame
        self.quote = quote
        """The other side's own words: untrusted, and they may hold a key."""
        self.retry_after = retry_after


class Channel(Protocol):
    name: str
    destination: str
    """Where prompts go, in words for the user."""
    model: str
    """As much as is known of what answers; part of the cache key."""
    jobs: int
    """How many requests to make at once, unless the user says otherwise."""
    secrets: tuple[str, ...]

    def ask(self, prompt: str, schema: Schema, timeout: float) -> str:
        """The model's reply, unchecked. Raises Failure."""

    def close(self) -> None:
        """Make every `ask`, now and later, fail at once."""


def timed_out(timeout: float) -> Failure:
    return Failure(f"did not answer within {timeout:g} s (MEDITATE_AGENT_TIMEOUT)", Blame.SERVICE)


def oversized() -> Failure:
    return Failure(f"sent a reply of more than {MAX_REPLY_BYTES >> 20} MiB", Blame.REPLY)


def stopped() -> Failure:
    return Failure("was stopped", Blame.SETUP)


def number_setting(variable: str, default: float, least: float, most: float) -> float:
    text = os.environ.get(variable, "").strip()
    try:
        value = float(text) if text else default
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise JudgeError(f"{variable} must be a number from {least:g} to {most:g}.")
    return value
