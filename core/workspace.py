"""A project with edits laid over it in memory. Nothing here touches the disk."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from meditate.core.errors import Refused, Unreadable
from meditate.core.project import MAX_FILE_BYTES, Project
from meditate.core.textfile import TextFile


class FileChange(NamedTuple):
    path: str
    """Relative to the project, with links followed."""
    before: bytes | None
    """None if the file is new."""
    after: bytes | None
    """None if the file is deleted."""


class _Edit(NamedTuple):
    data: bytes | None
    path: str
    """As the store named it, which may be through a link."""


Savepoint = dict[str, _Edit]


class Workspace(Project):
    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._on_disk: dict[str, bytes | None] = {}
        self._edits: dict[str, _Edit] = {}
        self._canonical: dict[str, str] = {}

    def canonical(self, path: str) -> str:
        if path not in self._canonical:
            self._canonical[path] = super().canonical(path)
        return self._canonical[path]

    def read(self, path: str) -> bytes | None:
        edit = self.pending(path)
        return edit.data if edit else self.original(path)

    def original(self, path: str) -> bytes | None:
        """The file as it was on disk when it was first read."""
        real = self.canonical(path)
        if real not in self._on_disk:
            self._on_disk[real] = super().read(path)
        return self._on_disk[real]

    def pending(self, path: str) -> _Edit | None:
        try:
            return self._edits.get(self.canonical(path))
        except Unreadable:
            return None

    def is_file(self, path: str) -> bool:
        edit = self.pending(path)
        return edit.data is not None if edit else super().is_file(path)

    def walk(self, folder: str, suffix: str = ".md", skip: tuple[str, ...] = ()) -> list[str]:
        prefix = "" if folder == "." else f"{folder}/"
        skipped = tuple(f"{path}/" for path in skip)
        created = [
            edit.path
            for real, edit in self._edits.items()
            if self._on_disk[real] is None
            and edit.path.startswith(prefix)
            and edit.path.endswith(suffix)
            and not edit.path.startswith(skipped)
        ]
        paths = {*super().walk(folder, suffix, skip), *created}
        return sorted(path for path in paths if not (edit := self.pending(path)) or edit.data)

    def write(self, path: str, data: bytes | None) -> None:
        """Replace, create or, with None, delete a file."""
        if data is not None and len(data) > MAX_FILE_BYTES:
            raise Refused(f"{path} would grow past the limit of 8 MiB.")
        if data != self.read(path):
            self._edits[self.canonical(path)] = _Edit(data, path)

    def save(self, file: TextFile) -> None:
        self.write(file.path, file.encode())

    def savepoint(self) -> Savepoint:
        return dict(self._edits)

    def roll_back(self, savepoint: Savepoint) -> None:
        self._edits = dict(savepoint)

    def edited(self, since: Savepoint | None = None) -> list[str]:
        """The paths written, as the stores named them."""
        earlier = since or {}
        return sorted(e.path for real, e in self._edits.items() if earlier.get(real) is not e)

    def changes(self) -> list[FileChange]:
        return [
            FileChange(real, self._on_disk[real], edit.data)
            for real, edit in sorted(self._edits.items())
            if edit.data != self._on_disk[real]
        ]
