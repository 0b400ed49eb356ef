"""Changes as a unified diff, in the form that git prints."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Iterator

from meditate.core.workspace import FileChange
from meditate.core.write.hunks import Hunk, hunks

CONTEXT = 3

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def unified_diff(changes: Iterable[FileChange]) -> str:
    return "".join(line for change in changes for line in _file_diff(change))


def _file_diff(change: FileChange) -> Iterator[str]:
    path, before, after = change
    if before == after:
        return
    old_name, new_name = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {old_name} {new_name}\n"
    if before is None or after is None:
        yield f"{'new' if before is None else 'deleted'} file mode 100644\n"
    old, new = _lines(before), _lines(after)
    if old == new:
        return
    end = "\t\n" if " " in path else "\n"
    yield "--- /dev/null\n" if before is None else f"--- {old_name}{end}"
    yield "+++ /dev/null\n" if after is None else f"+++ {new_name}{end}"
    for group in _groups(hunks(old, new)):
        first, last = group[0], group[-1]
        lead, trail = min(CONTEXT, first.old_start), min(CONTEXT, len(old) - last.old_end)
        old_range = _range(first.old_start - lead, last.old_end + trail)
        new_range = _range(first.new_start - lead, last.new_end + trail)
        yield f"@@ -{old_range} +{new_range} @@\n"
        position = first.old_start - lead
        for hunk in group:
            yield from _marked(" ", old[position : hunk.old_start])
            yield from _marked("-", old[hunk.old_start : hunk.old_end])
            yield from _marked("+", new[hunk.new_start : hunk.new_end])
            position = hunk.old_end
        yield from _marked(" ", old[position : position + trail])


def _lines(data: bytes | None) -> list[str]:
    data = data or b""
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return _LINE.findall(data.decode("utf-16" if wide else "utf-8", "replace"))


def _groups(found: list[Hunk]) -> list[list[Hunk]]:
    groups: list[list[Hunk]] = []
    for hunk in found:
        if groups and hunk.old_start - groups[-1][-1].old_end <= 2 * CONTEXT:
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    return groups


def _range(start: int, end: int) -> str:
    count = end - start
    return str(start + 1) if count == 1 else f"{start + bool(count)},{count}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        ending = "" if line.endswith("\n") else "\n\\ No newline at end of file\n"
        yield f"{mark}{line}{ending}"


def _quoted(name: str) -> str:
    escaped = "".join(
        c if c.isprintable() and c not in '"\\' else "".join(f"\\{b:03o}" for b in os.fsencode(c))
        for c in name
    )
    return name if escaped == name else f'"{escaped}"'
