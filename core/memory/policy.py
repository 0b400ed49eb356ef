"""The memory store's rulings on which entries are compared, and on what comes of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import Refused
from meditate.core.findings.base import Finding, finding_id, located
from meditate.core.findings.merge import Merge
from meditate.core.judge.protocols import Relation, Verdict
from meditate.core.judge.rules import by_rules, is_dated
from meditate.core.ledger import View
from meditate.core.matching.policy import Match, Policy
from meditate.core.memory import records
from meditate.core.memory.entry import MemoryEntry, memory_entry, row_cells
from meditate.core.memory.headings import base_heading
from meditate.core.memory.pointers import is_pointer_row, pointers, resolve
from meditate.core.operations import Carry
from meditate.core.text import content_words, literal_spacing

if TYPE_CHECKING:
    from meditate.core.memory.store import MemoryStore

_LABEL_WORDS = 6
_BARE_WORDS = 2


@dataclass(frozen=True, kw_only=True, eq=False)
class MemoryMerge(Merge):
    def vet(self, view: View) -> None:
        super().vet(view)
        keeper = memory_entry(self.entries[0])
        text = view.store(self.store).claim(self.proposal or keeper.text)
        if keeper.shape == "row" and len(row_cells(text)) != len(row_cells(keeper.text)):
            raise Refused("The merged text does not have the cells of the row that it replaces.")


def merges_of_copies(copies: Sequence[MemoryEntry]) -> Iterator[Merge]:
    """Equal texts under one heading and parent. Children of two equal parents go with them."""
    groups: dict[int, list[MemoryEntry]] = defaultdict(list)
    for entry in copies:
        if not entry.introduces:
            groups[entry.holder if entry.depth else 0].append(entry)
    for equal in (group for group in groups.values() if len(group) > 1):
        keeper = max(equal, key=lambda entry: entry.shape == "item")
        # A step or a remark on code can come twice, a subsection's title may be all that two
        # examples share, and equal cells mean something else under other columns.
        provable = (
            not any(entry.numbered for entry in equal)
            and len({(e.columns, e.part, *literal_spacing(e.markdown)) for e in equal}) == 1
            and (len({entry.span for entry in equal}) == 1 or len(keeper.titles) <= 2)
        )
        yield Merge(
            id=finding_id("duplicate", keeper.key.nested, str(keeper.key.occurrence), keeper),
            kind="duplicate-pointer" if _is_pointer(keeper) else "duplicate",
            reason=f"The same text stands {len(equal)} times in one place.",
            safe=provable,
            entries=(keeper, *(entry for entry in equal if entry is not keeper)),
            carry=Carry.NOTHING,
            **located(keeper),
        )


def _is_pointer(entry: Entry) -> bool:
    return any(p.kind != "mention" for p in pointers(entry.text)) or is_pointer_row(entry.text)


class MemoryPolicy(Policy):
    pairs_by_rare_word = True

    def __init__(
        self, store: MemoryStore, summaries: Container[EntryKey], unloaded: Container[EntryKey]
    ) -> None:
        """`summaries` compete in a drifted section, whose own finding settles them.

        `unloaded` entries stand past the cut of a MEMORY.md.
        """
        super().__init__([entry for entry in store.entries() if entry.key not in summaries])
        self._store = store
        self._unloaded = unloaded
        self._inventory = store.inventory
        self._targets: dict[Entry, set[str]] = {}

    def place(self, entry: Entry) -> Hashable:
        return entry.key.path, base_heading(entry.key.heading), entry.key.parent

    def reading(self, entry: Entry) -> str:
        above = memory_entry(entry).above
        if above and len(above[-1].split()) <= _LABEL_WORDS:
            return f"{above[-1].replace('**', '').rstrip(':. ')}: {entry.text}"
        return entry.text

    def comparable(self, a: Entry, b: Entry) -> bool:
        a, b = memory_entry(a), memory_entry(b)
        owners = [self._inventory.owner(entry.key.path) for entry in (a, b)]
        if all(owners) and owners[0] != owners[1]:
            return False
        if a.introduces or b.introduces or a.holds(b) or b.holds(a):
            return False
        if a.above and b.above and a.key.parent != b.key.parent:
            return False
        if a.depth and b.depth and a.holder != b.holder and self.place(a) == self.place(b):
            return False  # their parents are equal, and merging those merges these
        if records.under_separate_records(a, b):
            return False
        if is_pointer_row(a.text) and is_pointer_row(b.text):
            # Rows with one target often hold different facts: only their words can tell.
            verdict = by_rules(a.text, b.text) if self._linked(a) & self._linked(b) else None
            return bool(verdict and verdict.merges)
        if records.separate_records(a, b):
            return False
        return self.place(a) == self.place(b) or not records.different_subjects(a, b)

    def amend(self, a: Entry, b: Entry, verdict: Verdict) -> Verdict | None:
        a, b = memory_entry(a), memory_entry(b)
        if verdict.relation is Relation.CONFLICT:
            return super().amend(a, b, verdict) if self._can_conflict(a, b, verdict) else None
        if b.key.path in self._linked(a) or a.key.path in self._linked(b):
            return None  # a pointer row sums up its topic file
        if is_pointer_row(a.text) != is_pointer_row(b.text) and not by_rules(a.text, b.text):
            return None  # the merge would lose the pointer, or bury a fact in it
        bare = min(len(content_words(entry.text)) for entry in (a, b)) <= _BARE_WORDS
        if bare and self.place(a) != self.place(b) and a.key.text != b.key.text:
            return None
        if a.children and b.children and a.key.text != b.key.text and bare:
            return None  # labels, whose children hold the facts
        return super().amend(a, b, verdict)

    def _can_conflict(self, a: MemoryEntry, b: MemoryEntry, verdict: Verdict) -> bool:
        if a.children and b.children and len(a.text.split()) <= _LABEL_WORDS:
            return False
        if a.numbered and b.numbered and self.place(a) == self.place(b):
            return False  # steps: disable it, then enable it
        if records.is_record(a) and records.is_record(b):
            return not is_dated(a.text) and not is_dated(b.text)
        return True

    def can_remove(self, entry: Entry, into: Entry) -> bool:
        entry, into = memory_entry(entry), memory_entry(into)
        if entry.has_attachments and into.shape != "item":
            return False
        if self.place(entry) != self.place(into) and records.is_logged(into):
            return False  # a standing rule is not kept in the record of one day
        readers = self._inventory.readers
        if readers(entry.key.path) and into.key in self._unloaded:
            return entry.key in self._unloaded and entry.key.path == into.key.path
        return readers(entry.key.path) <= readers(into.key.path)

    def richness(self, entry: Entry) -> tuple[Any, ...]:
        return len(self._inventory.readers(entry.key.path)), len(entry.text)

    def on_copies(self, copies: Sequence[Entry]) -> Iterable[Finding]:
        return merges_of_copies([memory_entry(entry) for entry in copies])

    def on_group(self, matches: Sequence[Match]) -> Iterable[Finding]:
        rows = all(self._is_same_pointer(match.a, match.b) for match in matches)
        yield MemoryMerge(**self.merge_fields(matches, "duplicate-pointer" if rows else ""))

    def _is_same_pointer(self, a: Entry, b: Entry) -> bool:
        linked = _is_pointer(a) and self._linked(a) & self._linked(b)
        return bool(linked and by_rules(a.text, b.text))

    def _linked(self, entry: Entry) -> set[str]:
        if entry not in self._targets:
            found = (resolve(self._store.files, entry.key.path, p) for p in pointers(entry.text))
            self._targets[entry] = {self._inventory.primary(path) for path in found if path}
        return self._targets[entry]
