"""Spends on each pair what it needs: a clearly distinct one leaves after some of the layers.

Runs in a child process.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import lru_cache
from itertools import pairwise

import numpy as np
from safetensors.numpy import load_file

from meditate.core.judge.local import models, runtime, tokens
from meditate.core.judge.local.decision import Decision
from meditate.core.judge.local.layout import ADAPTERS, CLASSES, EXITS, FIRST_ADAPTED
from meditate.core.judge.local.network import Floats, Network, softmax
from meditate.core.judge.local.worker import Job
from meditate.core.judge.protocols import Relation, Verdict

ROUND = 128
"""Questions that are sorted by length together; rounds are answered in order."""
BATCH_TOKENS = 512

Pair = tuple[tokens.Tokens, tokens.Tokens]
TOO_LONG = Verdict(Relation.DISTINCT, 0.5, "Too long to compare as a whole.")


def batches(pairs: dict[int, Pair]) -> Iterator[list[int]]:
    """The pairs' keys, in batches of about one length."""
    keys = list(pairs)
    for start in range(0, len(keys), ROUND):
        batch: list[int] = []
        for key in sorted(keys[start : start + ROUND], key=lambda k: tokens.length(pairs[k])):
            if batch and (len(batch) + 1) * tokens.length(pairs[key]) > BATCH_TOKENS:
                yield batch
                batch = []
            batch.append(key)
        yield batch


def opinions(network: Network, pairs: Sequence[Pair], leave: Sequence[float]) -> Floats:
    """The chances by pair, exit and class. A pair that leaves keeps its last opinion."""
    ids, marks, sides, padding = tokens.batch(pairs)
    x = network.run(range(FIRST_ADAPTED), network.embed(ids), padding)
    x += network.fitted["marks"][marks]
    found = np.empty((len(pairs), len(EXITS), len(CLASSES)), np.float32)
    staying = np.arange(len(pairs))
    for step, (start, end) in enumerate(pairwise((FIRST_ADAPTED, *EXITS))):
        x = network.run(range(start, end), x, padding[staying])
        summary = np.hstack([network.pooled(x), (sides[staying] @ x).reshape(len(x), -1)])
        weight, bias = (network.fitted[f"exits.{end}.{part}"] for part in ("weight", "bias"))
        chances = softmax(summary @ weight.T + bias)
        found[staying, step:] = chances[:, None]
        if step < len(leave):
            unsure = chances[:, -1] < leave[step]
            x, staying = x[unsure], staying[unsure]
            if not len(staying):
                break
    return found


def windows(text: tokens.Tokens, size: int) -> list[tokens.Tokens]:
    """Stretches that overlap by half and cover the text."""
    starts = [*range(0, len(text) - size, size // 2), len(text) - size]
    return [text[start : start + size] for start in starts]


class Cascade:
    def __init__(self, pool: Executor) -> None:
        self._pool = pool
        reader = pool.submit(tokens.Reader, str(models.COMPARER_TOKENIZER.path))
        self._network = Network(load_file(ADAPTERS), pool)
        self._read = lru_cache(4096)(reader.result())
        self._decision = Decision.load()

    def judge(self, questions: Sequence[Sequence[str]]) -> Iterator[tuple[int, Verdict]]:
        # The longer text goes first, so the order asked cannot matter, and because the base
        # model is best at saying whether a first text implies a second.
        texts = [sorted(q, key=lambda t: (len(self._read(t)), t), reverse=True) for q in questions]
        pairs = {i: (self._read(a), self._read(b)) for i, (a, b) in enumerate(texts)}

        def verdicts(batch: list[int]) -> list[tuple[int, Verdict]]:
            if tokens.length(pairs[batch[0]]) > tokens.WINDOW:  # and so alone in its batch
                found = [self._piecewise(*texts[batch[0]])]
            else:
                chances = self._chances([pairs[i] for i in batch])
                found = [
                    self._decision.verdict(texts[i][0], texts[i][1], row)
                    for i, row in zip(batch, chances, strict=True)
                ]
            return [
                (i, verdict if texts[i][0] == questions[i][0] else verdict.flipped())
                for i, verdict in zip(batch, found, strict=True)
            ]

        for answers in self._pool.map(verdicts, batches(pairs)):
            yield from answers

    def _chances(self, pairs: list[Pair]) -> Floats:
        return opinions(self._network, pairs, self._decision.leave)[:, -1]

    def _piecewise(self, longer: str, shorter: str) -> Verdict:
        """A short text, whole, against every stretch of a long one. Never `same`."""
        long, short = self._read(longer), self._read(shorter)
        size = tokens.WINDOW // 2
        if len(short) > size - 3:
            return TOO_LONG
        found = [
            self._decision.verdict(longer, shorter, self._chances([(window, short)])[0])
            for window in windows(long, size)
        ]
        for relation in Relation.CONFLICT, Relation.A_CONTAINS_B:
            if agreeing := [verdict for verdict in found if verdict.relation is relation]:
                return max(agreeing, key=lambda verdict: verdict.confidence)
        return Verdict(Relation.DISTINCT, min(verdict.confidence for verdict in found))


def job() -> Job:
    cascade = Cascade(runtime.threads())
    return lambda questions: (
        (index, verdict.relation, verdict.confidence, verdict.reason)
        for index, verdict in cascade.judge(questions)
    )
