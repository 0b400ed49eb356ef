"""The child's side of `child.Child`: a request a line on stdin, its answers on stdout."""

from __future__ import annotations

import json
import os
import queue
import sys
import threading
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from meditate.core.errors import JudgeError

Job = Callable[[Any], Iterable[object]]
MODULES = {"download": "fetching", "embed": "embedding", "compare": "cascade"}
"""Each has a function `job` that loads what it needs and returns a `Job`."""


def _listen(requests: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes however the parent ends, and so this process never outlives it."""
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


def _explain(error: Exception) -> str:
    if isinstance(error, JudgeError):
        return str(error)
    cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return f"The local judge failed: {cause}."


def main(name: str) -> None:
    answers = os.fdopen(os.dup(1), "w", encoding="ascii", buffering=1)
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    try:
        # Imported first: Windows can block a library's loading while a thread reads stdin.
        module = import_module(f"{__package__}.{MODULES[name]}")
        threading.Thread(target=_listen, args=(requests,), daemon=True).start()
        job: Job = module.job()
        while True:
            for answer in job(json.loads(requests.get())):
                print(json.dumps({"answer": answer}), file=answers)
            print("{}", file=answers)
    except Exception as error:
        print(json.dumps({"error": _explain(error)}), file=answers)
    finally:
        os._exit(1)


if __name__ == "__main__":
    main(sys.argv[1])
