"""Taking decisions, and taking them back."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from meditate.core.errors import Refused
from meditate.core.findings.base import Finding
from meditate.core.findings.card import Card, Tweaks
from meditate.core.review.marks import Effect, State, Step
from meditate.core.review.state import Unconfirmed
from meditate.core.text import counted, shorten
from meditate.tui.keys import CHOICE_KEYS

if TYPE_CHECKING:
    from meditate.core.review.bulk import Bulk
    from meditate.tui.screens.review import ReviewScreen


def current(screen: ReviewScreen) -> tuple[Finding, Card]:
    """What is under the cursor. Raises Refused if it is not a finding that can be decided."""
    finding, card = screen.outline.finding, screen.card
    if finding is None or card is None:
        raise Refused(f"That key needs a finding; {screen.keymap['next']} goes to the next one.")
    if card.moot:
        raise Refused(card.moot)
    return finding, card


async def decide(
    screen: ReviewScreen,
    id: str,
    choice: str,
    tweaks: Tweaks | None = None,
    stay: bool = False,
    confirmed: bool = False,
) -> None:
    """Take a choice, after its own confirmation if it needs one, and go on to the next finding."""
    review = screen.review
    if id not in review.findings:
        raise Refused("That finding has gone, because its file has changed.")
    try:
        effect = review.decide(id, choice, tweaks, confirmed)
    except Unconfirmed as reason:
        from meditate.tui.screens.questions import confirm_user_entry

        dialog = confirm_user_entry(review.card(id, tweaks), choice, str(reason))
        await screen.ask(dialog, lambda _: decide(screen, id, choice, tweaks, stay, True))
        return
    card = review.card(id)
    taken = card.choice(choice)
    done = f"✓ {taken.label}" if taken else f"× {card.reject}"
    report(screen, f"{done}: “{shorten(review.findings[id].title, 40)}”.", effect, not stay)


def report(screen: ReviewScreen, done: str, effect: Effect, go_on: bool) -> None:
    parts = [done]
    if effect.moot:
        parts.append(f"It makes {counted(effect.moot, 'other finding')} moot.")
    if effect.changed:
        parts.append(f"It changes {counted(effect.changed, 'other finding')}.")
    outline = screen.outline
    outline.sync()
    if go_on and outline.every_entry:
        outline.seek(lambda leaf: leaf.state in (State.OPEN, State.LISTED))
    elif go_on and not outline.seek(lambda leaf: bool(leaf.open)) and not outline.root.open:
        parts.append(_all_decided(screen))
    screen.say(" ".join(parts), "success" if done.startswith("✓") else "muted")


def _all_decided(screen: ReviewScreen) -> str:
    if screen.outline.counts[State.OPEN]:
        return f"Nothing else matches the filter; {screen.keymap['clear']} clears it."
    if screen.finished is None:
        return "That is all so far; the scan goes on."
    if screen.review.ledger.decisions:
        return f"That was the last; {screen.keymap['write']} shows what will be written."
    return "That was the last."


async def accept(screen: ReviewScreen) -> None:
    finding, card = current(screen)
    keymap = screen.keymap
    if choice := card.choice(card.recommended) or card.choice("accept"):
        await decide(screen, finding.id, choice.id)
    elif card.choices:
        offers = ", ".join(f"{keymap[CHOICE_KEYS[c.id]]} {c.label}" for c in card.choices)
        raise Refused(f"Nothing is recommended here. Choose: {offers}.")
    else:
        ways = f"{keymap['skip']} skips it and {keymap['reject']} rejects it for good"
        raise Refused(f"There is nothing to accept here; {ways}.")


async def choose(screen: ReviewScreen, choice: str) -> None:
    finding, card = current(screen)
    if card.choice(choice) is None:
        raise Refused("That key decides a conflict, and this is not one.")
    await decide(screen, finding.id, choice)


async def reject(screen: ReviewScreen) -> None:
    finding, _ = current(screen)
    if finding.id in screen.review.listed:
        raise Refused("Nothing flags this entry, so there is nothing to reject.")
    await decide(screen, finding.id, "reject")


def skip(screen: ReviewScreen) -> None:
    finding = screen.outline.finding or current(screen)[0]
    decided = screen.review.mark(finding.id).decision is not None
    effect = screen.review.skip(finding.id)
    done = "Took back the decision on" if decided else "» Skipped"
    report(screen, f"{done} “{shorten(finding.title, 40)}”.", effect, go_on=not decided)


def undo(screen: ReviewScreen) -> None:
    past = f"{screen.keymap['history']} undoes a write."
    _show_step(screen, screen.review.undo(), "Undid", f"There is no decision to undo; {past}")


def redo(screen: ReviewScreen) -> None:
    _show_step(screen, screen.review.redo(), "Redid", "There is nothing to redo.")


def _show_step(screen: ReviewScreen, step: Step | None, verb: str, otherwise: str) -> None:
    if step is None:
        raise Refused(otherwise)
    screen.outline.sync()
    id = next(iter(step.after))
    if id not in screen.review.listed or screen.outline.every_entry or verb == "Redid":
        screen.outline.go_to(id)
    screen.say(f"{verb}: {step.label}.")


async def accept_all(screen: ReviewScreen) -> None:
    from meditate.tui.screens.bulk import BulkDialog

    def take(bulk: Bulk) -> None:
        count = counted(len(bulk.marks), "finding")
        effect = screen.review.step(f"accept {count}", bulk.marks)
        finding = screen.outline.finding
        go_on = not finding or screen.review.state(finding.id) is not State.OPEN
        report(screen, f"✓ Accepted {count}.", effect, go_on)

    if not screen.outline.root.open:
        raise Refused("No finding is open.")
    await screen.ask(BulkDialog(screen.outline), take)


ACTIONS: dict[str, Callable[[ReviewScreen], object]] = {
    "accept": accept,
    **{CHOICE_KEYS[id]: partial(choose, choice=id) for id in ("a", "b", "neither", "escalate")},
    "reject": reject,
    "skip": skip,
    "undo": undo,
    "redo": redo,
    "accept-all": accept_all,
}
