"""The stores there are, and finding the ones that a path means."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from meditate.core.errors import MeditateError
from meditate.core.lessons.store import LessonStore
from meditate.core.memory.store import MemoryStore
from meditate.core.project import Project
from meditate.core.scope import Scope
from meditate.core.shadow.store import ShadowStore
from meditate.core.store import BaseStore, Store

STORES: dict[str, type[BaseStore[Any]]] = {
    store.name: store for store in (ShadowStore, LessonStore, MemoryStore)
}


def open_stores(files: Project, scope: Scope) -> dict[str, Store]:
    return {name: STORES[name](files, scope) for name in scope.stores}


def locate(path: Path | None, store: str | None = None) -> Scope:
    """What PATH means; without one, the nearest folder upwards that holds a store."""
    if store and store not in STORES:
        raise MeditateError(f"There is no store “{store}”; choose from {', '.join(STORES)}.")
    kinds = [STORES[store]] if store else list(STORES.values())
    start = Path(os.path.abspath(path or "."))  # noqa: PTH100 - resolve() would follow links
    try:
        if not start.exists():
            raise MeditateError(f"{path} does not exist.")
        for place in [start] if path else [start, *start.parents]:
            if scope := _scope_at(place, kinds, given=path is not None):
                return scope
    except OSError as error:
        raise MeditateError(f"{path or start} cannot be read: {error.strerror}.") from None
    sought = "; ".join(kind.looks_for for kind in kinds)
    where = f"in {path}" if path else f"in {start} or above it"
    raise MeditateError(f"No store was found {where}; looked for {sought}.")


def _scope_at(place: Path, kinds: list[type[BaseStore[Any]]], given: bool) -> Scope | None:
    def found(root: Path) -> tuple[str, ...]:
        return tuple(kind.name for kind in kinds if root.is_dir() and kind.found_in(root))

    for kind in kinds:
        root = kind.root_of(place)
        # A project that merely lies below some store's folder is still a project of its own.
        if root and not set(found(place)) - {kind.name, MemoryStore.name}:
            if given:
                return Scope(root, (kind.name,), place.relative_to(root).as_posix())
            return Scope(root, found(root) or (kind.name,))
    if names := found(place):
        return Scope(place, names)
    adopter = next((kind for kind in kinds if given and kind.adopts(place)), None)
    if adopter is None:
        return None
    if place.is_dir():
        return Scope(place, (adopter.name,), ".")
    return Scope(place.parent, (adopter.name,), place.name)
