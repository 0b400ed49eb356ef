"""Where OpenCastle keeps things, and which files a rule may be written to."""

from __future__ import annotations

import json
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from meditate.core.errors import Unreadable
from meditate.core.project import Project
from meditate.core.textfile import decode

STORE = "lessons"
HOME = ".opencastle"
LESSONS = f"{HOME}/lessons"
INDEX = f"{HOME}/LESSONS-LEARNED.md"
MANIFEST = f"{HOME}/manifest.json"

ROOT_FILES = ("CLAUDE.md", "AGENTS.md", ".github/copilot-instructions.md")
"""Instruction files that are also memory files."""
_GUIDES = (
    f"{HOME}/skills/*/SKILL.md",
    f"{HOME}/instructions/*.md",
    f"{HOME}/project.instructions.md",
    f"{HOME}/stack/*.md",
    *ROOT_FILES,
    "GEMINI.md",
    "skills/*/SKILL.md",
    ".claude/skills/*/SKILL.md",
    ".claude/rules/*.md",
    ".github/skills/*/SKILL.md",
    ".github/instructions/*.md",
    ".cursor/rules/*.md",
    ".cursor/rules/*.mdc",
    ".agents/skills/*/SKILL.md",
)
_USUALLY_GENERATED = (
    ".claude/skills",
    ".github/skills",
    ".github/instructions",
    ".cursor/rules",
    ".agents",
)


def is_lesson_path(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return folder == LESSONS and name.endswith(".md") and not name.startswith(".")


class Layout:
    """No write adds or deletes one of these files, so each list is made once."""

    def __init__(self, files: Project) -> None:
        self._files = files
        self.manifest_problem = ""
        self._framework = self._read_manifest()

    @cached_property
    def lessons(self) -> list[str]:
        try:
            return [path for path in self._files.walk(LESSONS) if is_lesson_path(path)]
        except Unreadable:  # the folder is a link out of the project, which the check reports
            return []

    @cached_property
    def sources(self) -> list[str]:
        """The skill and instruction files that people maintain, each real file once."""
        found: dict[str, str] = {}
        for path in self._guides:
            real = self._files.canonical(path)
            if not self.is_generated(path) and real != INDEX and not is_lesson_path(real):
                found.setdefault(real, real if real in self._guides else path)
        return list(found.values())

    @cached_property
    def generated(self) -> list[str]:
        return [path for path in self._guides if self.is_generated(path)]

    def is_generated(self, path: str) -> bool:
        """Whether `opencastle sync` overwrites the file, or the one that it links to."""
        names = {path.casefold(), self._files.canonical(path).casefold()}
        return any(
            name == managed or name.startswith(f"{managed}/") or fnmatchcase(name, managed)
            for managed in self._framework
            for name in names
        )

    @cached_property
    def _guides(self) -> list[str]:
        return [path for pattern in _GUIDES for path in self._matching("", pattern.split("/"))]

    def _matching(self, folder: str, parts: list[str]) -> Iterator[str]:
        names = self._files.names(folder or ".")
        for name in (name for name in names if fnmatchcase(name, parts[0])):
            if len(parts) > 1:
                yield from self._matching(f"{folder}{name}/", parts[1:])
            elif self._files.is_file(folder + name):
                yield folder + name

    def _read_manifest(self) -> tuple[str, ...]:
        try:
            data = self._files.read(MANIFEST)
            if data is None:
                return _USUALLY_GENERATED
            manifest = json.loads(decode(MANIFEST, data)[0])
        except (Unreadable, ValueError, RecursionError):
            self.manifest_problem = (
                f"{MANIFEST} is not readable JSON, so these count as generated: "
                f"{', '.join(_USUALLY_GENERATED)}."
            )
            return _USUALLY_GENERATED
        managed = manifest.get("managedPaths") if isinstance(manifest, dict) else None
        paths = managed.get("framework") if isinstance(managed, dict) else None
        if not isinstance(paths, list):
            return _USUALLY_GENERATED
        return tuple(
            str(path).replace("\\", "/").removeprefix("./").strip("/").casefold() for path in paths
        )
