"""Writing, looking back at writes, and leaving."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from meditate.core.errors import Refused
from meditate.core.text import counted
from meditate.tui.threads import in_thread

if TYPE_CHECKING:
    from meditate.core.api import Result
    from meditate.tui.screens.review import ReviewScreen


async def write(screen: ReviewScreen, then_quit: bool = False) -> None:
    from meditate.tui.screens.preview import Preview, outcome_text, summary_sheet

    review = screen.review
    if not review.ledger.decisions:
        raise Refused("Nothing is decided yet, so there is nothing to write.")

    async def written(result: Result) -> None:
        screen.written.append(outcome_text(result))
        screen.scanner.settled |= {decision.id for decision in result.written}
        review.written(result.written)
        screen.rescan()
        if then_quit and not review.ledger.decisions:
            screen.app.exit()
            return
        if result.record:
            files = counted(len(result.changes), "file")
            screen.say(f"✓ Wrote {files}. {screen.keymap['history']} can undo it.", "success")
        screen.outline.sync()
        if not (screen.outline.cursor and screen.outline.cursor.id and screen.outline.cursor.open):
            screen.outline.seek(lambda leaf: bool(leaf.open))
        await screen.ask(summary_sheet(result), lambda _: leave(screen))

    await screen.ask(Preview(screen.scope, review.decisions, review.unsettled()), written)


async def history(screen: ReviewScreen) -> None:
    from meditate.tui.screens.history import HistoryScreen

    def undone(sentence: str) -> None:
        screen.scanner.settled.clear()
        _changed(screen, sentence)

    await screen.ask(HistoryScreen(screen.scope.root, undone), lambda _: None)


async def dismissed(screen: ReviewScreen) -> None:
    from meditate.tui.screens.dismissed import DismissedScreen

    dialog = DismissedScreen(screen.scope, lambda sentence: _changed(screen, sentence))
    await screen.ask(dialog, lambda _: None)


def _changed(screen: ReviewScreen, sentence: str) -> None:
    screen.written.append(sentence)
    screen.say(sentence, "success")
    screen.rescan()


async def leave(screen: ReviewScreen) -> None:
    count = len(screen.review.ledger.decisions)
    if not count:
        screen.drafts.tidy()
        screen.app.exit()
        return
    from meditate.tui.screens.questions import confirm_quit

    async def answered(answer: str) -> None:
        if answer == "write":
            await write(screen, then_quit=True)
            return
        if answer == "discard":
            screen.review.discard()
        screen.app.exit()

    await screen.ask(confirm_quit(count, kept=screen.drafts.kept), answered)


async def offer_drafts(screen: ReviewScreen) -> None:
    """The decisions are back before the question is put, so that ignoring it loses nothing."""
    saved = await in_thread(screen.drafts.load)
    stores = screen.scope.stores
    marks = {id: m for id, m in saved.items() if not m.decision or m.decision.store in stores}
    marks = {id: mark._replace(skipped=False) for id, mark in marks.items()}
    screen.review.restore(marks)
    if decisions := [mark.decision for mark in marks.values() if mark.decision]:
        from meditate.tui.screens.questions import offer_to_restore

        def answered(answer: str) -> None:
            if answer == "discard":
                screen.review.start_over()
                screen.say(f"Started afresh; {screen.keymap['undo']} brings the decisions back.")
            screen.outline.sync()
            if not (screen.outline.cursor and screen.outline.cursor.open):
                screen.outline.seek(lambda leaf: bool(leaf.open))

        screen.show()
        await screen.ask(offer_to_restore(decisions), answered)


ACTIONS: dict[str, Callable[[ReviewScreen], object]] = {
    "write": write,
    "history": history,
    "dismissed": dismissed,
    "quit": leave,
}
