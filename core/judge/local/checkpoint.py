"""Reads a base model's tensors, or a few rows of one, as they are needed.

The safetensors library maps the file, and every page that it touches then counts as our memory.
"""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Halves = NDArray[np.float16]


class Checkpoint:
    """A safetensors file whose weights are in 16 bits."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            size = int.from_bytes(file.read(8), "little")
            self._header = json.loads(file.read(min(size, 2**20)))
        self._start = 8 + size

    def tensor(self, name: str) -> Halves:
        offset, shape = self._find(name)
        return np.fromfile(self._path, "<f2", math.prod(shape), offset=offset).reshape(shape)

    def rows(self, name: str, numbers: Iterable[int]) -> Halves:
        offset, (_, width) = self._find(name)
        found = bytearray()
        with self._path.open("rb", buffering=0) as file:
            for number in numbers:
                file.seek(offset + 2 * width * number)
                found += file.read(2 * width)
        return np.frombuffer(found, "<f2").reshape(-1, width)

    def _find(self, name: str) -> tuple[int, list[int]]:
        entry = self._header[name]
        return self._start + entry["data_offsets"][0], entry["shape"]
