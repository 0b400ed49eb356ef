"""Which files of a project are memory, and who loads them."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from meditate.core.entry import Entry
from meditate.core.errors import Unreadable
from meditate.core.memory.pointers import Pointer, pointers, resolve
from meditate.core.project import Project
from meditate.core.textfile import TextFile
from meditate.core.workspace import Workspace

INDEX = "MEMORY.md"
AEON_INDEX = f"memory/{INDEX}"
INSTRUCTIONS = {
    "CLAUDE.md": "claude",
    ".claude/CLAUDE.md": "claude",
    "AGENTS.md": "codex",
    ".github/copilot-instructions.md": "copilot",
}
_CLAUDE_MEMORY = ".claude/memory"
_AGENT_MEMORY = ".claude/agent-memory"
_NOT_MEMORY = frozenset(
    [".shadow", ".opencastle", ".meditate", ".pending-notify-temp", "node_modules", ".venv"]
)
_PROJECT_DOCS = ("readme", "changelog", "contributing", "license", "security", "code_of_conduct")
_PROJECT_MARKS = frozenset(
    [
        ".git",
        ".hg",
        ".shadow",
        ".opencastle",
        "pyproject.toml",
        "package.json",
        "Cargo.toml",
        "go.mod",
    ]
)
_SOURCES = frozenset(["docs", "src"])
_MARKDOWN = (".md", ".markdown", ".mdx", ".mdc")


def holds_memory(root: Path) -> bool:
    files = Project(root)
    named = (AEON_INDEX, INDEX, *INSTRUCTIONS)
    if any((root / path).is_file() for path in named):
        return True
    return any(files.is_dir(top) and files.walk(top) for top in (_CLAUDE_MEMORY, _AGENT_MEMORY))


def project_of(path: Path) -> Path | None:
    """The project whose memory folder is, or holds, the path."""
    if is_foreign(path.as_posix()):
        return None
    for place in (path, *path.parents):
        if (place / ".git").exists():
            return None
        if "/".join(place.parts[-2:]) in (_CLAUDE_MEMORY, _AGENT_MEMORY, *INSTRUCTIONS):
            return place.parent.parent
        if place.name == "memory" and (place / INDEX).is_file():
            return place.parent
    return None


def can_adopt(path: Path) -> bool:
    if is_foreign(path.as_posix()):
        return False
    if not path.is_dir():
        return path.name.lower().endswith(_MARKDOWN)
    files = Project(path)
    names = set(files.names("."))
    is_a_project = names & _PROJECT_MARKS or (any(map(is_project_doc, names)) and names & _SOURCES)
    # The README and docs of a project are not memory.
    return not is_a_project and not all(map(is_project_doc, _markdown_under(files, ".")))


def is_foreign(path: str) -> bool:
    """Logs, and the files of other stores and tools."""
    return "/memory/logs/" in f"/{path}/" or not _NOT_MEMORY.isdisjoint(path.split("/"))


def is_index(path: str) -> bool:
    return posixpath.basename(path).casefold() == INDEX.casefold()


def is_project_doc(path: str) -> bool:
    return posixpath.basename(path).casefold().partition(".")[0] in _PROJECT_DOCS


def is_inside(path: str, folder: str) -> bool:
    return folder in ("", ".") or path.startswith(f"{folder}/")


def _markdown_under(files: Project, folder: str) -> list[str]:
    if not files.is_dir(folder) and not isinstance(files, Workspace):
        return []
    skip = tuple(posixpath.normpath(f"{folder}/{name}") for name in (*_NOT_MEMORY, "logs"))
    try:
        return [path for path in files.walk(folder, skip=skip) if not is_foreign(path)]
    except Unreadable:
        return []


def _markdown_in(files: Project, folder: str) -> list[str]:
    names = [name for name in files.names(folder or ".") if name.endswith(".md")]
    return [posixpath.join(folder, name) for name in names]


class Inventory:
    """The memory files of a project. Of links to one file, or whole copies, one stands for all."""

    def __init__(self, files: Project, only: str, read: Callable[[str], Sequence[Entry]]) -> None:
        self._files = files
        self._read = read
        self._only = only
        self.homes: dict[str, str] = {}
        """For each file of a memory folder, that folder's index, which need not exist."""
        self._found: dict[str, None] = {}
        self._imports: dict[str, set[str]] = defaultdict(set)
        self._search()
        self.aliases = self._group()
        """For each file that is read, its other names."""
        self.paths = list(self.aliases)
        self._primary = {name: path for path, names in self.aliases.items() for name in names}
        self._readers = self._who_loads()

    def primary(self, path: str) -> str:
        return self._primary.get(path, path)

    def readers(self, path: str) -> frozenset[str]:
        """Who always loads a file. An entry may only give way to one that they all load too."""
        return self._readers.get(path, frozenset())

    def owner(self, path: str) -> str:
        """The subagent whose private memory a file is."""
        inside = path.removeprefix(f"{_AGENT_MEMORY}/")
        return inside.partition("/")[0] if inside != path and "/" in inside else ""

    def _search(self) -> None:
        files = self._files
        agents = [f"{_AGENT_MEMORY}/{name}" for name in files.names(_AGENT_MEMORY)]
        for folder in ("memory", "", _CLAUDE_MEMORY, *agents):
            self._search_home(folder)
        for path in filter(self._exists, INSTRUCTIONS):
            self._follow(path, None)
        if files.is_dir(self._only or "\0"):
            given = _markdown_under(files, self._only)
        else:
            given = [self._only] if self._only and not is_foreign(self._only) else []
        self._found |= dict.fromkeys(path for path in given if path.lower().endswith(_MARKDOWN))

    def _exists(self, path: str) -> bool:
        """Also true of a link that leaves the project, so that the scan says why it is skipped."""
        return self._files.is_file(path) or (self._files.root / path).is_file()

    def _search_home(self, folder: str) -> None:
        index = posixpath.join(folder, INDEX)
        if folder.startswith(".claude/"):
            found = _markdown_under(self._files, folder)
        elif self._exists(index):
            found = [index, *_markdown_under(self._files, posixpath.join(folder, "topics"))]
            if folder or self._is_memory_folder():
                found += _markdown_in(self._files, folder)
        else:
            return
        for path in sorted(found, key=lambda path: path != index):
            self._follow(path, index)

    def _is_memory_folder(self) -> bool:
        """Whether the root is a folder of memory files, and not a project."""
        names = self._files.names(".")
        others = [n for n in names if n[0] != "." and n not in ("topics", "logs", "notify")]
        plain = all(name.endswith(".md") and not is_project_doc(name) for name in others)
        return self._files.root.name == "memory" or (plain and ".git" not in names)

    def _follow(self, start: str, index: str | None) -> None:
        waiting = [start]
        while waiting:
            path = waiting.pop()
            if path in self._found:
                continue
            self._found[path] = None
            if index and path not in INSTRUCTIONS:
                self.homes[path] = index
            for pointer, target in self._pointed_at(path):
                if pointer.kind == "import":
                    self._imports[path].add(target)
                if pointer.kind == "import" or self._is_topic(pointer, target, path, index):
                    waiting.append(target)

    def _pointed_at(self, path: str) -> Iterable[tuple[Pointer, str]]:
        with suppress(Unreadable):
            for pointer in {p[:2]: p for e in self._read(path) for p in pointers(e.text)}.values():
                target = resolve(self._files, path, pointer)
                if target and self._files.is_file(target) and not is_project_doc(target):
                    real = f"{self._files.root.name}/{self._files.canonical(target)}"
                    if not is_foreign(target) and not is_foreign(real):
                        yield pointer, target

    @staticmethod
    def _is_topic(pointer: Pointer, target: str, source: str, index: str | None) -> bool:
        if index is None:
            return False
        if folder := posixpath.dirname(index):
            return is_inside(target, folder)
        # Beside the project's own documents, only a link from the index itself makes a topic.
        in_a_memory_folder = is_inside(target, "topics") or is_inside(target, "memory")
        return in_a_memory_folder or (pointer.kind == "link" and source == index)

    def _group(self) -> dict[str, list[str]]:
        groups: dict[object, list[str]] = defaultdict(list)
        for path in self._found:
            groups[self._identity(path)].append(path)

        def rank(path: str) -> tuple[bool, ...]:
            link = (self._files.root / path).is_symlink()
            return path != self._only, path != AEON_INDEX, link, not is_index(path)

        ranked = [sorted(names, key=rank) if names[1:] else names for names in groups.values()]
        return {names[0]: names[1:] for names in ranked}

    def _identity(self, path: str) -> object:
        """By the content on disk, so that copies remain one file while a write is planned."""
        files = self._files
        try:
            data = files.original(path) if isinstance(files, Workspace) else files.read(path)
            text = TextFile.parse(path, data or b"").text.strip()
            return (text,) if "\n" in text else files.canonical(path)
        except Unreadable:
            return path

    def _who_loads(self) -> dict[str, frozenset[str]]:
        agents = {agent for path, agent in INSTRUCTIONS.items() if path in self._found}
        readers: dict[str, set[str]] = defaultdict(set)
        for path in self._found:
            if agent := INSTRUCTIONS.get(path):
                loaded_by = {f"{agent} rules", f"{agent} memory"}
                if agent == "claude":
                    loaded_by |= {self.owner(other) for other in self.homes} - {""}
            elif is_index(path):
                users = {"claude"} if path.startswith(".claude/") else agents or {"claude"}
                loaded_by = {self.owner(path)} - {""} or {f"{user} memory" for user in users}
            else:
                continue
            waiting = [path]
            while waiting:
                loaded = waiting.pop()
                if not loaded_by <= readers[self.primary(loaded)]:
                    readers[self.primary(loaded)] |= loaded_by
                    waiting += self._imports.get(loaded, ())
        return {path: frozenset(names) for path, names in readers.items()}
