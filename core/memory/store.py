"""MEMORY.md, its topic files, and the instruction files that agents always load."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from meditate.core.edits import Edits
from meditate.core.entry import Entry
from meditate.core.judge.judge import Judge
from meditate.core.matching.policy import Policy
from meditate.core.memory import discovery, edit, topics
from meditate.core.memory.document import STORE, MemoryDocument, read_document
from meditate.core.memory.entry import memory_entry, split_claim
from meditate.core.memory.folding import fold_entry
from meditate.core.memory.policy import MemoryPolicy
from meditate.core.operations import Target
from meditate.core.resolve import Outcome
from meditate.core.store import BaseStore
from meditate.core.textfile import TextFile
from meditate.core.workspace import Workspace


class MemoryStore(BaseStore[MemoryDocument]):
    name = STORE
    looks_for = (
        "memory/MEMORY.md, MEMORY.md, .claude/memory/, .claude/agent-memory/, CLAUDE.md, "
        "AGENTS.md or .github/copilot-instructions.md"
    )

    @classmethod
    def found_in(cls, root: Path) -> bool:
        return discovery.holds_memory(root)

    @classmethod
    def root_of(cls, path: Path) -> Path | None:
        return discovery.project_of(path)

    @classmethod
    def adopts(cls, path: Path) -> bool:
        return discovery.can_adopt(path)

    @cached_property
    def inventory(self) -> discovery.Inventory:
        return discovery.Inventory(self.files, self.scope.only, lambda p: self.document(p).entries)

    def paths(self) -> Sequence[str]:
        return self.inventory.paths

    def parse(self, path: str) -> MemoryDocument:
        return read_document(TextFile.open(self.files, path))

    def claim(self, markdown: str) -> str:
        return split_claim(markdown)[0]

    def is_past_the_cut(self, entry: Entry) -> bool:
        return False

    def policy(self, judge: Judge) -> Policy:
        return MemoryPolicy(self, ())

    def targets(self, entry: Entry) -> Sequence[Target]:
        return list(topics.destinations(self, memory_entry(entry)))

    def target(self, entry: Entry, file: str, section: str) -> Target:
        return topics.checked_target(self, entry.key.path, file, section)

    def fold(self, entry: Entry, text: str, other: Entry, known: Sequence[str], whole: bool) -> str:
        known = [*known, entry.key.heading]
        return fold_entry(memory_entry(entry), text, memory_entry(other), known, whole)

    def revised(self, outcome: Outcome) -> Entry:
        return edit.revised(self, outcome)

    def edit(self, work: Workspace, edits: Edits) -> None:
        edit.write_entries(self, work, edits)
