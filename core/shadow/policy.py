"""Which of a shadow's entries are compared, and what a match means in each scope."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from meditate.core.entry import Entry
from meditate.core.findings.base import Finding, finding_id, located
from meditate.core.findings.merge import Merge
from meditate.core.judge.protocols import Relation, Verdict
from meditate.core.matching.policy import Match, Policy
from meditate.core.operations import Target
from meditate.core.shadow import layout
from meditate.core.shadow.discovery import Discovery, discovery
from meditate.core.shadow.placement import KIND, ToCross, from_cross, taking_in
from meditate.core.shadow.reader import ShadowReader
from meditate.core.text import FILLER, counted, overlap, words
from meditate.core.wording import fold

_SURE_OF_CONTAINMENT = 0.9
_OVERLAPPING = 0.3
_MOST_SHOWN = 6
_SLUG_WORDS = 5


class ShadowPolicy(Policy):
    def __init__(self, store: ShadowReader) -> None:
        super().__init__(store.entries())
        self._store = store
        self._slugs = {cross.slug.lower() for cross in store.crosses()}
        self._at: dict[tuple[str, str], list[Discovery]] = defaultdict(list)
        for entry in map(discovery, self.entries):
            for ref in entry.own_refs:
                self._at[layout.split_ref(ref)].append(entry)

    def place(self, entry: Entry) -> Hashable:
        return layout.PREFS if entry.key.path == layout.PREFS else entry.key.place

    def related(self, entry: Entry) -> Iterable[Hashable]:
        named = (self._at.get(layout.split_ref(ref)) for ref in discovery(entry).refs)
        return {self.place(entries[0]) for entries in named if entries} - {self.place(entry)}

    def comparable(self, a: Entry, b: Entry) -> bool:
        if self.place(a) == self.place(b):
            return True
        if layout.is_removed(a.key.heading) or layout.is_removed(b.key.heading):
            return False
        for preference, other in ((discovery(a), discovery(b)), (discovery(b), discovery(a))):
            if preference.is_preference and not other.is_cross:
                return a.key.text == b.key.text and not _mentions(other, other)
        return True

    def amend(self, a: Entry, b: Entry, verdict: Verdict) -> Verdict | None:
        first, second = discovery(a), discovery(b)
        conflict = verdict.relation is Relation.CONFLICT
        if conflict and (a.refuted or b.refuted):
            return None
        if self.place(a) == self.place(b):
            return verdict
        if verdict.confidence < self.sure_across_places or a.refuted != b.refuted:
            return None
        if first.is_preference or second.is_preference:
            return verdict
        if first.is_cross or second.is_cross:
            return verdict if not conflict or _share_a_symbol(first, second) else None
        # Two symbols may behave differently, and one may do all that another does and more.
        if verdict.relation is Relation.SAME:
            return verdict
        linked = _refers_to(first, second) or _refers_to(second, first)
        sure = verdict.confidence >= _SURE_OF_CONTAINMENT
        return verdict if linked and sure and not conflict else None

    def lane(self, a: Entry, b: Entry) -> str | None:
        first, second = discovery(a), discovery(b)
        if self.place(a) == self.place(b):
            return "together"
        if first.is_preference or second.is_preference:
            return "preference"
        return "apart" if first.is_cross == second.is_cross else None

    def can_remove(self, entry: Entry, into: Entry) -> bool:
        return discovery(into).is_preference or not discovery(entry).is_preference

    def richness(self, entry: Entry) -> tuple[Any, ...]:
        return discovery(entry).is_preference, not entry.refuted, len(entry.text)

    def on_group(self, matches: Sequence[Match]) -> Iterable[Finding]:
        keeper = discovery(matches[0].a)
        lane = self.lane(keeper, matches[0].b)
        if lane == "together":
            return super().on_group(matches)
        if lane == "preference":
            reason = "It repeats a project-wide preference, which stays in _prefs.md."
            return [replace(Merge(**self.merge_fields(matches, "preference")), reason=reason)]
        fields = self.merge_fields(matches, KIND)
        if keeper.is_cross:
            return [replace(Merge(**fields), reason="These cross entries make one claim.")]
        files = {file for entry in fields["entries"] for file in discovery(entry).files}
        symbols = counted(len({entry.key.place for entry in fields["entries"]}), "symbol")
        if len(files) < layout.CROSS_FILES:
            reason = f"One claim stands under {symbols}; the one that stays names the others."
            return [replace(Merge(**fields), reason=reason)]
        reason = f"One claim stands under {symbols} and involves {len(files)} files."
        return [replace(ToCross(**fields, cross=self._new_cross(keeper)), reason=reason)]

    def finish(self, matches: Sequence[Match]) -> Iterator[Finding]:
        judged: dict[Entry, list[Match]] = defaultdict(list)
        for match in matches:
            if match.verdict.merges and self.lane(match.a, match.b) is None:
                cross = match.a if discovery(match.a).is_cross else match.b
                judged[cross].append(match.seen_from(cross))
        for entry in map(discovery, self.entries):
            if entry.is_cross and entry.files:
                yield from self._placement(entry, judged[entry])

    def _placement(self, cross: Discovery, matches: list[Match]) -> Iterator[Finding]:
        verdicts = {discovery(match.b): match.verdict for match in matches}
        nearby = (e for ref in cross.refs for e in self._at.get(layout.split_ref(ref), ()))
        overlaps = {e: overlap(cross.text, e.text) for e in (*verdicts, *nearby) if not e.refuted}
        members = sorted(
            (e for e in overlaps if e in verdicts or overlaps[e] >= _OVERLAPPING),
            key=lambda entry: (entry not in verdicts, -overlaps[entry]),
        )
        said = [e for e in members if e in verdicts and _says_it_all(verdicts[e])]
        wide = [e for e in said if len(cross.files | e.files) >= layout.CROSS_FILES]
        if wide:
            others = [entry for entry in members if entry not in wide][:_MOST_SHOWN]
            yield ToCross(
                id=finding_id(KIND, cross, *wide),
                kind=KIND,
                reason=f"This cross entry says all that {counted(len(wide), 'entry', 'entries')} "
                f"in the per-file shadows {'says' if len(wide) == 1 else 'say'}.",
                confidence=min(verdicts[entry].confidence for entry in wide),
                entries=(cross, *wide, *others),
                keepers=(0,),
                spared=frozenset(range(1 + len(wide), 1 + len(wide) + len(others))),
                cross=cross.key.path,
                **located(cross),
            )
        elif len(cross.files) < layout.CROSS_FILES:
            narrow = [e for e in members if len(cross.files | e.files) < layout.CROSS_FILES]
            narrow = narrow[:_MOST_SHOWN]
            homes = [
                taking_in(
                    home,
                    cross,
                    [other for other in narrow if other is not home],
                    fold(cross.text, [home.text]) if home in said else None,
                )
                for home in narrow
            ]
            target = self._first_home(cross)
            files = counted(len(cross.files), "file")
            reason = f"This cross entry involves only {files}, so it belongs in a per-file shadow."
            if homes or target:
                yield from_cross(cross, reason, homes, target)

    def _first_home(self, cross: Discovery) -> Target | None:
        for ref in cross.refs:
            file, symbol = layout.split_ref(ref)
            path = layout.shadow_of(file)
            if symbol and path and not layout.is_removed(ref) and self._store.files.is_file(path):
                return Target(path, symbol)
        return None

    def _new_cross(self, entry: Entry) -> str:
        found = [w for w in re.findall(r"[^\W_]+", entry.text.lower()) if w not in FILLER]
        slug = stem = "-".join(found[:_SLUG_WORDS])[:60].strip("-") or "claim"
        number = 1
        while slug in self._slugs:
            number += 1
            slug = f"{stem}-{number}"
        self._slugs.add(slug)
        return f"{layout.CROSS}/{slug}.md"


def _says_it_all(verdict: Verdict) -> bool:
    """Whether A makes B's whole claim."""
    contains = verdict.relation is Relation.A_CONTAINS_B
    return verdict.relation is Relation.SAME or (
        contains and verdict.confidence >= _SURE_OF_CONTAINMENT
    )


def _symbols(entry: Discovery) -> set[tuple[str, str]]:
    return set(map(layout.split_ref, entry.refs if entry.is_cross else entry.own_refs))


def _share_a_symbol(a: Discovery, b: Discovery) -> bool:
    return not _symbols(a).isdisjoint(_symbols(b))


def _mentions(entry: Discovery, other: Discovery) -> bool:
    """Whether an entry's text names the symbol that another stands under."""
    name = words(layout.symbol_of(other.key.heading))[-1:]
    return other.key.heading != layout.FILE_LEVEL and bool(set(name) & set(words(entry.text)))


def _refers_to(entry: Discovery, other: Discovery) -> bool:
    named = _symbols(other).intersection(map(layout.split_ref, entry.refs))
    return bool(named) or _mentions(entry, other)
