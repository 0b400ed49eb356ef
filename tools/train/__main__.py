"""Trains the local judge and writes its artefact: `python -m tools.train`."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save

from meditate.core.judge.local import layout, models, tokens
from meditate.core.judge.local.embedder import LocalEmbedder
from tools.bench.baselines import STOCK_GRAPH, cosines
from tools.train import calibrate, claims, damping, graph, stages
from tools.train.network import Weights


def kept(path: Path, stage: Callable[[], Weights]) -> Weights:
    if not path.exists():
        print(f"Making {path}", flush=True)
        path.write_bytes(save(stage()))
    return load_file(path)


def export(fitted: Weights) -> None:
    train, dev = (claims.pairs(claims.groups(split)) for split in ("train", "dev"))
    sample = [tokens.batch([(stages.read(p.a), stages.read(p.b))]) for p in train[::40]]
    dampings = damping.dampings(stages.network(stages.STUDENT, fitted), sample)
    layout.ADAPTERS.write_bytes(save(fitted | dampings))
    graph.write(layout.LAYER_GRAPH, quantised=True)
    graph.write(STOCK_GRAPH, quantised=False)
    asked = [p for p, cosine in zip(dev, cosines(dev), strict=True) if cosine >= LocalEmbedder.near]
    decision = json.dumps(asdict(calibrate.calibrate(layout.ADAPTERS, asked)), indent=2)
    layout.DECISION.write_text(decision + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("build/train"),
        help="where each stage leaves its result; a stage whose result is there is not run again",
    )
    work = parser.parse_args().work
    work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    models.download(lambda done, total: None)
    teacher = kept(work / "teacher.safetensors", stages.teach)
    taught = kept(work / "taught.safetensors", lambda: stages.label(teacher))
    export(kept(work / "student.safetensors", lambda: stages.learn(taught)))


if __name__ == "__main__":
    main()
