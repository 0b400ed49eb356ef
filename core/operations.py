"""The few operations that every resolution is made of, and the decisions that hold them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from meditate.core.entry import EntryKey


class Carry(StrEnum):
    """How much of a removed entry's text its survivor takes over. Metadata always goes along."""

    NOTHING = "nothing"
    DETAILS = "details"
    """The sentences with a number, name or identifier that the survivor lacks."""
    EVERYTHING = "everything"


class Target(NamedTuple):
    """A place where an entry or a rule can go."""

    path: str
    section: str = ""


@dataclass(frozen=True, slots=True)
class Rewrite:
    entry: EntryKey
    text: str
    covers: tuple[EntryKey, ...] = ()
    """Entries merged into this one that the text already accounts for."""
    supersedes: tuple[str, ...] = ()
    """The decisions whose rewrites the author had before them."""


@dataclass(frozen=True, slots=True)
class SetStatus:
    entry: EntryKey
    status: str


@dataclass(frozen=True, slots=True)
class SetNote:
    """Open or settle the escalation between two entries."""

    entry: EntryKey
    partner: EntryKey
    on: bool


@dataclass(frozen=True, slots=True)
class Remove:
    entry: EntryKey
    into: EntryKey | None = None
    carry: Carry = Carry.DETAILS


@dataclass(frozen=True, slots=True)
class Move:
    entry: EntryKey
    target: Target
    options: tuple[str, ...] = ()
    """Whatever more the store needs, such as the category of a new cross entry."""


@dataclass(frozen=True, slots=True)
class Keep:
    """Changes nothing, but refuses the decision if the entry would not survive the write."""

    entry: EntryKey


@dataclass(frozen=True, slots=True)
class Add:
    store: str
    target: Target
    text: str
    options: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Repair:
    """A change to a file's structure. The store works it out again at write time."""

    store: str
    name: str
    path: str
    options: tuple[str, ...] = ()


EntryOperation = Rewrite | SetStatus | SetNote | Remove | Move | Keep
Operation = EntryOperation | Add | Repair


def entries_named(operation: Operation) -> Iterator[EntryKey]:
    if isinstance(operation, Add | Repair):
        return
    yield operation.entry
    if isinstance(operation, Remove) and operation.into:
        yield operation.into
    if isinstance(operation, SetNote):
        yield operation.partner


@dataclass(frozen=True, slots=True)
class Decision:
    """What was decided about one finding."""

    id: str
    """The finding's."""
    store: str
    kind: str
    path: str
    title: str
    choice: str
    """The id of the choice taken, or `reject`."""
    operations: tuple[Operation, ...] = ()
    dismissed: tuple[str, ...] = ()
    """Pairs of entries that are never to be raised again."""
    confirmed: bool = False
    """A person agreed that it may delete, reword or refute a `source: user` entry."""

    @property
    def rejects(self) -> bool:
        return self.choice == "reject"

    def entries(self) -> list[EntryKey]:
        return [key for operation in self.operations for key in entries_named(operation)]


_TYPES = {
    kind.__name__: kind
    for kind in (Rewrite, SetStatus, SetNote, Remove, Move, Keep, Add, Repair, Decision)
} | {"EntryKey": EntryKey, "Target": Target}


def to_json(value: Any) -> Any:
    """A decision, operation, key or target as JSON data."""
    name = type(value).__name__
    if name in _TYPES:
        fields = getattr(value, "_fields", None) or value.__dataclass_fields__
        return {"type": name} | {field: to_json(getattr(value, field)) for field in fields}
    return [to_json(item) for item in value] if isinstance(value, tuple) else value


def from_json(data: Any) -> Any:
    """The reverse of to_json. Raises KeyError, TypeError or ValueError on anything else."""
    if isinstance(data, dict):
        fields = {name: from_json(value) for name, value in data.items() if name != "type"}
        if "carry" in fields:
            fields["carry"] = Carry(fields["carry"])
        return _TYPES[data["type"]](**fields)
    return tuple(map(from_json, data)) if isinstance(data, list) else data
