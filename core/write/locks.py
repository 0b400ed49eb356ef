"""Keeping out other meditate writers, and ShadowFrog's citation writer."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from meditate.core.errors import MeditateError
from meditate.core.write import disk
from meditate.core.write.entry import Entry
from meditate.core.write.journal import Journal
from meditate.core.write.targets import JOURNAL, direct_among

if TYPE_CHECKING:
    from filelock import BaseFileLock

WRITER_WAIT_SECONDS = 10.0
CITATION_WAIT_SECONDS = 2.0
SIGNING_WAIT_SECONDS = 0.2
POLL_SECONDS = 0.02

_holders: set[tuple[Path, int, int]] = set()


@contextmanager
def writer_lock(journal: Journal) -> Iterator[None]:
    """Reentrant, and released by the system if its holder dies. An unused journal goes with it."""
    holder = (journal.root, os.getpid(), threading.get_ident())
    if holder in _holders:
        yield
        return
    lock = _wait_for(journal)
    _holders.add(holder)
    try:
        yield
    finally:
        _holders.remove(holder)
        unused = False
        with suppress(OSError):
            unused = journal.clear_if_unused()
            if unused and not disk.WINDOWS:
                disk.remove(journal.lock_file)
        lock.release()
        if unused:
            if disk.WINDOWS:  # which deletes no open file, so never one that a waiter has
                with suppress(OSError):
                    journal.lock_file.unlink()
            _remove_folders(journal)


def writer_is_alive(journal: Journal) -> bool:
    """Try the lock through a read-only descriptor: filelock would create or truncate the file."""
    try:
        descriptor = disk.open_plain(journal.lock_file, os.O_RDONLY)
    except OSError:
        return False
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError | PermissionError)
    finally:
        os.close(descriptor)
    return False


def take_citation_lock(root: Path, lock: str) -> bool:
    """False if another writer keeps it."""
    deadline = time.monotonic() + CITATION_WAIT_SECONDS
    while time.monotonic() < deadline:
        try:
            with suppress(FileNotFoundError):  # no folder, so no file to cite
                disk.create(root / lock, [b"pid=%d\n" % os.getpid()], 0o600)
            return True
        except FileExistsError:
            time.sleep(POLL_SECONDS)
    return False


def release_citation_locks(root: Path, entry: Entry) -> None:
    """Remove those that bear the writer's pid, or that it made but did not live to sign."""
    unsigned = []
    began = entry.record.time.timestamp() - POLL_SECONDS  # files are stamped by a coarser clock
    for lock in sorted(direct_among(root, entry.locks)):
        content = _lock_content(root, lock)
        if content == b"pid=%d\n" % entry.pid:
            disk.remove(root / lock)
        elif content == b"" and (found := disk.status(root / lock)) and found.st_mtime >= began:
            unsigned.append(lock)
    if unsigned:
        time.sleep(SIGNING_WAIT_SECONDS)  # a live writer signs at once
    for lock in unsigned:
        if _lock_content(root, lock) == b"":
            disk.remove(root / lock)


def _lock_content(root: Path, lock: str) -> bytes | None:
    try:
        return disk.read(root / lock)
    except OSError:
        return None


def _wait_for(journal: Journal) -> BaseFileLock:
    deadline = time.monotonic() + WRITER_WAIT_SECONDS
    while True:
        try:
            if lock := _try_lock(journal):
                return lock
        except OSError as error:
            raced = isinstance(error, FileNotFoundError | FileExistsError)
            if not (raced and journal.root.is_dir()) or time.monotonic() > deadline:
                if not disk.exists(journal.lock_file):
                    with suppress(OSError):
                        journal.clear_if_unused()
                        _remove_folders(journal)
                reason = disk.explain(error)
                raise MeditateError(f"{JOURNAL} cannot be written: {reason}.") from None
        if time.monotonic() > deadline:
            raise MeditateError("Another meditate is writing to this project; try again shortly.")
        time.sleep(POLL_SECONDS)


def _try_lock(journal: Journal) -> BaseFileLock | None:
    from filelock import FileLock, Timeout

    journal.prepare()
    # The last holder may delete the file. Holding it open shows whether that happened meanwhile.
    pinned = disk.open_plain(journal.lock_file, os.O_RDWR | os.O_CREAT)
    lock = FileLock(journal.lock_file)
    try:
        lock.acquire(timeout=0)
        found = disk.status(journal.lock_file)
        if found and os.path.samestat(found, os.fstat(pinned)):
            journal.prepare()
            return lock
    except Timeout:
        return None
    except BaseException:
        lock.release()
        raise
    finally:
        os.close(pinned)
    lock.release()
    return None


def _remove_folders(journal: Journal) -> None:
    with suppress(OSError):
        disk.remove_if_empty(journal.folder)
        disk.remove_if_empty(journal.folder.parent)
