"""An entry as a bullet, in a per-file shadow or in `_prefs.md`: reading it and writing it back."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field

from meditate.core.markdown import BULLET, without_bullet
from meditate.core.shadow.discovery import DREAM_LINK, Discovery, dream_link
from meditate.core.shadow.metadata import Metadata, split_metadata
from meditate.core.text import UNRESOLVED_NOTE, unwrap, without_note

_ALSO = re.compile(r"also involves:\s*", re.IGNORECASE)
_REF = re.compile(r"`[^`]+`(?:\s*\[REMOVED\])?")
_STARTS_A_BLOCK = re.compile(
    r"[-+*_#>=|~<(]|```|\d+[.)]|also involves:|dream report", re.IGNORECASE
)
_NARROWEST_WRAP = 72


@dataclass(slots=True)
class Parts:
    """A bullet taken apart. The `_at` fields are indexes of its lines."""

    text: str = ""
    noted: bool = False
    metadata: Metadata | None = None
    refs: list[str] = field(default_factory=list)
    dreams: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)
    text_end: int = 0
    metadata_at: int | None = None
    """None also if the metadata shares a line with the text."""
    refs_at: list[int] = field(default_factory=list)
    dreams_at: dict[int, str] = field(default_factory=dict)


def take_apart(lines: Sequence[str]) -> Parts:
    parts = Parts()
    text: list[str] = []
    in_text = True
    for index, raw in enumerate(lines):
        line = (raw if index else without_bullet(raw)).strip()
        before, metadata = (line, None) if parts.metadata else split_metadata(line)
        continues_refs = index - 1 in parts.refs_at and line.startswith("`")
        also = _ALSO.match(line) if index else None
        listed = line[also.end() :] if also else line
        if metadata and index and not before:
            parts.metadata, parts.metadata_at = metadata, index
        elif (also or continues_refs) and not _REF.sub("", listed).strip(" ,"):
            parts.refs += _REF.findall(listed)
            parts.refs_at.append(index)
        elif index and (dream := DREAM_LINK.fullmatch(line)):
            parts.dreams.append(dream[1])
            parts.dreams_at[index] = dream[1]
        elif in_text and not also:
            # Metadata that ends a line of text counts only if it has no line of its own below.
            inline = metadata and not any(_is_metadata(later) for later in lines[index + 1 :])
            text.append(before if inline else line)
            parts.text_end = index + 1 if line else parts.text_end
            parts.metadata = metadata if inline else None
            in_text = not inline
            continue
        elif line:
            parts.extra.append(raw.rstrip())
        in_text = False
    if parts.extra:
        parts.extra = textwrap.dedent("\n".join(parts.extra)).split("\n")
    parts.text, parts.noted = without_note(" ".join(text))
    return parts


def _is_metadata(line: str) -> bool:
    before, metadata = split_metadata(line)
    return metadata is not None and not before


def is_tidy(lines: Sequence[str], parts: Parts) -> bool:
    """Whether the metadata stands as upstream expects: alone, in order, right after the text."""
    if parts.metadata is None:
        return True
    at = parts.metadata_at
    return at == parts.text_end and lines[at].strip() == str(parts.metadata)


def rewritten(entry: Discovery, tidying: bool = False) -> list[str]:
    """The lines for an entry whose parts changed. Lines of the old `markdown` stay if they can."""
    lines = entry.markdown.split("\n")
    old = take_apart(lines)
    bullet = BULLET.match(lines[0])
    lead = bullet[0].ljust(len(bullet[0].rstrip()) + 1) if bullet else "- "
    indent = next((line[: -len(line.lstrip())] for line in lines[1:] if line.strip()), "")
    indent = indent or " " * len(lead.expandtabs(4))
    text = lines[: old.text_end]
    inline = old.metadata is not None and old.metadata_at is None
    if inline:
        text[-1] = text[-1][: -len(text[-1].lstrip())] + split_metadata(text[-1])[0]
    if entry.text != old.text or (old.noted and not entry.noted):
        text = _reworded(text, entry, lead, indent)
    elif entry.noted and not old.noted:
        text[-1] = f"{text[-1].rstrip()} {UNRESOLVED_NOTE}"

    tail = dict(enumerate(lines[old.text_end :], old.text_end))
    head: list[str] = []
    if entry.metadata and (inline or tidying or entry.metadata != old.metadata):
        head.append(f"{indent}{entry.metadata}")
        tail = {i: line for i, line in tail.items() if i != old.metadata_at and line.strip()}
    refs_changed = list(entry.refs) != old.refs
    old_dreams, new_dreams = set(old.dreams), set(entry.dreams)
    dropped = [at for at, dream in old.dreams_at.items() if dream not in new_dreams]
    for at in [*dropped, *(old.refs_at if refs_changed else ())]:
        del tail[at]
    last = max([old.metadata_at or 0, *old.dreams_at])
    dreams = [dream for dream in entry.dreams if dream not in old_dreams]
    return [
        *text,
        *head,
        *(line for at, line in tail.items() if at <= last),
        *(indent + dream_link(dream) for dream in dreams),
        *(_also_involves(entry, indent) if refs_changed else ()),
        *(line for at, line in tail.items() if at > last),
        *(indent + line for line in entry.extra[len(old.extra) :]),
    ]


def fresh(entry: Discovery, bullet: str = "-") -> list[str]:
    """The lines for an entry that was no bullet before."""
    return [
        f"{bullet} {noted_text(entry)}",
        *([f"  {entry.metadata}"] if entry.metadata else ()),
        *(f"  {dream_link(dream)}" for dream in entry.dreams),
        *_also_involves(entry, "  "),
        *(f"  {line}" for line in entry.extra),
    ]


def noted_text(entry: Discovery) -> str:
    return f"{entry.text} {UNRESOLVED_NOTE}" if entry.noted else entry.text


def _also_involves(entry: Discovery, indent: str) -> list[str]:
    return [f"{indent}Also involves: {', '.join(entry.refs)}"] if entry.refs else []


def _reworded(old: list[str], entry: Discovery, lead: str, indent: str) -> list[str]:
    bare = [*old[:-1], old[-1].rstrip().removesuffix(UNRESOLVED_NOTE).rstrip()]
    if unwrap(without_bullet(" ".join(bare))) == noted_text(entry):
        return [line for line in bare if line]
    width = max(_NARROWEST_WRAP, *map(len, bare)) if len(old) > 1 else None
    return wrapped(noted_text(entry), lead, indent, width)


def wrapped(text: str, lead: str, indent: str, width: int | None) -> list[str]:
    """Wrapped so that no line starts with something that markdown or upstream would misread."""
    if width is None:
        return [lead + text]
    lines: list[str] = []
    room = max(width - len(lead), _NARROWEST_WRAP // 2)
    for piece in textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False):
        while lines and _STARTS_A_BLOCK.match(piece):
            word, _, piece = piece.partition(" ")
            lines[-1] += f" {word}"
        if piece:
            lines.append((indent if lines else lead) + piece)
    return lines
