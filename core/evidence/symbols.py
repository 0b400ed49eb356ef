"""Where a heading's symbol stands in its source file."""

import re
from pathlib import PurePosixPath

from meditate.core.evidence.definitions import GRAMMARS, Definition, lines_of, read_definitions
from meditate.core.evidence.names import name_parts
from meditate.core.evidence.plain_text import MAX_DEFINITIONS, find_in_text

# Macros that decorate C and C++: alone on a line, or around the name of a class or namespace.
_CAPITALS = r"_*[A-Z][A-Z0-9_]{2,}\b(?:\([^()\n]*\))?"
_MACRO = re.compile(
    rf"^[ \t]*{_CAPITALS}[ \t]*$"
    rf"|(?:(?<=\bclass )|(?<=\bstruct )){_CAPITALS} (?=(?!final\b)\w)"
    rf"|(?<=\w) {_CAPITALS}(?<=\))(?=\n\{{)",
    re.MULTILINE,
)


def unix_newlines(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n")


def find_symbol(path: str, source: str, symbol: str) -> list[tuple[int, int]]:
    """The first and last line of every definition of the symbol, counted from 1, in order."""
    name = name_parts(symbol)
    if not name:
        return []
    source = unix_newlines(source)
    grammar = GRAMMARS.get(PurePosixPath(path).suffix.lower())
    if grammar is None:
        return find_in_text(source, name)
    if name[-1].removeprefix("operator") not in source:
        return []
    definitions, understood = read_definitions(grammar, source)
    found = _best_matches(definitions, name, path)
    if not understood and grammar in ("c", "cpp") and all(one.minor for one in found):
        definitions, _ = read_definitions(grammar, _MACRO.sub("", source))
        found = _best_matches(definitions, name, path) or found
    if not found and not understood and all(scope in source for scope in name[:-1]):
        # Macros and half-written code can hide a definition, or its scope, from the grammar.
        found = [one for one in definitions if one.name == name[-1:]]
        if not found:
            return find_in_text(source, name)
    return _outermost([lines_of(one.node) for one in found[:MAX_DEFINITIONS]])


def _best_matches(
    definitions: list[Definition], name: tuple[str, ...], path: str
) -> list[Definition]:
    named = [one for one in definitions if one.name[-1] == name[-1]]
    scopes = {part for one in definitions for part in one.name[:-1]}
    while True:
        matches = [one for one in named if one.name[-len(name) :] == name]
        if matches:
            # A bare `put` means the function of that name before any class's method.
            best = min((one.minor, one.name != name) for one in matches)
            return [one for one in matches if (one.minor, one.name != name) == best]
        if len(name) == 1 or name[0] in scopes or not _may_be_module(name, path):
            return []
        name = name[1:]


def _may_be_module(name: tuple[str, ...], path: str) -> bool:
    """Whether the first part may name a package, which the file itself does not define."""
    return len(name) > 2 or name[0] == "crate" or name[0] in re.split(r"[/.]", path)


def _outermost(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    kept: list[tuple[int, int]] = []
    for first, last in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not kept or last > kept[-1][1]:
            kept.append((first, last))
    return kept
