"""Changing a finding before deciding it, and correcting, deleting or moving one entry."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from meditate.core.entry import Entry
from meditate.core.errors import Refused
from meditate.core.findings.base import Finding
from meditate.core.findings.card import Card, Member, Tweaks
from meditate.core.operations import Target
from meditate.tui.actions.deciding import current, decide, report

if TYPE_CHECKING:
    from meditate.tui.screens.review import ReviewScreen


def swap(screen: ReviewScreen) -> None:
    finding, card = current(screen)
    if not card.swap:
        raise Refused("This finding has nothing to swap.")
    tweaks = screen.review.mark(finding.id).tweaks
    lost = f" Your wording is dropped; {screen.keymap['undo']} brings it back." * bool(tweaks.texts)
    swapped = replace(tweaks, variant=tweaks.variant + 1, texts={})
    _adjust(screen, finding.id, swapped, card.swap, lost)


async def members(screen: ReviewScreen) -> None:
    from meditate.tui.screens.members import MembersDialog

    finding, card = current(screen)
    if not card.members:
        raise Refused("This finding is not a group.")
    tweaks = screen.review.mark(finding.id).tweaks

    def toggled(numbers: frozenset[int]) -> Tweaks:
        return replace(tweaks, toggled=tweaks.toggled ^ numbers)

    dialog = MembersDialog(
        _placed(finding, card), lambda numbers: _try(screen, finding.id, toggled(numbers))
    )
    await screen.ask(
        dialog, lambda numbers: _adjust(screen, finding.id, toggled(numbers), "members")
    )


def _placed(finding: Finding, card: Card) -> list[Member]:
    """Each member with its place, since their texts can be equal."""
    places = {pane.entry.key: pane.place for pane in card.panes if pane.entry}
    keys = dict(enumerate(entry.key for entry in finding.entries))
    return [
        member._replace(text=f"{member.text}  ({place})")
        if member.number in keys and (place := places.get(keys[member.number]))
        else member
        for member in card.members
    ]


def _adjust(screen: ReviewScreen, id: str, tweaks: Tweaks, label: str, remark: str = "") -> None:
    if id in screen.review.findings and tweaks != screen.review.mark(id).tweaks:
        effect = screen.review.tweak(id, tweaks, label)
        report(screen, f"Adjusted; {screen.keymap['accept']} accepts it.{remark}", effect, False)


def _try(screen: ReviewScreen, id: str, tweaks: Tweaks) -> Card:
    """Show tweaks behind the dialog that is making them."""
    if id not in screen.review.findings:
        return Card("", moot="This finding has gone.")
    if screen.outline.cursor and screen.outline.cursor.id == id:
        screen.trying = tweaks
        screen.show()
    return screen.review.card(id, tweaks)


async def edit(screen: ReviewScreen) -> None:
    finding, card = current(screen)
    if card.fields:
        await _edit(screen, finding.id)
    else:
        await _on_an_entry(screen, card, "edit", partial(_edit, screen))


async def _edit(screen: ReviewScreen, id: str) -> None:
    from meditate.tui.screens.editor import Editor

    tweaks = screen.review.mark(id).tweaks

    def typed(texts: Mapping[str, str]) -> Tweaks:
        return replace(tweaks, texts={**tweaks.texts, **texts})

    async def take(texts: Mapping[str, str]) -> None:
        if not texts:
            raise Refused("Nothing was changed.")
        try:
            await decide(screen, id, "accept", typed(texts), stay=True)
        except Refused as reason:  # what was typed must not be lost with it
            _adjust(screen, id, typed(texts), "edit")
            kept = "is kept" if id in screen.review.findings else f"was: {' '.join(texts.values())}"
            raise Refused(f"Not accepted. {reason} Your text {kept}.") from None

    fields = _usable(screen.review.card(id)).fields
    await screen.ask(Editor(fields, lambda texts: _try(screen, id, typed(texts))), take)


async def delete(screen: ReviewScreen) -> None:
    finding, card = current(screen)

    async def remove(id: str) -> None:
        await decide(screen, id, "delete", Tweaks(), stay=True)
        if finding.id in screen.review.findings and screen.review.card(finding.id).moot:
            screen.outline.seek(lambda leaf: bool(leaf.open))

    if card.choice("delete"):
        await decide(screen, finding.id, "delete")
    else:
        await _on_an_entry(screen, card, "delete", remove)


async def move(screen: ReviewScreen) -> None:
    from meditate.tui.screens.picker import TargetPicker

    finding, card = current(screen)
    if not card.targets:
        await _on_an_entry(screen, card, "move", partial(_move, screen))
        return
    tweaks = screen.review.mark(finding.id).tweaks
    await screen.ask(
        TargetPicker("Choose a target", card.targets),
        lambda target: _adjust(screen, finding.id, replace(tweaks, target=target), "target"),
    )


async def _move(screen: ReviewScreen, id: str) -> None:
    from meditate.tui.screens.picker import TargetPicker

    _usable(screen.review.card(id))
    entry = screen.review.findings[id].entries[0]
    store = screen.review.ledger.stores[entry.key.store]
    if not (targets := store.targets(entry)):
        raise Refused("This entry has nowhere to be moved to.")

    async def take(chosen: Target) -> None:
        target = chosen if chosen in targets else store.target(entry, *chosen)
        tweaks = replace(screen.review.mark(id).tweaks, target=target)
        if store.moving(entry, target):  # more than a change of place: show it before deciding
            _adjust(screen, id, tweaks, "target")
            screen.outline.go_to(id)
        else:
            stay = id != (screen.outline.cursor and screen.outline.cursor.id)
            await decide(screen, id, "accept", tweaks, stay)

    await screen.ask(TargetPicker("Move the entry to", targets, home=entry.key.path), take)


async def _on_an_entry(
    screen: ReviewScreen, card: Card, verb: str, then: Callable[[str], object]
) -> None:
    """Ask which of a card's entries is meant. `then` gets the id of the finding that tends it."""
    from meditate.tui.screens.questions import which_entry

    def reach(entry: Entry) -> object:
        return then(screen.review.reach(entry))

    panes = [pane for pane in card.panes if pane.entry]
    if not panes:
        raise Refused(f"There is no entry to {verb} here; {screen.keymap['open']} opens the file.")
    if len(panes) > 1:
        await screen.ask(which_entry(verb, panes), reach)
    elif entry := panes[0].entry:
        await screen.attempt(partial(reach, entry))


def _usable(card: Card) -> Card:
    if card.moot:
        raise Refused(card.moot)
    return card


ACTIONS: dict[str, Callable[[ReviewScreen], object]] = {
    "swap": swap,
    "members": members,
    "edit": edit,
    "delete": delete,
    "move": move,
}
