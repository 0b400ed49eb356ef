"""Findings that put a claim where it belongs: in `_cross/`, or in a per-file shadow."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from meditate.core.entry import Entry
from meditate.core.errors import Refused
from meditate.core.findings.base import Finding, JsonLine, finding_id, located, whereabouts
from meditate.core.findings.card import Card, Note, Tweaks
from meditate.core.findings.gardening import tending
from meditate.core.findings.merge import Merge
from meditate.core.given import Line
from meditate.core.ledger import View
from meditate.core.operations import Carry, Move, Operation, Target
from meditate.core.shadow import layout
from meditate.core.shadow.crossfile import CATEGORIES
from meditate.core.shadow.discovery import discovery
from meditate.core.text import normalise

KIND = "cross-scope"
TO_CROSS, FROM_CROSS = "move_to_cross", "move_from_cross"


def _line(action: str, entry: Entry, cross: str) -> JsonLine:
    return {
        "action": action,
        "file": entry.key.path.removeprefix(f"{layout.FOLDER}/"),
        "symbol": entry.key.heading,
        "entry": entry.markdown,
        "cross_slug": layout.slug_of(cross),
    } | whereabouts(entry, entry=entry)


def _moving(finding: Finding, entry: Entry, move: Move, view: View, tweaks: Tweaks) -> Card:
    """The card for moving one entry that has nothing to be merged with."""
    card = replace(tending(entry), reason=finding.reason, target=move.target).present(view, tweaks)
    choices = [
        replace(c, operations=[move if isinstance(op, Move) else op for op in c.operations])
        for c in card.choices
    ]
    return replace(card, choices=choices)


@dataclass(frozen=True, kw_only=True, eq=False)
class ToCross(Merge):
    """Per-file entries go into a cross entry: `entries[0]`, or a new one made from it."""

    cross: str
    category: str = "behavior"
    insisted: bool = False
    """A given line asked for it, so it moves however few files it involves."""

    @property
    def _is_new(self) -> bool:
        return self.entries[0].key.path != self.cross

    def _move(self, entry: Entry) -> Move:
        return Move(entry.key, Target(self.cross), (self.category,))

    def present(self, view: View, tweaks: Tweaks) -> Card:
        if len(self.entries) == 1:
            return _moving(self, self.entries[0], self._move(self.entries[0]), view, tweaks)
        return replace(super().present(view, tweaks), reject="keep them apart")

    def operations(
        self, view: View, keeper: Entry, removed: Sequence[Entry], text: str | None
    ) -> list[Operation]:
        files = {file for entry in (keeper, *removed) for file in discovery(entry).files}
        moves = not discovery(keeper).is_cross and (
            self.insisted or len(files) >= layout.CROSS_FILES
        )
        merging = super().operations(view, keeper, removed, text)
        return [*merging, self._move(keeper)] if moves else merging

    def actions(self, view: View) -> Iterable[JsonLine]:
        moved = [*self.entries[: self._is_new], *self.removed_by_default()]
        merged = {"merged": self.present(view, Tweaks()).fields[0].text}
        return [_line(TO_CROSS, entry, self.cross) | merged for entry in moved]

    @property
    def joins_on(self) -> Hashable | None:
        return self.cross, self.proposal

    def joined(self, others: Sequence[Any]) -> Finding:
        whole = super().joined(others)
        return replace(whole, id=finding_id(KIND, self.cross, *whole.entries))


@dataclass(frozen=True, kw_only=True, eq=False)
class FromCross(Finding):
    """A cross entry, `entries[0]`, goes into a per-file entry, or else under a symbol."""

    homes: Sequence[Merge] = ()
    """One merge for each per-file entry that could take it, best first."""
    target: Target | None = None

    def present(self, view: View, tweaks: Tweaks) -> Card:
        cross = self.entries[0]
        if view.outcome(cross).removed:
            return Card(self.reason, moot="Another decision removes this cross entry.")
        homes = [home for home in self.homes if not view.final(home.entries[0]).removed]
        if homes:
            card = homes[tweaks.variant % len(homes)].present(view, replace(tweaks, variant=0))
            card = replace(card, swap="other home" if len(homes) > 1 else "")
        elif self.target:
            card = _moving(self, cross, Move(cross.key, self.target), view, tweaks)
        else:
            return Card(self.reason, moot="Another decision deletes the entry that would take it.")
        gone = Note(f"{cross.key.path} goes, with its title, its category and the links to it.")
        return replace(card, reason=self.reason, notes=[*card.notes, gone], reject="leave it there")

    def actions(self, view: View) -> Iterable[JsonLine]:
        cross = self.entries[0]
        if self.homes:
            home = self.homes[0]
            wording = {"merged": home.proposal} if home.proposal else {}
            yield _line(FROM_CROSS, home.entries[0], cross.key.path) | wording
        elif self.target:
            file = self.target.path.removeprefix(f"{layout.FOLDER}/")
            place = {"file": file, "symbol": self.target.section}
            yield _line(FROM_CROSS, cross, cross.key.path) | place

    def pairs(self) -> tuple[str, ...]:
        return ()

    def vet(self, view: View) -> None:
        for home in self.homes:
            home.vet(view)


def taking_in(home: Entry, cross: Entry, others: Sequence[Entry], text: str | None) -> Merge:
    """A per-file entry takes in a cross entry; others that overlap it stay unless chosen."""
    return Merge(
        id="",
        kind=KIND,
        reason="",
        entries=(home, cross, *others),
        carry=Carry.EVERYTHING,
        proposal=text,
        keepers=(0,),
        spared=frozenset(range(2, 2 + len(others))),
        **located(home),
    )


def from_cross(
    cross: Entry, reason: str, homes: Sequence[Merge], target: Target | None
) -> FromCross:
    return FromCross(
        id=finding_id(KIND, cross),
        kind=KIND,
        reason=reason,
        entries=(cross, *(home.entries[0] for home in homes)),
        homes=homes,
        target=target,
        **located(cross),
    )


def interpret(line: Line) -> Finding:
    slug = line.text("cross_slug").strip().removeprefix("_cross/").removesuffix(".md")
    path = layout.cross_path(slug)
    if path is None:
        raise Refused(f"The slug “{slug}” is not a plain file name.")
    existing = tuple(line.store.document(path).entries)
    if not layout.is_per_file(line.path()):
        raise Refused(f"“file” must be a per-file shadow, and is {line.path()}.")
    if line.action == FROM_CROSS:
        if not existing:
            raise Refused(f"There is no cross entry “{slug}”.")
        return _given_from_cross(line, existing[0])
    entry = line.entry("entry", removes=True)
    category = line.optional("category").strip().lower() or "behavior"
    if category not in CATEGORIES:
        raise Refused(f"“category” must be one of {', '.join(CATEGORIES)}.")
    return ToCross(
        id="",
        kind=KIND,
        reason=line.reason,
        entries=(*existing, entry),
        proposal=line.new_text("merged", entry) if line.optional("merged") else None,
        carry=Carry.EVERYTHING,  # no judge has said that the cross entry makes this claim
        keepers=(0,),
        cross=path,
        category=category,
        insisted=True,
        **located(entry),
    )


def _given_from_cross(line: Line, cross: Entry) -> Finding:
    """`entry` quotes either the per-file entry that stays, or the cross entry that comes."""
    try:
        home = line.entry("entry")
    except Refused:
        quoted = normalise(line.store.claim(line.optional("entry")))
        beginning = quoted.rstrip(".… ") if quoted.endswith(("...", "…")) else None
        if quoted not in ("", cross.key.text) and not (
            beginning and cross.key.text.startswith(beginning)
        ):
            raise
        symbol = line.new_text("symbol").strip("#` ")
        return from_cross(cross, line.reason, (), line.store.target(cross, line.path(), symbol))
    text = line.new_text("merged", home, cross) if line.optional("merged") else None
    return from_cross(cross, line.reason, [taking_in(home, cross, (), text)], None)
