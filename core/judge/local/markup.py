"""An entry without the markdown that says nothing."""

import re

_LINK = re.compile(r"\[([^\[\]]+)\]\([^()\s]*\)")
_DECORATION = re.compile(r"\*\*(?=\S)([^*]+)(?<=\S)\*\*|`([^`]+)`")


def plain(text: str) -> str:
    text = text.encode(errors="replace").decode()  # the tokenizers refuse a lone surrogate
    return " ".join(_DECORATION.sub(r"\1\2", _LINK.sub(r"\1", text)).split())
