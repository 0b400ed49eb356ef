"""A shadow's entry: its parts, and what merging makes of them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import cast

from meditate.core.entry import Entry
from meditate.core.resolve import Outcome
from meditate.core.shadow import layout
from meditate.core.shadow.metadata import Metadata, merge_metadata, names_a_source

DREAM_LINK = re.compile(r"Dream reports?:\s*`?(?:\.shadow/)?_dreams/([^`/\s]+)/?`?", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Discovery(Entry):
    """A per-file discovery, a cross entry or a preference."""

    metadata: Metadata | None = None
    refs: tuple[str, ...] = ()
    """As written, backticks included: `Also involves`, or a cross entry's Refs."""
    dreams: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    """Lines that are none of the above. They follow the entry; a merge adds to their end."""
    tidy: bool = True
    """Whether upstream's parsers read its metadata line."""

    @property
    def protected(self) -> bool:
        if self.metadata is None:
            return names_a_source(self.markdown, "user")
        return self.metadata.source.startswith("user")

    @property
    def refuted(self) -> bool:
        return self.metadata is not None and self.metadata.status == "refuted"

    @property
    def badge(self) -> str:
        if self.metadata is None:
            return "no metadata"
        parts = (self.metadata.status, self.metadata.source, *self.metadata.labels)
        return " · ".join(filter(None, parts))

    @property
    def is_cross(self) -> bool:
        return layout.is_cross(self.key.path)

    @property
    def is_preference(self) -> bool:
        return self.key.path == layout.PREFS

    @property
    def own_refs(self) -> tuple[str, ...]:
        """The ref that names its own place, if it stands under a symbol."""
        if self.is_cross or self.is_preference:
            return ()
        return (layout.ref_to(self.key.path, self.key.heading),)

    @property
    def files(self) -> set[str]:
        """The source files that it involves."""
        return {layout.split_ref(ref)[0] for ref in (*self.own_refs, *self.refs) if "::" in ref}


def discovery(entry: Entry) -> Discovery:
    """The engine hands a store only its own entries."""
    return cast(Discovery, entry)


def merged(outcome: Outcome) -> Discovery:
    """The parts of a surviving entry. Its `markdown` is still the old one."""
    entry = discovery(outcome.entry)
    members = [entry, *map(discovery, outcome.absorbed)]
    home = outcome.move.target if outcome.move else entry.key[1:3]
    known = [member.metadata for member in members if member.metadata]
    metadata = merge_metadata(known) if known else None
    extra = [line for block in dict.fromkeys(m.extra for m in members) for line in block]
    if outcome.status:
        metadata = replace(metadata or Metadata(source="exploration"), status=outcome.status)
    if entry.is_preference and metadata and outcome.absorbed:
        extra += [f"Labels: {', '.join(metadata.labels)}"] if metadata.labels else []
        metadata = Metadata(source=metadata.source, unknown=metadata.unknown)

    refs = {_identity(ref): ref for ref in entry.refs}
    if layout.is_cross(home[0]):
        refs = {_identity(ref): ref for ref in entry.own_refs} | refs
    for member in members[1:]:
        elsewhere = not entry.is_preference and member.key.place != entry.key.place
        for ref in (*(member.own_refs if elsewhere else ()), *member.refs):
            refs.setdefault(_identity(ref), ref)
    if layout.is_per_file(home[0]):
        itself = layout.ref_to(*home)
        if entry.is_cross or _identity(itself) not in map(_identity, entry.refs):
            refs.pop(_identity(itself), None)
    return replace(
        entry,
        text=outcome.text,
        noted=outcome.noted,
        metadata=metadata,
        refs=tuple(refs.values()),
        dreams=tuple(dict.fromkeys(dream for member in members for dream in member.dreams)),
        extra=tuple(extra),
    )


def _identity(ref: str) -> tuple[str, str, bool]:
    return *layout.split_ref(ref), layout.is_removed(ref)


def dream_link(dream: str) -> str:
    return f"Dream report: `_dreams/{dream}/`"
