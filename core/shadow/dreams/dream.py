"""One experiment's folder: what its report and manifest say about it."""

from __future__ import annotations

import json
import re
from functools import cached_property
from itertools import dropwhile

from meditate.core.errors import Unreadable
from meditate.core.markdown import frontmatter_end, without_bullet
from meditate.core.project import Project
from meditate.core.shadow.dreams.prose import plain_keys, visible
from meditate.core.shadow.dreams.table import FOLDER, as_cell, bare, is_unknown, without_note
from meditate.core.shadow.dreams.verdicts import Verdict, find_verdict
from meditate.core.text import shorten
from meditate.core.textfile import TextFile, decode

MAX_TITLE = 120

_STAMPED = re.compile(r"(\d{8}-\d{6}Z)-(.+)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
_LABELLED = re.compile(r"\*\*(dream id|category|verdict)(?:\*\*:|:\*\*)(.*)", re.IGNORECASE)
_TITLE_PREFIX = re.compile(r"dream(?: report| experiment| t\d+)?(?:: ?| |$)")


def split_id(id: str) -> tuple[str, str]:
    """The timestamp, if it has one, and the slug."""
    stamped = _STAMPED.fullmatch(id)
    return (stamped[1], stamped[2]) if stamped else ("", id)


class Dream:
    def __init__(self, files: Project, id: str) -> None:
        self.id = id
        self.report_path = f"{FOLDER}/{id}/report.md"
        self.manifest_path = f"{FOLDER}/{id}/manifest.json"
        self.errors: list[Unreadable] = []
        self.manifest: dict[str, list[str]] = {}
        self._lines: list[str] = []
        try:
            self._lines = list(TextFile.open(files, self.report_path).lines)
        except Unreadable as error:
            self.errors.append(error)
        try:
            self.manifest = _read_manifest(files, self.manifest_path)
        except Unreadable as error:
            self.errors.append(error)
        self._lines = list(dropwhile(lambda line: not line.strip(), self._lines))
        self._body_start = frontmatter_end(self._lines)
        self.frontmatter = plain_keys(self._lines[1 : max(self._body_start - 1, 0)])

    @property
    def has_report(self) -> bool:
        return bool(self._lines)

    @cached_property
    def stranger(self) -> tuple[str, str] | None:
        """The path of a file that was copied from another dream, and that dream's id."""
        reported = _first(self.frontmatter, "dream_id") or _first(self._labelled, "dream id")
        claims = [(self.report_path, reported), (self.manifest_path, self._listed("dream_id"))]
        return next(((path, bare(id)) for path, id in claims if id and bare(id) != self.id), None)

    @property
    def usable(self) -> bool:
        """Whether a row may be worked out from its files."""
        unread = any(error.path == self.report_path for error in self.errors)
        return (self.has_report or bool(self.manifest)) and not (unread or self.stranger)

    def stated(self, key: str) -> str:
        return as_cell(self._listed(key) or _first(self.frontmatter, key))

    def category(self) -> str:
        category = self.stated("category") or as_cell(_first(self._labelled, "category"))
        return bare(category.partition("(")[0]).lower()

    def verdict(self) -> Verdict | None:
        section = "\n".join([*self._labelled.get("verdict", []), *self._section("verdict")])
        body = "\n".join(self._lines[self._body_start :])
        stated = _first(self.frontmatter, "verdict")
        return find_verdict(self._listed("verdict"), section, stated, body)

    def title(self, *, manifest_first: bool = False) -> str:
        headings = (match for _, match in self._prose if match and match[1] == "#")
        summary = (without_bullet(line) for line in self._section("summary")[1:] if line)
        titles = [next((h[2].removesuffix(" #") for h in headings), ""), next(summary, "")]
        titles.insert(0 if manifest_first else 2, self.stated("title"))
        titles = [as_cell(shorten(without_note(title), MAX_TITLE)) for title in titles]
        return next((title for title in titles if not self.is_generic(title)), "")

    def is_generic(self, title: str) -> bool:
        """Whether a title says nothing that the id does not."""
        title = bare(without_note(title)).casefold()
        prefix = _TITLE_PREFIX.match(title)
        rest = bare(title[prefix.end() :]) if prefix else title
        if is_unknown(rest) or rest == "untitled":
            return True
        labelled = bool(prefix and ":" in prefix[0] and re.fullmatch(r"[a-z0-9_-]+", rest))
        return labelled or f"-{rest}-" in f"-{self.id.casefold()}-"

    def _listed(self, key: str) -> str:
        return _first(self.manifest, key)

    @cached_property
    def _prose(self) -> list[tuple[str, re.Match[str] | None]]:
        return [(line, _HEADING.match(line)) for _, line in visible(self._lines, self._body_start)]

    @cached_property
    def _labelled(self) -> dict[str, list[str]]:
        """Older reports have lines such as `**Category**: bug hunting` instead of frontmatter."""
        found: dict[str, list[str]] = {}
        for line, _ in self._prose:
            if label := _LABELLED.match(without_bullet(line)):
                value = label[2].strip().strip("\"'")
                is_id = label[1].casefold() == "dream id"
                found.setdefault(label[1].casefold(), [value.partition(" ")[0] if is_id else value])
        return found

    def _section(self, name: str) -> list[str]:
        """The first section with that name: what follows a colon in its heading, then its lines."""
        lines: list[str] = []
        level = 0
        for line, heading in self._prose:
            if level and heading and len(heading[1]) <= level:
                break
            if level and not heading:
                lines.append(line)
            elif not level and heading and heading[1] != "#" and name in heading[2].casefold():
                level = len(heading[1])
                lines.append(heading[2].partition(":")[2])
        return lines


def _first(values: dict[str, list[str]], key: str) -> str:
    return next((value for value in values.get(key, ()) if not is_unknown(value)), "")


def _read_manifest(files: Project, path: str) -> dict[str, list[str]]:
    data = files.read(path)
    if data is None:
        return {}
    try:
        manifest = json.loads(decode(path, data)[0])
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise Unreadable(path, f"is not valid JSON on line {line}", line) from None
    if not isinstance(manifest, dict):
        raise Unreadable(path, "is not a JSON object")
    lists = ((key, v if isinstance(v, list) else [v]) for key, v in manifest.items())
    return {key: [item.strip() for item in items if isinstance(item, str)] for key, items in lists}
