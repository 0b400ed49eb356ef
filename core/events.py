"""What a scan reports besides findings."""

from typing import NamedTuple


class Progress(NamedTuple):
    stage: str
    done: int
    total: int


class Notice(NamedTuple):
    text: str
