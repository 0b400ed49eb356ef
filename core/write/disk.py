"""The file operations that a write is made of. None of them follows a link at the last name."""

# Every call goes through `os`, where the tests can make it fail.
# ruff: noqa: PTH101, PTH102, PTH104, PTH105, PTH106, PTH108, PTH123, PTH208

from __future__ import annotations

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

WINDOWS = os.name == "nt"
SHARING_WAIT_SECONDS = 2.0
MAX_READ_BYTES = 256 * 1024 * 1024

_FLAGS = sum(getattr(os, name, 0) for name in ("O_BINARY", "O_NOFOLLOW", "O_NONBLOCK"))
_CANNOT_SYNC = {errno.EINVAL, errno.ENOTSUP, errno.EBADF, errno.EACCES}
_THREADS = 16


def status(path: Path) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def exists(path: Path) -> bool:
    return status(path) is not None


def same_file(one: Path, other: Path) -> bool:
    first, second = status(one), status(other)
    return bool(first and second and first.st_ino and os.path.samestat(first, second))


def names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def open_plain(path: Path, flags: int, mode: int = 0o666) -> int:
    """A descriptor of a regular file. The look beforehand is for systems without O_NOFOLLOW."""
    found = status(path)
    if found and not stat.S_ISREG(found.st_mode):
        raise OSError(errno.EINVAL, "It is not a regular file", str(path))
    return os.open(path, flags | _FLAGS, mode)


def read(path: Path) -> bytes | None:
    try:
        descriptor = open_plain(path, os.O_RDONLY)
    except (FileNotFoundError, NotADirectoryError):
        return None
    with open(descriptor, "rb", buffering=0) as file:
        if os.fstat(descriptor).st_size > MAX_READ_BYTES:
            raise OSError(errno.EFBIG, "It is too large", str(path))
        return file.readall()


def create(path: Path, parts: Iterable[bytes], mode: int = 0o666) -> None:
    """Make a file that must not exist yet."""
    _write(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _FLAGS, mode), parts)


def overwrite(path: Path, parts: Iterable[bytes], mode: int = 0o666) -> None:
    """Make a scratch file afresh."""
    remove(path)
    create(path, parts, mode)


def append(path: Path, data: bytes) -> None:
    _write(open_plain(path, os.O_WRONLY | os.O_APPEND), [data])
    sync_files([path])


def create_like(path: Path, data: bytes, model: Path, mode: int | None) -> None:
    """A scratch file with that mode and, where allowed, the model's owner and attributes."""
    overwrite(path, [data], 0o666 if mode is None else 0o600)
    found = status(model)
    if found and sys.platform != "win32":
        for owner in (found.st_uid, -1):  # only root may give a file away; a group is easier
            with suppress(OSError):
                os.chown(path, owner, found.st_gid)
                break
    if found and sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(model):
                os.setxattr(path, name, os.getxattr(model, name))
    if mode is not None:
        try:
            os.chmod(path, mode)
        except OSError as error:
            if error.errno not in (errno.EPERM, errno.ENOTSUP):  # a file system without modes
                raise


def replace(source: Path, target: Path) -> None:
    _patiently(lambda: os.replace(source, target))


def remove(path: Path) -> None:
    if exists(path):
        with suppress(FileNotFoundError):
            _patiently(lambda: os.unlink(path))


def remove_all(paths: Iterable[Path]) -> None:
    _together(remove, list(filter(exists, paths)))


def swap(source: Path, target: Path, aside: Path) -> None:
    """Replace the target, but keep hold of that very file and what is still written to it."""
    if _link(target, aside):
        replace(source, target)
    else:
        replace(target, aside)
        place_new(source, target)


def place_new(source: Path, target: Path) -> None:
    """Rename, but raise FileExistsError rather than replace a file."""
    if _link(source, target):
        remove(source)
    elif exists(target):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target))
    else:
        _patiently(lambda: os.rename(source, target))


def make_folder(path: Path) -> None:
    with suppress(FileExistsError):
        os.mkdir(path)


def remove_if_empty(folder: Path) -> None:
    found = status(folder)
    if found and stat.S_ISDIR(found.st_mode) and not names(folder):
        try:
            os.rmdir(folder)
        except OSError as error:
            if error.errno in (errno.EROFS, errno.EIO):  # otherwise someone is using it
                raise


def sync_files(paths: Iterable[Path]) -> None:
    _together(_sync_file, list(paths))


def sync_folders(folders: Iterable[Path]) -> None:
    if not WINDOWS:  # which cannot open a folder
        _together(_sync_folder, sorted(set(folders)))


def explain(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    if getattr(error, "winerror", None) in (32, 33):
        return "another program has it open"
    reason = error.strerror or str(error) or "the system gave no reason"
    return reason[0].lower() + reason[1:].rstrip(".")


def _write(descriptor: int, parts: Iterable[bytes]) -> None:
    try:
        for part in parts:
            rest = memoryview(part)
            while rest:
                rest = rest[os.write(descriptor, rest) :]
    finally:
        os.close(descriptor)


def _link(source: Path, target: Path) -> bool:
    try:
        os.link(source, target)
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError:  # no hard links here, or no room for another name
        return False
    return True


def _patiently(operation: Callable[[], None]) -> None:
    """Windows refuses while another program, often a virus scanner, has the file open."""
    deadline = time.monotonic() + SHARING_WAIT_SECONDS
    while True:
        try:
            return operation()
        except PermissionError:
            if not WINDOWS or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _together(operation: Callable[[Path], None], paths: list[Path]) -> None:
    """Operations that wait at the same time share a trip to the disk."""

    def run(share: list[Path]) -> None:
        for path in share:
            operation(path)

    if len(paths) < _THREADS:
        run(paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(run, (paths[start::_THREADS] for start in range(_THREADS))))


def _sync_file(path: Path) -> None:
    _sync(open_plain(path, os.O_RDWR if WINDOWS else os.O_RDONLY))


def _sync_folder(folder: Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        _sync(os.open(folder, os.O_RDONLY))


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
    finally:
        os.close(descriptor)


def flush_drive(path: Path) -> None:
    """On macOS fsync stops at the drive's cache; one full flush covers all before it."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError), path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
