"""A file in `_cross/`, which holds one entry: reading it, changing it and making one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from meditate.core.entry import KeyMaker
from meditate.core.markdown import BULLET, without_bullet
from meditate.core.shadow import layout
from meditate.core.shadow.bullets import noted_text, wrapped
from meditate.core.shadow.discovery import DREAM_LINK, Discovery, dream_link
from meditate.core.shadow.metadata import Metadata, split_metadata
from meditate.core.text import unwrap, without_note
from meditate.core.textfile import Splice, TextFile

CATEGORIES = (
    "pattern",
    "behavior",
    "edge-case",
    "contract",
    "performance",
    "intent",
    "warning",
    "history",
    "convention",
)
DISCOVERY = "**Discovery**: "

_FIELD = re.compile(r"\s*\*\*(category|refs|discovery)(?:\*\*:|:\*\*)\s*", re.IGNORECASE)


def read_claim(lines: Sequence[str]) -> tuple[str, bool, list[str], Metadata | None]:
    """The text, whether it is noted, its dream links and its metadata."""
    text, metadata = split_metadata(unwrap(" ".join(lines)))
    label = _FIELD.match(text)
    text = text[label.end() :] if label else text
    dreams: list[str] = []
    for link in reversed(list(DREAM_LINK.finditer(text))):
        if text[link.end() :].strip(" ."):
            break
        dreams.insert(0, link[1])
        text = text[: link.start()]
    return *without_note(text), dreams, metadata


def is_claim(markdown: str) -> bool:
    return bool(_FIELD.match(markdown))


class CrossFile:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.file = TextFile.parse(path, data)
        self.slug = layout.slug_of(path)
        self.title = ""
        self.category: str | None = None
        self.refs: list[str] = []
        self._refs_end: int | None = None
        self.entries: Sequence[Discovery] = ()
        self._read()

    def _read(self) -> None:
        lines = self.file.lines
        claim: list[int] = []
        extra: list[str] = []
        state = ""
        for index, line in enumerate(lines):
            label = _FIELD.match(line)
            if state == "discovery" and not label:
                claim.append(index)
            elif label and not (claim and label[1].lower() == "discovery"):
                state = label[1].lower()
                value = line[label.end() :].strip()
                if state == "category":
                    self.category = value
                elif state == "refs":
                    self.refs += re.findall(r"`[^`]+`", value)
                    self._refs_end = index + 1
                else:
                    claim.append(index)
            elif state == "refs" and BULLET.match(line):
                self.refs.append(without_bullet(line).strip())
                self._refs_end = index + 1
            elif line.startswith("# ") and not self.title:
                self.title = line[2:].strip()
            elif line.strip():
                extra.append(line.rstrip())
            if state == "discovery" and split_metadata(line)[1]:
                state = ""
        while claim and not lines[claim[-1]].strip():
            claim.pop()
        own = [lines[index] for index in claim]
        text, noted, dreams, metadata = read_claim(own)
        if text:
            entry = Discovery(
                key=KeyMaker("shadow", self.path)(self.title, text),
                line=claim[0] + 1,
                end=claim[-1] + 1,
                markdown="\n".join(own),
                text=text,
                noted=noted,
                metadata=metadata,
                refs=tuple(self.refs),
                dreams=tuple(dreams),
                extra=tuple(extra),
                tidy=metadata is None or own[-1].strip() == str(metadata),
            )
            self.entries = [entry]

    def rewritten(self, entry: Discovery, tidying: bool = False) -> TextFile:
        """The file with its entry's parts changed."""
        old = self.entries[0]
        extra = entry.extra[len(old.extra) :]
        lines = [*claim_lines(entry, tidying), *([""] if extra else []), *extra]
        splices = [Splice(old.line - 1, old.end, lines)]
        if refs := [f"- {ref}" for ref in entry.refs if ref not in old.refs]:
            at = old.line - 1 if self._refs_end is None else self._refs_end
            splices.append(Splice(at, at, refs if self._refs_end else ["**Refs**:", *refs, ""]))
        return self.file.edited(splices)


def claim_lines(entry: Discovery, tidying: bool = False) -> list[str]:
    """From `**Discovery**:` to the metadata. Lines of the old `markdown` stay if they can."""
    lines = entry.markdown.split("\n") if entry.is_cross else []
    text, noted, dreams, metadata = read_claim(lines)
    alone = bool(lines) and split_metadata(lines[-1])[0] == ""
    body = "\n".join(lines[:-1] if alone else lines).rstrip().split("\n")
    same = (text, noted, tuple(dreams)) == (entry.text, entry.noted, entry.dreams)
    if same and metadata == entry.metadata and not tidying:
        return lines
    if not same or (metadata and not alone):
        whole = " ".join([noted_text(entry), *map(dream_link, entry.dreams)])
        body = wrapped(whole, DISCOVERY, "", max(map(len, body)) + 15 if len(body) > 1 else None)
    return [*body, *(["", str(entry.metadata)] if entry.metadata else [])]


def new_cross(entry: Discovery, slug: str, category: str) -> list[str]:
    title = re.sub(r"[-_]+", " ", slug).strip()
    return [
        f"# {title[:1].upper()}{title[1:]}",
        "",
        f"**Category**: {category}",
        "**Refs**:",
        *(f"- {ref}" for ref in entry.refs),
        "",
        *claim_lines(entry),
        *([""] if entry.extra else []),
        *entry.extra,
    ]
