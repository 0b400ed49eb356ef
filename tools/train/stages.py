"""The teacher learns from the labels; the shipped network learns from both."""

from __future__ import annotations

import random
from functools import cache
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from meditate.core.judge.local import layout, models, tokens
from tools.bench.baselines import cosines
from tools.train import claims, fit, variants
from tools.train.network import Network, Shape, Weights

TEACHER_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
TEACHER_REVISION = "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7"
TEACHER = Shape(rank=16, first_adapted=10, exits=(24,))
STUDENT = Shape(rank=16, first_adapted=layout.FIRST_ADAPTED, exits=layout.EXITS)


@cache
def _reader() -> tokens.Reader:
    return tokens.Reader(str(models.COMPARER_TOKENIZER.path))  # the teacher's is the same


@cache
def read(text: str) -> tokens.Tokens:
    return _reader()(text)


def network(shape: Shape, fitted: Weights | None = None) -> Network:
    base = models.COMPARER_WEIGHTS.path
    if shape is TEACHER:
        base = Path(hf_hub_download(TEACHER_MODEL, "model.safetensors", revision=TEACHER_REVISION))
    torch.manual_seed(0)
    built = Network(load_file(base), shape)
    if fitted:
        built.load_state_dict(fitted)
    return built


def adapters(of: Network) -> Weights:
    return {name: tensor.half() for name, tensor in of.state_dict().items()}


def labelled(groups: list[claims.Group], chance: random.Random) -> list[fit.Example]:
    pairs, certain = claims.pairs(groups), torch.eye(len(layout.CLASSES))
    examples = [
        fit.Example(
            read(p.a), read(p.b), certain[layout.CLASSES.index(p.relation)], max(cosine, 0.1) ** 2
        )
        for p, cosine in zip(pairs, cosines(pairs), strict=True)
    ]
    for example in chance.sample(examples, len(examples) // 2):
        example.flip()
    return examples


def teach() -> Weights:
    chance = random.Random(1)
    teacher, examples = network(TEACHER), labelled(claims.groups("train"), chance)
    fit.fit(teacher, [lambda: fit.draw(examples, 1.1, chance)] * 2, rate=6e-4)
    return adapters(teacher)


def label(teacher: Weights) -> Weights:
    """The teacher's chances for each of the variants, read with the longer text first."""
    return {"chances": fit.predict(network(TEACHER, teacher), _variant_tokens())}


def _variant_tokens() -> list[tuple[tokens.Tokens, tokens.Tokens]]:
    pairs = [(read(a), read(b)) for a, b in variants.variants()]
    return [(a, b) if len(a) >= len(b) else (b, a) for a, b in pairs]


def learn(taught: Weights) -> Weights:
    chance = random.Random(3)
    student = network(STUDENT)
    examples = labelled(claims.groups("train") + claims.groups("contrasts"), chance)
    extra = [
        fit.Example(a, b, target, 1.0)
        for (a, b), target in zip(_variant_tokens(), taught["chances"], strict=True)
    ]
    for example in chance.sample(extra, len(extra) // 2):
        example.flip()
    chance.shuffle(extra)
    epochs = [lambda n=n: fit.draw(examples, 1.4, chance) + extra[n::2] for n in range(2)]
    fit.fit(student, epochs, rate=1e-3)
    return adapters(student)
