"""What the network is shown, round by round."""

from __future__ import annotations

import random
from functools import cache
from itertools import chain
from typing import NamedTuple

import torch
from safetensors.torch import load_file

from meditate.core.judge.local import layout, models, tokens
from meditate.core.judge.protocols import Relation
from tools.bench.baselines import cosines
from tools.train import claims, fit
from tools.train.network import Network, Weights

LONGER_FIRST = 0.75
"""The judge reads the longer text first, so that is the order most often practised."""
WARM_UP = 0.08
CERTAIN = torch.eye(len(layout.CLASSES))
ERRORS = "errors"
"""Beside the weights, a round's result holds the last error on each example so far."""


class Round(NamedTuple):
    fresh: tuple[str, ...]
    """The sets of claims that it is the first to show."""
    again: int
    """How many earlier examples it repeats; the more wrong the network was, the likelier."""
    first_rate: float
    last_rate: float
    aligning: bool = False
    """Whether the alignment heads learn too. They wait until the layers have nearly settled."""
    at_random: int = 0
    """How many earlier examples it repeats whatever their error, so that nothing is unlearned."""
    padded: int = 0
    """How many it repeats with unrelated claims added to one side, as in a long entry."""
    kept: float = 1
    """The share of its change to the weights that stays: less, where it would unlearn."""

    def rate(self, done: float) -> float:
        return min(done / WARM_UP, 1) * (self.first_rate * (1 - done) + self.last_rate * done)


ROUNDS = (
    Round(("train", "contrasts"), 0, 5e-4, 4e-4),
    Round(("practice/1",), 0, 4e-4, 3.5e-4),
    Round(("practice/2",), 0, 3.5e-4, 2.8e-4),
    Round(("practice/3",), 0, 2.8e-4, 1.8e-4, aligning=True),
    Round(("practice/4", "train"), 1500, 1.8e-4, 0, aligning=True),
    Round(("restated",), 0, 1.5e-4, 0, aligning=True, at_random=1800, padded=300, kept=0.5),
)


@cache
def _reader() -> tokens.Reader:
    return tokens.Reader(str(models.COMPARER_TOKENIZER.path))


@cache
def read(text: str) -> tokens.Tokens:
    return _reader()(text)


def network(fitted: Weights, aligning: bool = True) -> Network:
    torch.manual_seed(0)
    built = Network(load_file(models.COMPARER_WEIGHTS.path), aligning)
    built.load_state_dict({name: fitted.get(name, new) for name, new in built.state_dict().items()})
    return built


def worth_showing(name: str) -> list[claims.Pair]:
    """Each related pair, and as many distinct ones: the near misses, then mostly close ones."""
    groups, chance = claims.groups(name), random.Random(name)
    pairs, near = claims.pairs(groups), claims.near_misses(groups)
    related = [pair for pair in pairs if pair.relation is not Relation.DISTINCT]
    taken = {*related, *near}
    others = [pair for pair in pairs if pair not in taken]
    turns = [chance.expovariate(max(cosine, 0.1) ** 3) for cosine in cosines(others)]
    closest = sorted(range(len(others)), key=turns.__getitem__)
    return related + (near + [others[index] for index in closest])[: len(related)]


def examples(rounds: tuple[Round, ...]) -> list[fit.Example]:
    return [
        fit.Example(read(pair.a), read(pair.b), CERTAIN[layout.CLASSES.index(pair.relation)])
        for each in rounds
        for name in each.fresh
        for pair in worth_showing(name)
    ]


def pad(example: fit.Example, others: list[fit.Example], chance: random.Random) -> fit.Example:
    """The text that says more stays so, and the same claim becomes a contained one."""
    a, b, relation = example.a, example.b, layout.CLASSES[int(example.target.argmax())]
    if relation is Relation.B_CONTAINS_A:
        a, b = b, a
    if relation in (Relation.SAME, Relation.B_CONTAINS_A):
        relation = Relation.A_CONTAINS_B
    parts = [a, *(other.a for other in chance.sample(others, chance.choice([1, 1, 2, 3, 6])))]
    chance.shuffle(parts)
    return fit.Example(tuple(chain(*parts)), b, CERTAIN[layout.CLASSES.index(relation)])


def play(number: int, before: Weights) -> Weights:
    this, chance = ROUNDS[number], random.Random(number)
    earlier, fresh = examples(ROUNDS[:number]), examples((this,))
    for example, error in zip(earlier, before[ERRORS].tolist() if before else [], strict=True):
        example.error = error
    again = sorted(earlier, key=lambda e: chance.expovariate(0.03 + e.error))[: this.again]
    again += chance.sample(earlier, this.at_random)
    again += [pad(example, earlier, chance) for example in chance.sample(earlier, this.padded)]
    for example in fresh + again:
        example.turn(longer_first=chance.random() < LONGER_FIRST)
    learner = network(before, this.aligning)
    start = {name: tensor.clone() for name, tensor in learner.state_dict().items()}
    fit.fit(learner, fresh + again, this.rate, chance)
    fitted = {name: start[name].lerp(end, this.kept) for name, end in learner.state_dict().items()}
    return fitted | {ERRORS: torch.tensor([e.error for e in earlier + fresh])}
