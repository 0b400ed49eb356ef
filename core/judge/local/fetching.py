"""Downloads the base models. Runs in a child process."""

from __future__ import annotations

import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from huggingface_hub import constants, get_hf_file_metadata, hf_hub_download, hf_hub_url
from huggingface_hub.utils.tqdm import tqdm

from meditate.core.errors import JudgeError
from meditate.core.judge.local import models
from meditate.core.judge.local.worker import Job

PATIENCE = 5
"""Seconds to wait for the hub's first answer."""


def job() -> Job:
    return lambda _: _download()


def _failure(cause: str) -> JudgeError:
    return JudgeError(f"The local judge's models cannot be downloaded: {cause}.")


def _download() -> Iterator[int]:
    """Yield the bytes done, ten times a second."""
    done = sum(file.size for file in models.FILES if file.is_whole())
    yield done
    for file in models.FILES:
        if not file.is_whole():
            yield from (done + part for part in _fetch(file))
            done += file.size


def _fetch(file: models.ModelFile) -> Iterator[int]:
    bars: list[Any] = []

    class Unseen(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options |= {"file": io.StringIO(), "disable": False}
            super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]
            bars.append(self)

    def fetch() -> None:
        # Asked once and briefly, since the download itself retries for a long time.
        url = hf_hub_url(file.model, file.name, revision=file.revision)
        get_hf_file_metadata(url, timeout=PATIENCE)
        hf_hub_download(
            file.model,
            file.name,
            revision=file.revision,
            cache_dir=models.hub_cache(),
            force_download=file.path.exists(),
            tqdm_class=Unseen,
        )

    fetching = ThreadPoolExecutor(1).submit(fetch)
    while wait([fetching], 0.1).not_done:
        yield min(file.size, max((int(bar.n) for bar in bars), default=0))
    if error := fetching.exception():
        raise _failure(_cause(error))
    if not file.is_whole():
        raise _failure(f"{file.name} of {file.model} arrived with the wrong size")


def _cause(error: BaseException) -> str:
    if constants.HF_HUB_OFFLINE:
        return "HF_HUB_OFFLINE is set"
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"{constants.ENDPOINT} answered with status {status}"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ConnectionError):
        return f"{models.hub_cache()} cannot be written ({error.strerror})"
    return f"{constants.ENDPOINT} cannot be reached"
