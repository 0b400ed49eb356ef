"""The finding under the cursor, with its evidence and its store's figures beneath."""

from __future__ import annotations

import asyncio
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from textual.strip import Strip

from meditate.core.findings.card import Card, CodeRef
from meditate.core.review.outline import Node
from meditate.tui.drawing.card import Look, draw_finding, draw_group
from meditate.tui.drawing.code import Listing, draw_code, load_listing
from meditate.tui.drawing.ink import BLANK, clickable, ends, frame, line, padded, thumb, wrap
from meditate.tui.threads import in_thread, latest
from meditate.tui.widgets.bars import empty_state
from meditate.tui.widgets.canvas import Canvas, Pager

if TYPE_CHECKING:
    from meditate.tui.screens.review import ReviewScreen

_REST_SECONDS = 0.04
"""Evidence is fetched once the cursor rests, not for every finding that it passes."""
_MIN_CODE_HEIGHT = 7
_LISTINGS_KEPT = 50


class Detail(Canvas):
    def __init__(self, screen: ReviewScreen) -> None:
        super().__init__(self._draw, "detail", self._scroll)
        self.pager = Pager()
        self.unified: bool | None = None
        """None until the person chooses: the width decides."""
        self.gauges: dict[str, list[tuple[str, str, str]]] = {}
        self._review_screen = screen
        self._node: Node | None = None
        self._card: Card | None = None
        self._wants_code: dict[bool, bool] = {}
        """The person's choice, apart for findings that turn on the code and for the others."""
        self._listings: dict[CodeRef, Listing] = {}
        self._histories: dict[str, list[str]] = {}
        self._code_offset = 0
        self._code_top = 0

    @property
    def is_unified(self) -> bool:
        return self._review_screen.is_narrow if self.unified is None else self.unified

    @property
    def shows_code(self) -> bool:
        if not (self._card and self._card.code):
            return False
        roomy = self._review_screen.size.height >= (40 if self._review_screen.is_narrow else 28)
        return self._wants_code.get(self._turns_on_code, self._turns_on_code and roomy)

    @property
    def _turns_on_code(self) -> bool:
        card = self._card
        return bool(
            card and card.code and (len(card.dated) != 1) and (card.dated or card.code.lines)
        )

    def toggle_code(self) -> None:
        self._wants_code[self._turns_on_code] = not self.shows_code

    def scroll_code(self, lines: int) -> None:
        self._code_offset += lines

    def forget_evidence(self) -> None:
        self._listings.clear()
        self._histories.clear()

    def show(self, node: Node | None, card: Card | None) -> None:
        moved = node is not self._node
        self._node, self._card = node, card
        self._code_offset = 0 if moved else self._code_offset
        self.pager.show(self._draw_subject, from_top=moved)
        if node and card:
            lacks_code = self.shows_code and card.code not in self._listings
            if lacks_code or (card.dated and node.id not in self._histories):
                latest(self, "fetch", partial(self._fetch, node.id, card))
        self.redraw()

    async def _fetch(self, id: str, card: Card) -> None:
        await asyncio.sleep(_REST_SECONDS)
        root = self._review_screen.scope.root
        if card.code and self.shows_code and card.code not in self._listings:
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

        claims = [(label, entry.key.path, entry.line, entry.end) for label, entry in card.dated]
        path, symbol, _ = card.code or CodeRef("")
        git = Git(self._review_screen.scope.root)
        # Worth saying where dates would decide between claims, but not beside every entry.
        return claim_history(git, claims, path, symbol) if git.available or claims[1:] else []

    def _draw_subject(self, width: int) -> list[Strip]:
        screen, node = self._review_screen, self._node
        if node is None:
            return [BLANK, *wrap(empty_state(screen), width, 0)]
        finding = screen.review.findings.get(node.id)
        if finding is None or self._card is None:
            return draw_group(screen.review, node, width, self.palette)
        look = Look(self.palette, screen.keymap, self.is_unified)
        history = self._histories.get(node.id, ())
        return draw_finding(screen.review, finding, self._card, history, width, look)

    def _draw(self, width: int, height: int) -> list[Strip]:
        width -= 2
        foot = self._draw_gauges(width)[: height // 3]
        height -= len(foot)
        needed = self.pager.length(width)
        code_height = 0
        if self.shows_code:  # a spare line or two, so that git's history does not shift the code
            waits = self._card and self._card.dated and self._node
            spare = 5 if waits and self._node and self._node.id not in self._histories else 0
            code_height = max(height - needed - spare, height * 2 // 5, _MIN_CODE_HEIGHT)
            code_height = min(code_height, max(height - 4, 0))
        self._code_top = height - code_height
        lines = self._draw_window(width, self._code_top, needed)
        lines += self._draw_code(width, code_height) if code_height > 2 else []
        return [line(" ") + strip for strip in [*lines, *foot]]

    def _draw_window(self, width: int, height: int, needed: int) -> list[Strip]:
        if needed <= height:
            return self.pager.window(width, height)
        lines = self.pager.window(width, height - 1)
        id, words = ("scroll-down", "▼ more") if self.pager.has_more else ("scroll-up", "▲ back")
        style = self.palette.strong("warning") + clickable(f"do('{id}')")
        hint = line((f" {words}: {self._review_screen.keymap[id]}", style))
        rule = line(("┄" * (width - hint.cell_length), self.palette.tone("faint")))
        return [*lines, ends(rule, hint, width)]

    def _draw_code(self, width: int, height: int) -> list[Strip]:
        palette, keymap = self.palette, self._review_screen.keymap
        about = self._card.code if self._card else None
        listing = self._listings.get(about) if about else None
        listing = listing or Listing(about.path if about else "", [], (), "")
        rows, total = height - 2, len(listing.lines)
        first = max(min(listing.start + self._code_offset, total - min(rows // 2, total)), 0)
        self._code_offset = first - listing.start
        body = list(islice(draw_code(listing, first, width - 4, palette), rows))
        keys = f"{keymap['code-up']} {keymap['code-down']} scroll · {keymap['code']} hide"
        return frame(
            padded(body, rows),
            width,
            palette.tone("faint"),
            line((listing.title, palette.tone("secondary"))),
            line((keys, palette.tone("muted"))),
            thumb(first, rows, total),
        )

    def _draw_gauges(self, width: int) -> list[Strip]:
        finding = self._review_screen.outline.finding
        muted, lines = self.palette.tone("muted"), []
        for label, before, after in self.gauges.get(finding.store, ()) if finding else ():
            change = f" → {after}" if after != before else ""
            spans = [(f"{label}: {before}", muted), (change, self.palette.strong("success"))]
            lines += wrap(spans, width, 2)
        return lines

    def _scroll(self, lines: int, y: int) -> None:
        if self.shows_code and y >= self._code_top:
            self.scroll_code(lines)
        else:
            self.pager.scroll(lines)
