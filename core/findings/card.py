"""A finding as data that any screen can show, whatever its store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from meditate.core.entry import Entry
from meditate.core.operations import Operation, Target

Role = Literal["keep", "remove", "claim", "result", "context"]
ChoiceId = Literal["accept", "a", "b", "neither", "escalate", "delete"]


@dataclass(frozen=True, slots=True)
class Pane:
    title: str
    text: str
    role: Role = "context"
    against: str | None = None
    """Words of the text that this one lacks are marked."""
    badge: str = ""
    place: str = ""
    entry: Entry | None = None
    """The entry shown, which a person can also correct, delete or move by itself."""


@dataclass(frozen=True, slots=True)
class Choice:
    id: ChoiceId
    label: str
    """A word or two, for the footer."""
    consequence: str
    """One sentence on what will be written."""
    operations: Sequence[Operation]
    dismissed: Sequence[str] = ()
    """Pairs that the person set apart, and that are not to be raised again."""


class Note(NamedTuple):
    text: str
    level: Literal["info", "pass", "warning"] = "info"


class Field(NamedTuple):
    """A text that a person can edit. The edit comes back in `Tweaks.texts[name]`."""

    name: str
    label: str
    text: str


class Member(NamedTuple):
    """One of a group. Its number in `Tweaks.toggled` turns `included` round."""

    number: int
    text: str
    included: bool


class CodeRef(NamedTuple):
    path: str
    symbol: str = ""
    lines: tuple[int, int] | None = None


@dataclass(frozen=True, slots=True)
class Tweaks:
    """How a person has adjusted a finding before deciding it."""

    variant: int = 0
    """How often they swapped: the finding takes it modulo its number of variants."""
    toggled: frozenset[int] = frozenset()
    texts: Mapping[str, str] = field(default_factory=dict)
    target: Target | None = None


@dataclass(frozen=True, slots=True)
class Card:
    reason: str
    panes: Sequence[Pane] = ()
    choices: Sequence[Choice] = ()
    recommended: ChoiceId | None = None
    notes: Sequence[Note] = ()
    fields: Sequence[Field] = ()
    members: Sequence[Member] = ()
    swap: str = ""
    """What the next variant does, in a word or two; empty if there is none."""
    targets: Sequence[Target] = ()
    """Where the finding as a whole can be sent, best first."""
    reject: str = "dismiss"
    """What rejecting means here, in a few words."""
    code: CodeRef | None = None
    dated: Sequence[tuple[str, Entry]] = ()
    """Labelled entries whose git history helps to decide."""
    moot: str = ""
    """Why other decisions have left nothing to decide."""

    def choice(self, id: str | None) -> Choice | None:
        return next((choice for choice in self.choices if choice.id == id), None)
