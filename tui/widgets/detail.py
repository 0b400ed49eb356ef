"""The finding under the cursor, with its evidence and its store's figures beneath."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from meditate.core.findings.card import Card, CodeRef, Note
from meditate.core.review.outline import Node
from meditate.tui.drawing.card import Look, draw_finding, draw_group, draw_notes
from meditate.tui.drawing.code import Listing, draw_code, load_listing
from meditate.tui.drawing.ink import AIR, BLANK, clickable, ends, frame, line, padded, thumb, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.drawing.panes import folded
from meditate.tui.threads import in_thread, latest
from meditate.tui.widgets.bars import empty_state
from meditate.tui.widgets.canvas import Canvas, Pager

if TYPE_CHECKING:
    from meditate.tui.screens.review import ReviewScreen

_REST_SECONDS = 0.04
"""Evidence is fetched once the cursor rests, not for every finding that it passes."""
_MIN_CODE_HEIGHT = 7
_LISTINGS_KEPT = 50
_MANY_PANES = 10


class Detail(Canvas):
    def __init__(self, screen: ReviewScreen) -> None:
        super().__init__(self._draw, "detail", self._scroll)
        self.pager = Pager()
        self.unified: bool | None = None
        """None until the person chooses: whichever fits."""
        self.gauges: dict[str, list[tuple[str, str, str]]] = {}
        self._review_screen = screen
        self._node: Node | None = None
        self._card: Card | None = None
        self._wants_code: dict[bool, bool] = {}
        """The person's choice, apart for findings that turn on the code and for the others."""
        self._listings: dict[CodeRef, Listing] = {}
        self._histories: dict[str, list[str]] = {}
        self._fetching = ""
        self._code_offset = 0
        self._code_top = 0
        self._code_drawn = False
        self._room = 0
        """The lines that the finding can have without scrolling."""
        self._fitted_unified = False

    @property
    def is_unified(self) -> bool:
        return self._fitted_unified if self.unified is None else self.unified

    @property
    def shows_code(self) -> bool:
        if not (self._card and self._card.code):
            return False
        roomy = self._review_screen.size.height >= (40 if self._review_screen.is_narrow else 28)
        return self._wants_code.get(self._turns_on_code, self._turns_on_code and roomy)

    @property
    def _may_fill_with_code(self) -> bool:
        """Code that does not decide a finding is shown only in room that the finding leaves."""
        chosen = self._turns_on_code in self._wants_code
        return bool(self._card and self._card.code) and not (
            chosen or self._review_screen.is_narrow
        )

    @property
    def _turns_on_code(self) -> bool:
        """Claims that disagree, or a citation of certain lines."""
        card = self._card
        return bool(card and card.code and (card.dated[1:] or (card.dated and card.code.lines)))

    @property
    def _dates(self) -> list[Note]:
        id = self._node.id if self._node and self._card and self._card.dated else ""
        return [*map(Note, self._histories.get(id, ()))]

    @property
    def _dates_go_last(self) -> bool:
        """They arrive late, and below the code they do not shift it."""
        return self.shows_code and self._review_screen.size.height >= 34

    def toggle_code(self) -> None:
        self._code_drawn = not (self._code_drawn or self.shows_code)
        self._wants_code[self._turns_on_code] = self._code_drawn
        self._fetching = ""
        self.pager.forget()

    def scroll_code(self, lines: int) -> None:
        self._code_offset += lines

    def forget_evidence(self) -> None:
        self._listings.clear()
        self._histories.clear()
        self._fetching = ""

    def show(self, node: Node | None, card: Card | None, changed: bool) -> None:
        moved = node is not self._node
        self._node, self._card = node, card
        self._code_offset = 0 if moved else self._code_offset
        if changed:
            self.pager.show(self._draw_subject, from_top=moved)
        if node and card:
            wants_code = self.shows_code or self._may_fill_with_code
            lacks_code = wants_code and card.code not in self._listings
            lacks = lacks_code or (card.dated and node.id not in self._histories)
            if lacks and (changed or self._fetching != node.id):
                self._fetching = node.id
                latest(self, "fetch", partial(self._fetch, node.id, card))
        self.redraw()

    async def _fetch(self, id: str, card: Card) -> None:
        await asyncio.sleep(_REST_SECONDS)
        root = self._review_screen.scope.root
        if card.code and card.code not in self._listings:
            listing = await in_thread(partial(load_listing, root, card.code))
            if len(self._listings) > _LISTINGS_KEPT:
                self._listings.clear()
            self._listings[card.code] = listing
            self.redraw()
        if card.dated and id not in self._histories:
            self._histories[id] = await in_thread(partial(self._history, card))
            self.pager.forget()
            self.redraw()

    def _history(self, card: Card) -> list[str]:
        from meditate.core.evidence.history import claim_history
        from meditate.core.git import Git

        # A label also stands in the middle of sentences.
        names = {label if len(label) == 1 else label.lower(): e for label, e in card.dated}
        claims = [(name, entry.key.path, entry.line, entry.end) for name, entry in names.items()]
        path, symbol, _ = card.code or CodeRef("")
        git = Git(self._review_screen.scope.root)
        # Worth saying where dates would decide between claims, but not beside every entry.
        found = claim_history(git, claims, path, symbol) if git.available or claims[1:] else []
        openings = tuple(f"{name} " for name in names)
        return [text[0].upper() + text[1:] if text.startswith(openings) else text for text in found]

    def _draw_subject(self, width: int) -> list[Line]:
        screen, node = self._review_screen, self._node
        if node is None:
            return [BLANK, *wrap(empty_state(screen), width, 0)]
        finding = screen.review.findings.get(node.id)
        if finding is None or self._card is None:
            return draw_group(screen.review, node, width, self.palette)
        tried = []
        dated = 0 if self._dates_go_last else len(self._card.dated)
        for card, unified in self._layouts(self._card):
            look = Look(self.palette, screen.keymap, unified)
            lines = draw_finding(screen.review, finding, card, width, look)
            if len(lines) + 2 * dated > self._room:
                lines = [row for row in lines if row is not AIR]
            tried.append((lines, unified))
            if len(lines) <= self._room:
                break
        lines, self._fitted_unified = min(tried, key=lambda attempt: len(attempt[0]))
        dates = [] if self._dates_go_last else draw_notes(self._dates, width, self.palette)
        return [*lines, *([BLANK, *dates] if dates else ())]

    def _layouts(self, card: Card) -> list[tuple[Card, bool]]:
        """Best first. A decision should not need scrolling, so a plainer one that fits wins."""
        if self.unified is not None:
            return [(card, self.unified)]
        if len(card.panes) > _MANY_PANES:
            return [(card, True)]
        shorter = replace(card, panes=folded(card.panes))
        cards = [card] if [*shorter.panes] == [*card.panes] else [card, shorter]
        views = [True] if self._review_screen.is_narrow else [False, True]
        return [(shown, unified) for unified in views for shown in cards]

    def _draw(self, width: int, height: int) -> list[Line]:
        width -= 2
        foot = self._draw_gauges(width)[: height // 4]
        height -= len(foot)
        least = max(height * 2 // 5, _MIN_CODE_HEIGHT) if self.shows_code else 0
        if (room := max(height - least, min(height, 4))) != self._room:
            self._room = room
            self.pager.forget()
        needed = self.pager.length(width)
        listing = self._listings.get(self._card.code) if self._card and self._card.code else None
        fills = self._may_fill_with_code and listing and listing.spans and height - needed > 9
        self._code_drawn = self.shows_code or bool(fills)
        self._code_top = min(needed + (height - needed > 12), room) if self._code_drawn else height
        lines = self._draw_window(width, self._code_top, needed)
        if (rest := height - self._code_top) > 2:
            dates = draw_notes(self._dates, width, self.palette) if self._dates_go_last else []
            dates = dates[: rest - _MIN_CODE_HEIGHT + 1]
            lines += [*self._draw_code(width, rest - len(dates)), *dates]
        return [line(" ") + row for row in [*padded(lines, height), *foot]]

    def _draw_window(self, width: int, height: int, needed: int) -> list[Line]:
        if needed <= height:
            return self.pager.window(width, height)
        lines = self.pager.window(width, height - 1)
        id, words = ("scroll-down", "▼ more") if self.pager.has_more else ("scroll-up", "▲ back")
        style = self.palette.strong("warning") + clickable(f"do('{id}')")
        hint = line((f" {words}: {self._review_screen.keymap[id]}", style))
        rule = line(("┄" * (width - hint.cell_length), self.palette.tone("faint")))
        return [*lines, ends(rule, hint, width)]

    def _draw_code(self, width: int, height: int) -> list[Line]:
        palette, keymap = self.palette, self._review_screen.keymap
        about = self._card.code if self._card else None
        listing = self._listings.get(about) if about else None
        listing = listing or Listing(about.path if about else "", [], (), "")
        rows, total = height - 2, len(listing.lines)
        last = max(listing.start, total - rows // 2)
        first = max(min(listing.start + self._code_offset, last), 0)
        self._code_offset = first - listing.start
        body = list(islice(draw_code(listing, first, width - 4, palette), rows))
        keys = f"{keymap['code-up']} {keymap['code-down']} scroll · {keymap['code']} hide"
        return frame(
            padded(body, rows) if self._code_offset or not body else body,
            width,
            palette.tone("faint"),
            line((listing.title, palette.tone("secondary"))),
            line((keys, palette.tone("muted"))),
            thumb(first, rows, total) if len(body) == rows else range(0),
        )

    def _draw_gauges(self, width: int) -> list[Line]:
        finding = self._review_screen.outline.finding
        muted, lines = self.palette.tone("muted"), []
        for label, before, after in self.gauges.get(finding.store, ()) if finding else ():
            change = f" → {after}" if after != before else ""
            spans = [(f"{label}: {before}", muted), (change, self.palette.strong("success"))]
            lines += wrap(spans, width, 2)
        return lines

    def _scroll(self, lines: int, y: int) -> None:
        if self._code_drawn and y >= self._code_top:
            self.scroll_code(lines)
        else:
            self.pager.scroll(lines)
