"""A store's say in which entries are compared, and in what comes of it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from meditate.core.entry import Entry
from meditate.core.findings.base import Finding, finding_id, located
from meditate.core.findings.conflict import conflict
from meditate.core.findings.merge import Merge
from meditate.core.judge.protocols import Relation, Verdict
from meditate.core.operations import Carry
from meditate.core.text import literal_spacing


class Match(NamedTuple):
    a: Entry
    b: Entry
    verdict: Verdict

    def seen_from(self, entry: Entry) -> Match:
        """The same match with this entry as A."""
        return self if entry is self.a else Match(self.b, self.a, self.verdict.flipped())


class Policy:
    """Suits a store of plain entries. One instance serves one scan."""

    pairs_by_rare_word = False
    """Whether entries in different places that only share a rare word are compared."""
    sure_across_places = 0.8
    """The confidence that a verdict on entries in different places needs."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries

    def place(self, entry: Entry) -> Hashable:
        """Entries in one place are about one subject, and are compared most thoroughly."""
        return entry.key.place

    def related(self, entry: Entry) -> Iterable[Hashable]:
        """Other places that an entry refers to, whose entries are compared almost as thoroughly."""
        return ()

    def reading(self, entry: Entry) -> str:
        """The text that judges see."""
        return entry.text

    def comparable(self, a: Entry, b: Entry) -> bool:
        """Whether any verdict on the two could be a finding. Must be quick."""
        return True

    def amend(self, a: Entry, b: Entry, verdict: Verdict) -> Verdict | None:
        """The store's ruling on a verdict other than distinct; None drops it."""
        apart = self.place(a) != self.place(b)
        return None if apart and verdict.confidence < self.sure_across_places else verdict

    def lane(self, a: Entry, b: Entry) -> str | None:
        """Merges are grouped with those of the same lane. None leaves the pair to `finish`."""
        return ""

    def can_remove(self, entry: Entry, into: Entry) -> bool:
        return True

    def richness(self, entry: Entry) -> tuple[Any, ...]:
        """Of entries that say the same, the one with the most is kept."""
        return entry.protected, len(entry.text)

    def on_copies(self, copies: Sequence[Entry]) -> Iterable[Finding]:
        """Equal texts under one heading and parent, in the order of the file."""
        keeper = next((entry for entry in copies if entry.protected), copies[0])
        others = [entry for entry in copies if entry is not keeper]
        disputed = len({entry.refuted for entry in copies}) > 1
        respaced = len({tuple(literal_spacing(entry.markdown)) for entry in copies}) > 1
        yield Merge(
            id=finding_id("duplicate", keeper),
            kind="duplicate",
            reason=f"The same text stands {len(copies)} times in one place.",
            safe=not (disputed or respaced or any(entry.protected for entry in others)),
            entries=(keeper, *others),
            carry=Carry.NOTHING,
            **located(keeper),
        )

    def on_conflict(self, match: Match) -> Iterable[Finding]:
        a, b, verdict = match
        yield conflict(a, b, verdict.reason or "The two cannot both hold.", verdict.confidence)

    def on_group(self, matches: Sequence[Match]) -> Iterable[Finding]:
        """Each match has the entry to keep as A, and one to remove as B."""
        yield Merge(**self.merge_fields(matches))

    def finish(self, matches: Sequence[Match]) -> Iterable[Finding]:
        """Called last, with every merge and conflict that was found."""
        return ()

    def merge_fields(self, matches: Sequence[Match], kind: str = "") -> dict[str, Any]:
        keeper = matches[0].a
        entries = (keeper, *(match.b for match in matches))
        same = all(match.verdict.relation is Relation.SAME for match in matches)
        kind = kind or ("duplicate" if same else "near-duplicate")
        if len(matches) > 1:
            reason = f"{len(entries)} entries make one claim."
        elif same:
            reason = matches[0].verdict.reason or "The same claim in different words."
        else:
            reason = matches[0].verdict.reason or "One says all that the other says, and more."
        keepers = [
            number
            for number, entry in enumerate(entries)
            if not number or self.can_remove(keeper, entry)
        ]
        return located(keeper) | {
            "id": finding_id("merge", *entries),
            "kind": kind,
            "reason": reason,
            "confidence": min(match.verdict.confidence for match in matches),
            "entries": entries,
            "keepers": tuple(keepers),
            "proposal": matches[0].verdict.wording or None if len(matches) == 1 else None,
        }
