"""The heads that give an opinion on a pair from its tokens' states after some of the layers."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from meditate.core.judge.local.layout import ALIGNING
from meditate.core.judge.local.network import Floats, Network, softmax


def chances(network: Network, layers: int, x: Floats, sides: Floats) -> Floats:
    fitted = network.fitted
    summary = np.hstack([network.pooled(x), (sides @ x).reshape(len(x), -1)])
    logits = _linear(fitted, f"exits.{layers}", summary)
    if layers in ALIGNING:
        logits += _alignment(fitted, f"alignments.{layers}", x, sides)
    return softmax(logits)


def _linear(fitted: Mapping[str, Floats], name: str, x: Floats) -> Floats:
    y: Floats = x.reshape(-1, x.shape[-1]) @ fitted[f"{name}.weight"].T + fitted[f"{name}.bias"]
    return y.reshape(*x.shape[:-1], -1)


def _alignment(fitted: Mapping[str, Floats], name: str, x: Floats, sides: Floats) -> Floats:
    """How well each token is matched in the other text: low layers have not summed that up yet."""
    shares, inside = sides.mean(1, keepdims=True), sides > 0
    x = x - shares @ x
    x *= 1 / np.sqrt(shares @ (x * x) + 1e-4)
    products = x @ x.swapaxes(1, 2)
    sizes = np.sqrt(products.diagonal(axis1=1, axis2=2) + 1e-4)
    across = inside[:, 0, :, None] & inside[:, 1, None]
    across = across | across.swapaxes(1, 2)
    cosines = products / (sizes[..., None] * sizes[:, None]) * across
    best, second = 4 * cosines.max(-1), inside[:, 1].astype(np.float32)
    usual = 8 * cosines.sum(-1) / np.maximum(across.sum(-1, dtype=np.float32), 1)
    matches = np.stack([best, usual, second, best * second], -1)
    notes = _linear(fitted, f"{name}.token", x) + _linear(fitted, f"{name}.match", matches)
    notes = np.maximum(notes, 0)
    strongest = (notes[:, None] * inside[..., None]).max(2)
    pooled = np.concatenate([sides @ notes, strongest], 1).reshape(len(x), -1)
    return _linear(fitted, f"{name}.verdict", pooled)
