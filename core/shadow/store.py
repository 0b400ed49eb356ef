"""ShadowFrog's `.shadow/` as a store."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from meditate.core.edits import Edits
from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import Refused, Unreadable
from meditate.core.findings.base import Finding
from meditate.core.findings.card import CodeRef
from meditate.core.findings.simple import Flag
from meditate.core.given import Line
from meditate.core.judge.judge import Judge
from meditate.core.matching.policy import Policy
from meditate.core.operations import Keep, Operation, Remove, SetStatus, Target
from meditate.core.resolve import Outcome
from meditate.core.shadow import counts, crossfile, editing, formats, layout, links, placement
from meditate.core.shadow.bullets import take_apart
from meditate.core.shadow.discovery import discovery
from meditate.core.shadow.dreams.checks import check_dreams
from meditate.core.shadow.dreams.repairs import repair_dreams
from meditate.core.shadow.policy import ShadowPolicy
from meditate.core.shadow.reader import ShadowReader
from meditate.core.shadow.sections import find_section
from meditate.core.text import unwrap
from meditate.core.textfile import split_lines
from meditate.core.workspace import Workspace

_ALWAYS_SCANNED = 5
"""With `--changed`, a file with this many discoveries is scanned however old it is."""


class ShadowStore(ShadowReader):
    looks_for = ".shadow/"
    folder = f"{layout.FOLDER}/"
    overruled = "marked refuted"
    actions = (placement.TO_CROSS, placement.FROM_CROSS)

    @classmethod
    def found_in(cls, root: Path) -> bool:
        return (root / layout.FOLDER).is_dir()

    @classmethod
    def root_of(cls, path: Path) -> Path | None:
        folder = next((p for p in (path, *path.parents) if p.name == layout.FOLDER), None)
        return folder.parent if folder else None

    def is_new(self, path: str) -> bool:
        if not self.scope.changed or not layout.is_per_file(path):
            return True
        try:
            count = len(self.document(path).entries)
        except Unreadable:
            return True
        return count >= _ALWAYS_SCANNED or (count > 1 and self.files.modified(path) > self._updated)

    @cached_property
    def _updated(self) -> float:
        return counts.last_update(self)

    def claim(self, markdown: str) -> str:
        lines = split_lines(markdown.strip())
        if start := [at for at, line in enumerate(lines) if crossfile.is_claim(line)]:
            return crossfile.read_claim(lines[start[-1] :])[0]
        return take_apart(lines).text

    def unclaimed(self, markdown: str) -> Sequence[str]:
        text, lines = self.claim(markdown), split_lines(markdown.strip())
        dropped = [] if any(map(crossfile.is_claim, lines)) else take_apart(lines).extra
        return [*dropped, *re.findall(r"\([^()]*source:[^()]*\)_", text)]

    def describe(self, key: EntryKey) -> str:
        if layout.is_per_file(key.path):
            return "::".join(filter(None, (layout.source_of(key.path), key.heading)))
        return key.path.removeprefix(self.folder)

    def is_under(self, entry: Entry, heading: str) -> bool:
        same_symbol = layout.symbol_of(entry.key.heading) == layout.symbol_of(heading)
        return same_symbol or discovery(entry).is_cross or super().is_under(entry, heading)

    def code_for(self, entry: Entry) -> CodeRef | None:
        found = discovery(entry)
        for ref in (*found.own_refs, *found.refs):
            file, symbol = layout.split_ref(ref)
            return CodeRef(file, "" if symbol.startswith(layout.FILE_LEVEL) else symbol)
        return None

    def check(self) -> Iterator[Finding]:
        dreams = set(self.files.names(layout.DREAMS))
        for document in self.documents():
            yield from formats.check_format(document)
            for entry in document.entries:
                yield from formats.check_dream_links(entry, dreams.__contains__)
        yield from links.check_links(self)
        yield from counts.check_counts(self)
        yield from check_dreams(self.files, self.scope)

    def policy(self, judge: Judge) -> Policy:
        return ShadowPolicy(self)

    def uphold(self, entry: Entry) -> Sequence[Operation]:
        status = [] if discovery(entry).is_preference else [SetStatus(entry.key, "verified")]
        return [Keep(entry.key), *status]

    def overrule(self, entry: Entry) -> Sequence[Operation]:
        if discovery(entry).is_preference:
            return [Remove(entry.key)]
        return [SetStatus(entry.key, "refuted")]

    def fate(self, entry: Entry) -> str:
        return "removed" if discovery(entry).is_preference else self.overruled

    def targets(self, entry: Entry) -> Sequence[Target]:
        """The symbols of the files that the entry involves."""
        found = discovery(entry)
        paths = [entry.key.path] if not found.is_cross else []
        paths += (
            [] if found.is_preference else filter(None, map(layout.shadow_of, sorted(found.files)))
        )
        targets: dict[Target, None] = {}
        for path in paths:
            try:
                sections = self.shadow(path).sections
            except Unreadable:
                continue
            headings = (s.heading for s in sections if s.heading and not s.holds_links)
            targets |= dict.fromkeys(Target(path, heading) for heading in headings)
        return [target for target in targets if target != entry.key[1:3]]

    def target(self, entry: Entry, file: str, section: str) -> Target:
        preference = discovery(entry).is_preference
        if not (file == layout.PREFS if preference else layout.is_per_file(file)):
            home = "_prefs.md" if preference else "a per-file shadow"
            raise Refused(f"This entry can only move to {home}, which {file} is not.")
        if not self.files.is_file(file):
            raise Refused(f"{file} does not exist.")
        heading = unwrap(section.replace("`", "")) or layout.FILE_LEVEL
        existing = find_section(self.shadow(file), heading)
        if heading.casefold().startswith(layout.CROSS_REFERENCES.casefold()):
            raise Refused(f"{layout.CROSS_REFERENCES} holds links, not entries.")
        return Target(file, existing.heading if existing else heading)

    def interpret(self, line: Line) -> Finding:
        return placement.interpret(line)

    def revised(self, outcome: Outcome) -> Entry:
        return editing.revised(outcome)

    def edit(self, work: Workspace, edits: Edits) -> None:
        editing.edit_entries(self, work, edits)

    def repair(self, work: Workspace, edits: Edits) -> None:
        editing.add_entries(self, work, edits)
        editing.make_repairs(self, work, edits)
        repair_dreams(work, self.scope, edits)

    def settle(self, work: Workspace, edited: Sequence[str]) -> None:
        if edited:
            links.follow_crosses(self, work, edited)
            counts.follow_write(self, work, edited)

    def violations(self, path: str) -> int:
        """Faults of single entries are left out: they only follow their entry."""
        findings = formats.check_format(self.document(path))
        return sum(not finding.entries and isinstance(finding, Flag) for finding in findings)

    def locks(self, paths: Iterable[str]) -> Iterable[str]:
        return [f"{path}.citation.lock" for path in paths if layout.holds_entries(path)]
