"""One write as the journal stores it: a line of JSON, then every file before and after.

Whatever is read here may have come with a cloned repository.
"""

from __future__ import annotations

import json
import os
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

from meditate.core.errors import MeditateError
from meditate.core.project import MAX_FILE_BYTES
from meditate.core.workspace import FileChange
from meditate.core.write import disk
from meditate.core.write.targets import JOURNAL, LOCK_SUFFIX, folders_above

VERSION = 1
MAX_HEADER_BYTES = 32 * 1024 * 1024
MAX_CONTENT_BYTES = 256 * 1024 * 1024

_T = TypeVar("_T")


class Damaged(MeditateError):
    def __init__(self, file: Path) -> None:
        super().__init__(f"{JOURNAL}/{file.name} is damaged; delete it to go on without it.")


@dataclass(frozen=True, slots=True)
class Record:
    id: int
    time: datetime
    """In UTC."""
    label: str
    paths: tuple[str, ...]
    undone: bool = False
    notice: str | None = field(default=None, compare=False)
    """Something to tell the user, on the record that `commit` or `undo` returns."""


class Scratch(NamedTuple):
    """A changed file, and the names that a write uses beside it."""

    target: Path
    new: Path
    """What will replace it."""
    old: Path
    """The file that was replaced."""
    out: Path
    """The replacement, once a recovery has taken it out again."""
    spare: Path


@dataclass(frozen=True, slots=True)
class Entry:
    record: Record
    token: str
    """Names this write's scratch files."""
    seal: str
    """Names the checkout that made it."""
    pid: int
    modes: tuple[int | None, ...]
    changes: tuple[FileChange, ...] = ()
    """Empty if only the header was read."""
    locks: tuple[str, ...] = ()
    made_folders: tuple[str, ...] = ()
    emptied_folders: tuple[str, ...] = ()
    undoes: int | None = None

    def scratch(self, root: Path, index: int) -> Scratch:
        target = root / self.record.paths[index]
        stem = f".meditate-{self.token}-{index}"
        return Scratch(target, *(target.with_name(f"{stem}.{n}") for n in Scratch._fields[1:]))

    def encode(self) -> Iterator[bytes]:
        contents = [data for change in self.changes for data in change[1:] if data]
        content = b"".join(contents)
        header = {
            "version": VERSION,
            "id": self.record.id,
            "time": self.record.time.isoformat(),
            "label": self.record.label,
            "undoes": self.undoes,
            "token": self.token,
            "seal": self.seal,
            "pid": self.pid,
            "locks": self.locks,
            "made_folders": self.made_folders,
            "emptied_folders": self.emptied_folders,
            "files": [
                {"path": path, "before": _size(before), "after": _size(after), "mode": mode}
                for (path, before, after), mode in zip(self.changes, self.modes, strict=True)
            ],
            "crc32": zlib.crc32(content),
        }
        line = json.dumps(header).encode() + b"\n"
        if len(content) > MAX_CONTENT_BYTES or len(line) > MAX_HEADER_BYTES:
            raise MeditateError("The write is larger than the journal's limit of 256 MiB.")
        return iter((line, content))


def load(file: Path, *, contents: bool = True) -> Entry:
    try:
        with os.fdopen(disk.open_plain(file, os.O_RDONLY), "rb") as stream:
            header = json.loads(stream.readline(MAX_HEADER_BYTES))
            version = _typed(header["version"], int)
            if version > VERSION:
                raise MeditateError(
                    f"{JOURNAL} was written by a newer meditate (format {version}); "
                    "upgrade meditate to use it."
                )
            entry = _parse(header)
            return replace(entry, changes=_changes(header, stream)) if contents else entry
    except (PermissionError, FileNotFoundError) as error:
        reason = disk.explain(error)
        raise MeditateError(f"{JOURNAL}/{file.name} cannot be read: {reason}.") from None
    except (OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        raise Damaged(file) from None


def _parse(header: dict[str, Any]) -> Entry:
    paths = _paths([file["path"] for file in header["files"]])
    label = "".join(c if c.isprintable() else " " for c in _typed(header["label"], str)[:500])
    time = datetime.fromisoformat(header["time"]).astimezone(UTC)
    entry = Entry(
        Record(_typed(header["id"], int), time, label, paths),
        token=header["token"],
        seal=_typed(header["seal"], str),
        pid=_typed(header["pid"], int),
        modes=tuple(_bounded(file["mode"], 0o7777) for file in header["files"]),
        locks=_paths(header["locks"]),
        made_folders=_paths(header["made_folders"]),
        emptied_folders=_paths(header["emptied_folders"]),
        undoes=_bounded(header["undoes"], 10**18),
    )
    folders = {*entry.made_folders, *entry.emptied_folders}
    if not (
        header["version"] == VERSION
        and re.fullmatch(r"[0-9a-f]{8}", entry.token)
        and 0 < entry.record.id < 10**18
        and 1970 < time.year < 9999
        and len(set(paths)) == len(paths) > 0
        and all(lock.endswith(LOCK_SUFFIX) for lock in entry.locks)
        and (not folders or folders <= {above for path in paths for above in folders_above(path)})
    ):
        raise ValueError
    return entry


def _changes(header: dict[str, Any], stream: BinaryIO) -> tuple[FileChange, ...]:
    checksum = total = 0

    def take(value: object) -> bytes | None:
        nonlocal checksum, total
        size = _bounded(value, MAX_FILE_BYTES)
        if size is None:
            return None
        data = stream.read(size)
        checksum, total = zlib.crc32(data, checksum), total + size
        if len(data) < size or total > MAX_CONTENT_BYTES:
            raise ValueError
        return data

    changes = tuple(
        FileChange(file["path"], take(file["before"]), take(file["after"]))
        for file in header["files"]
    )
    if checksum != header["crc32"]:
        raise ValueError
    return changes


def _paths(values: object) -> tuple[str, ...]:
    paths = tuple(_typed(value, str) for value in _typed(values, list))
    for path in paths:
        os.fsencode(path)
        if len(path) > 4096 or "\0" in path or {"", ".", ".."} & set(path.split("/")):
            raise ValueError
    return paths


def _typed(value: object, kind: type[_T]) -> _T:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _bounded(value: object, limit: int) -> int | None:
    if value is None:
        return None
    number = _typed(value, int)
    if not 0 <= number <= limit:
        raise ValueError
    return number


def _size(data: bytes | None) -> int | None:
    return None if data is None else len(data)
