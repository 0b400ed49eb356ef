"""ONNX Runtime as both models use it: one thread a session, and one batch a core."""

from __future__ import annotations

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import onnxruntime
from numpy.typing import NDArray

MOST_THREADS = 8
"""Each thread holds a batch in memory."""


def threads() -> ThreadPoolExecutor:
    allowed = getattr(os, "sched_getaffinity", None)
    cores = len(allowed(0)) if allowed else os.cpu_count() or 1
    return ThreadPoolExecutor(min(cores, MOST_THREADS))


def session(graph: Path, weights: Mapping[str, NDArray[Any]] | None = None) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Every session would keep an arena as large as its largest batch.
    options.enable_cpu_mem_arena = False
    options.enable_mem_pattern = False
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(w) for w in (weights or {}).values()]
    if weights:
        options.add_external_initializers(list(weights), values)
    return onnxruntime.InferenceSession(graph.read_bytes(), options, ["CPUExecutionProvider"])
