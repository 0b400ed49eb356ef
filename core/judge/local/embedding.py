"""MiniLM sentence vectors. Runs in a child process."""

from __future__ import annotations

from base64 import b64encode
from typing import cast

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from meditate.core.judge.local import models, runtime
from meditate.core.judge.local.markup import plain
from meditate.core.judge.local.worker import Job

WINDOW = 254
START, SEPARATOR = 101, 102


class Encoder:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(str(models.EMBEDDER_TOKENIZER.path))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._session = runtime.session(models.EMBEDDER_GRAPH.path)

    def __call__(self, text: str) -> NDArray[np.float32]:
        """One text a run: the graph scales by its whole batch, so company would change a vector."""
        ids = self._tokenizer.encode(plain(text), add_special_tokens=False).ids
        total = sum(self._sum(ids[i : i + WINDOW]) for i in range(0, len(ids) or 1, WINDOW))
        return cast(NDArray[np.float32], total / np.linalg.norm(total))

    def _sum(self, window: list[int]) -> NDArray[np.float32]:
        ids = np.array([[START, *window, SEPARATOR]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        return cast(NDArray[np.float32], self._session.run(None, inputs)[0][0].sum(0))


def job() -> Job:
    encode, pool = Encoder(), runtime.threads()
    return lambda texts: (b64encode(v.tobytes()).decode() for v in pool.map(encode, texts))
