"""Slow work off the screen's thread."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import TypeVar, cast

from textual.dom import DOMNode
from textual.worker import WorkType

_Result = TypeVar("_Result")


async def in_thread(job: Callable[[], _Result]) -> _Result:
    """Unlike `asyncio.to_thread` or a thread worker, it does not hold up quitting."""
    future: Future[_Result] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(job())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)


def latest(owner: DOMNode, group: str, job: Callable[[], Awaitable[object]]) -> None:
    """Run a job as a worker, cancelling the earlier one of its group."""
    owner.run_worker(cast("WorkType[None]", job), group=group, exclusive=True)
