"""Whole copies of a file, such as a CLAUDE.md and an AGENTS.md, stay copies."""

from __future__ import annotations

import posixpath

from meditate.core.memory.discovery import Inventory
from meditate.core.memory.pointers import pointers
from meditate.core.textfile import Splice, TextFile
from meditate.core.workspace import Workspace


def mirror(inventory: Inventory, work: Workspace) -> None:
    """Give each copy the edits of the file that was read, in its own encoding and line ends."""
    for path, aliases in inventory.aliases.items():
        for alias in aliases if work.pending(path) else ():
            if work.pending(alias):
                continue  # a link to the same file, or a copy that was edited by itself
            source, copy = TextFile.open(work, path), TextFile.open(work, alias)
            beside = posixpath.dirname(path) == posixpath.dirname(alias)
            # A new pointer would lead nowhere from another folder.
            if beside or _targets(source) <= _targets(copy):
                work.save(copy.edited([Splice(0, len(copy.lines), source.lines)]))


def _targets(file: TextFile) -> set[str]:
    return {pointer.file for line in file.lines for pointer in pointers(line)}
