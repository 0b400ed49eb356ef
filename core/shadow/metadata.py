"""The line `_(verified, source: exploration, labels: [bug])_`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

STATUSES = ("refuted", "uncertain", "verified")
SOURCES = ("exploration", "interaction", "user")
"""Both from the weakest to the strongest."""
LABELS = ("bug", "performance", "security", "feature-gap", "tech-debt")

_AT_THE_END = re.compile(r"(?:^|(?<=\s))([_*]?)\(([^()]{1,400})\)\1$")
_FIELD = re.compile(r"(?:[^,\[]|\[[^\]]*\]?)+")
_SOURCE = re.compile(r"(?:^|,)\s*source\s*:", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Metadata:
    status: str = ""
    """Empty in a preference."""
    source: str = ""
    labels: tuple[str, ...] = ()
    citation_score: int | None = None
    unknown: tuple[str, ...] = ()

    def __str__(self) -> str:
        fields = [
            self.status,
            f"source: {self.source}" if self.source else "",
            f"labels: [{', '.join(self.labels)}]" if self.labels else "",
            "" if self.citation_score is None else f"citation_score: {self.citation_score}",
            *self.unknown,
        ]
        return f"_({', '.join(filter(None, fields))})_"

    def faults(self, preference: bool) -> list[str]:
        faults = [f"the unknown label “{label}”" for label in self.labels if label not in LABELS]
        if self.source not in SOURCES:
            faults.append(f"the unknown source “{self.source}”" if self.source else "no source")
        if self.status not in STATUSES and not preference:
            faults.append(f"the unknown status “{self.status}”" if self.status else "no status")
        return faults


def split_metadata(line: str) -> tuple[str, Metadata | None]:
    """The text before the metadata that ends a line, and that metadata, however it is ordered."""
    line = line.strip()
    match = _AT_THE_END.search(line) if line.endswith((")_", ")*", ")")) else None
    if match:
        first = match[2].partition(",")[0].strip().lower()
        has_source = bool(_SOURCE.search(match[2]))
        alone = match.start() == 0
        # Plain brackets at the end of a sentence, such as "(source: the RFC)", are prose.
        if (
            (has_source or first in STATUSES)
            if match[1] or alone
            else (has_source and first in STATUSES)
        ):
            return line[: match.start()].rstrip(), _parse(match[2])
    return line, None


def names_a_source(text: str, source: str = "|".join(SOURCES)) -> bool:
    """Whether the text has something like metadata, even if it cannot be read as such."""
    return bool(re.search(rf"source\s*:\s*(?:{source})\b", text, re.IGNORECASE))


@lru_cache(maxsize=1024)
def _parse(fields: str) -> Metadata:
    status = source = ""
    labels: tuple[str, ...] = ()
    score = None
    unknown = []
    for field in filter(None, map(str.strip, _FIELD.findall(fields))):
        name, colon, value = (part.strip() for part in field.lower().partition(":"))
        if not status and (name == "status" or not colon):
            status = value or name
        elif name == "source" and not source:
            source = value
        elif name == "labels":
            labels += tuple(filter(None, map(str.strip, value.strip("[]").split(","))))
        elif name == "citation_score" and value.isdecimal():
            score = int(value)
        else:
            unknown.append(field)
    return Metadata(status, source, labels, score, tuple(unknown))


def merge_metadata(inputs: Sequence[Metadata]) -> Metadata:
    """The strongest source with its own status, and the union of the rest."""

    def strength(value: str, order: tuple[str, ...]) -> int:
        return order.index(value) if value in order else -1

    ranked = sorted(
        inputs,
        key=lambda m: (strength(m.source, SOURCES), strength(m.status, STATUSES)),
        reverse=True,
    )
    scores = [m.citation_score for m in inputs if m.citation_score is not None]
    return Metadata(
        next((m.status for m in ranked if m.status), ""),
        ranked[0].source,
        tuple(dict.fromkeys(label for m in inputs for label in m.labels)),
        max(scores, default=None),
        tuple(dict.fromkeys(field for m in inputs for field in m.unknown)),
    )
