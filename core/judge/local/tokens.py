"""Two texts as the network reads them. Training and judging share this."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from meditate.core.judge.local.markup import plain

WINDOW = 512
"""The most tokens in one pass, the three separators included."""
START, SEPARATOR = 1, 2

Tokens = Sequence[int]
Integers = NDArray[np.int64]


class Batch(NamedTuple):
    ids: Integers
    marks: Integers
    """0 in the first text and 2 in the second, plus 1 for a token that the other text has too."""
    sides: NDArray[np.float32]
    """For each pair two rows, whose products with the tokens are the mean of either text."""
    padding: NDArray[np.float32]
    """0 at a token and very negative after the last."""


class Reader:
    def __init__(self, tokenizer_file: str) -> None:
        self._tokenizer = Tokenizer.from_file(tokenizer_file)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a stored "[SEP]" is only text

    def __call__(self, text: str) -> Tokens:
        return tuple(self._tokenizer.encode(plain(text), add_special_tokens=False).ids)


def length(pair: tuple[Tokens, Tokens]) -> int:
    return len(pair[0]) + len(pair[1]) + 3


def batch(pairs: Sequence[tuple[Tokens, Tokens]]) -> Batch:
    shape = len(pairs), max(map(length, pairs))
    ids, marks = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    sides = np.zeros((shape[0], 2, shape[1]), np.float32)
    padding = np.full(shape, -1e4, np.float32)
    for row, (a, b) in enumerate(pairs):
        middle, end = len(a) + 2, length((a, b))
        shared = set(a) & set(b)
        ids[row, :end] = START, *a, SEPARATOR, *b, SEPARATOR
        marks[row, :end] = 0, *(t in shared for t in a), 0, *(2 + (t in shared) for t in b), 2
        sides[row, 0, 1:middle] = 1 / (middle - 1)
        sides[row, 1, middle:end] = 1 / (end - middle)
        padding[row, :end] = 0
    return Batch(ids, marks, sides, padding)


def position_rows(tokens: int) -> Integers:
    """The row of DeBERTa's position table for each distance from 1 - tokens to tokens - 1.

    Distances up to 128 have a row each; longer ones share rows on a logarithmic scale.
    """
    distance = np.arange(1 - tokens, tokens)
    size = np.abs(distance)
    far = np.ceil(np.log(np.maximum(size, 128) / 128) / np.log(511 / 128) * 127) + 128
    rows: Integers = 256 + np.where(size <= 128, distance, np.sign(distance) * far).astype(np.int64)
    return rows
