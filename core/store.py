"""What a kind of memory store does: discover, read, check and edit.

An instance reads one state of a project. For a write it is given a Workspace, and its reads
follow the edits made there.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Generic, Protocol, TypeVar

from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import Refused, Unreadable
from meditate.core.markdown import without_bullet
from meditate.core.operations import Keep, Operation, Remove, Target
from meditate.core.project import Project
from meditate.core.scope import Scope
from meditate.core.text import without_note
from meditate.core.wording import fold

if TYPE_CHECKING:
    from meditate.core.edits import Edits
    from meditate.core.findings.base import Finding
    from meditate.core.findings.card import CodeRef
    from meditate.core.given import Line
    from meditate.core.judge.judge import Judge
    from meditate.core.matching.policy import Policy
    from meditate.core.plan import Plan
    from meditate.core.resolve import Outcome
    from meditate.core.workspace import Workspace


class Document(Protocol):
    """One parsed file."""

    @property
    def entries(self) -> Sequence[Entry]: ...


Parsed = TypeVar("Parsed", bound=Document, covariant=True)


class BaseStore(ABC, Generic[Parsed]):
    name: ClassVar[str]
    looks_for: ClassVar[str]
    """What marks this store, for the error that no store was found."""
    folder: ClassVar[str] = ""
    """What the `file` of a JSON line is relative to, with its slash."""
    overruled: ClassVar[str] = "removed"
    """What happens to the loser of a conflict."""
    actions: ClassVar[tuple[str, ...]] = ()
    """The actions of JSON lines that it reads itself, in `interpret`."""

    def __init__(self, files: Project, scope: Scope) -> None:
        self.files = files
        self.scope = scope
        self._documents: dict[str, list[tuple[object, Parsed]]] = {}
        self._indexes: dict[str, tuple[Parsed, dict[EntryKey, Entry]]] = {}

    # Discovering

    @classmethod
    @abstractmethod
    def found_in(cls, root: Path) -> bool:
        """Whether a project holds this store."""

    @classmethod
    @abstractmethod
    def root_of(cls, path: Path) -> Path | None:
        """The project, if the absolute path is this store's own folder or lies in it."""

    @classmethod
    def adopts(cls, path: Path) -> bool:
        """Whether it reads a file or folder that was given as PATH and belongs to no store."""
        return False

    @abstractmethod
    def paths(self) -> Sequence[str]:
        """Every file that may hold entries, whatever the scope asks for."""

    def in_scope(self, path: str) -> bool:
        """Whether findings about this file are wanted."""
        return self.scope.asks_for(path) and self.is_new(path)

    def is_new(self, path: str) -> bool:
        """False only with `--changed`, for a file that nobody has touched since our last write."""
        return not self.scope.changed or self._is_changed(path)

    @cached_property
    def _is_changed(self) -> Callable[[str], bool]:
        from meditate.core.write.history import changed_since_last_write

        return changed_since_last_write(Project(self.files.root))

    def borrows(self, path: str) -> bool:
        """Whether a file of `paths` is another store's first, if that store holds it too."""
        return False

    # Reading

    @abstractmethod
    def parse(self, path: str) -> Parsed:
        """Raises Unreadable. A missing file is an empty document, and so is an index, a log or
        any other file that the store writes but that holds no entries.
        """

    def document(self, path: str) -> Parsed:
        version = self.files.pending(path)
        known = self._documents.get(path, [])
        for parsed_version, document in known:
            if parsed_version is version:
                return document
        try:
            document = self.parse(path)
        except MemoryError:
            raise Unreadable(path, "has too many blocks for the memory that there is") from None
        # Checking a write compares each file with its previous version.
        self._documents[path] = [*known[-1:], (version, document)]
        return document

    def forget(self, path: str) -> None:
        """Read the file again when it is next needed."""
        self._documents.pop(path, None)

    def documents(self) -> Iterator[Parsed]:
        """Every readable file that the settings do not exclude. The scan reports the others."""
        for path in self.paths():
            if not self.scope.excludes(path):
                try:
                    yield self.document(path)
                except Unreadable:
                    continue

    def entries(self) -> list[Entry]:
        return [entry for document in self.documents() for entry in document.entries]

    def find(self, key: EntryKey) -> Entry | None:
        document = self.document(key.path)
        known = self._indexes.get(key.path)
        if known is None or known[0] is not document:
            known = self._indexes[key.path] = (document, {e.key: e for e in document.entries})
        return known[1].get(key)

    def claim(self, markdown: str) -> str:
        """The `Entry.text` of an entry's markdown, or of text that a person or an agent typed."""
        return without_note(without_bullet(markdown.strip()))[0]

    def unclaimed(self, markdown: str) -> Sequence[str]:
        """What `claim` would drop from a given text, or take as text although it is not."""
        return ()

    def describe(self, key: EntryKey) -> str:
        """An entry's place as people name it."""
        return f"{key.path} › {key.heading}" if key.heading else key.path

    def is_under(self, entry: Entry, heading: str) -> bool:
        """Whether a heading, as an agent may loosely quote it, is the entry's."""
        return entry.key.heading.replace("`", "").casefold() == heading.replace("`", "").casefold()

    def code_for(self, entry: Entry) -> CodeRef | None:
        """The code that an entry is about."""
        return None

    # Checking

    def check(self) -> Iterable[Finding]:
        """The findings that need no judge and no comparing of entries."""
        return ()

    @abstractmethod
    def policy(self, judge: Judge) -> Policy:
        """This store's say in comparing entries, for one scan."""

    def notices(self) -> Iterable[str]:
        """What a scan should say that is not a finding."""
        return ()

    def gauges(self) -> dict[str, str]:
        """Figures by label, which the reviewer shows before and after the current decisions."""
        return {}

    # Deciding

    def uphold(self, entry: Entry) -> Sequence[Operation]:
        """For the winner of a conflict, or a corrected claim."""
        return [Keep(entry.key)]

    def overrule(self, entry: Entry) -> Sequence[Operation]:
        """For the loser of a conflict."""
        return [Remove(entry.key)]

    def fate(self, entry: Entry) -> str:
        """What `overrule` does to this entry, in a word."""
        return self.overruled

    def discarding(self, entry: Entry) -> tuple[str, str]:
        """The label and the consequence of removing this entry outright."""
        return "delete", "Deletes the entry."

    def cautions(self, entry: Entry, rival: Entry | None = None) -> Sequence[str]:
        """What else is lost if the entry is deleted, or loses a conflict to its rival."""
        return ()

    def targets(self, entry: Entry) -> Sequence[Target]:
        """Where an entry can be moved."""
        return ()

    def target(self, entry: Entry, file: str, section: str) -> Target:
        """Check a move that a given line or a person names. Raises Refused."""
        raise Refused(f"Entries of the {self.name} store cannot be moved.")

    def moving(self, entry: Entry, target: Target) -> Finding | None:
        """The finding that stands for a move which does more than change an entry's place."""
        return None

    def interpret(self, line: Line) -> Finding:
        """The finding for a given line with one of `actions`. Raises Refused."""
        raise Refused(f"The {self.name} store has no action “{line.action}”.")

    def fold(self, entry: Entry, text: str, other: Entry, known: Sequence[str], whole: bool) -> str:
        """`text`, which `entry` is to have, with the extra detail of an entry merged into it."""
        return fold(text, [other.text], [*known, entry.key.heading], whole)

    @abstractmethod
    def revised(self, outcome: Outcome) -> Entry:
        """A surviving entry exactly as it will be written, under its old key. Reads no file."""

    # Writing, in this order. `work` is the same object as `self.files`.

    @abstractmethod
    def edit(self, work: Workspace, edits: Edits) -> None:
        """Carry out `edits.outcomes`. The result is parsed again and checked against them."""

    def repair(self, work: Workspace, edits: Edits) -> None:
        """Carry out `edits.adds` and `edits.repairs`. No entry may go unless it is released."""

    def settle(self, work: Workspace, edited: Sequence[str]) -> None:
        """Bring what is derived from the edited files up to date: links, counts, indexes."""

    def violations(self, path: str) -> int:
        """How many format rules a file breaks. A write may not raise the number."""
        return 0

    def record(self, work: Workspace, plan: Plan) -> None:
        """Add logs to a finished plan, and lines to its summary. Called once for every write.

        `apply` calls it when nothing was decided, too.
        """

    def locks(self, paths: Iterable[str]) -> Iterable[str]:
        """The lock files that other tools take before they write these files."""
        return ()


Store = BaseStore[Document]
