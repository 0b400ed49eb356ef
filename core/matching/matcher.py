"""Comparing the entries of one store: first by the rules, then by a model."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence

from meditate.core.entry import Entry, pair_id
from meditate.core.events import Notice, Progress
from meditate.core.findings.base import Finding
from meditate.core.judge.judge import Judge
from meditate.core.judge.protocols import Question, Relation, Verdict
from meditate.core.judge.rules import by_rules, swaps_a_name
from meditate.core.matching.groups import Clusters, best_keeper, stars
from meditate.core.matching.pairs import Shortlist, likeliest_first, literal_pairs, shortlists
from meditate.core.matching.policy import Match, Policy
from meditate.core.text import counted

Event = Finding | Progress | Notice
EntryPair = tuple[Entry, Entry]


class Matcher:
    def __init__(
        self,
        policy: Policy,
        judge: Judge,
        in_scope: Callable[[Entry], bool],
        set_apart: Container[str],
    ) -> None:
        """`set_apart` holds the ids of pairs that were dismissed or are already escalated."""
        self.unjudged: Counter[str] = Counter()
        """How many pairs got no verdict, by reason."""
        self._policy = policy
        self._judge = judge
        self._in_scope = in_scope
        self._set_apart = set_apart
        self._entries: list[Entry] = []
        self._asked: set[frozenset[Entry]] = set()
        self._matches: list[Match] = []
        self._conflicts: dict[Entry, set[Entry]] = defaultdict(set)
        self._lanes: dict[str, Clusters] = defaultdict(Clusters)

    def by_rules(self) -> Iterator[Event]:
        copies: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in self._policy.entries:
            copies[entry.key[:-1]].append(entry)
        for equal in copies.values():
            # One of them stands for all in the comparisons that follow.
            self._entries.append(max(equal, key=lambda e: (e.protected, not e.refuted)))
            if len(equal) > 1:
                yield from self._policy.on_copies(equal)
        entries = self._entries
        for first, second in literal_pairs([self._policy.reading(entry) for entry in entries]):
            a, b = entries[first], entries[second]
            if self._wanted(a, b) and (verdict := self._ruling(a, b)):
                yield from self._record(a, b, verdict)
        if self._judge.comparer is None:
            yield from self._complete_groups()

    def by_model(self) -> Iterator[Event]:
        if comparer := self._judge.comparer:
            readable = [e for e in self._entries if comparer.accepts(self._policy.reading(e))]
            if foreign := len(self._entries) - len(readable):
                yield Notice(
                    f"Only the rules judged {counted(foreign, 'entry', 'entries')} that "
                    f"{self._judge.name} cannot read: it knows English alone. "
                    "An agent judge reads any language."
                )
            if len(readable) > 1:
                yield Progress("embedding", 0, len(readable))
                yield from self._ask(self._candidates(readable), streaming=True)
            yield from self._complete_groups()
        yield from self._policy.finish(self._matches)

    def _wanted(self, a: Entry, b: Entry) -> bool:
        return (
            (self._in_scope(a) or self._in_scope(b))
            and self._policy.comparable(a, b)
            and frozenset((a, b)) not in self._asked
        )

    def _ruling(self, a: Entry, b: Entry) -> Verdict | None:
        return by_rules(self._policy.reading(a), self._policy.reading(b))

    def _candidates(self, entries: Sequence[Entry]) -> list[EntryPair]:
        policy, judge = self._policy, self._judge
        texts = [policy.reading(entry) for entry in entries]
        numbers: dict[Hashable, int] = {}
        places = [numbers.setdefault(policy.place(entry), len(numbers)) for entry in entries]
        related = [sorted(numbers[p] for p in policy.related(e) if p in numbers) for e in entries]

        def work_out() -> list[Shortlist]:
            rare = policy.pairs_by_rare_word
            found = shortlists(texts, judge.embed(texts), places, related, judge.embedder, rare)
            return [shortlist for shortlist in found if shortlist[-1]]

        # Remembered, so that a rescan of an unchanged store needs no vectors at all.
        slot = f"shortlists {entries[0].key.path}"
        lists = judge.remembered(slot, repr((texts, places, related)), work_out)
        pairs = likeliest_first(lists, lambda a, b: self._wanted(entries[a], entries[b]))
        return [(entries[a], entries[b]) for a, b in pairs]

    def _ask(self, candidates: Iterable[EntryPair], streaming: bool = False) -> Iterator[Event]:
        pairs: list[EntryPair] = []
        comparer = self._judge.comparer
        reading = self._policy.reading
        for a, b in candidates:
            if verdict := self._ruling(a, b):
                yield from self._record(a, b, verdict)
            elif comparer and comparer.accepts(reading(a)) and comparer.accepts(reading(b)):
                pairs.append((a, b))
        waiting = Counter(entry for pair in pairs for entry in pair)
        questions = [Question(reading(a), reading(b), a.key.path, a.key.heading) for a, b in pairs]
        for done, (index, answer) in enumerate(self._judge.compare(questions), 1):
            a, b = pairs[index]
            if isinstance(answer, str):
                self._asked.add(frozenset((a, b)))
                self.unjudged[answer] += 1
            elif answer.merges and swaps_a_name(reading(a), reading(b)):
                self._asked.add(frozenset((a, b)))
            else:
                yield from self._record(a, b, answer)
            waiting.subtract((a, b))
            for entry in (a, b):
                if streaming and not waiting[entry]:
                    yield from self._ready_groups(entry, waiting)
            yield Progress("judging", done, len(pairs))

    def _record(self, a: Entry, b: Entry, verdict: Verdict) -> Iterator[Finding]:
        self._asked.add(frozenset((a, b)))
        if verdict.relation is Relation.CONFLICT:
            # Also when it is not reported: such entries must still never be grouped.
            self._conflicts[a].add(b)
            self._conflicts[b].add(a)
        if verdict.relation is Relation.DISTINCT:
            return
        amended = self._policy.amend(a, b, verdict)
        if not amended or amended.relation is Relation.DISTINCT:
            return
        if pair_id(a.key, b.key) in self._set_apart:
            return
        match = Match(a, b, amended)
        self._matches.append(match)
        if amended.relation is Relation.CONFLICT:
            in_order = (a.key.path, a.line) <= (b.key.path, b.line)
            yield from self._policy.on_conflict(match.seen_from(a if in_order else b))
        elif (lane := self._policy.lane(a, b)) is not None:
            self._lanes[lane].add(match)

    def _ready_groups(self, entry: Entry, waiting: Counter[Entry]) -> Iterator[Finding]:
        for lane, clusters in self._lanes.items():
            cluster = clusters.of(entry)
            settled = cluster and not any(waiting[member] for member in cluster)
            if settled and not self._unasked(lane, cluster):
                yield from self._groups(clusters, cluster)

    def _unasked(self, lane: str, cluster: list[Entry]) -> list[EntryPair]:
        """Six wordings are one finding only if the keeper was judged against all five others."""
        keeper = best_keeper(cluster, self._lanes[lane], self._policy)
        return [
            (keeper, entry)
            for entry in cluster
            if entry is not keeper
            and self._policy.lane(keeper, entry) == lane
            and self._wanted(keeper, entry)
        ]

    def _complete_groups(self) -> Iterator[Event]:
        lanes = self._lanes.items()
        yield from self._ask(
            [p for lane, found in lanes for c in found.all() for p in self._unasked(lane, c)]
        )
        for clusters in self._lanes.values():
            for cluster in clusters.all():
                yield from self._groups(clusters, cluster)

    def _groups(self, clusters: Clusters, cluster: list[Entry]) -> Iterator[Finding]:
        for group in stars(clusters.take(cluster), self._conflicts, self._policy):
            yield from self._policy.on_group(group)
