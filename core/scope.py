"""What a scan or a write covers."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

from meditate.core.settings import Settings


@dataclass(frozen=True, slots=True)
class Scope:
    root: Path
    stores: tuple[str, ...]
    only: str = ""
    """The one file or folder that was asked for, relative to the root; empty for all."""
    section: str = ""
    changed: bool = False
    strict: bool = False
    settings: Settings = field(default_factory=Settings)
    today: date = field(default_factory=date.today)

    def excludes(self, path: str) -> bool:
        if not self.settings.exclude:
            return False
        patterns = [pattern.replace("\\", "/").strip("/") for pattern in self.settings.exclude]
        return any(fnmatchcase(path, p) or fnmatchcase(path, f"{p}/*") for p in patterns)

    def asks_for(self, path: str) -> bool:
        return self.only in ("", ".", path) or path.startswith(f"{self.only}/")

    def asks_for_section(self, heading: str) -> bool:
        return self.section.lstrip("# ").casefold() in heading.casefold()
