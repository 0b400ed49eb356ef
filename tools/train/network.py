"""DeBERTa-v3 in plain torch, with low-rank adapters and a head at every exit.

It computes what the transformers library does, but projects the relative positions once, not for
every batch. For claims of some forty tokens that is most of the time saved.
"""

from __future__ import annotations

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from meditate.core.judge.local import tokens
from meditate.core.judge.local.layout import (
    ALIGNING,
    CLASSES,
    EPSILON,
    EXITS,
    FIRST_ADAPTED,
    HEAD_WIDTH,
    MATRICES,
)

Weights = dict[str, Tensor]
HALF = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
"""Other processors would only emulate 16 bits."""
RANK = 16
NOTES = 64


def packed(matrix: Tensor) -> Tensor:
    """In the layout that oneDNN multiplies with; it would otherwise repack it for every batch."""
    return torch.ops.mkldnn._reorder_linear_weight(matrix.contiguous(), 320)


def times(x: Tensor, matrix: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, matrix, bias, "none", [], "")


class FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, linear: Linear) -> Tensor:
        context.linear = linear
        return times(x, linear.forwards, linear.bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return times(gradient.contiguous(), context.linear.backwards, None), None


class Linear(nn.Module):
    """A frozen matrix, plus `up @ down` if it has a rank."""

    def __init__(self, weights: Weights, name: str, rank: int) -> None:
        super().__init__()
        self.weight = weights[f"{name}.weight"].to(HALF)
        self.bias = weights[f"{name}.bias"].to(HALF)
        self.forwards, self.backwards = packed(self.weight), packed(self.weight.T)
        self.rank = rank
        if rank:
            outputs, inputs = self.weight.shape
            self.down = nn.Parameter(torch.randn(rank, inputs) / math.sqrt(inputs))
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        flat = x.flatten(0, -2).to(HALF).contiguous()
        y = FrozenProduct.apply(flat, self)
        if self.rank:
            y = y.addmm_(F.linear(flat, self.down.to(HALF)), self.up.to(HALF).T)
        return y.view(*x.shape[:-1], -1)


def normalise(x: Tensor, weights: Weights, name: str) -> Tensor:
    scale, shift = (weights[f"{name}.LayerNorm.{part}"].float() for part in ("weight", "bias"))
    return F.layer_norm(x.float(), x.shape[-1:], scale, shift, EPSILON)


def heads(x: Tensor) -> Tensor:
    return x.unflatten(-1, (-1, HEAD_WIDTH)).movedim(-2, 0).contiguous()


def drop(x: Tensor, noise: torch.Generator | None, share: float = 0.05) -> Tensor:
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


class Alignment(nn.Module):
    """As in the judge's `exits`. It only reads the states, so it costs the last exit nothing."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.token, self.match = nn.Linear(width, NOTES), nn.Linear(4, NOTES)
        self.verdict = nn.Linear(4 * NOTES, len(CLASSES))
        nn.init.zeros_(self.verdict.weight)

    def forward(self, x: Tensor, sides: Tensor) -> Tensor:
        shares, inside = sides.mean(1, keepdim=True), sides > 0
        x = x.detach() - shares @ x.detach()
        x = x * (shares @ (x * x) + 1e-4).rsqrt()
        unit = F.normalize(x, dim=-1)
        across = inside[:, 0, :, None] & inside[:, 1, None]
        across = across | across.mT
        cosines = unit @ unit.mT * across
        best, second = 4 * cosines.amax(-1), inside[:, 1].float()
        usual = 8 * cosines.sum(-1) / across.sum(-1).clamp(min=1)
        matches = torch.stack([best, usual, second, best * second], -1)
        notes = F.relu(self.token(x) + self.match(matches))
        strongest = (notes[:, None] * inside[..., None]).amax(2)
        return self.verdict(torch.cat([sides @ notes, strongest], 1).flatten(1))


class Network(nn.Module):
    def __init__(self, weights: Weights, aligning: bool) -> None:
        super().__init__()
        self.weights = weights
        width = weights["classifier.weight"].shape[1]
        self.layers = nn.ModuleList(
            Layer(weights, n, RANK if n >= FIRST_ADAPTED else 0) for n in range(EXITS[-1])
        )
        self.marks = nn.Parameter(torch.zeros(4, width))
        self.pooler = Linear(weights, "pooler.dense", 0)
        self.exits = nn.ModuleDict({str(n): nn.Linear(3 * width, len(CLASSES)) for n in EXITS})
        for parameter in self.exits.parameters():
            nn.init.zeros_(parameter)
        # The last head starts from the base model's entailment, neutral and contradiction.
        entails, neutral, contradicts = weights["classifier.weight"].float()
        between = (entails + neutral) / 2
        start = torch.stack([entails, entails, between, (contradicts + between) / 2, neutral])
        self.exits[str(EXITS[-1])].weight.data[:, :width] = start / 2
        self.alignments = nn.ModuleDict({str(n): Alignment(width) for n in ALIGNING if aligning})

    def forward(self, batch: tokens.Batch, noise: torch.Generator | None = None) -> Tensor:
        """Logits by pair, exit and class."""
        ids, marks, sides, padding = map(torch.from_numpy, batch)
        words = self.weights["deberta.embeddings.word_embeddings.weight"][ids]
        x = normalise(words, self.weights, "deberta.embeddings")
        logits = []
        for number, layer in enumerate(self.layers):
            if number == FIRST_ADAPTED:
                x = x + F.one_hot(marks, 4).float() @ self.marks
            x = layer(x, padding, noise if number >= FIRST_ADAPTED else None)
            if (name := str(number + 1)) in self.exits:
                summary = [F.gelu(self.pooler(x[:, 0])), (sides @ x).flatten(1)]
                logits.append(self.exits[name](torch.cat(summary, 1)))
                if name in self.alignments:
                    logits[-1] = logits[-1] + self.alignments[name](x, sides)
        return torch.stack(logits, 1)
