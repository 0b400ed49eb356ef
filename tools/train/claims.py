"""The labelled claims, as pairs, split by source."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from enum import IntEnum
from itertools import combinations
from pathlib import Path
from typing import Any

from meditate.core.judge.protocols import Relation

DATA = Path(__file__).parents[1] / "data"
Group = dict[str, Any]


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    relation: Relation
    group: str


class Outcome(IntEnum):
    """What a reviewer is shown, whatever the kind of merge."""

    MERGE = 0
    CONFLICT = 1
    DISTINCT = 2


def outcome(relation: Relation) -> Outcome:
    return Outcome.__members__.get(relation.name, Outcome.MERGE)


def split_of(package: str) -> str:
    """A source's split depends on its name alone, so adding data moves nothing."""
    bucket = int(hashlib.sha256(package.encode()).hexdigest(), 16) % 100
    return "test" if bucket < 12 else "dev" if bucket < 24 else "train"


def read(path: Path) -> list[Group]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def groups(split: str) -> list[Group]:
    """`train`, `dev` or `test`; `apart`, written separately; or the name of another file."""
    if split in ("contrasts", "restated", "restated-dev") or split.startswith("practice/"):
        return read(DATA / f"{split}.jsonl")
    if split == "apart":
        return read(DATA / "claims-apart.jsonl")
    everything = (g for path in sorted(DATA.glob("claims/*.jsonl")) for g in read(path))
    return [group for group in everything if split_of(group["package"]) == split]


def relations(group: Group) -> dict[tuple[int, int], Relation]:
    """The relation of each labelled pair of a group, the lower index first."""
    every = combinations(range(len(group["claims"])), 2)
    labelled = [(a, b) for a, b in every if a == 0 or not group.get("anchored")]
    found = dict.fromkeys(labelled, Relation.DISTINCT)
    for relation in group["relations"]:
        a, b = relation["a"], relation["b"]
        found[min(a, b), max(a, b)] = {
            "duplicate": Relation.SAME,
            "subsumes": Relation.A_CONTAINS_B if a < b else Relation.B_CONTAINS_A,
            "conflict": Relation.CONFLICT,
        }[relation["label"]]
    return found


def pairs(of: list[Group]) -> list[Pair]:
    return [
        Pair(group["claims"][a], group["claims"][b], relation, group["id"])
        for group in of
        for (a, b), relation in relations(group).items()
    ]


def near_misses(of: list[Group]) -> list[Pair]:
    """The distinct pairs that were written to look related."""
    return [
        Pair(group["claims"][a], group["claims"][b], Relation.DISTINCT, group["id"])
        for group in of
        for a, b in group.get("near", ())
    ]
