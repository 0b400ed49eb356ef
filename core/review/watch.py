"""Noticing that something a scan looked at has changed."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from meditate.core.errors import MeditateError
from meditate.core.project import Project


class WatchedProject(Project):
    """Remembers each answer that it gave, so no store has to say what it depends on."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._stamps: dict[str, tuple[int, int, int] | None] = {}
        self._answers: dict[tuple[Any, ...], object] = {}
        """By method and arguments."""

    def read(self, path: str) -> bytes | None:
        if path not in self._stamps:
            self._stamps[path] = self._stamp(self.canonical(path))
        return super().read(path)

    def is_file(self, path: str) -> bool:
        self._answers.setdefault((Project.is_file, path), answer := super().is_file(path))
        return answer

    def names(self, folder: str) -> list[str]:
        self._answers.setdefault((Project.names, folder), answer := super().names(folder))
        return list(answer)

    def walk(self, folder: str, suffix: str = ".md", skip: tuple[str, ...] = ()) -> list[str]:
        answer = super().walk(folder, suffix, skip)
        self._answers.setdefault((Project.walk, folder, suffix, skip), answer)
        return list(answer)

    def changed(self) -> str:
        """A file or folder that is no longer as it was seen; empty if there is none."""
        for path, stamp in self._stamps.copy().items():
            if self._stamp(path) != stamp:
                return path
        fresh = Project(self.root)  # what a walk finds depends on the walks before it
        for (ask, path, *more), answer in self._answers.copy().items():
            try:
                if ask(fresh, path, *more) != answer:
                    return str(path)
            except MeditateError:
                return str(path)
        return ""

    def _stamp(self, path: str) -> tuple[int, int, int] | None:
        try:
            status = os.stat(f"{self.root}{os.sep}{path}")  # noqa: PTH116 - pathlib is slower
        except (OSError, ValueError):
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino
