"""A language model as comparer and assistant, whichever way it is reached."""

from __future__ import annotations

import hashlib
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from queue import Empty, SimpleQueue
from typing import TypeVar

from meditate.core.errors import JudgeError
from meditate.core.judge.agents import prompts, replies
from meditate.core.judge.agents.batches import batches
from meditate.core.judge.agents.channel import Blame, Channel, Failure
from meditate.core.judge.agents.redact import Redactor
from meditate.core.judge.agents.service import ATTEMPTS, Service
from meditate.core.judge.protocols import Investigation, Question, Verdict

T = TypeVar("T")
Answer = tuple[int, Verdict | str]


class AgentJudge:
    def __init__(self, channel: Channel) -> None:
        self.name = channel.name
        self.disclosure = (
            f"The {channel.name} judge sends entries with their paths and headings, and the code "
            f"of any conflict that it investigates, to {channel.destination}."
        )
        asked = f"{channel.model}\n{prompts.compare([]).text}\n{prompts.CONFIDENCES}"
        digest = hashlib.sha256(asked.encode("utf-8", "replace")).hexdigest()
        self.version = f"{channel.name}-{digest[:16]}"
        self._service = Service(channel)
        self._redactor = Redactor(channel.secrets)

    def accepts(self, text: str) -> bool:
        return True

    def compare(self, questions: Sequence[Question]) -> Iterator[Answer]:
        waiting = deque(batches(questions))
        answers: SimpleQueue[Answer | Exception] = SimpleQueue()
        abandoned = threading.Event()

        def work() -> None:
            try:
                while not abandoned.is_set() and (batch := _take(waiting)):
                    for answer in self._judge_batch(questions, batch, abandoned):
                        answers.put(answer)
            except Exception as error:  # a bug must surface, not leave the scan waiting
                answers.put(error)

        for _ in range(min(self._service.jobs, len(waiting))):
            threading.Thread(target=work, name="agent judge", daemon=True).start()
        try:
            for _ in questions:
                yield _next_answer(answers)
        finally:
            abandoned.set()

    def merge(self, texts: Sequence[str]) -> str:
        return self._propose(prompts.merge(texts))

    def fold(self, canonical: str, others: Sequence[str]) -> str:
        return self._propose(prompts.fold(canonical, others))

    def draft_rule(self, lesson: str, section: str) -> str:
        return self._propose(prompts.draft_rule(lesson, section))

    def investigate(self, a: str, b: str, code: str, first_line: int) -> Investigation:
        numbered = enumerate(code.split("\n"), first_line)
        shown = {number: line for number, line in numbered if line.strip()}
        if not shown:
            return Investigation("unknown", "There is no code to read.")
        read = partial(replies.read_investigation, shown=shown)
        found = self._insist(prompts.investigate(a, b, shown), read)
        return replace(found, reason=self._redactor.sentence(found.reason))

    def close(self) -> None:
        self._service.close()

    def _judge_batch(
        self, questions: Sequence[Question], batch: list[int], abandoned: threading.Event
    ) -> Iterator[Answer]:
        """One answer for each index. Only what is still unjudged is asked again."""
        parts = [(batch, 1)]
        judged_any = False
        while parts and not abandoned.is_set():
            indexes, attempt = parts.pop()
            prompt = prompts.compare([questions[index] for index in indexes])
            read = partial(replies.read_verdicts, count=len(indexes))
            failure = Failure("left some pairs out of its reply", Blame.REPLY)
            try:
                verdicts = self._service.ask(prompt, read, attempt)
            except Failure as error:
                verdicts, failure = {}, error
            for place, verdict in verdicts.items():
                judged_any = True
                reason = self._redactor.sentence(verdict.reason)
                wording = self._redactor.proposal(verdict.wording, prompt.text)
                yield indexes[place], replace(verdict, reason=reason, wording=wording)
            rest = [index for place, index in enumerate(indexes) if place not in verdicts]
            if not rest:
                continue
            if 4 * len(verdicts) >= len(indexes):
                parts.append((rest, attempt))  # good progress, as from a short output limit
            elif attempt >= _attempts(failure, len(rest)):
                if not parts and not judged_any and failure.blame is not Blame.SETUP:
                    self._service.job_failed(failure)
                reason = self._explain(failure)
                yield from ((index, reason) for index in rest)
            elif failure.blame is not Blame.SERVICE and len(rest) > 1:
                # Halves fit a smaller window, and confine an entry that derails the model.
                half = len(rest) // 2
                parts += [(rest[half:], attempt + 1), (rest[:half], attempt + 1)]
            else:
                parts.append((rest, attempt + 1))

    def _propose(self, prompt: prompts.Prompt) -> str:
        return self._redactor.proposal(self._insist(prompt, replies.read_text), prompt.text)

    def _insist(self, prompt: prompts.Prompt, read: Callable[[str], T]) -> T:
        attempt = 1
        while True:
            try:
                return self._service.ask(prompt, read, attempt)
            except Failure as failure:
                if failure.blame is Blame.SETUP:
                    raise JudgeError(self._explain(failure)) from None
                if attempt == ATTEMPTS:
                    self._service.job_failed(failure)
                    raise JudgeError(self._explain(failure)) from None
            attempt += 1

    def _explain(self, failure: Failure) -> str:
        quote = self._redactor.sentence(failure.quote).rstrip(".")
        return f"The {self.name} judge {failure.what}{f': {quote}' if quote else ''}."


def _attempts(failure: Failure, pairs: int) -> int:
    if failure.blame is Blame.SETUP:
        return 1
    # Halving goes on until a request fits, since a refusal for length is quick and free.
    return ATTEMPTS + 4 if failure.blame is Blame.LENGTH and pairs > 1 else ATTEMPTS


def _take(waiting: deque[list[int]]) -> list[int]:
    try:
        return waiting.popleft()
    except IndexError:
        return []


def _next_answer(answers: SimpleQueue[Answer | Exception]) -> Answer:
    while True:
        try:
            answer = answers.get(timeout=0.1)  # Windows cannot interrupt an endless wait
        except Empty:
            continue
        if isinstance(answer, Exception):
            raise answer
        return answer
