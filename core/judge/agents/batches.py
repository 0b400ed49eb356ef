"""Dividing questions into requests."""

from collections.abc import Iterator, Sequence

from meditate.core.judge.protocols import Question

MAX_FILES = 10
MAX_PAIRS = 100
MAX_CHARACTERS = 48_000


def batches(questions: Sequence[Question]) -> Iterator[list[int]]:
    """The indexes for each request. A file's questions stay together as far as they fit."""
    by_file: dict[str, list[int]] = {}
    for index, question in enumerate(questions):
        by_file.setdefault(question.file, []).append(index)
    batch: list[int] = []
    files: set[str] = set()
    size = 0
    for file, indexes in by_file.items():
        for index in indexes:
            length = sum(map(len, questions[index]))
            full = len(batch) == MAX_PAIRS or size + length > MAX_CHARACTERS
            if batch and (full or (len(files) == MAX_FILES and file not in files)):
                yield batch
                batch, files, size = [], set(), 0
            batch.append(index)
            files.add(file)
            size += length
    if batch:
        yield batch
