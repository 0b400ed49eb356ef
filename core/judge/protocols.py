"""What a judge is asked, what it answers, and the three jobs that it may do."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]


class Relation(StrEnum):
    SAME = "same"
    A_CONTAINS_B = "a_contains_b"
    B_CONTAINS_A = "b_contains_a"
    CONFLICT = "conflict"
    DISTINCT = "distinct"


_FLIPPED = {
    Relation.A_CONTAINS_B: Relation.B_CONTAINS_A,
    Relation.B_CONTAINS_A: Relation.A_CONTAINS_B,
}


@dataclass(frozen=True, slots=True)
class Verdict:
    relation: Relation
    confidence: float
    """The chance that the pair is a merge (same or contained), a conflict or distinct, as said."""
    reason: str = ""
    wording: str = ""
    """For a merge, one text that says all of both. A judge that can write saves a request by it."""

    @property
    def merges(self) -> bool:
        return self.relation not in (Relation.CONFLICT, Relation.DISTINCT)

    def flipped(self) -> Verdict:
        """The same verdict with A and B exchanged."""
        return replace(self, relation=_FLIPPED.get(self.relation, self.relation))


DISTINCT = Verdict(Relation.DISTINCT, 1.0)


class Question(NamedTuple):
    a: str
    b: str
    file: str = ""
    """Where A stands; a remote judge sends a few files' questions together."""
    subject: str = ""
    """What both texts are about, such as a symbol or a heading."""


class Embedder(Protocol):
    version: str
    """Changes whenever the vectors would; part of the cache key."""
    near: float
    """Below this cosine, two texts under one heading are not worth comparing."""
    far: float
    """The same for texts in different places."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""

    def close(self) -> None:
        """End any child process. May be called from another thread."""


class Comparer(Protocol):
    version: str
    """Changes whenever the verdicts would; part of the cache key."""

    def accepts(self, text: str) -> bool:
        """Whether this comparer can read the text's language."""

    def compare(self, questions: Sequence[Question]) -> Iterator[tuple[int, Verdict | str]]:
        """Yield each question's index with its verdict, or with why there is none.

        Answers come as they are ready, roughly in the order asked.
        """

    def close(self) -> None:
        """Stop at once and end any child process. May be called from another thread."""


@dataclass(frozen=True, slots=True)
class Investigation:
    verdict: Literal["a", "b", "neither", "unknown"]
    reason: str
    lines: tuple[int, ...] = ()
    """The lines of code that show it."""


class Assistant(Protocol):
    """Writes and investigates. Each method is safe in many threads, and raises JudgeError."""

    def merge(self, texts: Sequence[str]) -> str:
        """One entry that says all that the texts say; the first is the one that stays."""

    def fold(self, canonical: str, others: Sequence[str]) -> str:
        """The canonical block of a drifted section, with what only the others say folded in."""

    def draft_rule(self, lesson: str, section: str) -> str:
        """A short rule for the lesson, in the style of the section's markdown."""

    def investigate(self, a: str, b: str, code: str, first_line: int) -> Investigation:
        """Which claim the code supports."""
