"""Which paths a write may touch."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path, PurePosixPath

from meditate.core.errors import MeditateError, Unreadable
from meditate.core.project import Project

HOME = ".meditate"
JOURNAL = f"{HOME}/journal"
RECOVERED = f"{HOME}/recovered"
LOCK_SUFFIX = ".citation.lock"

_PLAIN_NAME = re.compile(r"\w[\w .-]*")
_MARKDOWN = (".md", ".mdc", ".mdx", ".markdown", ".md.bak")
_OTHER_TEXT = (".json", ".jsonl", ".txt", ".cursorrules", ".windsurfrules", ".clinerules")
# package.json and CMakeLists.txt run commands, so a journal from elsewhere gets these alone.
_BOOKKEEPING = ("/_meta/state.json", f"/{HOME}/dismissed.jsonl")


def check_kind(path: str, *, foreign: bool = False) -> None:
    name = f"/{path.casefold()}"
    allowed = name.endswith(_MARKDOWN + (_BOOKKEEPING if foreign else _OTHER_TEXT))
    stream = os.name == "nt" and ":" in path
    if not allowed or stream or name.startswith(f"/{JOURNAL}/"):
        raise MeditateError(f"{path} is not a kind of file that meditate writes.")


def is_direct(root: Path, path: str) -> bool:
    """Whether the path stays in the project, out of git, and passes through no link."""
    try:
        return Project(root).canonical(path) == path
    except Unreadable:
        return False


def direct_among(root: Path, paths: Iterable[str]) -> set[str]:
    """Those that `is_direct` accepts, looking at each folder once."""
    folder_is_direct = cache(partial(is_direct, root))
    found = set()
    for path in paths:
        folder, _, name = path.rpartition("/")
        if os.name == "nt" or not (folder and _PLAIN_NAME.fullmatch(name)):
            direct = is_direct(root, path)
        else:
            direct = folder_is_direct(folder) and not os.path.islink(f"{root}/{path}")  # noqa: PTH114
        if direct and not path.startswith("./"):
            found.add(path)
    return found


def own_folder(root: Path, path: str) -> Path:
    """One of meditate's folders, which a cloned repository may have shipped as a link."""
    if not is_direct(root, path):
        raise MeditateError(f"{path} is or lies behind a link, so meditate will not use it.")
    return root / path


def folders_above(path: str) -> list[str]:
    return [folder.as_posix() for folder in PurePosixPath(path).parents][:-1]
