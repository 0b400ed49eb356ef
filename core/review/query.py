"""The filter: words that a finding must hold, or `kind:`, `state:`, `store:` and `path:`."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from meditate.core.findings.base import Finding
from meditate.core.review.marks import State

_FIELDS = ("kind", "state", "store", "path")
_TEXTS: WeakKeyDictionary[Finding, str] = WeakKeyDictionary()


class Query:
    """Every term must match; one that starts with `-` must not. Commas give alternatives."""

    def __init__(self, text: str = "") -> None:
        self.text = text.strip()
        self._terms: list[tuple[bool, str, tuple[str, ...]]] = []
        for term in text.casefold().split():
            wanted = not term.startswith("-") or term.startswith("--") or term == "-"
            term = term if wanted else term[1:]
            field, colon, values = term.partition(":")
            if not (colon and field in _FIELDS):
                self._terms.append((wanted, "", (term,)))
            elif alternatives := tuple(filter(None, values.split(","))):
                self._terms.append((wanted, field, alternatives))

    def matches(self, finding: Finding, state: State) -> bool:
        for wanted, field, values in self._terms:
            if _holds(finding, state, field, values) != wanted:
                return False
        return True


def _holds(finding: Finding, state: State, field: str, values: tuple[str, ...]) -> bool:
    if field == "kind":
        return finding.kind.startswith(values)
    if field == "store":
        return finding.store.startswith(values)
    if field == "path":
        return any(value in finding.path.casefold() for value in values)
    states = [state, "safe" if finding.safe else "", "escalated" if finding.escalated else ""]
    if field == "state":
        return any(name.startswith(values) for name in states)
    if (text := _TEXTS.get(finding)) is None:
        about = [finding.kind, finding.store, finding.path, finding.heading, finding.title]
        text = "\n".join([*about, *(entry.text for entry in finding.entries)]).casefold()
        _TEXTS[finding] = text
    return values[0] in text or values[0] in states
