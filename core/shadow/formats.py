"""Findings about single entries and headings that upstream's tools would misread."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from meditate.core.findings.base import Finding, finding_id, located
from meditate.core.findings.card import Note
from meditate.core.findings.simple import Fix, Flag
from meditate.core.operations import Repair
from meditate.core.shadow import layout
from meditate.core.shadow.bullets import rewritten
from meditate.core.shadow.crossfile import CATEGORIES, CrossFile, claim_lines
from meditate.core.shadow.discovery import Discovery
from meditate.core.shadow.metadata import Metadata, names_a_source
from meditate.core.shadow.shadowfile import Section, ShadowFile

HEADING, METADATA, DREAM_LINK = "heading", "metadata", "unlink-dream"

_SYMBOL = re.compile(r"[\w$.:<>~#*&\[\]-]+(?:\(.*\))?")
_ORDINARY_TITLE = re.compile(r"[A-Z](?:[a-z]+|[A-Z]+)")
_MOST_DREAM_LINKS = 20  # at a time: each finding holds the whole entry


def check_format(document: ShadowFile | CrossFile) -> Iterator[Finding]:
    if isinstance(document, CrossFile):
        for fault in _cross_faults(document):
            yield _flag(document.path, f"This cross entry {fault}.")
    elif document.entries and document.path != layout.PREFS:
        for section in document.filled_sections:
            if section.lacks_backticks:
                yield _heading_fix(document, section)
    for entry in document.entries:
        faults = entry.metadata.faults(entry.is_preference) if entry.metadata else []
        if any(
            line.lower().startswith("also involves:") and "::" not in line for line in entry.extra
        ):
            faults.append("an “Also involves” line with no `file::symbol`")
        if entry.metadata is None and names_a_source(entry.markdown):
            faults.append("metadata that cannot be read")
        if faults:
            yield _flag(document.path, f"This entry has {' and '.join(faults)}.", entry)
        elif entry.metadata is None:
            fix = _entry_fix(entry, "format", "It has no metadata line.", METADATA)
            yield replace(
                fix, notes=[Note("Nothing says who found this: it gets the least trust.")]
            )
        elif not entry.tidy:
            reason = "Its metadata is not in the place and order that upstream's tools read."
            yield replace(_entry_fix(entry, "format", reason, METADATA), safe=True)


def check_dream_links(entry: Discovery, exists: Callable[[str], bool]) -> Iterator[Finding]:
    dangling = [dream for dream in dict.fromkeys(entry.dreams) if not exists(dream)]
    for dream in dangling[:_MOST_DREAM_LINKS]:
        reason = f"It links to the dream {dream}, which is not in _dreams/."
        yield _entry_fix(entry, "dream-link", reason, DREAM_LINK, dream)


def retouched(entry: Discovery, repair: str, dream: str) -> Discovery:
    if repair == DREAM_LINK:
        return replace(entry, dreams=tuple(other for other in entry.dreams if other != dream))
    weakest = Metadata("uncertain", "exploration")
    if entry.is_preference:
        weakest = Metadata(source="interaction")
    return replace(entry, metadata=entry.metadata or weakest)


def quoted_heading(shadow: ShadowFile, section: Section) -> str:
    assert section.title
    name = section.heading
    marker = name[name.index("REMOVED") :].strip("[]()") if layout.is_removed(name) else ""
    if marker:
        name = name[: name.index("REMOVED")].rstrip(" [(")
    return f"{'#' * section.title.level} `{name}` {marker}".rstrip()


def _heading_fix(shadow: ShadowFile, section: Section) -> Fix:
    assert section.title
    return Fix(
        id=finding_id("format", shadow.path, section.heading),
        store="shadow",
        kind="format",
        path=shadow.path,
        line=section.title.start + 1,
        heading=section.heading,
        title="Heading without backticks",
        reason="Upstream's tools ignore the entries under a symbol heading without backticks.",
        safe=bool(_SYMBOL.fullmatch(layout.symbol_of(section.heading)))
        and not _ORDINARY_TITLE.fullmatch(section.heading)
        and not layout.is_removed(section.heading),
        before=shadow.text_of(section.title),
        after=quoted_heading(shadow, section),
        operations=[Repair("shadow", HEADING, shadow.path, (section.heading,))],
    )


def _entry_fix(entry: Discovery, kind: str, reason: str, repair: str, dream: str = "") -> Fix:
    key = entry.key
    write = claim_lines if entry.is_cross else rewritten
    options = (key.heading, key.parent, key.text, str(key.occurrence), dream)
    return Fix(
        id=finding_id(kind, str(key.occurrence), dream, entry),
        kind=kind,
        reason=reason,
        entries=(entry,),
        before=entry.markdown,
        after="\n".join(write(retouched(entry, repair, dream), repair == METADATA)),
        operations=[Repair("shadow", repair, key.path, options)],
        **located(entry),
    )


def _flag(path: str, reason: str, entry: Discovery | None = None) -> Flag:
    entries = (entry,) if entry else ()
    return Flag(
        id=finding_id("format", path, reason, *entries),
        kind="format",
        reason=reason,
        entries=entries,
        advice="Only a person can say what was meant: open the file and correct it.",
        **located(entry) if entry else {"store": "shadow", "path": path, "title": reason},
    )


def _cross_faults(cross: CrossFile) -> Iterator[str]:
    if not cross.file.lines:
        return
    if not cross.entries:
        yield "has no **Discovery**"
    if cross.category is None:
        yield "has no **Category**"
    elif cross.category.lower() not in CATEGORIES:
        yield f"has the unknown category “{cross.category}”"
    if not any("::" in ref for ref in cross.refs):
        yield "has no `file::symbol` under **Refs**"
