"""Verdicts scored against the labels, pair by pair."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from meditate.core.judge.protocols import Verdict
from tools.train.claims import Outcome, Pair, outcome


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float

    def __str__(self) -> str:
        return f"{self.f1:.2f} ({self.precision:.2f}, {self.recall:.2f})"


class Quality(NamedTuple):
    merge: Score
    conflict: Score
    conflicts_merged: float


def quality(pairs: Sequence[Pair], verdicts: Sequence[Verdict]) -> Quality:
    labels, said = [outcome(p.relation) for p in pairs], [outcome(v.relation) for v in verdicts]
    both = Counter(zip(labels, said, strict=True))

    def score(of: Outcome) -> Score:
        right, labelled, reported = both[of, of], labels.count(of), said.count(of)
        return Score(2 * right / (labelled + reported), right / max(reported, 1), right / labelled)

    merged = both[Outcome.CONFLICT, Outcome.MERGE] / labels.count(Outcome.CONFLICT)
    return Quality(score(Outcome.MERGE), score(Outcome.CONFLICT), merged)


def calibration(
    pairs: Sequence[Pair], verdicts: Sequence[Verdict]
) -> Iterator[tuple[str, int, float, float]]:
    """For each band of confidence: its findings, their mean confidence, and the share right."""
    findings = [
        (verdict.confidence, outcome(verdict.relation) is outcome(pair.relation))
        for pair, verdict in zip(pairs, verdicts, strict=True)
        if outcome(verdict.relation) is not Outcome.DISTINCT
    ]
    for low, high in pairwise((0.0, 0.7, 0.8, 0.9, 1.0)):
        if band := [finding for finding in findings if low < finding[0] <= high]:
            said, right = zip(*band, strict=True)
            yield f"{low} to {high}", len(band), fmean(said), fmean(right)
