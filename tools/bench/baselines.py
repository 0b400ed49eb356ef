"""The simpler judges that `local` is measured against.

`python -m tools.bench.baselines` prints the thresholds that are best on the dev split.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from meditate.core.judge.local import cascade, models, runtime, tokens
from meditate.core.judge.local.embedder import LocalEmbedder
from meditate.core.judge.local.layout import LAYERS
from meditate.core.judge.local.network import Floats, Network, softmax
from meditate.core.judge.protocols import DISTINCT, Question, Relation, Verdict
from tools.train import claims

STOCK_GRAPH = Path(__file__).with_name("stock-layer.onnx")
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
    """DeBERTa-v3-base as published, in 32 bits, on every pair in both directions.

    It has the same graph, batching and threads as `local`, so it is quicker than a plain export.
    """

    version = "stock"

    def accepts(self, text: str) -> bool:
        return True

    def close(self) -> None:
        """It has no process to end."""

    def chances(self, questions: Sequence[Question | claims.Pair]) -> Floats:
        """Entailment, neutral and contradiction, by direction and question."""
        pool, read = runtime.threads(), tokens.Reader(str(models.COMPARER_TOKENIZER.path))
        network = Network({}, pool, STOCK_GRAPH)
        weight, bias = network.base("classifier.weight"), network.base("classifier.bias")
        half = tokens.WINDOW // 2 - 2
        forward = [(read(q.a)[:half], read(q.b)[:half]) for q in questions]
        pairs = dict(enumerate(forward + [(b, a) for a, b in forward]))
        found = np.empty((len(pairs), 3), np.float32)

        def fill(batch: list[int]) -> None:
            ids, _, _, padding = tokens.batch([pairs[i] for i in batch])
            x = network.run(range(LAYERS), network.embed(ids), padding)
            found[batch] = softmax(network.pooled(x) @ weight.T + bias)

        list(pool.map(fill, cascade.batches(pairs)))
        return found.reshape(2, -1, 3)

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
