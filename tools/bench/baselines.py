"""The simpler judges that `local` is measured against.

`python -m tools.bench.baselines` prints the thresholds that are best on the dev split.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from meditate.core.judge.local.embedder import LocalEmbedder
from meditate.core.judge.local.network import Floats
from meditate.core.judge.protocols import DISTINCT, Question, Relation, Verdict
from tools.bench import stock
from tools.train import claims

OVERLAP = 0.95
"""ShadowFrog's own rule."""
COSINE = 0.527
ENTAILMENT = 0.259
CONTRADICTION = 0.956


def overlap(a: str, b: str) -> float:
    first, second = (set(re.findall(r"\w+", text.lower())) for text in (a, b))
    return len(first & second) / max(len(first), len(second), 1)


def cosines(pairs: Sequence[Question | claims.Pair]) -> list[float]:
    texts = sorted({text for pair in pairs for text in (pair.a, pair.b)})
    vectors = dict(zip(texts, LocalEmbedder().embed(texts), strict=True))
    return [float(vectors[pair.a] @ vectors[pair.b]) for pair in pairs]


class StockComparer:
    version = "stock"

    def __init__(self, load: Callable[[], stock.Model] = stock.on_our_graph) -> None:
        self._load = load

    def accepts(self, text: str) -> bool:
        return True

    def close(self) -> None:
        """It has no process to end."""

    def chances(self, questions: Sequence[Question | claims.Pair]) -> Floats:
        return stock.chances(self._load(), questions)

    def compare(self, questions: Sequence[Question]) -> Iterator[tuple[int, Verdict]]:
        for index, (ab, ba) in enumerate(self.chances(questions).swapaxes(0, 1).tolist()):
            if min(ab[0], ba[0]) >= ENTAILMENT:
                yield index, Verdict(Relation.SAME, min(ab[0], ba[0]))
            elif max(ab[0], ba[0]) >= ENTAILMENT:
                contains = Verdict(Relation.A_CONTAINS_B, max(ab[0], ba[0]))
                yield index, contains if ab[0] > ba[0] else contains.flipped()
            elif min(ab[2], ba[2]) >= CONTRADICTION:
                yield index, Verdict(Relation.CONFLICT, min(ab[2], ba[2]))
            else:
                yield index, DISTINCT


def best_threshold(scores: Sequence[float] | Floats, labels: Sequence[bool]) -> float:
    order = np.argsort(scores)[::-1]
    f1 = 2 * np.cumsum(np.array(labels)[order]) / (np.arange(len(order)) + 1 + sum(labels))
    return round(float(scores[order[f1.argmax()]]), 3)


def main() -> None:
    pairs = claims.pairs(claims.groups("dev"))
    merges, conflicts, _ = (
        [claims.outcome(p.relation) == o for p in pairs] for o in claims.Outcome
    )
    chances = StockComparer().chances(pairs)
    print("COSINE =", best_threshold(cosines(pairs), merges))
    print("ENTAILMENT =", best_threshold(chances[..., 0].max(0), merges))
    print("CONTRADICTION =", best_threshold(chances[..., 2].min(0), conflicts))


if __name__ == "__main__":
    main()
