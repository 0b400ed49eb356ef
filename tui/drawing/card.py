"""The finding under the cursor, or an overview of the group under it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from meditate.core.findings.base import Finding, likelihood
from meditate.core.findings.card import Card, Note, Pane
from meditate.core.review.marks import State
from meditate.core.review.outline import Node
from meditate.core.review.state import Review
from meditate.core.text import counted
from meditate.tui.drawing import panes
from meditate.tui.drawing.ink import AIR, BLANK, Span, clickable, fit, line, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.drawing.rows import LOOKS, finding_row
from meditate.tui.keys import CHOICE_KEYS, Keymap
from meditate.tui.themes import BOLD, PLAIN, Palette

_NOTES = {"info": ("· ", "muted"), "pass": ("✓ ", "success"), "warning": ("▲ ", "warning")}
_OVERVIEW_ROWS = 40


class Look(NamedTuple):
    palette: Palette
    keymap: Keymap
    unified: bool


def draw_finding(
    review: Review, finding: Finding, card: Card, width: int, look: Look
) -> list[Line]:
    palette = look.palette
    lines = wrap(_title(review, finding, palette), width, 0)
    lines += wrap([card.reason], width, 0)
    if status := _status(review, finding, card, look):
        lines += wrap(status, width, 2)
    # Warnings come first, so that they are in view when a long finding is accepted.
    lines += draw_notes([note for note in card.notes if note.level == "warning"], width, palette)
    draw = panes.unified if look.unified else panes.split
    as_found = [Pane("As it was found", entry.text) for entry in finding.entries[:3] if card.moot]
    for part in (
        draw(card.panes or as_found, width, palette),
        draw_notes([note for note in card.notes if note.level != "warning"], width, palette),
        _choices(review, finding, card, width, look),
    ):
        lines += [AIR, *part] if part else []
    return lines


def draw_notes(notes: Sequence[Note], width: int, palette: Palette) -> list[Line]:
    lines = []
    for note in notes:
        sign, tone = _NOTES[note.level]
        lines += wrap([(sign + note.text, palette.tone(tone))], width, 2)
    return lines


def draw_group(review: Review, node: Node, width: int, palette: Palette) -> list[Line]:
    names = [above.label for above in node.lineage() if above.label]
    lines = wrap([(" › ".join(reversed(names)), BOLD)], width, 0)
    leaves = list(node.leaves())
    kinds = Counter(review.findings[leaf.id].kind for leaf in leaves)
    tally = ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common())
    lines += wrap([f"{node.open:,} open of {len(leaves):,}: {tally}"], width, 0)
    lines.append(BLANK)
    for leaf in islice(leaves, _OVERVIEW_ROWS):
        row = finding_row(review.findings[leaf.id], review.state(leaf.id), palette)
        lines.append(fit(row, width))
    if (more := len(leaves) - _OVERVIEW_ROWS) > 0:
        lines.append(line((f"and {counted(more, 'other')}", palette.tone("muted"))))
    return lines


def _title(review: Review, finding: Finding, palette: Palette) -> list[Span]:
    first = finding.entries[0].key if finding.entries else None
    if first and (first.path, first.heading) == (finding.path, finding.heading):
        place = review.ledger.stores[finding.store].describe(first)
    else:
        place = " › ".join(filter(None, (finding.path, finding.heading)))
    dot = (" · ", palette.tone("muted"))
    title = [(finding.kind.replace("-", " ").capitalize(), palette.strong("primary")), dot]
    title.append((place, BOLD))
    if finding.escalated:
        title += [dot, ("escalated", palette.tone("warning"))]
    elif finding.safe:
        title += [dot, ("safe", palette.tone("success"))]
    elif finding.confidence < 1:
        title += [dot, (likelihood(finding.confidence), palette.tone("muted"))]
    return title


def _status(review: Review, finding: Finding, card: Card, look: Look) -> list[Span]:
    state, mark = review.state(finding.id), review.mark(finding.id)
    sign, tone = LOOKS[state]
    back = f"{look.keymap['skip']} takes it back."
    if state is State.STALE and (mark.decision or mark.tweaks.texts):
        typed = "".join(f"\nYou had written: {text}" for text in mark.tweaks.texts.values())
        words = f"Stale. {card.moot} Your decision will not be written.{typed}"
    elif state in (State.STALE, State.MOOT) or (card.moot and not mark.decision):
        words = f"{'Stale' if state is State.STALE else 'Moot'}. {card.moot}"
    elif state is State.REJECTED:
        words = f"Rejected: {card.reject}. Once written, it is not raised again. {back}"
    elif mark.decision:
        taken = card.choice(mark.decision.choice)
        words = f"Decided{f': {taken.label}' if taken else ''}. Not yet written; {back}"
    elif state is State.SKIPPED:
        words = "Skipped for now."
    else:
        return []
    return [(f"{sign} {words}", look.palette.tone(tone))]


def _choices(review: Review, finding: Finding, card: Card, width: int, look: Look) -> list[Line]:
    palette, decision = look.palette, review.mark(finding.id).decision
    heads = [f"{look.keymap[CHOICE_KEYS[choice.id]]} {choice.label}" for choice in card.choices]
    column = max(map(len, heads), default=0) + 2
    lines = []
    for choice, head in zip(card.choices, heads, strict=True):
        id = CHOICE_KEYS[choice.id]
        key, click = look.keymap[id], clickable(f"do('{id}')")
        spans = [
            (key, palette.strong("accent") + click),
            (head[len(key) :].ljust(column - len(key)), BOLD + click),
            (choice.consequence, PLAIN),
        ]
        if decision and decision.choice == choice.id:
            spans.append((" ✓", palette.strong("success")))
        elif choice.id == card.recommended and len(card.choices) > 1:
            spans.append((" ← recommended", palette.tone("success")))
        lines += wrap(spans, width, column)
    return lines
