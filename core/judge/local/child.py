"""A child process that does a model's work, so that the caller stays responsive and can stop it."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from meditate.core.errors import JudgeError

# The child runs one batch a core, so the libraries' own thread pools would only compete with it.
_SETTINGS = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "TOKENIZERS_PARALLELISM": "false",
}
_STOPPED = "The local judge was stopped."


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    process.wait()
    with suppress(OSError):
        assert process.stdin
        process.stdin.close()


class Child:
    """Runs one job of `worker`, from the first request until `close`."""

    def __init__(self, job: str) -> None:
        self._job = job
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._state = threading.Lock()
        self._turn = threading.Lock()

    def ask(self, request: object) -> Iterator[Any]:
        """Send a request and yield its answers as they come. Raises JudgeError."""
        with self._turn:
            process = self._started()
            try:
                yield from self._exchange(process, request)
            except BaseException:
                self._stop()  # answers that are still on their way must not reach the next request
                raise

    def close(self) -> None:
        """For good: a request that another thread is about to make must not start a process."""
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        with self._state:
            process, self._process = self._process, None
        if process:
            _end(process)

    def _started(self) -> subprocess.Popen[bytes]:
        with self._state:
            if self._closed:
                raise JudgeError(_STOPPED)
            if self._process is None:
                # -P keeps the current folder, which may be anyone's clone, off the import path.
                command = [sys.executable, "-P", "-m", f"{__package__}.worker", self._job]
                try:
                    self._process = subprocess.Popen(
                        command,
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.DEVNULL,
                        env=os.environ | _SETTINGS,
                    )
                except OSError as error:
                    raise JudgeError(f"The local judge cannot start: {error.strerror}.") from error
                weakref.finalize(self, _end, self._process)
            return self._process

    def _exchange(self, process: subprocess.Popen[bytes], request: object) -> Iterator[Any]:
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError):  # a child that has ended shows as such below
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
        while (line := process.stdout.readline()).endswith(b"\n") and self._process is process:
            match json.loads(line):
                case {"answer": answer}:
                    yield answer
                case {"error": error}:
                    raise JudgeError(error)
                case _:
                    return
        if self._process is not process:
            raise JudgeError(_STOPPED)
        raise JudgeError(f"The local judge's process ended early, with status {process.wait()}.")
