"""Moving about, and choosing what is shown."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from meditate.core.errors import MeditateError, Refused
from meditate.core.review.bulk import every_entry
from meditate.core.review.marks import State
from meditate.core.review.query import Query
from meditate.tui.threads import in_thread, latest

if TYPE_CHECKING:
    from meditate.tui.screens.review import ReviewScreen

_LISTED_AT_ONCE = 300
_CODE_LINES = 5


def fold(screen: ReviewScreen) -> None:
    outline, node = screen.outline, screen.outline.cursor
    if node and not node.id and not node.folded:
        outline.fold(node, True)
    elif node and node.parent and node.parent is not outline.root:
        outline.select(node.parent)


def unfold(screen: ReviewScreen) -> None:
    outline, node = screen.outline, screen.outline.cursor
    if node and node.folded:
        outline.fold(node, False)
    elif node and not node.id:
        outline.move(1)


def undecided(screen: ReviewScreen, backwards: bool = False) -> None:
    """Skipped findings get their turn once no open one is left."""
    seek = partial(screen.outline.seek, backwards=backwards)
    if not (seek(lambda leaf: bool(leaf.open)) or seek(lambda leaf: leaf.state is State.SKIPPED)):
        screen.say("No other finding is undecided.")


def scroll(screen: ReviewScreen, direction: int) -> None:
    screen.detail.pager.scroll(direction * max(screen.detail.pager.height // 2, 1))


def code(screen: ReviewScreen) -> None:
    if not (screen.card and screen.card.code):
        raise Refused("This is not about any code.")
    screen.detail.toggle_code()


def unified(screen: ReviewScreen) -> None:
    screen.detail.unified = not screen.detail.is_unified
    screen.detail.pager.forget()


async def filter_findings(screen: ReviewScreen) -> None:
    from meditate.tui.screens.filter import FilterDialog

    outline = screen.outline

    def apply(text: str) -> None:
        outline.filter(Query(text), outline.every_entry)
        screen.show()

    await screen.ask(FilterDialog(outline.query.text, apply), lambda text: None)


def clear(screen: ReviewScreen) -> None:
    if screen.outline.query.text:
        screen.outline.filter(Query(), screen.outline.every_entry)
    else:
        screen.read_notices.update(text for text, _ in screen.all_notices())


def entries(screen: ReviewScreen) -> None:
    outline = screen.outline
    outline.filter(outline.query, not outline.every_entry)
    if outline.every_entry:
        latest(screen, "entries", partial(list_entries, screen))


async def list_entries(screen: ReviewScreen) -> None:
    try:
        found = await in_thread(partial(every_entry, screen.review.ledger.stores))
    except MeditateError as error:
        screen.say(str(error), "error")
        found = []
    for number, finding in enumerate(found, 1):
        screen.review.list_entry(finding)
        if number % _LISTED_AT_ONCE == 0:
            screen.outline.sync()
            await asyncio.sleep(0.002)
    screen.show()


async def notices(screen: ReviewScreen) -> None:
    from meditate.tui.screens.help import notices_sheet

    if not (everything := screen.all_notices()):
        raise Refused("There are no notices.")
    screen.read_notices.update(text for text, tone in everything if tone != "error")
    await screen.ask(notices_sheet(everything), lambda _: None)


async def show_help(screen: ReviewScreen) -> None:
    from meditate.tui.screens.help import help_sheet

    await screen.ask(help_sheet(screen.keymap), lambda _: None)


ACTIONS: dict[str, Callable[[ReviewScreen], object]] = {
    "down": lambda screen: screen.outline.move(1),
    "up": lambda screen: screen.outline.move(-1),
    "page-down": lambda screen: screen.outline.move(screen.finding_list.page),
    "page-up": lambda screen: screen.outline.move(-screen.finding_list.page),
    "top": lambda screen: screen.outline.move(-sys.maxsize),
    "bottom": lambda screen: screen.outline.move(sys.maxsize),
    "fold": fold,
    "unfold": unfold,
    "next": undecided,
    "previous": partial(undecided, backwards=True),
    "next-file": lambda screen: screen.outline.next_file(),
    "previous-file": lambda screen: screen.outline.next_file(backwards=True),
    "scroll-down": partial(scroll, direction=1),
    "scroll-up": partial(scroll, direction=-1),
    "code": code,
    "code-down": lambda screen: screen.detail.scroll_code(_CODE_LINES),
    "code-up": lambda screen: screen.detail.scroll_code(-_CODE_LINES),
    "unified": unified,
    "filter": filter_findings,
    "clear": clear,
    "entries": entries,
    "notices": notices,
    "help": show_help,
}
