"""The folders and the index rows of `.shadow/_dreams/`, side by side."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from meditate.core.errors import Unreadable
from meditate.core.project import Project
from meditate.core.shadow.dreams.dream import Dream
from meditate.core.shadow.dreams.table import FOLDER, INDEX, Row, Table, bare, is_unknown
from meditate.core.textfile import TextFile

if TYPE_CHECKING:
    from meditate.core.git import Git

TRUNKS = ("main", "master")

# A write checks, repairs and checks again on one workspace; git hears of each commit once.
_gits: WeakKeyDictionary[Project, Git | None] = WeakKeyDictionary()


class Archive:
    def __init__(self, files: Project, max_commits_behind: int) -> None:
        self.files = files
        self.max_commits_behind = max_commits_behind
        # One walk spares each folder and file the cost of resolving its path.
        below = (path.split("/")[2:] for path in files.walk(FOLDER, suffix=""))
        folders = {parts[0] for parts in below if len(parts) > 1}
        self.dreams = {
            name: Dream(files, name)
            for name in files.names(FOLDER)
            if not name.startswith(("_", ".")) and (name in folders or self._is_folder(name))
        }
        self.error: Unreadable | None = None
        try:
            file = TextFile.open(files, INDEX)
        except Unreadable as error:
            file, self.error = TextFile(INDEX), error
        self.table = Table(file)
        self.rows: dict[str, list[Row]] = defaultdict(list)
        for row in self.table.rows:
            self.rows[row.id].append(row)

    @cached_property
    def trunk(self) -> str:
        """What this index calls the parent of a dream that builds on no other."""
        parents = Counter(bare(row.cell("parent")) for row in self.table.rows)
        return max(TRUNKS, key=parents.__getitem__)

    def branch_of(self, id: str) -> str:
        listed = (bare(row.cell("branch")) for row in self.rows.get(id, ()) if row.aligned)
        dream = self.dreams[id]
        stated = dream.stated("branch") if dream.usable else ""
        return next((branch for branch in listed if not is_unknown(branch)), stated)

    def commits_behind(self, dream: Dream) -> int:
        """How far HEAD is past the dream's base; 0 if git cannot tell."""
        commit = next(iter(dream.frontmatter.get("base_commit", ())), dream.stated("base_commit"))
        if not re.fullmatch(r"[0-9a-fA-F]{4,64}", commit):
            return 0
        if self.files not in _gits:
            _gits[self.files] = self._open_git()
        git = _gits[self.files]
        return (git.commits_behind(commit) if git else None) or 0

    def _open_git(self) -> Git | None:
        root = self.files.root
        if not any((folder / ".git").exists() for folder in (root, *root.parents)):
            return None
        from meditate.core.git import Git

        return Git(root)

    def _is_folder(self, name: str) -> bool:
        try:
            self.files.canonical(f"{FOLDER}/{name}")
        except Unreadable:
            return not name.endswith(".md")  # reading it says why it is skipped
        return self.files.is_dir(f"{FOLDER}/{name}")
