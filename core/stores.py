"""The stores there are, and finding the ones that a path means."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, cast

from meditate.core.errors import MeditateError
from meditate.core.project import Project
from meditate.core.scope import Scope
from meditate.core.store import Store


class Registered(NamedTuple):
    """A store that is imported only when a project may hold it."""

    location: str
    marks: tuple[str, ...]
    """A project with this store has at least one of these at its top."""

    def load(self) -> type[Store]:
        module, _, name = self.location.partition(":")
        return cast(type[Store], getattr(import_module(module), name))

    def found_in(self, root: Path) -> bool:
        return any((root / mark).exists() for mark in self.marks) and self.load().found_in(root)


_MEMORY_MARKS = ("memory", "MEMORY.md", "CLAUDE.md", "AGENTS.md", ".claude", ".github")
STORES = {
    "shadow": Registered("meditate.core.shadow.store:ShadowStore", (".shadow",)),
    "lessons": Registered("meditate.core.lessons.store:LessonStore", (".opencastle",)),
    "memory": Registered("meditate.core.memory.store:MemoryStore", _MEMORY_MARKS),
}


def open_stores(files: Project, scope: Scope) -> dict[str, Store]:
    return {name: STORES[name].load()(files, scope) for name in scope.stores}


def locate(path: Path | None, store: str | None = None) -> Scope:
    """What PATH means; without one, the nearest folder upwards that holds a store."""
    if store and store not in STORES:
        raise MeditateError(f"There is no store “{store}”; choose from {', '.join(STORES)}.")
    names = [store] if store else list(STORES)
    start = Path(os.path.abspath(path or "."))  # noqa: PTH100 - resolve() would follow links
    try:
        if not start.exists():
            raise MeditateError(f"{path} does not exist.")
        for place in [start] if path else [start, *start.parents]:
            if scope := _scope_at(place, names, given=path is not None):
                return scope
    except OSError as error:
        raise MeditateError(f"{path or start} cannot be read: {error.strerror}.") from None
    sought = "; ".join(STORES[name].load().looks_for for name in names)
    where = f"in {path}" if path else f"in {start} or above it"
    raise MeditateError(f"No store was found {where}; looked for {sought}.")


def _scope_at(place: Path, names: list[str], given: bool) -> Scope | None:
    def found(root: Path) -> tuple[str, ...]:
        return tuple(name for name in names if root.is_dir() and STORES[name].found_in(root))

    here = found(place)
    for name in names:
        # A project that merely lies below some store's folder is still a project of its own.
        root = None if set(here) - {name, "memory"} else STORES[name].load().root_of(place)
        if root and given:
            return Scope(root, (name,), place.relative_to(root).as_posix())
        if root:
            return Scope(root, found(root) or (name,))
    if here:
        return Scope(place, here)
    adopter = next((name for name in names if given and STORES[name].load().adopts(place)), None)
    if adopter is None:
        return None
    if place.is_dir():
        return Scope(place, (adopter,), ".")
    return Scope(place.parent, (adopter,), place.name)
