"""Fits the adapters and heads to the training split."""

from __future__ import annotations

import random
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from meditate.core.judge.local import models, tokens
from meditate.core.judge.local.layout import CLASSES, FLIP
from meditate.core.judge.protocols import Relation
from tools.train.claims import Pair
from tools.train.network import Network

RANK = 16
RATE = 1e-3
SHARD = 8
"""Pairs of about one length that a thread takes at once."""
SHARDS_A_STEP = 4
EXIT_WEIGHTS = torch.tensor([0.15, 0.15, 0.2, 1.0])
DISTINCT_SHARE = 1.2
"""Distinct pairs that an epoch draws for each related pair."""
DISTINCT = CLASSES.index(Relation.DISTINCT)


@dataclass
class Example:
    a: tokens.Tokens
    b: tokens.Tokens
    label: int
    difficulty: float
    """How likely a distinct pair is to be drawn: first by its cosine, then by its last error."""
    flipped: bool

    def shown(self) -> tuple[tokens.Tokens, tokens.Tokens]:
        return (self.b, self.a) if self.flipped else (self.a, self.b)


def draw(examples: list[Example], chance: random.Random) -> list[Example]:
    """Every related pair, and the distinct ones that there is most to learn from."""
    related = [e for e in examples if e.label != DISTINCT]
    distinct = [e for e in examples if e.label == DISTINCT]
    distinct.sort(key=lambda e: chance.expovariate(e.difficulty))
    return related + distinct[: round(DISTINCT_SHARE * len(related))]


def steps(drawn: list[Example], chance: random.Random) -> Iterator[list[list[Example]]]:
    drawn.sort(key=lambda e: tokens.length(e.shown()) + 3 * chance.random())
    shards = [drawn[i : i + SHARD] for i in range(0, len(drawn), SHARD)]
    chance.shuffle(shards)
    for i in range(0, len(shards), SHARDS_A_STEP):
        yield sorted(shards[i : i + SHARDS_A_STEP], key=lambda s: -tokens.length(s[0].shown()))


def loss_of(logits: Tensor, labels: Tensor) -> Tensor:
    """By pair and exit. Merge, conflict or distinct counts for more than the kind of merge."""
    fine = logits.log_softmax(-1)
    coarse = torch.cat([fine[..., :3].logsumexp(-1, keepdim=True), fine[..., 3:]], -1)
    labels = labels[:, None].expand(logits.shape[:2])
    of_fine = F.nll_loss(fine.mT, labels, reduction="none")
    of_coarse = F.nll_loss(coarse.mT, (labels - 2).clamp(min=0), reduction="none")
    return 0.4 * of_fine + 0.6 * of_coarse - 0.02 * fine.mean(-1)


def gradients(network: Network, shard: list[Example], seed: int) -> tuple[Tensor, ...]:
    noise = torch.Generator().manual_seed(seed)
    logits = network(tokens.batch([e.shown() for e in shard]), noise)
    labels = torch.tensor([FLIP[e.label] if e.flipped else e.label for e in shard])
    for example, right in zip(shard, logits[:, -1].softmax(-1)[:, DISTINCT].tolist(), strict=True):
        example.difficulty = 1.05 - right
        example.flipped = not example.flipped
    loss = (loss_of(logits, labels) @ EXIT_WEIGHTS).sum() / (SHARD * SHARDS_A_STEP)
    return torch.autograd.grad(loss, list(network.parameters()))


def fit(pairs: list[Pair], cosines: list[float], epochs: int, seed: int = 0) -> Iterator[Network]:
    """Yield the network after each epoch. The result does not depend on how threads are run."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    chance = random.Random(seed)
    read = tokens.Reader(str(models.COMPARER_TOKENIZER.path))
    examples = [
        Example(read(p.a), read(p.b), CLASSES.index(p.relation), max(cosine, 0.1) ** 2, flipped)
        for p, cosine in zip(pairs, cosines, strict=True)
        for flipped in [chance.random() < 0.5]
    ]
    network = Network(load_file(models.COMPARER_WEIGHTS.path), RANK)
    parameters = list(network.parameters())
    optimiser = torch.optim.AdamW(parameters, RATE, (0.9, 0.98), weight_decay=0.01, fused=True)
    started = time.monotonic()
    with ThreadPoolExecutor(2, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        for epoch in range(epochs):
            plan = list(steps(draw(examples, chance), chance))
            for number, shards in enumerate(plan):
                done = (epoch + (number + 0.5) / len(plan)) / epochs
                optimiser.param_groups[0]["lr"] = RATE * min(done / 0.06, (1 - done) / 0.94)
                seeds = [chance.getrandbits(32) for _ in shards]
                parts = list(pool.map(gradients, [network] * len(shards), shards, seeds))
                for parameter, *shares in zip(parameters, *parts, strict=True):
                    parameter.grad = sum(shares[1:], shares[0]).contiguous()
                torch.nn.utils.clip_grad_norm_(parameters, 1.0)
                optimiser.step()
                if number % 20 == 0:
                    print(f"{done:.0%} after {time.monotonic() - started:.0f} s", flush=True)
            yield network
