"""Choosing the pairs worth comparing. Their number grows linearly with the entries."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from meditate.core.judge.protocols import Embedder
from meditate.core.judge.rules import skeleton, tokens
from meditate.core.text import content_words

if TYPE_CHECKING:
    from meditate.core.judge.protocols import Vectors

Pair = tuple[int, int]

_ALIKE_NEIGHBOURS = 6
_CONTAINER_WINDOW = 24
_NEAR_PARTNERS = 6
_FAR_PARTNERS = 3
_CANDIDATES = 24
_MOST_LINKED = 200
_RARE_WORD_USES = 3
_RARE_WORD_FLOOR = 0.2
_CELLS_AT_ONCE = 4_000_000


def literal_pairs(texts: Sequence[str]) -> Iterator[Pair]:
    """Pairs that the rules may have a verdict on. Texts of one place must stand together."""
    joined: list[str] = []
    equal: dict[str, list[int]] = defaultdict(list)
    alike: dict[int, list[int]] = defaultdict(list)
    uses: dict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        parts = tokens(text)
        joined.append(f" {' '.join(parts)} ")
        equal[joined[index]].append(index)
        alike[hash(skeleton(parts))].append(index)
        for token in set(parts):
            uses[token].append(index)
    for bucket in (*equal.values(), *alike.values()):
        for position, index in enumerate(bucket[:-1]):
            following = bucket[position + 1 : position + 1 + _ALIKE_NEIGHBOURS]
            yield from ((index, other) for other in following)
    for index, text in enumerate(joined):
        # Whatever contains a text also has its rarest word.
        holders: list[int] = min((uses[token] for token in text.split()), key=len, default=[])
        middle = bisect_left(holders, index)
        for other in holders[max(middle - _CONTAINER_WINDOW, 0) : middle + _CONTAINER_WINDOW]:
            if len(joined[other]) > len(text) and text in joined[other]:
                yield min(index, other), max(index, other)


Shortlist = tuple[int, int, list[tuple[float, int]]]
"""An entry, how many partners it may take, and the candidates with their cosines, best first."""


def shortlists(
    texts: Sequence[str],
    vectors: Vectors,
    places: Sequence[int],
    related: Sequence[Sequence[int]],
    embedder: Embedder,
    rare_words_anywhere: bool,
) -> Iterator[Shortlist]:
    """Each entry's closest in its own place, elsewhere, where it refers, and by a rare word."""
    import numpy as np

    def ranked(index: int, others: Iterable[int], limit: int, floor: float) -> Shortlist:
        others = [other for other in others if other != index]
        cosines = (vectors[others] @ vectors[index]).tolist() if others else []
        close = [(round(c, 4), o) for c, o in zip(cosines, others, strict=True) if c >= floor]
        return index, limit, sorted(close, reverse=True)[:_CANDIDATES]

    members: dict[int, list[int]] = defaultdict(list)
    for index, place in enumerate(places):
        members[place].append(index)
    for group in members.values():
        if len(group) > 1:
            for index, closest in zip(group, _closest(vectors[group], None), strict=True):
                yield ranked(index, (group[o] for o in closest), _NEAR_PARTNERS, embedder.near)
    if len(members) > 1:
        for index, closest in enumerate(_closest(vectors, np.array(places, dtype=np.float32))):
            elsewhere = (other for other in closest if places[other] != places[index])
            yield ranked(index, elsewhere, _FAR_PARTNERS, embedder.far)
    for index, named in enumerate(related):
        linked = (other for place in named for other in members[place][:_MOST_LINKED])
        yield ranked(index, linked, _FAR_PARTNERS, (embedder.near + embedder.far) / 2)
    for index, sharing in _sharing_a_rare_word(texts).items():
        allowed = (o for o in sharing if rare_words_anywhere or places[o] == places[index])
        yield ranked(index, allowed, 1, _RARE_WORD_FLOOR)


def likeliest_first(lists: Iterable[Shortlist], wanted: Callable[[int, int], bool]) -> list[Pair]:
    """The pairs to judge. An entry's pairs stay together, so that its group completes early."""
    cosines: dict[Pair, float] = {}
    for index, limit, candidates in lists:
        pairs = (((min(index, o), max(index, o)), cosine) for cosine, o in candidates)
        cosines.update(islice((item for item in pairs if wanted(*item[0])), limit))
    best: dict[int, float] = {}
    for pair in sorted(cosines, key=cosines.__getitem__):
        best.update(dict.fromkeys(pair, cosines[pair]))
    return sorted(cosines, key=lambda pair: (-max(best[pair[0]], best[pair[1]]), pair))


def _closest(vectors: Vectors, places: Vectors | None) -> Iterator[list[int]]:
    """For each vector, the nearest ones; with `places`, those of other places come first."""
    import numpy as np

    count = len(vectors)
    rows = max(_CELLS_AT_ONCE // count, 1)
    for start in range(0, count, rows):
        cosines = vectors[start : start + rows] @ vectors.T
        if places is not None:
            cosines[places[start : start + rows, None] == places[None, :]] = -2
        kept = min(_CANDIDATES, count)
        yield from np.argpartition(cosines, count - kept, axis=1)[:, count - kept :].tolist()


def _sharing_a_rare_word(texts: Sequence[str]) -> dict[int, list[int]]:
    uses: dict[str, list[int]] = defaultdict(list)
    for index, text in enumerate(texts):
        for word in content_words(text):
            if len(word) > 3:
                uses[word].append(index)
    sharing: dict[int, set[int]] = defaultdict(set)
    for holders in uses.values():
        if 1 < len(holders) <= _RARE_WORD_USES:
            for index in holders:
                sharing[index].update(holders)
    return {index: sorted(others) for index, others in sorted(sharing.items())}
