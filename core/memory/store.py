from __future__ import annotations

from pathlib import Path
from typing import Any

from meditate.core.store import BaseStore


class MemoryStore(BaseStore[Any]):
    name = "memory"
    looks_for = "memory"

    @classmethod
    def found_in(cls, root: Path) -> bool:
        return False

    @classmethod
    def root_of(cls, path: Path) -> Path | None:
        return None
