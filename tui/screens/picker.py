"""Choosing one of several things."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Input

from meditate.core.operations import Target
from meditate.tui.drawing.hints import Hint, flow
from meditate.tui.drawing.ink import BLANK, fit, line, padded, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.modal import Answer, Modal, bind
from meditate.tui.themes import BOLD
from meditate.tui.widgets.canvas import Canvas
from meditate.tui.widgets.choices import Choices
from meditate.tui.widgets.line_box import LineBox

_TARGET_ROWS = 12


class Numbered(Modal[Answer]):
    """A dialog round a list whose first nine items have digits."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *bind(down="j,down", up="k,up", take="enter", cancel="q"),
        *(Binding(str(n), f"pick({n - 1})", show=False, priority=True) for n in range(1, 10)),
    ]

    def __init__(self, count: int) -> None:
        super().__init__()
        self.choices = Choices(count)

    def compose(self) -> ComposeResult:
        yield Canvas(self.draw, "dialog", lambda lines, y: self.choices.move(lines // abs(lines)))

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def hints(self, verb: str) -> list[Hint]:
        digits = Hint(f"1-{min(self.choices.count, 9)}", f"{verb} that one")
        return [Hint("enter", verb, "take"), digits, Hint("esc", "cancel", "cancel")]

    def item(self, index: int, label: str, text: str, width: int, tone: str = "") -> list[Line]:
        digit = (f"{index + 1} " if index < 9 else "  ", self.palette.strong("accent"))
        return wrap([digit, (f"{label}  ", self.palette.strong(tone)), text], width, 2)

    def action_down(self) -> None:
        self.choices.move(1)
        self.redraw()

    def action_up(self) -> None:
        self.choices.move(-1)
        self.redraw()


class ListDialog(Numbered[Answer]):
    def __init__(self, title: str, verb: str, items: Sequence[tuple[str, str, Answer]]) -> None:
        super().__init__(len(items))
        self._heading, self._verb, self._items = title, verb, items

    def draw(self, width: int, height: int) -> list[Line]:
        def rows(index: int, width: int) -> list[Line]:
            return self.item(index, *self._items[index][:2], width)

        body = self.choices.draw(rows, width - 4, max(self.app.size.height - 6, 1), self.palette)
        return self.box(self._heading, body, self.hints(self._verb), width, "primary")

    def action_pick(self, index: int) -> None:
        if index < len(self._items):
            self.answer(self._items[index][2])

    def action_take(self) -> None:
        self.action_pick(self.choices.index)


class TargetPicker(Modal[Target]):
    """Typing narrows the list. With `home`, the entry's file, it can also name a new place."""

    BINDINGS: ClassVar[list[BindingType]] = bind(down="down,tab", up="up,shift+tab", take="enter")

    def __init__(self, title: str, targets: Sequence[Target], home: str = "") -> None:
        super().__init__()
        self._heading, self._targets, self._home = title, targets, home
        self._box = LineBox("", "type to search" + ", or: file.md › section" * bool(home))
        self._choices = Choices()

    def compose(self) -> ComposeResult:
        with Vertical(id="form") as form:
            form.border_title = self._heading
            yield self._box
            yield Canvas(self._draw, "rows", lambda lines, y: self._choices.move(lines))

    def on_mount(self) -> None:
        self.set_focus(self._box)

    def on_input_changed(self, event: Input.Changed) -> None:
        self.redraw()

    def _offered(self) -> list[Target]:
        typed = self._box.value.strip()
        words = typed.casefold().replace("›", " ").replace(">", " ").split()
        found = [t for t in self._targets if all(w in " ".join(t).casefold() for w in words)]
        if typed and self._home and (new := self._named(typed)) not in found:
            found.append(new)
        self._choices.count = len(found)
        self._choices.move(0)
        return found

    def _named(self, typed: str) -> Target:
        file, _, section = (part.strip() for part in typed.replace(">", "›").partition("›"))
        if not file.endswith(".md"):
            return Target(self._home, typed)
        folder = "" if "/" in file else self._home[: self._home.rfind("/") + 1]
        return Target(folder + file, section)

    def _draw(self, width: int, height: int) -> list[Line]:
        palette, offered = self.palette, self._offered()

        def rows(index: int, width: int) -> list[Line]:
            target = offered[index]
            new = line(("" if target in self._targets else "new: ", palette.tone("warning")))
            section = line((f" › {target.section}" if target.section else "", BOLD))
            path = line(target.path)
            room = max(width - new.cell_length - section.cell_length, width // 2)
            return [new + fit(path, min(path.cell_length, room), keep_end=True) + section]

        room = max(min(_TARGET_ROWS, self.app.size.height - 8, len(self._targets) + 1), 1)
        body = self._choices.draw(rows, width, room, palette) or [line("  Nothing matches.")]
        hints = [
            Hint("enter", "choose", "take"),
            Hint("↑ ↓", "move"),
            Hint("esc", "cancel", "cancel"),
        ]
        return [BLANK, *padded(body, room), BLANK, *flow(hints, width, palette)]

    def action_down(self) -> None:
        self._choices.move(1)
        self.redraw()

    def action_up(self) -> None:
        self._choices.move(-1)
        self.redraw()

    def action_pick(self, index: int) -> None:
        if index < len(offered := self._offered()):
            self.answer(offered[index])

    def action_take(self) -> None:
        self._offered()
        self.action_pick(self._choices.index)
