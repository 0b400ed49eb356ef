"""The work that a write hands to one store, and what the store says back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from meditate.core.errors import Refused, Unreadable
from meditate.core.operations import Add, Repair
from meditate.core.resolve import Outcome


@dataclass(slots=True)
class Edits:
    outcomes: list[Outcome] = field(default_factory=list)
    """In the order of files and lines."""
    adds: dict[Add, set[str]] = field(default_factory=dict)
    repairs: dict[Repair, set[str]] = field(default_factory=dict)
    """Each with the ids of the decisions that ask for it, in a fixed order."""
    refused: dict[str, str] = field(default_factory=dict)
    released: Counter[str] = field(default_factory=Counter)
    report: list[object] = field(default_factory=list)
    """The store's own record of what it did, handed back to `Store.record`."""

    def refuse(self, subject: Outcome | Add | Repair, reason: str) -> None:
        """Refuse the decisions behind one edit. The write then starts again without them."""
        if isinstance(subject, Outcome):
            ids = subject.decisions
        else:
            ids = self.adds[subject] if isinstance(subject, Add) else self.repairs[subject]
        self.refused |= dict.fromkeys(ids, reason)

    @contextmanager
    def attempt(self, *subjects: Outcome | Add | Repair) -> Iterator[None]:
        """Refuse these edits, and carry on, if the block raises Refused or Unreadable."""
        try:
            yield
        except (Refused, Unreadable) as error:
            for subject in subjects:
                self.refuse(subject, str(error))

    def release(self, texts: Iterable[str]) -> None:
        """Name entries, by `key.text`, that this step drops or changes on purpose.

        Any other entry that goes missing refuses the write.
        """
        self.released.update(texts)
