"""From merging pairs to groups, each around the one entry that stays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from heapq import heapify, heappop, heappush

from meditate.core.entry import Entry
from meditate.core.judge.protocols import Relation
from meditate.core.matching.policy import Match, Policy


class Clusters:
    """The connected sets of entries that merges join."""

    def __init__(self) -> None:
        self._of: dict[Entry, list[Entry]] = {}
        self.matches: dict[Entry, list[Match]] = defaultdict(list)

    def add(self, match: Match) -> None:
        larger, smaller = (self._of.setdefault(entry, [entry]) for entry in match[:2])
        if larger is not smaller:
            if len(larger) < len(smaller):
                larger, smaller = smaller, larger
            larger += smaller
            self._of.update(dict.fromkeys(smaller, larger))
        for entry in match[:2]:
            self.matches[entry].append(match.seen_from(entry))

    def of(self, entry: Entry) -> list[Entry]:
        return self._of.get(entry, [])

    def all(self) -> list[list[Entry]]:
        return list({id(cluster): cluster for cluster in self._of.values()}.values())

    def take(self, cluster: list[Entry]) -> dict[Entry, list[Match]]:
        for entry in cluster:
            del self._of[entry]
        return {entry: self.matches.pop(entry) for entry in cluster}


def absorbable(matches: Iterable[Match], policy: Policy) -> list[Match]:
    """The matches whose B can go into their A."""
    return [
        match
        for match in matches
        if match.verdict.relation is not Relation.B_CONTAINS_A
        and policy.can_remove(match.b, match.a)
    ]


def best_keeper(cluster: list[Entry], clusters: Clusters, policy: Policy) -> Entry:
    """The entry most likely to say all that the others say."""

    def merit(entry: Entry) -> tuple[object, ...]:
        matches = clusters.matches[entry]
        takes_all = len(absorbable(matches, policy)) == len(matches)
        return takes_all, *policy.richness(entry), -entry.line

    return max(cluster, key=merit)


def stars(
    matches: Mapping[Entry, list[Match]], conflicts: Mapping[Entry, set[Entry]], policy: Policy
) -> Iterator[list[Match]]:
    """Groups in which each member was judged against the keeper and none conflicts with another.

    No entry is removed twice, and accepting every group never joins two conflicting entries.
    """
    entries = sorted(matches, key=lambda entry: (entry.key.path, entry.line))
    by_merit = sorted(entries, key=policy.richness, reverse=True)
    options = {entry: absorbable(matches[entry], policy) for entry in entries}
    joined = {entry: {entry} for entry in entries}
    removed: set[Entry] = set()
    queue = [(False, -len(options[entry]), rank) for rank, entry in enumerate(by_merit)]
    heapify(queue)
    while queue:
        *priority, rank = heappop(queue)
        keeper = by_merit[rank]
        free = [match for match in options[keeper] if match.b not in removed]
        if [keeper in removed, -len(free)] != priority:
            heappush(queue, (keeper in removed, -len(free), rank))
            continue
        group = []
        for match in sorted(free, key=lambda match: -match.verdict.confidence):
            together, newcomers = joined[keeper], joined[match.b]
            rivals = (rival for entry in newcomers for rival in conflicts.get(entry, ()))
            if newcomers is not together and together.isdisjoint(rivals):
                together |= newcomers
                joined.update(dict.fromkeys(newcomers, together))
                removed.add(match.b)
                group.append(match)
        if group:
            yield sorted(group, key=lambda match: (match.b.key.path, match.b.line))
