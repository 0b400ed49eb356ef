"""Making a model's or a service's words fit to show and to cache."""

import os
import re
from collections.abc import Iterable

HIDDEN = "[hidden]"
MAX_SENTENCE = 300

_SECRET_VARIABLE = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)$", re.IGNORECASE)
_LOOKS_LIKE_A_KEY = re.compile(
    r"\b(?:sk-|gh[opsu]_|github_pat_|AIza)[\w*.-]{12,}|(?<=Bearer )[\w.~+/=-]{16,}"
    r"|(?<=://)[^/\s:@]{1,200}:[^/\s@]{1,200}(?=@)"
)
_UNPRINTABLE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


class Redactor:
    def __init__(self, secrets: Iterable[str]) -> None:
        inherited = (
            value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)
        )
        # Local servers take any key, and hiding one such as "x" would garble every message.
        known = {secret for secret in secrets if len(secret) >= 4}
        known |= {secret for secret in inherited if len(secret) >= 8}
        self._secrets = sorted(known, key=len, reverse=True)

    def sentence(self, text: str) -> str:
        """One short line with no key and no control character."""
        line = " ".join(_LOOKS_LIKE_A_KEY.sub(HIDDEN, self.proposal(text, "")).split())
        return line if len(line) <= MAX_SENTENCE else line[: MAX_SENTENCE - 1] + "…"

    def proposal(self, text: str, prompt: str) -> str:
        """The text with its layout. A word that the entries themselves hold is left alone."""
        text = _UNPRINTABLE.sub("", text)
        for secret in self._secrets:
            if secret not in prompt:
                text = text.replace(secret, HIDDEN)
        return text
