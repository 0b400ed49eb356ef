"""Stored text made harmless for display. What is written back is never passed through here."""

from __future__ import annotations

import re

_ACTIVE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f"  # C0 and C1 controls, ESC among them
    "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # bidi controls
    "\u2028\u2029\ud800-\udfff]"
)
_PICTURES = 0x2400


def inert(text: str) -> str:
    """Controls become visible signs; line breaks and tabs stay. Markup is the caller's to avoid."""
    return _ACTIVE.sub(_sign, text)


def _sign(control: re.Match[str]) -> str:
    code = ord(control[0])
    return chr(_PICTURES + code) if code < 0x20 else f"<U+{code:04X}>"
