"""A lesson's frontmatter: read as YAML, edited line by line."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from meditate.core.errors import Unreadable
from meditate.core.text import shorten, unwrap
from meditate.core.textfile import Splice, TextFile

Value = str | Sequence[str] | Mapping[str, str]

_MAX_CHARACTERS = 64_000
_KEY = re.compile(r"""["']?(\w[\w-]*)["']?\s*:(?:\s|$)""")
_DAY = re.compile(r"\d{4}-\d\d-\d\d(?=$|[T ])")
_PLAIN_KEY = re.compile(r"(?!(?:true|false|null)$)\.?[A-Za-z_][\w./-]*", re.IGNORECASE)
_ORDER = (
    *("id", "title", "category", "severity", "added", "citations"),
    *("verified", "fingerprints", "status", "mergedInto", "source"),
)


@dataclass(frozen=True, slots=True)
class Header:
    file: TextFile
    end: int
    """How many lines it takes, fences included."""
    values: Mapping[str, Any]

    def text(self, key: str, default: str = "") -> str:
        value = self.values.get(key)
        return value if isinstance(value, str) and value not in ("", "~", "null") else default

    @property
    def id(self) -> str:
        return unwrap(self.text("id")) or self.file.path.rpartition("/")[2].removesuffix(".md")

    @property
    def archived(self) -> bool:
        return self.text("status") == "archived"

    @property
    def citations(self) -> tuple[str, ...]:
        listed = self.values.get("citations")
        return tuple(c for c in listed if isinstance(c, str)) if isinstance(listed, list) else ()

    @property
    def fingerprints(self) -> dict[str, str]:
        known = self.values.get("fingerprints")
        pairs = known.items() if isinstance(known, dict) else ()
        return {path: value for path, value in pairs if isinstance(value, str)}

    def day(self, key: str) -> date | None:
        """Raises Unreadable if the value is there and is no date."""
        text = self.text(key).strip()
        if not text and isinstance(self.values.get(key, ""), str):
            return None
        if match := _DAY.match(text):
            with suppress(ValueError):
                return date.fromisoformat(match[0])
        line = self.line(key)
        quoted = f"“{shorten(text, 30)}”" if text else "it"
        reason = f"has an unreadable `{key}` date on line {line}: {quoted} is not YYYY-MM-DD"
        raise Unreadable(self.file.path, reason, line)

    def line(self, key: str) -> int:
        return self._spans().get(key, (0, 0))[0] + 1

    def with_value(self, key: str, value: Value) -> TextFile:
        """The file with one key set, or taken out if the value is empty.

        A new key goes where OpenCastle would put it.
        """
        spans = self._spans()
        if key in spans:
            start, end = spans[key]
        else:
            earlier = [spans[name][1] for name in _ORDER[: _ORDER.index(key)] if name in spans]
            start = end = max(earlier, default=self.end - 1)
        return self.file.edited([Splice(start, end, _rendered(key, value))])

    def _spans(self) -> dict[str, tuple[int, int]]:
        spans: dict[str, tuple[int, int]] = {}
        key = ""
        for index in range(1, self.end - 1):
            line = self.file.lines[index]
            if match := _KEY.match(line):
                key = match[1]
                spans[key] = (index, index + 1)
            elif key and line.strip() and not line.lstrip().startswith("#"):
                spans[key] = (spans[key][0], index + 1)
        return spans


def read_header(file: TextFile) -> Header:
    """Raises Unreadable, naming the line."""
    lines = file.lines
    if not lines or lines[0].rstrip() != "---":
        raise Unreadable(file.path, "has no frontmatter: line 1 is not ---")
    closing = next((i for i in range(1, len(lines)) if lines[i].rstrip() == "---"), 0)
    if not closing:
        raise Unreadable(file.path, "has frontmatter from line 1 that is never closed with ---")
    return Header(file, closing + 1, _load(file.path, "\n".join(lines[1:closing])))


def _load(path: str, source: str) -> dict[str, Any]:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    if len(source) > _MAX_CHARACTERS:
        raise Unreadable(path, f"has frontmatter of more than {_MAX_CHARACTERS:,} characters")
    try:
        # The base loader leaves every value as typed: `0123456` and `1.10` stay what they are.
        values = YAMLHandler().load(source, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        line = _line_of(error, source)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
        reason = f"has frontmatter that is not valid YAML on line {line}: {problem}"
        raise Unreadable(path, reason, line) from None
    if values and not isinstance(values, dict):
        raise Unreadable(path, "has frontmatter from line 2 that is not keys and values", 2)
    return values or {}


def _line_of(error: Exception, source: str) -> int:
    """An unclosed quote or bracket is noticed late; the context says where it was opened."""
    context = getattr(error, "context", None) or ""
    mark = getattr(error, "problem_mark" if "block" in context else "context_mark", None)
    mark = mark or getattr(error, "problem_mark", None)
    return source.count("\n", 0, mark.index if mark else getattr(error, "position", 0)) + 2


def _rendered(key: str, value: Value) -> list[str]:
    if not value:
        return []
    if isinstance(value, str):
        return [f"{key}: {_quoted(value)}"]
    if isinstance(value, Mapping):
        names = {name: name if _PLAIN_KEY.fullmatch(name) else _quoted(name) for name in value}
        return [f"{key}:", *(f"  {names[name]}: {_quoted(text)}" for name, text in value.items())]
    return [f"{key}:", *(f"  - {_quoted(text)}" for text in value)]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
