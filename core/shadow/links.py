"""The back-links from per-file shadows to cross entries: checking them and mending them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from urllib.parse import unquote

from meditate.core.errors import Unreadable
from meditate.core.findings.base import Finding, finding_id
from meditate.core.findings.simple import Fix, Flag
from meditate.core.markdown import without_bullet
from meditate.core.operations import Repair
from meditate.core.shadow import layout
from meditate.core.shadow.crossfile import CrossFile
from meditate.core.shadow.reader import ShadowReader
from meditate.core.shadow.sections import new_shadow, with_items, without_items
from meditate.core.shadow.shadowfile import Link
from meditate.core.textfile import Splice
from meditate.core.workspace import Workspace

REPAIR = "cross-link"

_INVOLVES = re.compile(r"\(involves(?:[\s,]*`[^`]+`(?: \[REMOVED\])?)*\)")


def _linking(refs: Iterable[str]) -> dict[str, str | None]:
    """The shadow, by source file, that should link back. A removed ref needs no link."""
    files = (layout.split_ref(ref)[0] for ref in refs if "::" in ref and not layout.is_removed(ref))
    return {file: layout.shadow_of(file) for file in files}


def _involves(cross: CrossFile) -> str:
    return f"(involves {', '.join(cross.refs)})"


def _back_link(path: str, cross: CrossFile) -> list[str]:
    label = re.sub(r"[\[\]]", "", cross.slug)
    return [f"- [{label}]({layout.link_target(path, cross.slug)})", f"  {_involves(cross)}"]


def _cross_of(link: Link) -> str:
    return f"{layout.CROSS}/{link.slug}.md"


def check_links(store: ShadowReader) -> Iterator[Finding]:
    for cross in store.crosses():
        for file, path in _linking(cross.refs).items():
            if path is None:
                reason = f"The ref “{file}” names no file that a shadow can stand for."
                id = finding_id(REPAIR, cross.path, file)
                yield Flag(
                    id=id,
                    store=store.name,
                    kind=REPAIR,
                    path=cross.path,
                    title=reason,
                    reason=reason,
                )
                continue
            try:
                linked = any(link.slug == cross.slug for link in store.shadow(path).links)
            except Unreadable:
                continue
            if not linked:
                exists = store.files.is_file(path)
                lack = "its shadow does not link back" if exists else "it has no shadow yet"
                reason = f"The cross entry {cross.slug} involves {file}, but {lack}."
                after = "\n".join(_back_link(path, cross))
                yield _fix(path, cross.slug, 1, reason, "", after, safe=exists)
    for shadow in store.shadows():
        for link in shadow.links:
            before = shadow.text_of(link.item)
            after = _mended(store, shadow.path, [link], before, refresh=False)
            line = link.item.start + 1
            if not store.files.is_file(_cross_of(link)):
                reason = f"It links to _cross/{link.slug}.md, which does not exist."
                yield _fix(shadow.path, link.slug, line, reason, before, after, safe=not after)
            elif after != before:
                reason = f"The link to {link.slug} does not lead there from this folder."
                yield _fix(shadow.path, link.slug, line, reason, before, after, safe=True)


def _mended(store: ShadowReader, path: str, links: Sequence[Link], item: str, refresh: bool) -> str:
    """A bullet with these links in it put right; empty if nothing else is left of it."""
    for link in links:
        rest = without_bullet(item.replace(link.markdown, "", 1)).strip()
        bare = not rest or _INVOLVES.fullmatch(rest)
        if not store.files.is_file(_cross_of(link)):
            label = link.markdown[1 : link.markdown.index("]")]
            item = "" if bare else item.replace(link.markdown, label)
            continue
        if bare and rest and refresh:
            item = item.replace(rest, _involves(store.cross(_cross_of(link))))
        right = layout.link_target(path, link.slug)
        if unquote(link.target).removeprefix("./") != unquote(right):
            item = item.replace(link.markdown, link.markdown.replace(link.target, right))
    return item


def _fix(path: str, slug: str, line: int, reason: str, before: str, after: str, safe: bool) -> Fix:
    return Fix(
        id=finding_id(REPAIR, path, slug, before, after),
        store="shadow",
        kind=REPAIR,
        path=path,
        line=line,
        heading=layout.CROSS_REFERENCES,
        title=slug,
        reason=reason,
        safe=safe,
        before=before,
        after=after,
        operations=[Repair("shadow", REPAIR, path, (slug,))],
    )


def follow_crosses(store: ShadowReader, work: Workspace, edited: Sequence[str]) -> None:
    """Mend the links of each cross entry that was made, deleted or given other refs."""
    slugs: dict[str, set[str]] = defaultdict(set)
    changed = set()
    for path in filter(layout.is_cross, edited):
        cross = store.cross(path)
        if not work.is_file(path) or cross.refs != CrossFile(path, work.original(path) or b"").refs:
            changed.add(cross.slug)
            for shadow_path in filter(None, _linking(cross.refs).values()):
                slugs[shadow_path].add(cross.slug)
    for shadow in store.shadows() if changed else ():
        if linked := changed.intersection(link.slug for link in shadow.links):
            slugs[shadow.path] |= linked
    for path in sorted(slugs):
        mend_links(store, work, path, slugs[path], refresh=True)


def mend_links(
    store: ShadowReader, work: Workspace, path: str, slugs: set[str], refresh: bool = False
) -> None:
    """Make one shadow's links to these cross entries right, whatever is wrong with them."""
    shadow = store.shadow(path)
    links = [link for link in shadow.links if link.slug in slugs]
    splices, emptied = [], set()
    for (start, end), own in groupby(links, lambda link: (link.item.start, link.item.end)):
        item = "\n".join(shadow.file.lines[start:end])
        if mended := _mended(store, path, list(own), item, refresh):
            splices.append(Splice(start, end, mended.split("\n")))
        else:
            emptied.add(start)
    if links:
        work.save(shadow.file.edited([*splices, *without_items(shadow, emptied)]))
    unlinked = sorted(slugs - {link.slug for link in links})
    crosses = [store.cross(f"{layout.CROSS}/{slug}.md") for slug in unlinked]
    new = [_back_link(path, cross) for cross in crosses if path in _linking(cross.refs).values()]
    if new:
        if not work.is_file(path):
            work.write(path, new_shadow(path))
        work.save(with_items(store.shadow(path), {layout.CROSS_REFERENCES: new}))
