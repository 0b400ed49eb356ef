"""What every finding has."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, Any

from meditate.core.entry import Entry, pair_id
from meditate.core.errors import Refused
from meditate.core.findings.card import Card, Pane, Role, Tweaks
from meditate.core.ledger import View
from meditate.core.operations import Decision
from meditate.core.text import digest

if TYPE_CHECKING:
    from meditate.core.given import Line
    from meditate.core.judge.protocols import Assistant

JsonLine = dict[str, Any]
_ALL_PAIRS_UP_TO = 30


@dataclass(frozen=True, kw_only=True, eq=False)
class Finding(ABC):
    id: str
    store: str
    kind: str
    path: str
    line: int = 1
    heading: str = ""
    title: str
    """What it is about, for one row of a list."""
    reason: str
    safe: bool = False
    """Provable without a model, and loses nothing: `apply` writes it unasked."""
    confidence: float = 1.0
    entries: tuple[Entry, ...] = ()
    escalated: bool = False

    @abstractmethod
    def present(self, view: View, tweaks: Tweaks) -> Card:
        """Runs on every key press, so it must be quick."""

    @abstractmethod
    def actions(self, view: View) -> Iterable[JsonLine]:
        """For each JSON line, `action` and the fields that belong to it."""

    def lines(self, view: View) -> list[JsonLine]:
        common = {
            "file": self.path.removeprefix(view.store(self.store).folder),
            "symbol": self.heading,
            "reason": self.reason,
            "id": self.id,
            "store": self.store,
            "kind": self.kind,
            "safe": self.safe,
            "confidence": round(self.confidence, 3),
            "path": self.path,
            "line": self.line,
        }
        return [{"action": None} | common | action for action in self.actions(view)]

    def report(self, view: View) -> list[tuple[str, str]]:
        """Labelled texts for `scan` to print in place of the card's panes."""
        return []

    def decide(self, card: Card, choice: str | None = None, confirmed: bool = False) -> Decision:
        """Take a choice of the card, by default the recommended one, or `reject`."""
        about = (self.id, self.store, self.kind, self.path, self.title)
        if choice == "reject":
            return Decision(*about, "reject", dismissed=self.pairs())
        taken = card.choice(choice or card.recommended)
        if taken is None:
            raise Refused(card.moot or f"This finding has no choice “{choice or 'accept'}”.")
        return Decision(*about, taken.id, (*taken.operations,), (*taken.dismissed,), confirmed)

    def pairs(self) -> tuple[str, ...]:
        """The pairs of entries that rejecting this finding sets apart."""
        keys = [entry.key for entry in self.entries]
        if len(keys) > _ALL_PAIRS_UP_TO:
            return tuple(pair_id(keys[0], key) for key in keys[1:])
        return tuple(pair_id(a, b) for a, b in combinations(keys, 2))

    # With an agent judge

    @property
    def wants_wording(self) -> bool:
        return False

    def worded(self, assistant: Assistant, view: View) -> Finding:
        """This finding with the assistant's text, checked and never safe. Raises JudgeError."""
        return self

    # From given lines

    def as_given(self, line: Line) -> Finding:
        """This repair with what a line adds to its id, such as a wording. Raises Refused."""
        return self

    @property
    def joins_on(self) -> Hashable | None:
        """Given lines with the same value here are parts of one finding."""
        return None

    def joined(self, others: Sequence[Any]) -> Finding:
        return self

    def vet(self, view: View) -> None:  # noqa: B027
        """Raise Refused if an agent's text cannot be trusted."""


def finding_id(kind: str, *about: str | Entry) -> str:
    """An id made of what a finding is about, so that it survives rescans and moved lines."""
    parts = [part for part in about if isinstance(part, str)]
    keys = sorted((*e.key.place, e.key.text) for e in about if isinstance(e, Entry))
    return digest(kind, *parts, *(part for key in keys for part in key))


def located(entry: Entry) -> dict[str, Any]:
    """The fields that put a finding at an entry."""
    return {
        "store": entry.key.store,
        "path": entry.key.path,
        "line": entry.line,
        "heading": entry.key.heading,
        "title": entry.text,
    }


def whereabouts(home: Entry, **entries: Entry) -> JsonLine:
    """The `at` field: for entries named by JSON field, what `file` and `symbol` leave open."""
    places: dict[str, JsonLine] = {}
    for name, entry in entries.items():
        key = entry.key
        place: JsonLine = {"parent": key.parent, "occurrence": key.occurrence}
        if key.nested:
            place["nested"] = key.nested
        if key.path != home.key.path or key.heading != home.key.heading:
            place |= {"path": key.path, "symbol": key.heading}
        places[name] = place
    return {"at": places}


def entry_pane(view: View, title: str, entry: Entry, role: Role, against: str | None) -> Pane:
    place = f"{view.store(entry.key.store).describe(entry.key)} · line {entry.line}"
    return Pane(title, entry.text, role, against, entry.badge, place, entry)


def likelihood(confidence: float) -> str:
    """A calibrated confidence in words."""
    steps = ((1.0, "certain"), (0.9, "very likely"), (0.8, "likely"), (0.0, "possible"))
    return next(word for floor, word in steps if confidence >= floor)
