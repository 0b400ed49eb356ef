"""One JSON line from an agent, and the entries that it names. Nothing in it is trusted."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from meditate.core.entry import Entry, EntryKey
from meditate.core.errors import Refused
from meditate.core.store import Store
from meditate.core.text import normalise, shorten, unwrap

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_ELLIPSIS = re.compile(r"\s*(?:\.\.\.|…)$")


@dataclass
class Reading:
    """What the lines of one file have in common."""

    stores: Mapping[str, Store]
    taken: set[EntryKey] = field(default_factory=set)
    """Entries that earlier lines remove: of identical ones, the next line gets another."""
    _places: dict[tuple[str, str], dict[str, list[Entry]]] = field(default_factory=dict)
    _paths: dict[str, set[str]] = field(default_factory=dict)

    def owns(self, store: Store, path: str) -> bool:
        if store.name not in self._paths:
            self._paths[store.name] = set(store.paths())
        return path in self._paths[store.name]

    def by_text(self, store: Store, path: str) -> dict[str, list[Entry]]:
        if (store.name, path) not in self._places:
            texts = self._places[store.name, path] = defaultdict(list)
            for entry in store.document(path).entries:
                texts[entry.key.text].append(entry)
        return self._places[store.name, path]


class Line:
    """Each accessor raises Refused, naming the field."""

    def __init__(self, fields: Mapping[str, Any], reading: Reading) -> None:
        self.fields = fields
        self._reading = reading
        self.action = self.text("action")
        self.reason = unwrap(self.optional("reason")) or "An agent proposed this."
        self.store = self._choose_store()

    def optional(self, name: str) -> str:
        value = self.fields.get(name)
        if value is not None and not isinstance(value, str):
            raise Refused(f"“{name}” must be a string.")
        return value or ""

    def text(self, name: str) -> str:
        if not (value := self.optional(name)).strip():
            raise Refused(f"“{name}” is missing or empty.")
        return value

    def new_text(self, name: str, *sources: Entry) -> str:
        """A text to be written: it may hold no control character that its sources lack."""
        value = self.text(name)
        if set(_CONTROL.findall(value)) - set("".join(entry.markdown for entry in sources)):
            raise Refused(f"“{name}” holds a control character.")
        return value

    def path(self, name: str = "file") -> str:
        """A field's path, relative to the project. It stays in the store's folder."""
        return _inside(self.store, self.text(name))

    def entry(self, name: str, removes: bool = False, unlike: Entry | None = None) -> Entry:
        """The one entry that a field quotes, whole or, ending in `...`, by its beginning."""
        quoted = self.text(name)
        at = self.fields.get("at")
        place = at.get(name) if isinstance(at, dict) else None
        place = place if isinstance(place, dict) else {}
        path = self.path()
        if isinstance(place.get("path"), str):
            path = _inside(self.store, place["path"])
        self.store.files.canonical(path)
        if not self._reading.owns(self.store, path):
            raise Refused(f"{path} is not a file of the {self.store.name} store.")
        heading = str(place.get("symbol", self.optional("symbol")))
        found = _under(heading, self._quoting(quoted, path), self.store)
        found = [e for e in found if e.key.parent == place.get("parent", e.key.parent)]
        if "occurrence" in place:
            found = [e for e in found if e.key.nested == place.get("nested", "")]
        if unlike and unlike.key in {entry.key for entry in found}:
            found = [entry for entry in found if entry.key != unlike.key]
            if not found:
                raise Refused(f"“{name}” names the same entry as the other field.")
        where = f"{path} under “{heading}”" if heading else path
        if not found:
            raise Refused(f"No entry of {where} matches “{name}”: “{shorten(quoted)}”.")
        if len({entry.key.nested for entry in found}) > 1:
            found = [e for e in found if unwrap(e.markdown) == unwrap(quoted)] or found
        if len({entry.key[:-1] for entry in found}) > 1:
            raise Refused(f"{len(found)} entries of {where} match “{name}”: “{shorten(quoted)}”.")
        best = max(
            found,
            key=lambda entry: (
                unwrap(entry.markdown) == unwrap(quoted),
                entry.key.occurrence == place.get("occurrence"),
                entry.key not in self._reading.taken,
                entry.protected != removes,
            ),
        )
        if removes:
            self._reading.taken.add(best.key)
        return best

    def _quoting(self, quoted: str, path: str) -> list[Entry]:
        texts = self._reading.by_text(self.store, path)
        claim = self.store.claim(quoted)
        if exact := texts.get(normalise(claim)):
            return exact
        entries = [entry for equal in texts.values() for entry in equal]
        if not _ELLIPSIS.search(claim):
            return [entry for entry in entries if unwrap(entry.markdown) == unwrap(quoted)]
        prefix = normalise(_ELLIPSIS.sub("", claim))
        if not prefix:
            raise Refused("“...” is a placeholder, and names no entry.")
        starting = [entry for entry in entries if entry.key.text.startswith(prefix)]
        return starting or [e for e in entries if e.key.text.lower().startswith(prefix.lower())]

    def _choose_store(self) -> Store:
        stores = self._reading.stores
        if name := self.optional("store"):
            if name not in stores:
                raise Refused(f"There is no “{name}” store here.")
            return stores[name]
        file = self.optional("file")
        holders = [s for s in stores.values() if self._holds(s, file)]
        owner = min(holders, key=lambda s: s.borrows(_inside(s, file)), default=None)
        knower = next((s for s in stores.values() if self.action in s.actions), None)
        if store := knower or owner:
            return store
        if self.action in ("repair", "flag") or len(stores) == 1:
            return next(iter(stores.values()))
        _inside(next(iter(stores.values())), self.text("file"))
        raise Refused(f"{file} is not a file of any store here.")

    def _holds(self, store: Store, file: str) -> bool:
        try:
            return self._reading.owns(store, _inside(store, file))
        except Refused:
            return False


def _inside(store: Store, file: str) -> str:
    relative = posixpath.normpath(file.strip().replace("\\", "/"))
    if relative.startswith(("/", "../")) or relative == ".." or re.match(r"\w:/", relative):
        raise Refused(f"{file} is outside the store.")
    return store.folder + relative.removeprefix(store.folder)


def _under(heading: str, entries: list[Entry], store: Store) -> list[Entry]:
    exact = [entry for entry in entries if entry.key.heading == heading]
    if exact or not heading:
        return exact or entries
    return [entry for entry in entries if store.is_under(entry, heading.strip("#` "))]
