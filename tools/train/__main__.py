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
from tools.bench import stock
from tools.bench.baselines import cosines
from tools.train import calibrate, claims, damping, graph, rounds
from tools.train.network import Weights


def train(work: Path) -> Weights:
    result: Weights = {}
    for number in range(len(rounds.ROUNDS)):
        path = work / f"round-{number + 1}.safetensors"
        if not path.exists():
            print(f"Making {path}", flush=True)
            path.write_bytes(save(rounds.play(number, result)))
        result = load_file(path)
    return {name: tensor.half() for name, tensor in result.items() if name != rounds.ERRORS}


def export(fitted: Weights) -> None:
    train, dev = (claims.pairs(claims.groups(split)) for split in ("train", "dev"))
    sample = [tokens.batch([(rounds.read(p.a), rounds.read(p.b))]) for p in train[::40]]
    dampings = damping.dampings(rounds.network(fitted), sample)
    layout.ADAPTERS.write_bytes(save(fitted | dampings))
    graph.write(layout.LAYER_GRAPH, layout.WIDTH, quantised=True)
    graph.write(stock.LAYER_GRAPH, stock.WIDTH, quantised=False)
    asked = [p for p, cosine in zip(dev, cosines(dev), strict=True) if cosine >= LocalEmbedder.near]
    decision = json.dumps(asdict(calibrate.calibrate(layout.ADAPTERS, asked)), indent=2)
    layout.DECISION.write_text(decision + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/train"),
        help="where each round leaves its result; a round whose result is there is not run again",
    )
    work = parser.parse_args().work
    work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    models.download(lambda done, total: None)
    export(train(work))


if __name__ == "__main__":
    main()
