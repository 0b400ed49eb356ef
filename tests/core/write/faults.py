"""A small store, and ways to interrupt a write to it at each file operation."""

import errno
import itertools
import os
import stat
import traceback
from contextlib import contextmanager

from meditate.core.project import Project
from meditate.core.workspace import FileChange
from meditate.core.write import disk
from meditate.core.write.transaction import commit, exclusive

KILLED = 77
CART, INDEX = ".shadow/src/cart.py.md", ".shadow/_index.md"
OLD_CROSS, NEW_LOG = ".shadow/_cross/old.md", "memory/logs/today.md"
CART_TOP = b"# Cart\n\n- first\n\n- second\n\n- third\n\n"
CHANGES = [
    FileChange(CART, CART_TOP + b"- kept\n- duplicate\n", CART_TOP + b"- kept\n"),
    FileChange(INDEX, b"> Discoveries: 5\r\n", b"> Discoveries: 4\r\n"),
    FileChange(OLD_CROSS, b"# Old\n", None),
    FileChange(NEW_LOG, None, b"# Log\n"),
]
LOCKS = [f"{CART}.citation.lock"]
_CHANGING = ("write", "fsync", "replace", "rename", "link", "unlink", "mkdir", "rmdir", "chmod")


def make_store(root):
    for path, before, _ in CHANGES:
        if before is not None:
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(before)
    (root / CART).chmod(0o640)
    (root / OLD_CROSS).chmod(0o600)
    return Project(root)


def write(project, changes=CHANGES, locks=LOCKS, label="merge"):
    with exclusive(project):
        return commit(project, changes, label, locks)


def snapshot(root, skip=(".meditate", ".git")):
    """Every folder, and every file with its bytes and mode."""
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in skip]
        for name in folders + names:
            path = root / folder / name
            mode = stat.S_IMODE(path.lstat().st_mode)
            content = (path.read_bytes(), mode) if path.is_file() else None
            found[path.relative_to(root).as_posix()] = content
    return found


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


class _Os:
    """Stands in for `os`, and calls a hook before each operation that changes the disk."""

    def __init__(self, hook, links):
        self._hook, self._links = hook, links

    def __getattr__(self, name):
        real = getattr(os, name)
        if name not in (*_CHANGING, "open"):
            return real

        def operation(*arguments):
            if name == "link" and not self._links:
                raise OSError(errno.EPERM, "Operation not permitted")
            if name != "open" or arguments[1] & os.O_CREAT:
                self._hook(name, arguments)
            if name == "rename" and os.path.lexists(arguments[1]):  # as on Windows
                raise FileExistsError(errno.EEXIST, "File exists")
            # A kill leaves the page cache whole, so a real flush would only cost time.
            return None if name == "fsync" else real(*arguments)

        return operation


@contextmanager
def watched(hook, links=True):
    disk.os = _Os(hook, links)
    try:
        yield
    finally:
        disk.os = os


@contextmanager
def at_operation(number, action, links=True, onwards=False):
    """Run the action before that operation. Yields a list that is empty if it never came."""
    counter, reached = itertools.count(), []

    def hook(name, arguments):
        count = next(counter)
        if count == number or (onwards and count > number):
            reached.append(name)
            action(name, arguments)

    with watched(hook, links):
        yield reached


def in_child(job):
    """Start the job in a forked process; the result waits for its exit code."""
    pid = os.fork()
    if pid == 0:
        code = 1
        try:
            job()
            code = 0
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def killed_at(number, job, links=True):
    """Whether the job died at that operation, and did not end before it."""

    def die(name, arguments):
        if name == "write" and len(arguments[1]) > 20:
            os.write(arguments[0], arguments[1][:20])
        os._exit(KILLED)

    def doomed():
        with at_operation(number, die, links):
            job()

    code = in_child(doomed)()
    assert code in (0, KILLED)
    return code == KILLED


def crash_half_way(project):
    """Kill the write when one file is replaced and the others are not."""

    def die(name, arguments):
        if name in ("link", "replace") and str(arguments[0]).endswith("_index.md"):
            os._exit(KILLED)

    def doomed():
        with watched(die):
            write(project)

    assert in_child(doomed)() == KILLED
    assert (project.root / CART).read_bytes() == CHANGES[0].after
    assert (project.root / INDEX).read_bytes() == CHANGES[1].before
