"""MEMORY.md, its topic files, and the instruction files that agents always load."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from meditate.core.dismissals import read_dismissals
from meditate.core.edits import Edits
from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import Refused
from meditate.core.findings.base import Finding
from meditate.core.judge.judge import Judge
from meditate.core.markdown import BULLET, without_bullet
from meditate.core.matching.policy import Policy
from meditate.core.memory import budget, copies, discovery, edit, health, log, structure, topics
from meditate.core.memory.absorbing import fold_entry
from meditate.core.memory.document import STORE, MemoryDocument, read_document
from meditate.core.memory.drift import POINTER_DEDUPE, Drift
from meditate.core.memory.entry import memory_entry, split_claim
from meditate.core.memory.headings import base_heading, base_title
from meditate.core.memory.policy import MemoryPolicy
from meditate.core.operations import Repair, Target
from meditate.core.resolve import Outcome
from meditate.core.store import BaseStore
from meditate.core.text import content_words, shorten, unwrap, without_note
from meditate.core.textfile import TextFile
from meditate.core.workspace import Workspace

if TYPE_CHECKING:
    from meditate.core.plan import Plan

_CLAUSE_BREAK = re.compile(r"[.;,:] | [—–|-] ")


class MemoryStore(BaseStore[MemoryDocument]):
    name = STORE
    looks_for = (
        "memory/MEMORY.md, MEMORY.md, .claude/memory/, .claude/agent-memory/, CLAUDE.md, "
        "AGENTS.md or .github/copilot-instructions.md"
    )

    # Discovering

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

    def in_scope(self, path: str) -> bool:
        names = (path, *self.inventory.aliases.get(path, ()))
        asked = any(map(self.scope.asks_for, names))
        return asked and self.is_new(path)

    # Reading

    def parse(self, path: str) -> MemoryDocument:
        return read_document(TextFile.open(self.files, path))

    def claim(self, markdown: str) -> str:
        """Nested items stay as they are on disk. Other lines below the first become text."""
        text, nested = split_claim(markdown)
        new = [line for line in nested if _bare(line) not in self._nested_lines]
        return unwrap(" ".join([text, *(without_note(line)[0] for line in new)]))

    def unclaimed(self, markdown: str) -> Sequence[str]:
        """Further items: each is an entry of its own, which this text cannot add or change."""
        return [_bare(line) for line in split_claim(markdown)[1] if BULLET.match(line)]

    @cached_property
    def _nested_lines(self) -> set[str]:
        entries = [entry for document in self.documents() for entry in document.entries]
        return {_bare(line) for entry in entries for line in entry.lines[entry.own[1] :]}

    def is_under(self, entry: Entry, heading: str) -> bool:
        return set(base_heading(heading)) <= set(map(base_title, memory_entry(entry).titles))

    # Checking

    @cached_property
    def _structural(self) -> list[Finding]:
        return [f for d in self.documents() for f in structure.structural_findings(d, self.scope)]

    def check(self) -> Iterator[Finding]:
        yield from self._structural
        documents = list(self.documents())
        for document in documents:
            if discovery.is_index(document.path):
                yield from budget.over_budget(document, self.scope.settings)
            yield from health.dead_pointers(self, document)
        yield from health.unindexed(self, documents)

    def policy(self, judge: Judge) -> Policy:
        drifts = [finding for finding in self._structural if isinstance(finding, Drift)]
        for finding in self._structural:
            drifts += finding.drifts if isinstance(finding, structure.RepeatedHeading) else ()
        unloaded: set[EntryKey] = {
            entry.key
            for document in self._indexes_read()
            for entry in budget.past_the_cut(document, self.scope.settings)
        }
        return MemoryPolicy(self, {e.key for drift in drifts for e in drift.entries}, unloaded)

    def _indexes_read(self) -> Iterator[MemoryDocument]:
        return (document for document in self.documents() if discovery.is_index(document.path))

    def gauges(self) -> dict[str, str]:
        limits = self.scope.settings
        sizes = {d.path: budget.size_of(d.file) for d in self._indexes_read()}
        return {
            path: f"{size.lines:,}/{limits.max_lines:,} lines, "
            f"{size.bytes:,}/{limits.max_bytes:,} bytes"
            for path, size in sizes.items()
            if any(map(self.scope.asks_for, (path, *self.inventory.aliases[path])))
        }

    # Deciding

    def cautions(self, entry: Entry, rival: Entry | None = None) -> Sequence[str]:
        entry = memory_entry(entry)
        going = [child.text for child in entry.descendants()]
        going += [unwrap(" ".join(entry.lines[: entry.own[0]]))] if entry.own[0] else []
        cautions = []
        if rival:
            disputed = content_words(rival.text)
            clauses = [(c, content_words(c)) for c in _CLAUSE_BREAK.split(entry.text)]
            going[:0] = [c for c, said in clauses if clauses[1:] and said and not said & disputed]
            if not self.inventory.readers(entry.key.path) <= self.inventory.readers(rival.key.path):
                cautions.append(
                    f"An agent always loads {entry.key.path} but may not load {rival.key.path}: "
                    "correct it rather than remove it."
                )
        if going:
            facts = ", ".join(f"“{shorten(text, 80)}”" for text in going)
            advice = " Edit it to keep them." if rival else ""
            cautions.insert(0, f"Removing it also removes {facts}.{advice}")
        return cautions

    def targets(self, entry: Entry) -> Sequence[Target]:
        return list(topics.destinations(self, memory_entry(entry)))

    def target(self, entry: Entry, file: str, section: str) -> Target:
        return topics.checked_target(self, entry.key.path, file, section)

    def fold(self, entry: Entry, text: str, other: Entry, known: Sequence[str], whole: bool) -> str:
        known = [*known, entry.key.heading]
        return fold_entry(memory_entry(entry), text, memory_entry(other), known, whole)

    def revised(self, outcome: Outcome) -> Entry:
        return edit.revised(self, outcome)

    # Writing

    def edit(self, work: Workspace, edits: Edits) -> None:
        edit.write_entries(self, work, edits)

    def repair(self, work: Workspace, edits: Edits) -> None:
        named: dict[str, dict[str, list[Repair]]] = defaultdict(lambda: defaultdict(list))
        for repair in edits.repairs:
            named[repair.name][repair.path].append(repair)
        for path, repairs in named.pop(structure.MERGE_HEADING, {}).items():
            with edits.attempt(*repairs):
                work.save(structure.merge_headings(self.document(path), repairs, edits))
        for path, repairs in named.pop(POINTER_DEDUPE, {}).items():
            with edits.attempt(*repairs):
                dismissed = {dismissal.id for dismissal in read_dismissals(work)[0]}
                work.save(structure.dedupe_pointers(self.document(path), dismissed, edits))
        for repair in (r for group in named.pop(budget.MOVE_SECTION, {}).values() for r in group):
            with edits.attempt(repair):
                budget.move_section(self, work, repair, edits)
        if named:
            raise Refused(f"The memory store has no repair “{min(named)}”.")
        for add in edits.adds:
            with edits.attempt(add):
                target = topics.checked_target(self, add.target.path, *add.target)
                topics.add_row(self, work, target, add.text)

    def settle(self, work: Workspace, edited: Sequence[str]) -> None:
        if not set(edited) <= set(self.paths()):
            del self.inventory  # there are new topic files

    def record(self, work: Workspace, plan: Plan) -> None:
        copies.mirror(self.inventory, work)
        if log.keeps_a_log(self):
            log.write_log(self, work, plan)


def _bare(line: str) -> str:
    return without_note(without_bullet(line))[0]
