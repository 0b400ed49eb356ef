"""Which dream another one builds on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from meditate.core.shadow.dreams.archive import TRUNKS, Archive
from meditate.core.shadow.dreams.dream import Dream, split_id
from meditate.core.shadow.dreams.table import as_cell, bare, is_unknown

_KEYS = ("parent_branch", "base_branch", "parent_dream_id", "builds_on")
_SEQUELS = ("extend", "fix", "deeper", "improve", "integration", "cleanup", "metrics", "remaining")
_TASK_NUMBER = re.compile(r"^(?:c\d+-)?t\d+-")


class Parent(NamedTuple):
    branch: str = ""
    """What the cell should say, where a file states it."""
    guesses: tuple[str, ...] = ()
    """Otherwise, the dreams that a slug points to."""


def find_parent(archive: Archive, dream: Dream, cell: str) -> Parent:
    """Empty if the cell already names a parent, or nothing better is known."""
    cell = bare(cell)
    if cell in archive.dreams and cell != dream.id:
        return Parent(archive.branch_of(cell))
    unset = is_unknown(cell)
    if not unset and cell not in TRUNKS:
        return Parent()
    elsewhere = ""
    slugs = []
    for key, name in _stated(dream):
        id = name.rstrip("/").rpartition("/")[2]
        if id == dream.id:
            continue
        if name in TRUNKS or name in (f"origin/{trunk}" for trunk in TRUNKS):
            return Parent(id if unset else "")
        if id in archive.dreams and (branch := archive.branch_of(id)):
            return Parent(branch)
        slugs.append(split_id(id)[1])
        elsewhere = elsewhere or (name if key.endswith("_branch") else "")
    if not slugs:
        return Parent(guesses=_prequels(archive, dream))
    # An agent often gets a parent's timestamp wrong.
    namesakes = tuple(id for id in _earlier(archive, dream) if split_id(id)[1] in slugs)
    return Parent(guesses=namesakes) if namesakes else Parent(elsewhere if unset else "")


def _stated(dream: Dream) -> Iterator[tuple[str, str]]:
    for source in (dream.manifest, dream.frontmatter):
        for key in _KEYS:
            yield from ((key, as_cell(v)) for v in source.get(key, ()) if not is_unknown(v))


def _prequels(archive: Archive, dream: Dream) -> tuple[str, ...]:
    """For `retry-budget-fix`: `retry-budget`, or failing that every `retry-budget-…`."""
    stem, _, ending = _topic(dream.id).rpartition("-")
    if not stem or ending not in _SEQUELS:
        return ()
    related = [id for id in _earlier(archive, dream) if f"{_topic(id)}-".startswith(f"{stem}-")]
    return tuple([id for id in related if _topic(id) == stem] or related)


def _earlier(archive: Archive, dream: Dream) -> Iterator[str]:
    """Ids begin with their time."""
    return (id for id in archive.dreams if id < dream.id and archive.branch_of(id))


def _topic(id: str) -> str:
    return _TASK_NUMBER.sub("", split_id(id)[1])
