"""Running a command in an empty folder, and ending it together with all that it started."""

from __future__ import annotations

import atexit
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from meditate.core.judge.agents.channel import MAX_REPLY_BYTES, oversized, stopped, timed_out

GRACE_SECONDS = 0.25


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Runner:
    def __init__(self, program: str, environment: dict[str, str]) -> None:
        self._program = program
        self._environment = environment
        self._lock = threading.Lock()
        self._closed = False
        self._running: set[subprocess.Popen[bytes]] = set()
        self._folders: set[Path] = set()
        atexit.register(self.close)  # the threads that wait for the commands are daemons

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A private folder for one call's files."""
        with self._lock:
            if self._closed:
                raise stopped()
            folder = Path(tempfile.mkdtemp(prefix="meditate-"))
            self._folders.add(folder)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with self._lock:
                self._folders.discard(folder)

    def run(self, arguments: Sequence[str], stdin: str, scratch: Path, timeout: float) -> Finished:
        # Files rather than pipes: a stray grandchild would hold a pipe open for ever.
        given, out, err = scratch / "stdin", scratch / "stdout", scratch / "stderr"
        empty = scratch / "empty"
        with self._lock:
            if self._closed:
                raise stopped()
            empty.mkdir()
            given.write_bytes(stdin.encode())
            with given.open("rb") as source, out.open("wb") as sink, err.open("wb") as errors:
                process = subprocess.Popen(
                    [self._program, *arguments],
                    cwd=empty,
                    env=self._environment | {"PWD": str(empty)},
                    stdin=source,
                    stdout=sink,
                    stderr=errors,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            self._running.add(process)
        try:
            status = _wait(process, timeout, (out, err))
        finally:
            _end([process])
            with self._lock:
                self._running.discard(process)
        if self._closed:
            raise stopped()
        return Finished(status, read_output(out), read_output(err))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            running, folders = list(self._running), list(self._folders)
        _end(running)
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
        atexit.unregister(self.close)


def read_output(path: Path) -> str:
    """Empty if the command wrote no such file."""
    if _size(path) > MAX_REPLY_BYTES:
        raise oversized()
    try:
        return path.read_bytes().decode("utf-8-sig", "replace")
    except FileNotFoundError:
        return ""


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _wait(process: subprocess.Popen[bytes], timeout: float, outputs: Sequence[Path]) -> int:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            return process.wait(0.1)
        if any(_size(output) > MAX_REPLY_BYTES for output in outputs):
            raise oversized()
    raise timed_out(timeout)


def _end(processes: Sequence[subprocess.Popen[bytes]]) -> None:
    """Ask first, so that a command can tidy up after itself."""
    for force in (False, True):
        for process in processes:
            _signal_tree(process, force)
        deadline = time.monotonic() + GRACE_SECONDS
        for process in processes:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(0, deadline - time.monotonic()))


def _signal_tree(process: subprocess.Popen[bytes], force: bool) -> None:
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL if force else signal.SIGTERM)
        elif process.poll() is None:
            taskkill = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
            arguments = [str(taskkill), "/T", "/F", "/PID", str(process.pid)]
            subprocess.run(arguments, capture_output=True, timeout=5)
