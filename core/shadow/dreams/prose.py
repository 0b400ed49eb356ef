"""The little of markdown and YAML that the archive needs.

A YAML parser would refuse the invalid frontmatter of real reports, and read a commit such as
0123456 as a number. Both parsers would also cost more than the whole check.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_KEY = re.compile(r"""["']?([\w-]+)["']?[ \t]*:(.*)""")
_SCALAR = re.compile(r"""\"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)'|(#.*|.*?(?=[ \t]#)|.*)""")


def visible(lines: Sequence[str], start: int = 0) -> Iterator[tuple[int, str]]:
    """The numbered lines outside code fences and HTML comments, stripped."""
    closer = ""
    for number in range(start, len(lines)):
        line = lines[number].strip()
        if closer == "-->" or (not closer and line.startswith("<!--")):
            closer = "" if "-->" in line else "-->"
        elif closer:
            if line.startswith(closer) and not line.strip(closer[0]):
                closer = ""
        elif fence := _FENCE.match(lines[number]):
            closer = fence[1]
        else:
            yield number, line


def plain_keys(frontmatter: Sequence[str]) -> dict[str, list[str]]:
    """Each top-level key with its value, or with the items of its list."""
    found: dict[str, list[str]] = {}
    values: list[str] = []
    for line in frontmatter:
        if key := _KEY.match(line):
            values, line = [], key[2]
            found.setdefault(key[1].casefold(), values)
        text = line.strip().removeprefix("- ").strip()
        items = text[1:].partition("]")[0].split(",") if text.startswith("[") else [text]
        values += filter(None, map(_scalar, items))
    return found


def _scalar(text: str) -> str:
    match = _SCALAR.match(text.strip())
    assert match  # its last branch matches anything
    double, single, bare = match.groups("")
    if bare.startswith("#") or bare.rstrip("+-") in ("|", ">"):
        return ""
    return (double.replace('\\"', '"') or single.replace("''", "'") or bare).strip()
