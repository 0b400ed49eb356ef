"""Finds the loud channels of each product's input, which 8 bits could not hold beside the rest."""

from __future__ import annotations

import torch
from torch import Tensor

from meditate.core.judge.local import tokens
from meditate.core.judge.local.layout import LOUD
from meditate.core.judge.local.network import PRODUCTS
from tools.train.network import Linear, Network

STRENGTH = 0.5
"""How much of a channel's loudness moves into the matrix, as in SmoothQuant."""


def dampings(network: Network, batches: list[tokens.Batch]) -> dict[str, Tensor]:
    loudest: dict[Linear, Tensor] = {}

    def listen(module: Linear, inputs: tuple[Tensor]) -> None:
        heard = inputs[0].abs().amax((0, 1)).float()
        loudest[module] = torch.maximum(loudest.get(module, heard), heard)

    products = {
        f"layers.{number}.{parts[0]}.damping": [getattr(layer, part) for part in parts]
        for number, layer in enumerate(network.layers)
        for parts in PRODUCTS.values()
    }
    hooks = [parts[0].register_forward_pre_hook(listen) for parts in products.values()]
    with torch.no_grad():
        for batch in batches:
            network(batch)
    for hook in hooks:
        hook.remove()
    found = {}
    for name, parts in products.items():
        heard = loudest[parts[0]]
        heard = heard.clamp(min=heard.median() / 2)  # a channel that was quiet here may not stay so
        heaviest = torch.cat([part.weight for part in parts]).abs().amax(0).float()
        found[name] = heaviest ** (1 - STRENGTH) / heard**STRENGTH
        found[name][(heard * heaviest).topk(LOUD).indices] = 0
    return found
