"""Whether an experiment was useful, from what its files say."""

from __future__ import annotations

import re
from typing import NamedTuple

USEFUL, DEAD_END = "useful", "dead_end"

# Kept as strings: most archives are sound, and never need them compiled.
_DENIED = r"(?:\b(?:not|never|no|nothing|none)|n['’]t) (?:\w+ ){0,2}"
_CALLED_DEAD = (
    r"\bdead[ _-]?end\b|(?:\bnot|n['’]t) (?:\w+ )?useful\b|\bnothing useful\b|\buseful\? no\b"
)
_CALLED_USEFUL = r"\W*(?:verdict\W+)?useful(?:\W*$| ?[:.—–]| - )"
_SOUNDS_DEAD = r"\bno (?:\w+ )?improvement\b|\binconclusive\b|\bfailed to\b|\babandoned\b|❌"
_SOUNDS_USEFUL = (
    r"\b(?:useful|confirmed|verified|(?:tests|all) pass(?:ed)?|passed in|0 failed)\b"
    r"|\b[1-9]\d* (?:tests )?passed\b|✅"
)


class Verdict(NamedTuple):
    value: str
    source: str


def find_verdict(manifest: str, section: str, frontmatter: str, body: str) -> Verdict | None:
    """From the first of these that tells."""
    stated = _read(frontmatter)
    if value := _read(manifest):
        return Verdict(value, "the manifest")
    value = _read(section)
    # “Tests pass” or “failed to” is only a hint, and does not outweigh a verdict that is stated.
    called = _affirms(_CALLED_DEAD, _flat(section)) or re.match(_CALLED_USEFUL, _flat(section))
    if value and (called or stated in ("", value)):
        return Verdict(value, "the report's verdict section")
    if stated:
        return Verdict(stated, "the report's frontmatter")
    value = _read(body)
    return Verdict(value, "the report's wording") if value else None


def _read(text: str) -> str:
    text = _flat(text)
    if _affirms(_CALLED_DEAD, text):
        return DEAD_END
    if re.match(_CALLED_USEFUL, text):  # “Useful: the parser failed to reject it”
        return USEFUL
    if _affirms(_SOUNDS_DEAD, text):
        return DEAD_END
    return USEFUL if _affirms(_SOUNDS_USEFUL, text) else ""


def _flat(text: str) -> str:
    return " ".join(text.replace("*", "").replace("`", "").casefold().split())


def _affirms(signal: str, text: str) -> bool:
    return any(
        not re.search(f"{_DENIED}$", text[max(match.start() - 40, 0) : match.start()])
        for match in re.finditer(signal, text)
    )
