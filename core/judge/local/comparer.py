"""The `local` judge's comparer."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence

from meditate.core.judge.local import models
from meditate.core.judge.local.child import Child
from meditate.core.judge.local.language import is_english
from meditate.core.judge.local.layout import DECISION
from meditate.core.judge.protocols import Question, Relation, Verdict

REVISION = 1
"""Raise it when a change to the code changes verdicts. The artefact speaks for itself."""


class LocalComparer:
    def __init__(self) -> None:
        # The decision file holds the digest of the adapters.
        artefact = hashlib.sha256(DECISION.read_bytes()).hexdigest()[:12]
        self.version = f"local-{REVISION}-{artefact}"
        self._child = Child("compare")

    def accepts(self, text: str) -> bool:
        return is_english(text)

    def compare(self, questions: Sequence[Question]) -> Iterator[tuple[int, Verdict | str]]:
        if not questions:
            return
        models.require()
        for index, relation, confidence, reason in self._child.ask([q[:2] for q in questions]):
            yield index, Verdict(Relation(relation), confidence, reason)

    def close(self) -> None:
        self._child.close()
