"""Spends on each pair what it needs: a clear one leaves after some of the layers.

Runs in a child process.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from functools import lru_cache
from itertools import islice, pairwise

import numpy as np
from safetensors.numpy import load_file

from meditate.core.judge.local import exits, models, runtime, tokens
from meditate.core.judge.local.decision import REASONS, Decision, Thresholds, is_clear
from meditate.core.judge.local.layout import ADAPTERS, CLASSES, EXITS, FIRST_ADAPTED, FLIP, WIDTH
from meditate.core.judge.local.network import Floats, Network
from meditate.core.judge.local.worker import Job
from meditate.core.judge.protocols import Relation, Verdict
from meditate.core.text import sentences

ROUND = 256
"""Questions that are sorted by length together; rounds are answered in order."""
BATCH_TOKENS = 512
BATCHES_A_SHARE = 3
PIECE_CONFIDENCE = 0.8
"""What a verdict on one stretch of a long text needs: every stretch is a chance to be wrong."""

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


def stretches(parts: Sequence[tokens.Tokens], least: int, most: int) -> Iterator[tokens.Tokens]:
    """Each sentence, with those after it that bring it to `least` tokens, in windows of `most`."""
    for start in range(len(parts)):
        stretch: tuple[int, ...] = ()
        for part in islice(parts, start, None):
            stretch += tuple(part)
            if len(stretch) >= least:
                break
        yield from windows(stretch, most) if len(stretch) > most else [stretch]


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
        """A short text against every stretch of a long one. Never `same`.

        The stretches are about as long as the short text, since a claim gets lost among others.
        """
        short, most = self._read(shorter), tokens.WINDOW // 2
        if len(short) > most - 3:
            return TOO_LONG
        parts = [self._read(sentence) for sentence in sentences(longer)]
        pairs = dict(enumerate((piece, short) for piece in stretches(parts, len(short), most)))
        found = [
            self._decision.verdict(longer, shorter, chances)
            for batch in batches(pairs)  # not all at once: memory would grow with the text
            for chances in self._chances([pairs[i] for i in batch])
        ]
        conflict = max((v.confidence for v in found if v.relation is Relation.CONFLICT), default=0)
        inside = Relation.SAME, Relation.A_CONTAINS_B
        contained = max((v.confidence for v in found if v.relation in inside), default=0)
        if conflict >= PIECE_CONFIDENCE:
            return Verdict(Relation.CONFLICT, conflict, REASONS[Relation.CONFLICT])
        if contained >= PIECE_CONFIDENCE and not conflict:
            return Verdict(Relation.A_CONTAINS_B, contained, REASONS[Relation.A_CONTAINS_B])
        return Verdict(Relation.DISTINCT, 0.5)


def job() -> Job:
    cascade = Cascade(runtime.threads())
    return lambda questions: (
        (index, verdict.relation, verdict.confidence, verdict.reason)
        for index, verdict in cascade.judge(questions)
    )
