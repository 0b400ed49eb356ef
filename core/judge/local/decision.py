"""From the network's opinion to a verdict."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from meditate.core.judge.local.changes import ruled_out
from meditate.core.judge.local.layout import CLASSES, DECISION
from meditate.core.judge.local.network import Floats, softmax
from meditate.core.judge.protocols import Relation, Verdict

Thresholds = list[float]
"""A chance each for merge, conflict and distinct."""

REASONS = {
    Relation.SAME: "The same claim in different words.",
    Relation.A_CONTAINS_B: "One says all that the other says, and more.",
    Relation.B_CONTAINS_A: "One says all that the other says, and more.",
    Relation.CONFLICT: "The two cannot both hold.",
}


def coarse(chances: Floats) -> Floats:
    """The five classes as three: merge, conflict, distinct."""
    return np.concatenate([chances[..., :3].sum(-1, keepdims=True), chances[..., 3:]], -1)


def is_clear(chances: Floats, thresholds: Thresholds) -> bool:
    return bool((coarse(chances) > thresholds).any())


@dataclass(frozen=True)
class Decision:
    adapters: str
    """The SHA-256 of the adapters that the rest was fitted to."""
    leave: list[Thresholds]
    """At each early exit, the chances above which a pair goes no further."""
    sharpness: float
    bias: list[float]
    merge: float
    """The calibrated chance from which a merge is reported."""
    conflict: float
    sure: Thresholds
    """The calibrated chances above which one reading is enough."""
    doubt: float
    """The calibrated chance of a conflict from which no merge is offered: it would lose a side."""

    @classmethod
    def load(cls, path: Path = DECISION) -> Decision:
        return cls(**json.loads(path.read_text(encoding="utf-8")))

    def calibrated(self, chances: Floats) -> Floats:
        return softmax(
            self.sharpness * np.log(coarse(chances) + 1e-9) + np.array(self.bias, np.float32)
        )

    def is_sure(self, chances: Floats) -> bool:
        return bool((self.calibrated(chances) > self.sure).any())

    def verdict(self, a: str, b: str, chances: Floats) -> Verdict:
        merge, conflict, distinct = self.calibrated(chances).tolist()
        if conflict >= self.conflict and conflict > merge:
            return Verdict(Relation.CONFLICT, round(conflict, 3), REASONS[Relation.CONFLICT])
        if merge < self.merge or conflict >= self.doubt:
            return Verdict(Relation.DISTINCT, round(distinct, 3))
        if change := ruled_out(a, b):
            return Verdict(Relation.DISTINCT, 0.5, change)
        relation = CLASSES[int(chances[:3].argmax())]
        return Verdict(relation, round(merge, 3), REASONS[relation])
