"""Reading a project's files without ever leaving it.

Paths are POSIX strings relative to the root, whatever the platform.
"""

from __future__ import annotations

import os
import stat
from pathlib import Path, PureWindowsPath

from meditate.core.errors import MeditateError, Unreadable

MAX_FILE_BYTES = 8 * 1024 * 1024
MAX_FILES = 200_000
MAX_NESTING = 100


class Project:
    def __init__(self, root: Path) -> None:
        self.root = Path(os.path.realpath(root))
        # Resolving links costs more than reading a small file, so walk() vouches for plain ones.
        self._plain: set[str] = set()
        self._walked: dict[tuple[str, str, tuple[str, ...]], list[str]] = {}

    def canonical(self, path: str) -> str:
        """The path with links followed. Raises Unreadable if it leaves the project."""
        if path in self._plain:
            return path
        if "\0" in path or PureWindowsPath(path).anchor:
            raise Unreadable(path, "is outside the project")
        try:
            inside = Path(os.path.realpath(self.root / path)).relative_to(self.root)
        except (ValueError, OSError):
            raise Unreadable(path, "is outside the project") from None
        if any(part.casefold().rstrip(". ") == ".git" for part in inside.parts):
            raise Unreadable(path, "belongs to git")
        return inside.as_posix()

    def locate(self, path: str) -> Path:
        return self.root / self.canonical(path)

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if there is no such file."""
        real = f"{self.root}{os.sep}{self.canonical(path)}"
        try:
            status = os.stat(real)  # noqa: PTH116 - pathlib doubles the time of a large scan
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable(path, "is not a regular file")
            if status.st_size > MAX_FILE_BYTES:
                raise Unreadable(path, "is larger than the limit of 8 MiB")
            with open(real, "rb", buffering=0) as file:  # noqa: PTH123
                return file.readall()
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise Unreadable(path, f"cannot be read: {error.strerror}") from None

    def pending(self, path: str) -> object:
        """A value that is replaced whenever the file is edited in memory."""
        return None

    def is_file(self, path: str) -> bool:
        return stat.S_ISREG(self._mode(path))

    def is_dir(self, path: str) -> bool:
        return stat.S_ISDIR(self._mode(path))

    def modified(self, path: str) -> float:
        status = self._status(path)
        return status.st_mtime if status else 0.0

    def names(self, folder: str) -> list[str]:
        """What a folder holds directly; nothing if it is missing or outside."""
        try:
            return sorted(child.name for child in self.locate(folder).iterdir())
        except (OSError, Unreadable):
            return []

    def walk(self, folder: str, suffix: str = ".md", skip: tuple[str, ...] = ()) -> list[str]:
        """Every file under a folder, each real file once. `skip` names folders by path.

        A link that leaves the project or a folder that cannot be listed is returned too, so
        that reading it says why it was skipped. The disk is listed once: a Project is one look.
        """
        if (folder, suffix, skip) not in self._walked:
            self._walked[folder, suffix, skip] = self._list(folder, suffix, skip)
        return list(self._walked[folder, suffix, skip])

    def _list(self, folder: str, suffix: str, skip: tuple[str, ...]) -> list[str]:
        found: list[str] = []
        links: list[str] = []
        top = self.canonical(folder)
        stack = [(folder, top, 0)]
        visited = {top}
        seen = 0
        while stack:
            path, real, depth = stack.pop()
            if depth > MAX_NESTING:
                raise MeditateError(f"{folder} is nested more than {MAX_NESTING} folders deep.")
            try:
                children = os.scandir(self.root / real)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                found.append(path)
                continue
            with children:
                for child in children:
                    seen += 1
                    if seen > MAX_FILES:
                        raise MeditateError(f"{folder} holds more than {MAX_FILES:,} files.")
                    child_path = child.name if path == "." else f"{path}/{child.name}"
                    if child_path in skip or child.name == ".git":
                        continue
                    if child.is_symlink() or _is_junction(child):
                        links.append(child_path)
                    elif child.is_dir():
                        below = child.name if real == "." else f"{real}/{child.name}"
                        visited.add(below)
                        stack.append((child_path, below, depth + 1))
                    elif child.name.endswith(suffix):
                        found.append(child_path)
                        if path == real:
                            self._plain.add(child_path)
            while links and not stack:
                self._follow(links.pop(), suffix, visited, stack, found)
        return sorted(found)

    def _follow(
        self,
        link: str,
        suffix: str,
        visited: set[str],
        stack: list[tuple[str, str, int]],
        found: list[str],
    ) -> None:
        try:
            real = self.canonical(link)
        except Unreadable:
            if link.endswith(suffix) or (self.root / link).is_dir():
                found.append(link)
            return
        if real in visited:
            return
        visited.add(real)
        if self.is_dir(real):
            stack.append((link, real, link.count("/")))
        elif link.endswith(suffix) and real not in self._plain and self.is_file(real):
            found.append(link)

    def _mode(self, path: str) -> int:
        status = self._status(path)
        return status.st_mode if status else 0

    def _status(self, path: str) -> os.stat_result | None:
        try:
            return self.locate(path).stat()
        except (OSError, Unreadable):
            return None


def _is_junction(child: os.DirEntry[str]) -> bool:
    """A Windows folder link, which is_symlink() does not report."""
    if os.name != "nt":
        return False
    return bool(getattr(child.stat(follow_symlinks=False), "st_reparse_tag", 0)) and child.is_dir()
