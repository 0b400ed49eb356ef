"""Where things are in `.shadow/`, and how its files refer to one another."""

from __future__ import annotations

import posixpath
import re
from urllib.parse import quote

FOLDER = ".shadow"
INDEX = f"{FOLDER}/_index.md"
PREFS = f"{FOLDER}/_prefs.md"
STATE = f"{FOLDER}/_meta/state.json"
CROSS = f"{FOLDER}/_cross"
DREAMS = f"{FOLDER}/_dreams"
WITHOUT_ENTRIES = (INDEX, DREAMS, f"{FOLDER}/_meta")

FILE_LEVEL = "File-Level"
CROSS_REFERENCES = "Cross-References"
CROSS_FILES = 3
"""A claim that involves this many files lives in `_cross/`."""

_LONGEST_NAME = 255 - len(".citation.lock")
_SYMBOL_KIND = re.compile(r"^(?:class|interface|enum|trait|struct|protocol|module)\s+")
_REMOVED = re.compile(r"[\s~—–-]{0,8}[\[(*_]{0,4}\bREMOVED\b.*$")
_SLUG = re.compile(r"\w[\w.-]{0,99}")
_WITHOUT_ENTRIES = tuple(f"{path}/" for path in WITHOUT_ENTRIES)


def is_cross(path: str) -> bool:
    return path.startswith(f"{CROSS}/")


def holds_entries(path: str) -> bool:
    inside = path.startswith(f"{FOLDER}/") and path.endswith(".md")
    return inside and not f"{path}/".startswith(_WITHOUT_ENTRIES)


def is_per_file(path: str) -> bool:
    return holds_entries(path) and path != PREFS and not is_cross(path)


def source_of(path: str) -> str:
    return path.removeprefix(f"{FOLDER}/").removesuffix(".md")


def shadow_of(source: str) -> str | None:
    """None if no per-file shadow can stand for this source path."""
    path = posixpath.normpath(f"{FOLDER}/{source}.md")
    plain = not source.startswith("/") and not re.search(r'[<>:"|?*\x00-\x1f]', source)
    fits = all(len(name.encode(errors="replace")) <= _LONGEST_NAME for name in path.split("/"))
    return path if source and plain and fits and is_per_file(path) else None


def slug_of(path: str) -> str:
    return path.removeprefix(f"{CROSS}/").removesuffix(".md")


def cross_path(slug: str) -> str | None:
    """None if the slug is not a plain file name."""
    return f"{CROSS}/{slug}.md" if _SLUG.fullmatch(slug) else None


def link_target(shadow: str, slug: str) -> str:
    return f"{'../' * (shadow.count('/') - 1)}_cross/{_escaped(slug)}.md"


def _escaped(slug: str) -> str:
    return re.sub(r"[\s()<>#%\\]", lambda sign: quote(sign[0]), slug)


def is_removed(heading_or_ref: str) -> bool:
    """Whether it is marked as history."""
    return "REMOVED" in heading_or_ref and bool(_REMOVED.search(heading_or_ref, 1))


def symbol_of(heading: str) -> str:
    """`Queue` for `class Queue`."""
    name = heading[:1] + _REMOVED.sub("", heading[1:])
    return _SYMBOL_KIND.sub("", name.strip("~ "))


def ref_to(path: str, heading: str) -> str:
    return f"`{source_of(path)}::{symbol_of(heading) or FILE_LEVEL}`"


def split_ref(ref: str) -> tuple[str, str]:
    """The file and the symbol. Symbols can hold `::`, so it splits at the first."""
    inside = ref.split("`")[1] if ref.count("`") > 1 else ref
    file, _, symbol = inside.partition("::")
    return file.strip().replace("\\", "/"), symbol_of(symbol.strip())
