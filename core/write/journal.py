"""The folder that holds the write in progress and the past ones."""

from __future__ import annotations

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from meditate.core.write import disk
from meditate.core.write.entry import Entry
from meditate.core.write.targets import JOURNAL, own_folder

MAX_RECORDS = 100
MAX_BYTES = 64 * 1024 * 1024

_PAST = re.compile(r"([0-9]{6,17})\.(written|undone)")
_FURNITURE = (".gitignore", "seal", "draft")


class Stage(StrEnum):
    """The name of the write in progress. A rename moves it on, which needs no free space."""

    STAGING = "pending.staging"
    """No file of the store differs from before."""
    SWAPPING = "pending.swapping"
    """Some may."""
    COMMITTED = "pending.committed"
    """All are replaced, and will stay so."""


class Past(NamedTuple):
    id: int
    undone: bool
    file: Path


class Journal:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = own_folder(root, JOURNAL)
        self.lock_file = self.folder / "lock"

    def prepare(self) -> None:
        disk.make_folder(self.folder.parent)
        disk.make_folder(self.folder)
        ignore = self.folder / ".gitignore"
        if ignore.is_symlink() or disk.read(ignore) != b"*\n":
            disk.overwrite(ignore, [b"*\n"])

    def clear_if_unused(self) -> bool:
        """Remove all but the lock, if the journal holds no write."""
        if not set(disk.names(self.folder)) <= {*_FURNITURE, self.lock_file.name}:
            return False
        for name in reversed(_FURNITURE):
            disk.remove(self.folder / name)
        return True

    def seal(self) -> str:
        """What no clone or copy reproduces: the identity and age of a file made here."""
        found = disk.status(self.folder / "seal")
        return f"{found.st_ino}:{found.st_mtime_ns}" if found else ""

    def ensure_seal(self) -> str:
        if not self.seal():
            disk.create(self.folder / "seal", [])
            disk.sync_files([self.folder / "seal"])
            disk.sync_folders([self.root, self.folder.parent])
        return self.seal()

    def is_own(self, seal: object) -> bool:
        return bool(seal) and seal == self.seal()

    def stage(self) -> Stage | None:
        return next((stage for stage in Stage if disk.exists(self.folder / stage)), None)

    def begin(self, entry: Entry) -> None:
        mode = 0o666
        for file_mode in entry.modes:  # the copies are as private as the most private file
            mode &= 0o666 if file_mode is None else file_mode | 0o600
        draft = self.folder / "draft"
        disk.overwrite(draft, entry.encode(), mode)
        disk.sync_files([draft])
        self._rename("draft", Stage.STAGING)

    def advance(self, start: Stage, end: Stage) -> None:
        self._rename(start, end)

    def drop(self, stage: Stage) -> None:
        disk.remove(self.folder / stage)

    def drop_draft(self) -> None:
        disk.remove(self.folder / "draft")

    def file_away(self, stage: Stage, entry: Entry) -> None:
        """Turn the write in progress into history. An undo only marks the write it took back."""
        if entry.undoes is None:
            self._rename(stage, f"{entry.record.id:06}.written")
            return
        self.mark_undone(entry.undoes)
        self.drop(stage)

    def mark_undone(self, id: int) -> None:
        if disk.exists(self.folder / f"{id:06}.written"):
            self._rename(f"{id:06}.written", f"{id:06}.undone")

    def past(self) -> list[Past]:
        """Newest first."""
        matches = filter(None, map(_PAST.fullmatch, disk.names(self.folder)))
        found = [Past(int(m[1]), m[2] == "undone", self.folder / m[0]) for m in matches]
        return sorted(found, reverse=True)

    def next_id(self) -> int:
        return max((past.id for past in self.past()), default=0) + 1

    def prune(self) -> None:
        """Forget the oldest writes. The newest stays whatever its size."""
        total = 0
        for count, past in enumerate(self.past()):
            found = disk.status(past.file)
            total += found.st_size if found else 0
            if count and (count >= MAX_RECORDS or total > MAX_BYTES):
                disk.remove(past.file)

    def _rename(self, old: str, new: str) -> None:
        disk.flush_drive(self.folder / old)
        disk.replace(self.folder / old, self.folder / new)
        disk.sync_folders([self.folder])
        disk.flush_drive(self.folder / new)
