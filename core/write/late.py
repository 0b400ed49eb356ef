"""Writes that arrive after a transaction, through a descriptor opened before it.

They land in the replaced file. So the files that the last few transactions replaced are kept,
each under a name that says how much of it has been seen, and the next writer collects the rest.
"""

from __future__ import annotations

import json
import os
import re
import stat
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from meditate.core.errors import MeditateError
from meditate.core.write import disk
from meditate.core.write.journal import Journal
from meditate.core.write.rescue import Rescue
from meditate.core.write.targets import JOURNAL, check_kind, is_direct

MAX_BATCHES = 3
MAX_BATCH_BYTES = 16 * 1024 * 1024

_BATCH = re.compile(r"replaced-([0-9]{1,18})")
_KEPT = re.compile(r"([0-9]{1,9})-([0-9]{1,12})")
_INDEX = "index.json"


class Replaced(NamedTuple):
    path: str
    file: Path
    seen: int


def keep(journal: Journal, replaced: Sequence[Replaced]) -> None:
    """Move the files into the journal as far as they fit; the caller removes the rest."""
    if not replaced:
        return
    with suppress(OSError):
        batches = _batches(journal)
        folder = journal.folder / f"replaced-{max(batches, default=0) + 1}"
        if disk.exists(folder):
            return
        disk.make_folder(folder)
        index = {"seal": journal.seal(), "paths": [one.path for one in replaced]}
        disk.create(folder / _INDEX, [json.dumps(index).encode()])
        room = MAX_BATCH_BYTES
        for number, (_, file, seen) in enumerate(replaced):
            # A file that has another name is still in use as that other file.
            if seen <= room and os.lstat(file).st_nlink == 1:
                disk.replace(file, folder / f"{number}-{seen}")
                room -= seen


def collect(journal: Journal, rescue: Rescue) -> None:
    batches = _batches(journal)
    for age, number in enumerate(sorted(batches, reverse=True)):
        folder = batches[number]
        paths = _paths(journal, folder)
        for kept in filter(None, map(_KEPT.fullmatch, disk.names(folder))):
            index, seen, file = int(kept[1]), int(kept[2]), folder / kept[0]
            if index < len(paths) and os.lstat(file).st_size != seen:
                data = disk.read(file) or b""
                _carry(journal.root, paths[index], data, seen, rescue)
                disk.replace(file, folder / f"{index}-{len(data)}")
        if age >= MAX_BATCHES - 1:
            with suppress(OSError):
                disk.remove_all(folder / name for name in disk.names(folder))
                disk.remove_if_empty(folder)


def _carry(root: Path, path: str, data: bytes, seen: int, rescue: Rescue) -> None:
    if len(data) > seen and is_direct(root, path) and os.access(root / path, os.W_OK):
        if not (disk.read(root / path) or b"").endswith(data[seen:]):  # else an earlier try did it
            rescue.append(path, data[seen:])
    else:
        rescue.save(path, data)


def _batches(journal: Journal) -> dict[int, Path]:
    matches = filter(None, map(_BATCH.fullmatch, disk.names(journal.folder)))
    return {
        int(match[1]): journal.folder / match[0]
        for match in matches
        if is_direct(journal.root, f"{JOURNAL}/{match[0]}")
        and stat.S_ISDIR(os.lstat(journal.folder / match[0]).st_mode)
    }


def _paths(journal: Journal, folder: Path) -> list[str]:
    """Nothing for a batch that is incomplete or came from another checkout."""
    try:
        index = json.loads(disk.read(folder / _INDEX) or b"")
        if not journal.is_own(index["seal"]):
            return []
        for path in index["paths"]:
            check_kind(path)
        return list(index["paths"])
    except (OSError, ValueError, LookupError, TypeError, RecursionError, MeditateError):
        return []
