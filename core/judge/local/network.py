"""DeBERTa-v3 on ONNX Runtime, a layer at a time, so that a pair can leave early."""

from __future__ import annotations

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from meditate.core.judge.local import models, runtime, tokens
from meditate.core.judge.local.layout import EPSILON, HEADS, LAYER_GRAPH, LAYERS, MATRICES, WIDTH

Floats = NDArray[np.float32]

PRODUCTS = {
    "attend": ("query", "key", "value"),
    "mix": ("mix",),
    "widen": ("widen",),
    "narrow": ("narrow",),
}
"""The graph's four products, and the matrices that each one joins."""


def softmax(logits: Floats) -> Floats:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return cast(Floats, powers / powers.sum(-1, keepdims=True))


def _gelu(x: Floats) -> Floats:
    inner = math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)
    return cast(Floats, x * (1 + np.tanh(inner)) / 2)


def _quantise(matrix: Floats, damping: Floats) -> dict[str, NDArray[Any]]:
    """The graph multiplies its input by `damping`, and the matrix makes up for it.

    The few channels that are too loud for 8 bits have a damping of nought, and go round.
    """
    loud = np.flatnonzero(damping == 0).astype(np.int64)
    exact = matrix[:, loud].T
    matrix /= np.where(damping == 0, np.inf, damping)
    scale = np.maximum(np.maximum(matrix.max(1), -matrix.min(1)), 1e-12) / 127
    matrix /= scale[:, None]
    weight = np.rint(matrix, out=matrix).astype(np.int8).T
    return {"damping": damping, "loud": loud, "exact": exact, "scale": scale, "weight": weight}


class Network:
    """The base model, plus whatever `fitted` holds: adapters, and dampings for 8-bit products."""

    def __init__(
        self, fitted: Mapping[str, NDArray[Any]], pool: Executor, graph: Path = LAYER_GRAPH
    ) -> None:
        self.fitted = {name: tensor.astype(np.float32) for name, tensor in fitted.items()}
        self._base: Any = cast(Any, safe_open)(models.COMPARER_WEIGHTS.path, "numpy")
        self._words = self._base.get_slice("deberta.embeddings.word_embeddings.weight")
        table = self.base("deberta.encoder.rel_embeddings.weight")
        self._positions = self._normalise(table, "deberta.encoder")
        self._pooler = self.base("pooler.dense.weight").T, self.base("pooler.dense.bias")
        self._layers = list(
            pool.map(lambda n: runtime.session(graph, self._weights(n)), range(LAYERS))
        )

    def base(self, name: str) -> Floats:
        return cast(Floats, self._base.get_tensor(name).astype(np.float32))

    def embed(self, ids: tokens.Integers) -> Floats:
        used, places = np.unique(ids, return_inverse=True)
        rows = np.concatenate([self._words[i : i + 1] for i in used.tolist()]).astype(np.float32)
        return self._normalise(rows, "deberta.embeddings").take(places.reshape(ids.shape), 0)

    def run(self, layers: range, x: Floats, padding: Floats) -> Floats:
        length = x.shape[1]
        steps = np.arange(length, dtype=np.int64)
        distance = steps[:, None] - steps + length - 1
        inputs = {
            "padding": padding[:, None, None],
            "rows": tokens.position_rows(length),
            "by_query": distance + steps[:, None] * (2 * length - 1),
            "by_key": distance + steps * (2 * length - 1),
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
            weights[name] = projected.reshape(-1, HEADS, WIDTH // HEADS).swapaxes(0, 1)
        for m, matrix in matrices.items():
            if f"{ours}.{m}.up" in self.fitted:
                matrix += self.fitted[f"{ours}.{m}.up"] @ self.fitted[f"{ours}.{m}.down"]
        for name, parts in PRODUCTS.items():
            joined = np.concatenate([matrices.pop(m) for m in parts])
            damping = self.fitted.get(f"{ours}.{parts[0]}.damping")
            product = {"weight": joined.T} if damping is None else _quantise(joined, damping)
            weights |= {f"{name}.{key}": tensor for key, tensor in product.items()}
            weights[f"{name}.bias"] = np.concatenate([biases[m] for m in parts])
        return {name: np.ascontiguousarray(weight) for name, weight in weights.items()}
