"""Finding a definition by its looks, in a language that has no grammar here."""

import re

MAX_DEFINITIONS = 50

_KEYWORDS = (
    "def|defp|defn|defmodule|defmacro|defun|define|fn|fun|func|function|sub|proc|procedure|method"
    "|class|struct|enum|trait|interface|protocol|extension|record|object|module|namespace|type"
    "|data|message|service|table|view|const|let|val|var|macro"
)
_COMMENT = re.compile(r"\s*(//|/\*|\*|--|;|#(?!\s*define))")
_BLOCK_COMMENT = re.compile(r"(?<!\S)/\*(?:.*?\*/|.*)", re.DOTALL)
_STATEMENT = re.compile(r"\s*(return|await|new|throw|else|if|while|yield|raise|case|not)\b")
_CLOSER = re.compile(r"\s*([})\]]|end\b)")
_LONGEST_LINE = 400


def find_in_text(source: str, name: tuple[str, ...]) -> list[tuple[int, int]]:
    source = _BLOCK_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
    lines = [line[:_LONGEST_LINE] for line in source.split("\n")]
    spans = [(1, len(lines))]
    for part in name[:-1]:
        # A scope may be a module or a file, which the text does not define.
        spans = _find(lines, part, spans) or spans
    return _find(lines, name[-1], spans)


def _find(lines: list[str], name: str, within: list[tuple[int, int]]) -> list[tuple[int, int]]:
    word = rf"{re.escape(name)}(?![\w-])"
    candidates = [
        index
        for first, last in within
        for index in range(first - 1, last)
        if name in lines[index]
        and not _COMMENT.match(lines[index])
        and not _STATEMENT.match(lines[index])
    ]
    looks = (
        rf"\b(?i:{_KEYWORDS})\s+(?:[\w:]+[.:])?{word}",
        rf"^[\w\s<>\[\],.*&?:]*[\w>\]*&?]\s+[*&]*(?:\w+::)*{word}\s*(?:<[^()]*>|[A-Z]+)?\(",
        rf"^\s*{word}\s*\(.*\)\s*\{{|^(?:\w+::)*{word}\s*\([^;]*$|^\s*{word}\([^;]*\)$",
        rf"^\s*(?:\w+\s+)*[$\"']?{word}[\"']?\s*(?::|=(?!=)|<-)",
    )
    for look in map(re.compile, looks):
        if starts := [index for index in candidates if look.search(lines[index])]:
            return [(start + 1, _block_end(lines, start) + 1) for start in starts[:MAX_DEFINITIONS]]
    return []


def _block_end(lines: list[str], start: int) -> int:
    """The last line that is indented under the start, or that closes it."""
    if lines[start].rstrip().endswith(";"):
        return start
    depth = _indent(lines[start])
    end = start
    for index in range(start + 1, len(lines)):
        line = lines[index].rstrip()
        if not line:
            continue
        if _indent(line) > depth or (_indent(line) == depth and line.lstrip() == "{"):
            end = index
        elif _indent(line) == depth and _CLOSER.match(line):
            end = index
            if not line.endswith(("{", ":", ")")):
                break
        else:
            break
    return end


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
