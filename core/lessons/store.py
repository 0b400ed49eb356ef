from __future__ import annotations

from pathlib import Path
from typing import Any

from meditate.core.store import BaseStore


class LessonStore(BaseStore[Any]):
    name = "lessons"
    looks_for = "lessons"

    @classmethod
    def found_in(cls, root: Path) -> bool:
        return False

    @classmethod
    def root_of(cls, path: Path) -> Path | None:
        return None
