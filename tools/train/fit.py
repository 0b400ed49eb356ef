"""Fits a network's adapters and heads. The result does not depend on how threads are scheduled."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import torch
from torch import Tensor

from meditate.core.judge.local import tokens
from meditate.core.judge.local.layout import FLIP
from tools.train.network import Network

SHARD = 8
"""Pairs of about one length that a thread takes at once."""
SHARDS_A_STEP = 4
EARLY_EXIT_WEIGHT = 0.1
ALIGNMENT_HASTE = 8
"""The alignment heads start late and from nothing, so their rate is so many times higher."""


@dataclass
class Example:
    a: tokens.Tokens
    b: tokens.Tokens
    target: Tensor
    """The chance of each class."""
    error: float = 1.0
    """The chance that the network gave to the wrong outcomes when it last saw the pair."""

    @property
    def length(self) -> int:
        return tokens.length((self.a, self.b))

    def turn(self, longer_first: bool) -> None:
        if (len(self.a) >= len(self.b)) != longer_first:
            self.a, self.b, self.target = self.b, self.a, self.target[FLIP]


def steps(examples: list[Example], chance: random.Random) -> Iterator[list[list[Example]]]:
    examples = sorted(examples, key=lambda e: e.length + 3 * chance.random())
    shards = [examples[i : i + SHARD] for i in range(0, len(examples), SHARD)]
    chance.shuffle(shards)
    for i in range(0, len(shards), SHARDS_A_STEP):
        yield sorted(shards[i : i + SHARDS_A_STEP], key=lambda shard: -shard[0].length)


def coarse(chances: Tensor) -> Tensor:
    return torch.cat([chances[..., :3].sum(-1, keepdim=True), chances[..., 3:]], -1)


def loss_of(logits: Tensor, targets: Tensor) -> Tensor:
    """By pair and exit. Merge, conflict or distinct counts for more than the kind of merge."""
    fine, targets = logits.log_softmax(-1), targets[:, None]
    outcomes = torch.cat([fine[..., :3].logsumexp(-1, keepdim=True), fine[..., 3:]], -1)
    fit = 0.3 * (fine * targets).sum(-1) + 0.7 * (outcomes * coarse(targets)).sum(-1)
    return -fit - 0.02 * fine.mean(-1)


def gradients(network: Network, shard: list[Example], seed: int) -> tuple[Tensor, ...]:
    logits = network(tokens.batch([(e.a, e.b) for e in shard]), torch.Generator().manual_seed(seed))
    targets = torch.stack([e.target for e in shard])
    losses = loss_of(logits, targets)
    loss = losses[:, -1].sum() + EARLY_EXIT_WEIGHT * losses[:, :-1].sum()
    right = (coarse(logits[:, -1].softmax(-1)) * coarse(targets)).sum(-1)
    for example, chance in zip(shard, right.tolist(), strict=True):
        example.error = 1 - chance
    return torch.autograd.grad(loss / (SHARD * SHARDS_A_STEP), list(network.parameters()))


def fit(
    network: Network,
    examples: list[Example],
    rate: Callable[[float], float],
    chance: random.Random,
) -> None:
    """One pass. `rate` gives the learning rate for the share of it that is done."""
    parameters = list(network.parameters())
    groups = [
        {"params": [parameter], "haste": ALIGNMENT_HASTE if name.startswith("alignments") else 1}
        for name, parameter in network.named_parameters()
    ]
    optimiser = torch.optim.AdamW(groups, 0, (0.9, 0.98), weight_decay=0.01, fused=True)
    plan, started = list(steps(examples, chance)), time.monotonic()
    errors: list[float] = []
    with ThreadPoolExecutor(2, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        for number, shards in enumerate(plan, 1):
            done = (number - 0.5) / len(plan)
            for group in optimiser.param_groups:
                group["lr"] = rate(done) * group["haste"]
            seeds = [chance.getrandbits(32) for _ in shards]
            parts = list(pool.map(gradients, [network] * len(shards), shards, seeds))
            for parameter, *shares in zip(parameters, *parts, strict=True):
                parameter.grad = sum(shares[1:], shares[0]).contiguous()
            torch.nn.utils.clip_grad_norm_(parameters, 1.0)
            optimiser.step()
            errors += [example.error for shard in shards for example in shard]
            if number % 20 == 0:
                error, seconds = sum(errors) / len(errors), time.monotonic() - started
                print(f"{done:.0%} after {seconds:.0f} s, mean error {error:.3f}", flush=True)
                errors = []
