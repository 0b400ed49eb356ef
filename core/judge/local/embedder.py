"""The `local` judge's embedder."""

from __future__ import annotations

from base64 import b64decode
from collections.abc import Sequence
from typing import TYPE_CHECKING

from meditate.core.judge.local import models
from meditate.core.judge.local.child import Child

if TYPE_CHECKING:
    from meditate.core.judge.protocols import Vectors

WIDTH = 384


class LocalEmbedder:
    version = f"minilm-{models.EMBEDDER_GRAPH.revision[:8]}-1"
    near = 0.22
    far = 0.6

    def __init__(self) -> None:
        self._child = Child("embed")

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        data = bytearray()
        if texts:
            models.require()
            for vector in self._child.ask(list(texts)):
                data += b64decode(vector)
        return np.frombuffer(data, np.float32).reshape(len(texts), WIDTH)

    def close(self) -> None:
        """End the model's process; dropping the embedder does so too."""
        self._child.close()
