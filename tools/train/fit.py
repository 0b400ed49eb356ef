"""Fits a network's adapters and heads. The result does not depend on how threads are scheduled."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import torch
from torch import Tensor

from meditate.core.judge.local import cascade, tokens
from tools.train.network import Network

FLIP = [0, 2, 1, 3, 4]
"""The order of the classes when A and B are exchanged."""
SHARD = 8
"""Pairs of about one length that a thread takes at once."""
SHARDS_A_STEP = 4
EARLY_EXIT_WEIGHT = 0.15
WARM_UP = 0.06


@dataclass
class Example:
    a: tokens.Tokens
    b: tokens.Tokens
    target: Tensor
    """The chance of each class."""
    difficulty: float
    """How likely a distinct pair is to be drawn: first a guess, then its last error."""

    @property
    def length(self) -> int:
        return tokens.length((self.a, self.b))

    def flip(self) -> None:
        self.a, self.b, self.target = self.b, self.a, self.target[FLIP]


def draw(examples: list[Example], share: float, chance: random.Random) -> list[Example]:
    """Every related pair, and for each `share` of the distinct ones with the most to learn from."""
    related = [e for e in examples if e.target[-1] < 0.5]
    distinct = [e for e in examples if e.target[-1] >= 0.5]
    distinct.sort(key=lambda e: chance.expovariate(e.difficulty))
    return related + distinct[: round(share * len(related))]


def threads() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(2, initializer=torch.set_num_threads, initargs=(1,))


def steps(drawn: list[Example], chance: random.Random) -> Iterator[list[list[Example]]]:
    drawn = sorted(drawn, key=lambda e: e.length + 3 * chance.random())
    shards = [drawn[i : i + SHARD] for i in range(0, len(drawn), SHARD)]
    chance.shuffle(shards)
    for i in range(0, len(shards), SHARDS_A_STEP):
        yield sorted(shards[i : i + SHARDS_A_STEP], key=lambda shard: -shard[0].length)


def loss_of(logits: Tensor, targets: Tensor) -> Tensor:
    """By pair and exit. Merge, conflict or distinct counts for more than the kind of merge."""
    fine, targets = logits.log_softmax(-1), targets[:, None]
    coarse = torch.cat([fine[..., :3].logsumexp(-1, keepdim=True), fine[..., 3:]], -1)
    coarse_targets = torch.cat([targets[..., :3].sum(-1, keepdim=True), targets[..., 3:]], -1)
    fit = 0.4 * (fine * targets).sum(-1) + 0.6 * (coarse * coarse_targets).sum(-1)
    return -fit - 0.02 * fine.mean(-1)


def gradients(network: Network, shard: list[Example], seed: int) -> tuple[Tensor, ...]:
    logits = network(tokens.batch([(e.a, e.b) for e in shard]), torch.Generator().manual_seed(seed))
    losses = loss_of(logits, torch.stack([e.target for e in shard]))
    loss = losses[:, -1].sum() + EARLY_EXIT_WEIGHT * losses[:, :-1].sum()
    for example, distinct in zip(shard, logits[:, -1].softmax(-1)[:, -1].tolist(), strict=True):
        example.difficulty = 1.05 - distinct
        example.flip()
    return torch.autograd.grad(loss / (SHARD * SHARDS_A_STEP), list(network.parameters()))


def fit(network: Network, epochs: list[Callable[[], list[Example]]], rate: float) -> None:
    """An example is shown in the other order each time it is drawn."""
    chance = random.Random(0)
    parameters = list(network.parameters())
    optimiser = torch.optim.AdamW(parameters, rate, (0.9, 0.98), weight_decay=0.01, fused=True)
    started = time.monotonic()
    with threads() as pool:
        for epoch, examples in enumerate(epochs):
            plan = list(steps(examples(), chance))
            for number, shards in enumerate(plan):
                done = (epoch + (number + 0.5) / len(plan)) / len(epochs)
                optimiser.param_groups[0]["lr"] = rate * min(done / WARM_UP, 1 - done + WARM_UP / 4)
                seeds = [chance.getrandbits(32) for _ in shards]
                parts = list(pool.map(gradients, [network] * len(shards), shards, seeds))
                for parameter, *shares in zip(parameters, *parts, strict=True):
                    parameter.grad = sum(shares[1:], shares[0]).contiguous()
                torch.nn.utils.clip_grad_norm_(parameters, 1.0)
                optimiser.step()
                if number % 20 == 0:
                    print(f"{done:.0%} after {time.monotonic() - started:.0f} s", flush=True)


def predict(network: Network, pairs: list[cascade.Pair]) -> Tensor:
    """The last exit's chances."""
    found = torch.empty(len(pairs), len(FLIP))
    by_length = dict(sorted(enumerate(pairs), key=lambda item: tokens.length(item[1])))

    @torch.no_grad()
    def fill(batch: list[int]) -> None:
        found[batch] = network(tokens.batch([pairs[i] for i in batch]))[:, -1].softmax(-1)

    with threads() as pool:
        list(pool.map(fill, cascade.batches(by_length)))
    return found
