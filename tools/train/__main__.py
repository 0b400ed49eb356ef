"""Trains the local judge and writes its artefact: `python -m tools.train`."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save

from meditate.core.judge.local import layout, models, tokens
from meditate.core.judge.local.embedder import LocalEmbedder
from tools.train import calibrate, claims, damping, fit, graph
from tools.train.network import Network

EPOCHS = 4


def cosines(pairs: list[claims.Pair]) -> list[float]:
    texts = sorted({text for pair in pairs for text in (pair.a, pair.b)})
    vectors = dict(zip(texts, LocalEmbedder().embed(texts), strict=True))
    return [float(vectors[pair.a] @ vectors[pair.b]) for pair in pairs]


def export(fitted: dict[str, torch.Tensor], train: list[claims.Pair]) -> None:
    network = Network(load_file(models.COMPARER_WEIGHTS.path), fit.RANK)
    network.load_state_dict(fitted)
    read = tokens.Reader(str(models.COMPARER_TOKENIZER.path))
    sample = [tokens.batch([(read(p.a), read(p.b))]) for p in train[:: len(train) // 200]]
    layout.ARTEFACT.mkdir(exist_ok=True)
    layout.ADAPTERS.write_bytes(save(fitted | damping.dampings(network, sample)))
    graph.write(layout.LAYER_GRAPH, quantised=True)
    dev = claims.pairs(claims.groups("dev"))
    asked = [p for p, cosine in zip(dev, cosines(dev), strict=True) if cosine >= LocalEmbedder.near]
    decision = json.dumps(asdict(calibrate.calibrate(layout.ADAPTERS, asked)), indent=2)
    layout.DECISION.write_text(decision + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fitted", type=Path, help="skip the fit, and export these adapters")
    given = parser.parse_args().fitted
    torch.set_num_threads(1)
    models.download(lambda done, total: None)
    train = claims.pairs(claims.groups("train"))
    if given:
        fitted = {k: v for k, v in load_file(given).items() if not k.endswith(".damping")}
    else:
        *_, network = fit.fit(train, cosines(train), EPOCHS)
        fitted = {name: tensor.half() for name, tensor in network.state_dict().items()}
    export(fitted, train)


if __name__ == "__main__":
    main()
