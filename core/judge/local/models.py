"""The two base models: their names and revisions, and getting them into the Hugging Face cache."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from meditate.core.errors import JudgeError
from meditate.core.judge.local.child import Child


class ModelFile(NamedTuple):
    model: str
    revision: str
    name: str
    size: int

    @property
    def path(self) -> Path:
        folder = "models--" + self.model.replace("/", "--")
        return hub_cache() / folder / "snapshots" / self.revision / self.name

    def is_whole(self) -> bool:
        try:
            return self.path.stat().st_size == self.size
        except OSError:
            return False


_MINILM = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
_DEBERTA = (
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
)
EMBEDDER_TOKENIZER = ModelFile(*_MINILM, "tokenizer.json", 711_661)
EMBEDDER_GRAPH = ModelFile(*_MINILM, "onnx/model_quantized.onnx", 22_972_370)
COMPARER_TOKENIZER = ModelFile(*_DEBERTA, "tokenizer.json", 8_648_889)
COMPARER_WEIGHTS = ModelFile(*_DEBERTA, "model.safetensors", 870_182_606)
FILES = (EMBEDDER_TOKENIZER, EMBEDDER_GRAPH, COMPARER_TOKENIZER, COMPARER_WEIGHTS)

DOWNLOAD_MB: int = round(sum(file.size for file in FILES) / 1e6)


def hub_cache() -> Path:
    """The folder that huggingface_hub would choose, without the cost of importing it."""
    setting = os.environ.get
    home = setting("HF_HOME") or Path(setting("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    folder = setting("HF_HUB_CACHE") or setting("HUGGINGFACE_HUB_CACHE") or Path(home) / "hub"
    return Path(os.path.expandvars(folder)).expanduser().absolute()


def is_downloaded() -> bool:
    return all(file.is_whole() for file in FILES)


def require() -> None:
    if not is_downloaded():
        raise JudgeError("The local judge's models are not downloaded.")


def download(progress: Callable[[int, int], None]) -> None:
    """Fetch what is missing, and tell `progress` the bytes done and the total.

    An exception from `progress` stops the download.
    """
    total = sum(file.size for file in FILES)
    if not is_downloaded():
        child = Child("download")
        try:
            for done in child.ask(None):
                progress(min(done, total), total)
        finally:
            child.close()
    progress(total, total)
