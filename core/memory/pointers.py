"""Links, `@` imports and backticked paths that lead from one memory file to another."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple
from urllib.parse import quote, unquote

from meditate.core.errors import Unreadable
from meditate.core.project import Project

_POINTER = re.compile(
    r"\[(?P<label>[^\[\]]*(?:\[[^\[\]]*\][^\[\]]*)?)\]"
    r"""\((?:<(?P<spaced>[^<>]+)>|(?P<link>[^()\s]+(?:\([^()\s]*\)[^()\s]*)?))(?: +"[^"]*")?\)"""
    r"|^\[[^\[\]]+\]: +(?P<defined>\S+)"
    r"|`(?P<mention>[^`]+)`"
    r"|(?<![^\s(])@(?P<import>[\w.][\w./-]*\.md)\b"
)
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|[/\\~#$]")
_PLAIN_PATH = re.compile(r"[\w.][\w./-]*")
_LEADS_TO_A_POINTER = re.compile(
    r"[\W_]*(?:(?:see|see also|read|details(?: in)?|index|topic|moved to)\W*)?", re.IGNORECASE
)


class Pointer(NamedTuple):
    kind: Literal["link", "import", "mention"]
    file: str
    """As written, without its anchor and percent signs."""
    label: str
    span: tuple[int, int]
    """The whole pointer, in the text."""
    file_span: tuple[int, int]


def _local_paths(text: str) -> Iterator[Pointer]:
    for match in _POINTER.finditer(text):
        group = match.lastgroup or ""
        written = match[group].partition("#")[0]
        if not written or _ELSEWHERE.match(written):
            continue
        spans = match.span(), (match.start(group), match.start(group) + len(written))
        if group == "import":
            yield Pointer("import", written, written, *spans)
        elif group != "mention":
            yield Pointer("link", unquote(written).replace("\\", "/"), match["label"] or "", *spans)
        elif _PLAIN_PATH.fullmatch(written):
            yield Pointer("mention", written, written, *spans)


def pointers(text: str) -> list[Pointer]:
    """The pointers to markdown files."""
    if ".md" not in text.lower():
        return []
    return [pointer for pointer in _local_paths(text) if pointer.file.lower().endswith(".md")]


def is_pointer_row(text: str) -> bool:
    """Whether the text opens with a pointer, and so describes a file rather than states a fact."""
    found = pointers(text)
    return bool(found and _LEADS_TO_A_POINTER.fullmatch(text[: found[0].span[0]]))


def resolve(files: Project, source: str, pointer: Pointer) -> str | None:
    """The file that a pointer means, whether or not it exists; None if it leaves the project."""
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(source), pointer.file))
    try:
        files.canonical(beside)
    except Unreadable:
        return None
    if beside.startswith("../"):
        return None
    # Agents often write a path from the project's root, or from above a memory folder.
    from_root = posixpath.normpath(pointer.file)
    others = [from_root, from_root.removeprefix(f"{files.root.name}/")]
    existing = (p for p in (beside, *others) if not p.startswith("../") and files.is_file(p))
    return next(existing, beside)


def relative(target: str, source: str) -> str:
    """How the file `source` links to `target`."""
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{source}")), safe="/@+")


def rebased(line: str, source: str, destination: str) -> str:
    """The line with its relative links still working once it stands in another file."""
    folder = posixpath.dirname(source)
    if folder == posixpath.dirname(destination):
        return line
    for pointer in reversed(list(_local_paths(line))):
        target = posixpath.normpath(posixpath.join(folder, pointer.file))
        from_root = folder and pointer.file.startswith(f"{folder}/")
        if pointer.kind != "mention" and not from_root:
            start, end = pointer.file_span
            above = "/".join(["_"] * target.count("../"))  # so that a way out stays one
            moved = relative(posixpath.join(above, target), posixpath.join(above, destination))
            line = line[:start] + moved + "/" * pointer.file.endswith("/") + line[end:]
    return line
