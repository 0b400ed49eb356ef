"""The reviewer's keys: one table for the bindings, the footer, the help and the palette."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding
from textual.keys import Keys, format_key

from meditate.core.errors import MeditateError


class Key(NamedTuple):
    id: str
    keys: str
    """The default, with commas between alternatives."""
    help: str


GROUPS: dict[str, tuple[Key, ...]] = {
    "Decide": (
        Key("accept", "a", "Accept the recommendation and go on"),
        Key("choose-a", "1", "Conflict: A is right"),
        Key("choose-b", "2", "Conflict: B is right"),
        Key("choose-neither", "0", "Conflict: neither is right"),
        Key("escalate", "E", "Escalate: keep both, noted as unresolved"),
        Key("reject", "r", "Reject for good; the entries stay"),
        Key("skip", "s", "Skip for now, or take a decision back"),
        Key("accept-all", "A", "Accept many, after showing the count"),
        Key("undo", "u", "Undo a decision"),
        Key("redo", "U", "Redo a decision"),
    ),
    "Adjust": (
        Key("edit", "e", "Edit the result, or a claim"),
        Key("swap", "x", "Swap keep and remove, or the next variant"),
        Key("members", "space", "Take members out of a group"),
        Key("delete", "d", "Delete an entry outright"),
        Key("move", "t", "Move an entry, or choose a target"),
    ),
    "Write": (
        Key("write", "w", "Preview the whole diff, then write"),
        Key("history", "H", "Past writes, and undoing one"),
        Key("dismissed", "D", "Rejected findings, and bringing one back"),
        Key("quit", "q", "Quit"),
    ),
    "Find out": (
        Key("open", "o", "Open the file in $VISUAL or $EDITOR"),
        Key("shell", "!", "A shell in the project"),
        Key("investigate", "i", "Ask the agent judge about a conflict"),
        Key("rescan", "R", "Scan again"),
        Key("download", "L", "Download the local judge"),
    ),
    "Move": (
        Key("down", "j,down", "Down"),
        Key("up", "k,up", "Up"),
        Key("fold", "h,left", "Fold, or go to the group above"),
        Key("unfold", "l,right,enter", "Unfold"),
        Key("next", "n", "Next undecided finding"),
        Key("previous", "p", "Previous undecided finding"),
        Key("next-file", "]", "Next file"),
        Key("previous-file", "[", "Previous file"),
        Key("page-down", "pagedown", "A page down the list"),
        Key("page-up", "pageup", "A page up the list"),
        Key("top", "g,home", "Top of the list"),
        Key("bottom", "G,end", "Bottom of the list"),
    ),
    "Look": (
        Key("scroll-down", "J,ctrl+d", "Scroll the finding down"),
        Key("scroll-up", "K,ctrl+u", "Scroll the finding up"),
        Key("code", "c", "Show or hide the code"),
        Key("code-down", "}", "Scroll the code down"),
        Key("code-up", "{", "Scroll the code up"),
        Key("unified", "m", "Split or unified view"),
        Key("filter", "/", "Filter by text, kind, state or store"),
        Key("entries", "v", "List every entry, not only findings"),
        Key("notices", "N", "Notices and refused lines"),
        Key("clear", "escape", "Clear the filter, or the notices"),
        Key("help", "?", "Help"),
    ),
}
KEYS = {key.id: key for group in GROUPS.values() for key in group}
CHOICE_KEYS = {
    "accept": "accept",
    "a": "choose-a",
    "b": "choose-b",
    "neither": "choose-neither",
    "escalate": "escalate",
    "delete": "delete",
}
"""The key that takes each choice of a card."""

BINDINGS = [
    # With priority, a key that opens a dialog has done so before the next key is read.
    Binding(key.keys, f"do('{key.id}')", key.help, show=False, priority=True, id=key.id)
    for key in KEYS.values()
]

_RESERVED = ("ctrl+q", "ctrl+p", "ctrl+c")
_MODIFIERS = {"ctrl", "shift", "alt", "meta", "super"}


class Keymap:
    """The keys in force. A key that the user gives to one id is taken from any other."""

    def __init__(self, remapped: Mapping[str, str]) -> None:
        owners: dict[str, str] = {}
        for id, keys in remapped.items():
            if id not in KEYS:
                known = ", ".join(KEYS)
                raise MeditateError(f"“keys” has the unknown id “{id}”; the ids are {known}.")
            for name in _names(id, keys):
                if owners.setdefault(name, id) != id:
                    raise MeditateError(f"“keys” gives “{name}” to both {owners[name]} and {id}.")
        self.remapped = {id: ",".join(n for n in owners if owners[n] == id) for id in remapped}
        defaults = {n: key.id for key in KEYS.values() for n in _names(key.id, key.keys)}
        owners = {n: id for n, id in defaults.items() if id not in remapped} | owners
        self._shown: dict[str, list[str]] = {id: [] for id in KEYS}
        for name, id in owners.items():
            self._shown[id].append(name if name in ("enter", "space") else format_key(name))

    def __getitem__(self, id: str) -> str:
        """The key to name on screen. An action without one is still in the palette."""
        return next(iter(self._shown[id]), "ctrl+p")

    def all(self, id: str) -> str:
        return " ".join(self._shown[id])


def _names(id: str, keys: str) -> list[str]:
    """The keys as Textual names them."""
    names = []
    for key in ["comma"] if keys.strip() == "," else map(str.strip, keys.split(",")):
        if len(key) == 1:
            key = next(iter(Binding.make_bindings([(key, "")]))).key
        *modifiers, base = key.split("+")
        known = len(format_key(base)) == 1 or base in {member.value for member in Keys}
        if not base or not known or not _MODIFIERS.issuperset(modifiers) or key in _RESERVED:
            raise MeditateError(f"“keys” gives {id} “{key}”, which is not a key that it can have.")
        names.append(key)
    return names
