"""One thing that an agent wrote down, and the name that finds it again."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from meditate.core.text import digest, normalise


class EntryKey(NamedTuple):
    """Names an entry by content, so that it survives moved lines and changed metadata."""

    store: str
    path: str
    heading: str
    parent: str
    """The normalised text of the list item that this one is nested in."""
    text: str
    """Normalised."""
    nested: str = ""
    """A digest of what is nested in it, so that nothing unseen is removed along with it."""
    occurrence: int = 0
    """How many identical entries stand before it in the same place."""

    @property
    def place(self) -> tuple[str, str, str]:
        return self.path, self.heading, self.parent


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Entry:
    """Stores subclass this to keep what they need for writing it back."""

    key: EntryKey
    line: int
    end: int
    """Both count from 1 and are included: the entry is `lines[line - 1 : end]`."""
    markdown: str
    """As it stands in the file, with LF line ends."""
    text: str
    """The claim on one line, without bullet, metadata or the unresolved note."""
    noted: bool = False
    """Whether it carries the unresolved note."""

    @property
    def protected(self) -> bool:
        """A person said it: deleting, rewording or refuting it needs its own confirmation."""
        return False

    @property
    def refuted(self) -> bool:
        return False

    @property
    def badge(self) -> str:
        """Its metadata in a few words, for display."""
        return ""


class KeyMaker:
    """Names the entries of one file, in the order in which they stand."""

    def __init__(self, store: str, path: str) -> None:
        self._store = store
        self._path = path
        self._seen: Counter[tuple[str, str, str]] = Counter()

    def __call__(self, heading: str, text: str, parent: str = "", nested: str = "") -> EntryKey:
        name = (heading, normalise(parent), normalise(text))
        self._seen[name] += 1
        return EntryKey(self._store, self._path, *name, nested, self._seen[name] - 1)


def pair_id(a: EntryKey, b: EntryKey) -> str:
    """Names two entries together, in either order, until one of their texts changes."""
    first, second = sorted([(*a.place, a.text), (*b.place, b.text)])
    return digest(*first, *second)
