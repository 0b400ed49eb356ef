"""Dialogs that one key answers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from meditate.core.entry import Entry
from meditate.core.findings.card import Card, Pane
from meditate.core.operations import Decision
from meditate.core.text import counted, shorten
from meditate.tui.drawing.hints import Hint
from meditate.tui.drawing.ink import wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.modal import Modal
from meditate.tui.screens.picker import ListDialog
from meditate.tui.widgets.canvas import Canvas

_KEYS = ("enter", "y", "n", "w", "q", "d")
_LISTED = 6


class Option(NamedTuple):
    keys: tuple[str, ...]
    """The first is shown."""
    label: str
    answer: str | None


class Question(Modal[str]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, f"press('{key}')", show=False, priority=True) for key in (*_KEYS, "escape")
    ]

    def __init__(self, title: str, text: str, *options: Option, tone: str = "primary") -> None:
        super().__init__()
        self._heading, self._text, self._options, self._tone = title, text, options, tone

    def compose(self) -> ComposeResult:
        yield Canvas(self._draw, "dialog")

    def _draw(self, width: int, height: int) -> list[Line]:
        hints = [
            Hint(keys[0].replace("escape", "esc"), label, f"press('{keys[0]}')")
            for keys, label, _ in self._options
        ]
        return self.box(self._heading, wrap([self._text], width - 4), hints, width, self._tone)

    def action_press(self, key: str) -> None:
        for option in self._options:
            if key in option.keys:
                self.answer(option.answer)


class QuitQuestion(Question):
    """Its own kind, so that a second ctrl+q can tell that the question has been put."""


def confirm_quit(count: int, kept: bool) -> Question:
    fate = "They can be kept and offered again next time." if kept else "Quitting loses them."
    return QuitQuestion(
        f"Quit with {counted(count, 'decision')} unwritten?",
        f"Nothing changes in your files until you write. {fate}",
        Option(("w",), "preview and write", "write"),
        Option(("q", "y", "enter"), "keep and quit" if kept else "quit", "keep"),
        Option(("d",), "discard and quit", "discard"),
        Option(("escape", "n"), "stay", None),
        tone="warning",
    )


def offer_to_restore(decisions: Sequence[Decision]) -> Question:
    lines = [
        f"- {decision.kind}: {shorten(decision.title, 50)}" for decision in decisions[:_LISTED]
    ]
    if decisions[_LISTED:]:
        lines.append(f"and {len(decisions) - _LISTED:,} more")
    return Question(
        f"{counted(len(decisions), 'unwritten decision')} from last time",
        "\n".join(lines),
        Option(("enter", "y", "escape"), "carry on with them", "keep"),
        Option(("d",), "start afresh", "discard"),
    )


def confirm_user_entry(card: Card, choice: str, reason: str) -> Question:
    """Only `y` confirms: no key that is pressed by habit does."""
    texts = [pane.entry.text for pane in card.panes if pane.entry and pane.entry.protected]
    quoted = [f"“{text}”" for text in texts if text not in reason]  # the reason cuts a long one
    taken = card.choice(choice)
    act = reason.partition(", a source: user entry")[0]
    return confirm(
        "A person said this (source: user)",
        "\n\n".join([act, *quoted, *([taken.consequence] if taken else [])]),
        "go ahead",
    )


def confirm(title: str, text: str, label: str) -> Question:
    options = Option(("y",), label, "yes"), Option(("escape", "n"), "cancel", None)
    return Question(title, text, *options, tone="warning")


def which_entry(verb: str, panes: Sequence[Pane]) -> ListDialog[Entry]:
    items = [(pane.title, pane.entry.text, pane.entry) for pane in panes if pane.entry]
    return ListDialog(f"{verb.capitalize()} which entry?", verb, items)
