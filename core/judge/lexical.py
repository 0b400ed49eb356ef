"""Vectors made of spelling alone: they need no model, and work in any language."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING
from zlib import crc32

from meditate.core.text import content_words

if TYPE_CHECKING:
    from meditate.core.judge.protocols import Vectors

_DIMENSIONS = 1024


class LexicalEmbedder:
    version = ""
    near = -1.0  # a rewording may share no word, so nothing under one heading is ruled out
    far = 0.4

    def embed(self, texts: Sequence[str]) -> Vectors:
        import numpy as np

        vectors = np.zeros((len(texts), _DIMENSIONS), dtype=np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in content_words(text):
                pieces = [word[start : start + 4] for start in range(len(word) - 3)]
                for piece, weight in [(word, 1.0), *((p, len(pieces) ** -0.5) for p in pieces)]:
                    code = crc32(piece.encode("utf-8", "replace"))
                    vector[code % _DIMENSIONS] += weight if code >> 31 else -weight
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
        return vectors

    def close(self) -> None:
        pass
