"""Unwritten decisions, kept in the user's state folder so that they outlive the terminal.

The file is a log: each change is one appended line, and a finding's last line counts. So a key
press costs the same however much was decided, and a kill can only cut the last line short.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from meditate.core.findings.card import Tweaks
from meditate.core.folders import state_folder
from meditate.core.operations import Decision, Target, from_json, to_json
from meditate.core.review.marks import UNMARKED, Mark
from meditate.core.text import digest

VERSION = 1


class Drafts:
    def __init__(self, root: Path, wanted: bool = True) -> None:
        """They are not `wanted` for a project that goes when its review ends."""
        self._wanted = wanted
        # With the version in its name, a file of another release is neither misread nor replaced.
        name = f"{digest(os.path.realpath(root))}.v{VERSION}.jsonl"
        self.file = state_folder() / "drafts" / name
        self.problem = ""
        """Why the last change could not be kept, as a sentence."""

    @property
    def kept(self) -> bool:
        return self._wanted and not self.problem

    def load(self) -> dict[str, Mark]:
        """A line that cannot be read costs only its own decision."""
        marks: dict[str, Mark] = {}
        with suppress(OSError):
            for line in self.file.read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    fields = json.loads(line)
                    marks[fields["id"]] = _decoded(fields)
        return {id: mark for id, mark in marks.items() if mark != UNMARKED}

    def save(self, marks: Mapping[str, Mark]) -> None:
        if not marks or not self._wanted:
            return
        lines = "".join(f"\n{json.dumps(_encoded(id, mark))}" for id, mark in marks.items())
        try:
            self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self.file.open("ab") as file:
                file.write(lines.encode())
        except OSError as error:
            self.problem = (
                f"Decisions cannot be kept in {self.file.parent} ({error.strerror}), "
                "so write them before you quit."
            )

    def tidy(self) -> None:
        """Delete the file once it holds no work; skips alone are not worth keeping."""
        if all(mark._replace(skipped=False) == UNMARKED for mark in self.load().values()):
            with suppress(OSError):
                self.file.unlink()


def _encoded(id: str, mark: Mark) -> dict[str, Any]:
    tweaks = mark.tweaks
    return {
        "id": id,
        "decision": to_json(mark.decision),
        "variant": tweaks.variant,
        "toggled": sorted(tweaks.toggled),
        "texts": dict(tweaks.texts),
        "target": to_json(tweaks.target),
        "skipped": mark.skipped,
    }


def _decoded(fields: Mapping[str, Any]) -> Mark:
    decision, target = from_json(fields["decision"]), from_json(fields["target"])
    if not (isinstance(decision, Decision | None) and isinstance(target, Target | None)):
        raise TypeError(fields["id"])
    if decision and (
        decision.id != fields["id"] or not all(key.path for key in decision.entries())
    ):
        raise ValueError(fields["id"])
    texts = {str(name): str(text) for name, text in fields["texts"].items()}
    tweaks = Tweaks(int(fields["variant"]), frozenset(map(int, fields["toggled"])), texts, target)
    return Mark(decision, tweaks, bool(fields["skipped"]))
