"""DeBERTa-v3 in plain torch, with low-rank adapters and a head at every exit.

It computes what the transformers library does, but projects the relative positions once, not for
every batch. For claims of some forty tokens that is most of the time saved.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from meditate.core.judge.local import tokens
from meditate.core.judge.local.layout import CLASSES, EPSILON, MATRICES

Weights = dict[str, Tensor]
HALF = torch.bfloat16
HEAD_WIDTH = 64


class Shape(NamedTuple):
    rank: int
    first_adapted: int
    exits: tuple[int, ...]
    """The last is the number of layers."""


class Linear(nn.Module):
    """A frozen matrix, plus `up @ down` if it has a rank."""

    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.weight = weights[f"{name}.weight"].to(HALF)
        self.bias = weights[f"{name}.bias"].to(HALF)
        self.rank = rank
        if rank:
            outputs, inputs = self.weight.shape
            self.down = nn.Parameter(torch.randn(rank, inputs) / math.sqrt(inputs))
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, -2).to(HALF)
        y = F.linear(flat, self.weight, self.bias)
        if self.rank:
            y = y.addmm_(F.linear(flat, self.down.to(HALF)), self.up.to(HALF).T)
        return y.view(*x.shape[:-1], -1)


def normalise(x: Tensor, weights: Weights, name: str) -> Tensor:
    scale, shift = (weights[f"{name}.LayerNorm.{part}"].float() for part in ("weight", "bias"))
    return F.layer_norm(x.float(), x.shape[-1:], scale, shift, EPSILON)


def heads(x: Tensor) -> Tensor:
    return x.unflatten(-1, (-1, HEAD_WIDTH)).movedim(-2, 0).contiguous()


def drop(x: Tensor, noise: torch.Generator | None, share: float = 0.1) -> Tensor:
    """Dropout of whole channels in a pair, which costs far fewer random numbers."""
    if noise is None:
        return x
    kept = torch.rand(x.shape[0], 1, x.shape[2], generator=noise) >= share
    return x * (kept / (1 - share)).to(x.dtype)


class Layer(nn.Module):
    def __init__(self, weights: Weights, number: int, rank: int) -> None:
        super().__init__()
        self.weights, self.name = weights, f"deberta.encoder.layer.{number}"
        for matrix, name in MATRICES.items():
            self.add_module(matrix, Linear(weights, f"{self.name}.{name}", rank))
        table = weights["deberta.encoder.rel_embeddings.weight"]
        positions = normalise(table, weights, "deberta.encoder")
        with torch.no_grad():  # the adapters are still nought: they act on content only
            self.position_queries = heads(self.query(positions))
            self.position_keys = heads(self.key(positions))

    def forward(self, x: Tensor, padding: Tensor, noise: torch.Generator | None) -> Tensor:
        length, half = x.shape[1], x.to(HALF)
        query, key, value = heads(self.query(half)), heads(self.key(half)), heads(self.value(half))
        rows, steps = torch.from_numpy(tokens.position_rows(length)), torch.arange(length)
        distance = (steps[:, None] - steps + length - 1).expand(*query.shape[:-1], length)
        by_query = torch.einsum("hbid,hpd->hbip", query, self.position_keys[:, rows])
        by_key = torch.einsum("hbjd,hpd->hbjp", key, self.position_queries[:, rows])
        scores = (query @ key.mT).float() + by_query.gather(-1, distance)
        scores = scores + by_key.gather(-1, distance.mT).mT
        attention = (scores / math.sqrt(3 * HEAD_WIDTH) + padding[:, None]).softmax(-1)
        mixed = self.mix((attention.to(HALF) @ value).movedim(0, 2).flatten(2))
        x = normalise(x + drop(mixed, noise), self.weights, f"{self.name}.attention.output")
        fed = self.narrow(F.gelu(self.widen(x)))
        return normalise(x + drop(fed, noise), self.weights, f"{self.name}.output")


class Network(nn.Module):
    def __init__(self, weights: Weights, shape: Shape) -> None:
        super().__init__()
        self.weights, self.shape = weights, shape
        rank, first_adapted, exits = shape
        width = weights["classifier.weight"].shape[1]
        self.layers = nn.ModuleList(
            Layer(weights, n, rank if n >= first_adapted else 0) for n in range(exits[-1])
        )
        self.marks = nn.Parameter(torch.zeros(4, width))
        self.pooler = Linear(weights, "pooler.dense", 0)
        self.exits = nn.ModuleDict({str(n): nn.Linear(3 * width, len(CLASSES)) for n in exits})
        for parameter in self.exits.parameters():
            nn.init.zeros_(parameter)
        # The last head starts from the base model's entailment, neutral and contradiction.
        entails, neutral, contradicts = weights["classifier.weight"].float()
        between = (entails + neutral) / 2
        start = torch.stack([entails, entails, between, (contradicts + between) / 2, neutral])
        self.exits[str(exits[-1])].weight.data[:, :width] = start / 2

    def forward(self, batch: tokens.Batch, noise: torch.Generator | None = None) -> Tensor:
        """Logits by pair, exit and class."""
        ids, marks, sides, padding = map(torch.from_numpy, batch)
        words = self.weights["deberta.embeddings.word_embeddings.weight"][ids]
        x = normalise(words, self.weights, "deberta.embeddings")
        logits = []
        for number, layer in enumerate(self.layers):
            if number == self.shape.first_adapted:
                x = x + F.one_hot(marks, 4).float() @ self.marks
            x = layer(x, padding, noise if number >= self.shape.first_adapted else None)
            if number + 1 in self.shape.exits:
                summary = [F.gelu(self.pooler(x[:, 0])), (sides @ x).flatten(1)]
                logits.append(self.exits[str(number + 1)](torch.cat(summary, 1)))
        return torch.stack(logits, 1)
