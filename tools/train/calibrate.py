"""Fits the early exits and the calibration to the dev split, as the shipped runtime sees it."""

from __future__ import annotations

import hashlib
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file

from meditate.core.judge.local import cascade, models, runtime, tokens
from meditate.core.judge.local.decision import Decision, Thresholds, coarse, is_clear
from meditate.core.judge.local.layout import CLASSES, EXITS
from meditate.core.judge.local.network import Floats, Network
from tools.train.claims import Outcome, Pair, outcome

LOST_AT_AN_EXIT = 0.005
"""The share of rightly found pairs that each early exit may cost."""
CLEARLY_DISTINCT = {9: 0.95, 12: 0.95, 15: 0.65, 18: 0.65, 21: 0.65}
"""By exit, the least chance, however few dev pairs it would cost. The first heads are hasty."""
CLEARLY_RELATED = {15: 0.95, 18: 0.9, 21: 0.85}
"""By exit. The heads before these confuse merges and conflicts."""
MERGE = CONFLICT = 0.5
SURE = [0.8, 0.8, 0.7]
DOUBT = 0.2


def opinions(adapters: Path, pairs: list[Pair]) -> Floats:
    """Every exit's chances with the longer text first."""
    read, pool = tokens.Reader(str(models.COMPARER_TOKENIZER.path)), runtime.threads()
    network = Network(load_file(adapters), pool)
    ordered = [sorted((read(p.a), read(p.b)), key=len, reverse=True) for p in pairs]
    shown = dict(enumerate([(a, b) for a, b in ordered]))
    found = np.empty((len(shown), len(EXITS), len(CLASSES)), np.float32)

    def fill(batch: list[int]) -> None:
        found[batch] = cascade.opinions(network, [shown[i] for i in batch], ())

    list(pool.map(fill, cascade.batches(shown)))
    return found


def scaling(chances: Floats, labels: list[int]) -> tuple[float, list[float]]:
    """The one sharpness and three biases that make the labels likeliest."""
    logs, targets = torch.tensor(np.log(chances + 1e-9)), torch.tensor(labels)
    sharpness, bias = torch.ones(1, requires_grad=True), torch.zeros(3, requires_grad=True)
    optimiser = torch.optim.LBFGS([sharpness, bias], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = torch.nn.functional.cross_entropy(sharpness * logs + bias, targets)
        value.backward()
        return value

    optimiser.step(loss)
    return round(sharpness.item(), 3), [round(b, 3) for b in bias.tolist()]


def thresholds(chances: Floats, labels: list[int]) -> list[Thresholds]:
    said = coarse(chances[:, -1]).argmax(1)
    found = (said == labels) & (said != Outcome.DISTINCT)
    distinct = np.quantile(chances[found, :-1, -1], 1 - LOST_AT_AN_EXIT, axis=0).tolist()
    return [
        [*[CLEARLY_RELATED.get(layers, 1.0)] * 2, round(max(chance, CLEARLY_DISTINCT[layers]), 4)]
        for layers, chance in zip(EXITS[:-1], distinct, strict=True)
    ]


def on_leaving(by_exit: Floats, leave: list[Thresholds]) -> Floats:
    early = zip(by_exit[:-1], leave, strict=True)
    return next((chances for chances, above in early if is_clear(chances, above)), by_exit[-1])


def calibrate(adapters: Path, pairs: list[Pair]) -> Decision:
    chances, labels = opinions(adapters, pairs), [outcome(pair.relation) for pair in pairs]
    leave = thresholds(chances, labels)
    final = coarse(np.array([on_leaving(by_exit, leave) for by_exit in chances]))
    digest = hashlib.sha256(adapters.read_bytes()).hexdigest()
    return Decision(digest, leave, *scaling(final, labels), MERGE, CONFLICT, SURE, DOUBT)
