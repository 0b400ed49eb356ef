"""DeBERTa-v3 on ONNX Runtime, a layer at a time, so that a pair can leave early."""

from __future__ import annotations

import math
import threading
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from meditate.core.judge.local import models, runtime, tokens
from meditate.core.judge.local.checkpoint import Checkpoint
from meditate.core.judge.local.layout import EPSILON, HEAD_WIDTH, LAYER_GRAPH, LAYERS, MATRICES

Floats = NDArray[np.float32]

PRODUCTS = {
    "attend": ("query", "key", "value"),
    "mix": ("mix",),
    "widen": ("widen",),
    "narrow": ("narrow",),
}
"""The graph's four products, and the matrices that each one joins."""
CACHED_ROWS = 64
"""So many rows of a matrix stay in the processor's cache while they are quantised."""
LOADING_AT_ONCE = 4
"""A layer needs some 100 MB while it loads."""


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return cast(Floats, powers / powers.sum(-1, keepdims=True))


def _gelu(x: Floats) -> Floats:
    inner = math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)
    return cast(Floats, x * (1 + np.tanh(inner)) / 2)


def _quantise(matrix: Floats, bias: Floats, damping: Floats) -> dict[str, NDArray[Any]]:
    """The graph multiplies its input by `damping`, and the matrix makes up for it.

    The few channels that are too loud for 8 bits have a damping of nought, and go round.
    """
    loud = np.flatnonzero(damping == 0).astype(np.int64)
    exact = np.vstack([matrix[:, loud].T, bias])
    makeup = 1 / np.where(damping == 0, np.inf, damping)
    scale, weight = np.empty(len(matrix), np.float32), np.empty(matrix.T.shape, np.int8)
    for start in range(0, len(matrix), CACHED_ROWS):
        rows = slice(start, start + CACHED_ROWS)
        block = matrix[rows] * makeup
        scale[rows] = np.maximum(np.abs(block).max(1), 1e-12) / 127
        block *= 1 / scale[rows, None]
        weight[:, rows] = np.rint(block, out=block).astype(np.int8).T
    return {"damping": damping, "loud": loud, "exact": exact, "scale": scale, "weight": weight}


class Network:
    """The base model, plus whatever `fitted` holds: adapters, and dampings for 8-bit products."""

    def __init__(
        self,
        fitted: Mapping[str, NDArray[Any]],
        pool: Executor,
        graph: Path = LAYER_GRAPH,
        weights: Path | None = None,
        layers: int = LAYERS,
    ) -> None:
        self.fitted = {name: tensor.astype(np.float32) for name, tensor in fitted.items()}
        self._base = Checkpoint(weights or models.COMPARER_WEIGHTS.path)
        table = self.base("deberta.encoder.rel_embeddings.weight")
        self._positions = self._normalise(table, "deberta.encoder")
        self._pooler = self.base("pooler.dense.weight").T, self.base("pooler.dense.bias")
        room = threading.Semaphore(LOADING_AT_ONCE)

        def load(number: int) -> Any:
            with room:
                return runtime.session(graph, self._weights(number))

        self._layers = list(pool.map(load, range(layers)))

    def base(self, name: str) -> Floats:
        return self._base.tensor(name).astype(np.float32)

    def embed(self, ids: tokens.Integers) -> Floats:
        used, places = np.unique(ids, return_inverse=True)
        rows = self._base.rows("deberta.embeddings.word_embeddings.weight", used.tolist())
        words = self._normalise(rows.astype(np.float32), "deberta.embeddings")
        return words.take(places.reshape(ids.shape), 0)

    def run(self, layers: range, x: Floats, padding: Floats) -> Floats:
        rows = tokens.position_rows(x.shape[1])
        inputs = {
            "padding": padding[:, None],
            # The first of either is a filler that makes their number even.
            "rising": np.append(0, rows),
            "falling": np.append(0, rows[::-1]),
            "middles": np.full(padding.size, 128, np.uint8),
        }
        for number in layers:
            (x,) = self._layers[number].run(None, {"x": x, **inputs})
        return x

    def pooled(self, x: Floats) -> Floats:
        weight, bias = self._pooler
        return _gelu(x[:, 0] @ weight + bias)

    def _normalise(self, x: Floats, name: str) -> Floats:
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + EPSILON)
        scale, shift = (self.base(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return cast(Floats, x * scale + shift)

    def _weights(self, number: int) -> dict[str, NDArray[Any]]:
        layer, ours = f"deberta.encoder.layer.{number}", f"layers.{number}"
        matrices = {m: self.base(f"{layer}.{name}.weight") for m, name in MATRICES.items()}
        biases = {m: self.base(f"{layer}.{name}.bias") for m, name in MATRICES.items()}
        weights: dict[str, NDArray[Any]] = {}
        for name, part in ("mixed", "attention.output"), ("fed", "output"):
            weights[f"{name}.scale"] = self.base(f"{layer}.{part}.LayerNorm.weight")
            weights[f"{name}.shift"] = self.base(f"{layer}.{part}.LayerNorm.bias")
        # Before the adapters are added: they act on content only.
        for name, m in ("position_queries", "query"), ("position_keys", "key"):
            projected = self._positions @ matrices[m].T + biases[m]
            weights[name] = projected.reshape(len(projected), -1, HEAD_WIDTH).swapaxes(0, 1)
        for m, matrix in matrices.items():
            if f"{ours}.{m}.up" in self.fitted:
                matrix += self.fitted[f"{ours}.{m}.up"] @ self.fitted[f"{ours}.{m}.down"]
        for name, parts in PRODUCTS.items():
            joined = np.concatenate([matrices.pop(m) for m in parts])
            damping = self.fitted.get(f"{ours}.{parts[0]}.damping")
            bias = np.concatenate([biases[m] for m in parts])
            product = {"weight": joined.T, "bias": bias}
            if damping is not None:
                product = _quantise(joined, bias, damping)
            weights |= {f"{name}.{key}": tensor for key, tensor in product.items()}
        return {name: np.ascontiguousarray(weight) for name, weight in weights.items()}
