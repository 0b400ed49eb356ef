"""Putting bullets into a shadow's sections and taking them out, placeholders included."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence

from meditate.core.markdown import BULLET, Block
from meditate.core.shadow import layout
from meditate.core.shadow.shadowfile import Section, ShadowFile
from meditate.core.textfile import Splice, TextFile


def without_items(shadow: ShadowFile, starts: Collection[int]) -> Iterator[Splice]:
    """Remove the items that start at these line indexes. An emptied section says that it is."""
    lines = shadow.file.lines
    for section in shadow.filled_sections:
        items = section.items
        going = [item for item in items if item.start in starts]
        if going and len(going) == len(items) and not shadow.placeholders(section):
            first = going.pop(0)
            yield Splice(first.start, first.end, [_placeholder(shadow, section)])
        staying = next((item.start for item in items if item not in going), len(lines))
        for item in going:
            # In a list with blank lines between its items, one of them goes too.
            following = lines[item.end : item.end + 1] or [""]
            if not item.start or lines[item.start - 1].strip() or following[0].strip():
                yield Splice(item.start, item.end)
            elif item.start > staying:
                yield Splice(item.start - 1, item.end)
            else:
                yield Splice(item.start, min(item.end + 1, len(lines)))


def with_items(shadow: ShadowFile, additions: Mapping[str, Sequence[Sequence[str]]]) -> TextFile:
    """The file with bullets, each a few lines, added under headings that are made if need be."""
    lines = shadow.file.lines
    marker = _marker(shadow)
    splices = []
    for heading, bullets in sorted(additions.items()):
        new = [
            line for first, *rest in bullets for line in (BULLET.sub(f"{marker} ", first, 1), *rest)
        ]
        section = find_section(shadow, heading)
        if section is None or section.title is None:
            splices.append(_new_section(shadow, heading, new))
        elif placeholders := shadow.placeholders(section):
            splices.append(Splice(placeholders[0].start, placeholders[0].end, new))
        elif section.items:
            splices.append(Splice(section.items[-1].end, section.items[-1].end, new))
        else:
            last: Block = (section.blocks or [section.title])[-1]
            gap = [""] if lines[last.end : last.end + 1] not in ([], [""]) else []
            splices.append(Splice(last.end, last.end, ["", *new, *gap]))
    return shadow.file.edited(splices)


def find_section(shadow: ShadowFile, heading: str) -> Section | None:
    """The section with this heading, or else with this symbol."""
    titled = [section for section in shadow.sections if section.title]
    if heading == layout.CROSS_REFERENCES:
        return next((section for section in titled if section.holds_links), None)
    exact = (section for section in titled if section.heading == heading)
    loose = (section for section in titled if layout.symbol_of(section.heading) == heading)
    return next(exact, None) or next(loose, None)


def new_shadow(path: str) -> bytes:
    title = f"# Shadow: {layout.source_of(path)}"
    return f"{title}\n\n## {layout.FILE_LEVEL}\n\n_No discoveries yet._\n".encode()


def _new_section(shadow: ShadowFile, heading: str, bullets: list[str]) -> Splice:
    fixed = heading in (layout.FILE_LEVEL, layout.CROSS_REFERENCES) or shadow.path == layout.PREFS
    new = [f"## {heading}" if fixed else f"## `{heading}`", "", *bullets]
    lines = shadow.file.lines
    links = find_section(shadow, layout.CROSS_REFERENCES)
    at = links.title.start if links and links.title else len(lines)
    gap = [""] if at and lines[at - 1].strip() else []
    return Splice(at, at, [*gap, *new, *([""] if at < len(lines) else [])])


def _marker(shadow: ShadowFile) -> str:
    first = next((item for section in shadow.filled_sections for item in section.items), None)
    marker = shadow.file.lines[first.start].lstrip()[0] if first else "-"
    return marker if marker in "-*+" else "-"


def _placeholder(shadow: ShadowFile, section: Section) -> str:
    if shadow.path == layout.PREFS:
        return "_No preferences recorded yet._"
    return "_No cross-cutting discoveries yet._" if section.holds_links else "_No discoveries yet._"
