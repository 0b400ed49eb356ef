"""The parsed files of one shadow."""

from __future__ import annotations

from abc import ABC
from collections.abc import Iterator, Sequence
from typing import cast
from weakref import WeakValueDictionary

from meditate.core.errors import Unreadable
from meditate.core.shadow import layout
from meditate.core.shadow.crossfile import CrossFile
from meditate.core.shadow.shadowfile import ShadowFile
from meditate.core.store import BaseStore

# A write reads every file again, but need not parse again those that the scan still holds.
_in_use: WeakValueDictionary[tuple[str, bytes], ShadowFile] = WeakValueDictionary()


class ShadowReader(BaseStore[ShadowFile | CrossFile], ABC):
    """The reading half of the store, which its checks and edits build on."""

    name = "shadow"

    def paths(self) -> Sequence[str]:
        return self.files.walk(layout.FOLDER, skip=layout.WITHOUT_ENTRIES)

    def parse(self, path: str) -> ShadowFile | CrossFile:
        data = self.files.read(path) if layout.holds_entries(path) else None
        if layout.is_cross(path):
            return CrossFile(path, data or b"")
        key = (path, data or b"")
        shadow = _in_use.get(key) or ShadowFile(*key)
        if shadow.entries:
            _in_use[key] = shadow
        return shadow

    def shadow(self, path: str) -> ShadowFile:
        return cast(ShadowFile, self.document(path))

    def cross(self, path: str) -> CrossFile:
        return cast(CrossFile, self.document(path))

    def shadows(self) -> Iterator[ShadowFile]:
        return (document for document in self.documents() if isinstance(document, ShadowFile))

    def crosses(self) -> Iterator[CrossFile]:
        return (document for document in self.documents() if isinstance(document, CrossFile))

    def discovery_counts(self) -> dict[str, int | None]:
        """By source file, excluded ones too; None where the shadow cannot be read."""
        counts: dict[str, int | None] = {}
        for path in filter(layout.is_per_file, self.paths()):
            try:
                counts[layout.source_of(path)] = len(self.document(path).entries)
            except Unreadable:
                counts[layout.source_of(path)] = None
        return counts
