"""Accepting many findings at once, after seeing how many."""

from __future__ import annotations

from functools import partial

from meditate.core.review.bulk import Bulk, accept_all
from meditate.core.review.outline import Node, Outline
from meditate.core.text import counted
from meditate.tui.drawing.ink import BLANK, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.screens.picker import Numbered
from meditate.tui.threads import in_thread


class BulkDialog(Numbered[Bulk]):
    def __init__(self, outline: Outline) -> None:
        review, cursor = outline.review, outline.cursor
        self._review = review

        def open_in(node: Node) -> list[str]:
            return [leaf.id for leaf in node.leaves() if leaf.open]

        everything = open_in(outline.root)
        self._sets = [("Safe", [id for id in everything if review.findings[id].safe])]
        if node := outline.file if cursor and cursor.id else cursor:
            self._sets.insert(int(node is not cursor), (f"In {node.label}", open_in(node)))
        if outline.query.text:
            self._sets.append((f"Matching “{outline.query.text}”", everything))
        self._bulks: list[Bulk] = []
        super().__init__(len(self._sets))

    def on_mount(self) -> None:
        self.run_worker(self._count())

    async def _count(self) -> None:
        review = self._review
        for _, ids in self._sets:
            findings = [
                (review.findings[i], review.mark(i).tweaks) for i in ids if i in review.findings
            ]
            job = partial(accept_all, findings, review.ledger.stores, review.decisions)
            self._bulks.append(await in_thread(job))
            self.redraw()

    def draw(self, width: int, height: int) -> list[Line]:
        def rows(index: int, width: int) -> list[Line]:
            if index >= len(self._bulks):
                return self.item(index, self._sets[index][0], "counting…", width)
            bulk = self._bulks[index]
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in bulk.kinds.most_common())
            remarks = [
                (f"  {kinds}" * bool(kinds), "muted"),
                (f"  {bulk.unsafe:,} of them not provably safe" * bool(bulk.unsafe), "warning"),
                (f"  {bulk.left:,} more left for you" * bool(bulk.left), "muted"),
            ]
            lines = self.item(
                index, self._sets[index][0], counted(len(bulk.marks), "finding"), width
            )
            for text, tone in remarks:
                lines += wrap([(text, self.palette.tone(tone))], width, 2) if text else []
            return lines

        body = self.choices.draw(rows, width - 4, max(self.app.size.height - 9, 1), self.palette)
        promise = (
            "Safe findings are provable and lose nothing. Open conflicts and source: user "
            "entries are always left for you. One undo takes it all back."
        )
        body += [BLANK, *wrap([(promise, self.palette.tone("muted"))], width - 4)]
        return self.box("Accept many", body, self.hints("accept"), width, "primary")

    def action_pick(self, index: int) -> None:
        if index < len(self._bulks) and self._bulks[index].marks:
            self.answer(self._bulks[index])

    def action_take(self) -> None:
        self.action_pick(self.choices.index)
