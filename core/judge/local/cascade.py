"""Spends on each pair what it needs: a clear one leaves after some of the layers.

Runs in a child process.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import lru_cache
from itertools import pairwise

import numpy as np
from safetensors.numpy import load_file

from meditate.core.judge.local import exits, models, runtime, tokens
from meditate.core.judge.local.decision import Decision, Thresholds, is_clear
from meditate.core.judge.local.layout import ADAPTERS, CLASSES, EXITS, FIRST_ADAPTED, FLIP, WIDTH
from meditate.core.judge.local.network import Floats, Network
from meditate.core.judge.local.worker import Job
from meditate.core.judge.protocols import Relation, Verdict

ROUND = 256
"""Questions that are sorted by length together; rounds are answered in order."""
BATCH_TOKENS = 512
BATCHES_A_SHARE = 3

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


def shares(pairs: dict[int, Pair]) -> Iterator[list[int]]:
    """The pairs' keys, as one thread takes them: enough to fill a batch after most have left."""
    share: list[int] = []
    for number, batch in enumerate(batches(pairs), 1):
        share += batch
        if number % min(1 + len(pairs) // ROUND, BATCHES_A_SHARE) == 0:
            yield share
            share = []
    if share:
        yield share


def opinions(network: Network, pairs: Sequence[Pair], leave: Sequence[Thresholds]) -> Floats:
    """The chances by pair, exit and class. A pair that leaves keeps its last opinion."""
    found = np.empty((len(pairs), len(EXITS), len(CLASSES)), np.float32)
    staying = dict(enumerate(pairs))
    states: dict[int, Floats] = {}
    for step, (start, end) in enumerate(pairwise((FIRST_ADAPTED, *EXITS))):
        for batch in batches(staying):
            ids, marks, sides, padding = tokens.batch([pairs[i] for i in batch])
            if step == 0:
                x = network.run(range(FIRST_ADAPTED), network.embed(ids), padding)
                x += network.fitted["marks"][marks]
            else:
                x = np.zeros((*ids.shape, WIDTH), np.float32)
                x[padding == 0] = np.concatenate([states[i] for i in batch])
            x = network.run(range(start, end), x, padding)
            found[batch, step:] = exits.chances(network, end, x, sides)[:, None]
            states |= {i: x[row, : tokens.length(pairs[i])].copy() for row, i in enumerate(batch)}
        if step < len(leave):
            staying = {
                i: p for i, p in staying.items() if not is_clear(found[i, step], leave[step])
            }
    return found


def considered(network: Network, pairs: Sequence[Pair], decision: Decision) -> Floats:
    """The chances by pair and class. An unsure pair gets the mean of reading it both ways round."""
    found = opinions(network, pairs, decision.leave)[:, -1]
    unsure = [i for i, chances in enumerate(found) if not decision.is_sure(chances)]
    turned = [(pairs[i][1], pairs[i][0]) for i in unsure]
    again = opinions(network, turned, decision.leave)[:, -1, FLIP]
    found[unsure] = (found[unsure] + again) / 2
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

        def verdicts(share: list[int]) -> list[tuple[int, Verdict]]:
            whole = [i for i in share if tokens.length(pairs[i]) <= tokens.WINDOW]
            found = {i: self._piecewise(*texts[i]) for i in share if i not in whole}
            for i, chances in zip(whole, self._chances([pairs[i] for i in whole]), strict=True):
                found[i] = self._decision.verdict(texts[i][0], texts[i][1], chances)
            return [
                (i, verdict if texts[i][0] == questions[i][0] else verdict.flipped())
                for i, verdict in found.items()
            ]

        for answers in self._pool.map(verdicts, shares(pairs)):
            yield from answers

    def _chances(self, pairs: list[Pair]) -> Floats:
        return considered(self._network, pairs, self._decision)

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
