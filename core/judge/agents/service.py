"""Asking a channel with patience: a few requests at once, pauses after failures, and giving up."""

import random
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from meditate.core.judge.agents.channel import Blame, Channel, Failure, number_setting, stopped
from meditate.core.judge.agents.prompts import Prompt

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.5
LONGEST_PAUSE_SECONDS = 60.0
MAX_PROMPT_CHARACTERS = 200_000
FAILED_JOBS_UNTIL_DOWN = 3
DOWN_SECONDS = 20.0

T = TypeVar("T")


class Service:
    """Shared by all threads, so that one's rate limit or outage holds back the others."""

    def __init__(self, channel: Channel) -> None:
        self.jobs = int(number_setting("MEDITATE_AGENT_JOBS", channel.jobs, 1, 64))
        self.closed = threading.Event()
        self._timeout = number_setting("MEDITATE_AGENT_TIMEOUT", 180, 0.1, 3600)
        self._channel = channel
        self._slots = threading.Semaphore(self.jobs)
        self._lock = threading.Lock()
        self._not_before = 0.0
        self._failed_jobs = 0
        self._outage: tuple[Failure, float] | None = None

    def ask(self, prompt: Prompt, read: Callable[[str], T], attempt: int) -> T:
        """One request, after whatever pause is due. Raises Failure."""
        if len(prompt.text) > MAX_PROMPT_CHARACTERS:
            what = f"is not sent more than {MAX_PROMPT_CHARACTERS:,} characters at once"
            raise Failure(what, Blame.REPLY)
        with self._slots:
            self._wait_for_turn()
            try:
                answer = read(self._channel.ask(prompt.text, prompt.schema, self._timeout))
            except Failure as failure:
                self._note(failure, attempt)
                raise
        with self._lock:
            self._failed_jobs = 0
        return answer

    def job_failed(self, failure: Failure) -> None:
        """A batch or a proposal got nothing from any of its attempts."""
        with self._lock:
            self._failed_jobs += 1
            if self._failed_jobs >= FAILED_JOBS_UNTIL_DOWN:
                self._go_down(failure)

    def close(self) -> None:
        self.closed.set()
        self._channel.close()

    def _wait_for_turn(self) -> None:
        while not self.closed.is_set():
            if outage := self._current_outage():
                raise Failure(outage.what, Blame.SETUP, outage.quote)
            pause = self._not_before - time.monotonic()
            if pause <= 0:
                return
            self.closed.wait(pause)
        raise stopped()

    def _note(self, failure: Failure, attempt: int) -> None:
        if failure.retry_after > LONGEST_PAUSE_SECONDS:
            failure.what += f" and asked for a wait of {failure.retry_after:,.0f} s"
            failure.blame = Blame.SETUP
        with self._lock:
            if failure.blame is Blame.SETUP:
                self._go_down(failure)
            elif failure.blame is Blame.SERVICE:
                backoff = FIRST_PAUSE_SECONDS * 3 ** (attempt - 1) * random.uniform(1, 1.3)
                pause = max(failure.retry_after, backoff if attempt < ATTEMPTS else 0)
                self._not_before = max(self._not_before, time.monotonic() + pause)

    def _go_down(self, failure: Failure) -> None:
        # Not for good: the person in the reviewer may mend it and ask again.
        if not self._current_outage():
            self._outage = (failure, time.monotonic() + DOWN_SECONDS)

    def _current_outage(self) -> Failure | None:
        outage = self._outage
        return outage[0] if outage and time.monotonic() < outage[1] else None
