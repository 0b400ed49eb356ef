"""The rows of the list of findings."""

from __future__ import annotations

from meditate.core.findings.base import Finding
from meditate.core.review.marks import State
from meditate.core.review.outline import Node
from meditate.core.review.state import Review
from meditate.tui.drawing.ink import ends, fit, line
from meditate.tui.drawing.lines import Line
from meditate.tui.themes import BOLD, PLAIN, Palette

LOOKS = {
    State.OPEN: ("○", "primary"),
    State.ACCEPTED: ("✓", "success"),
    State.REJECTED: ("×", "error"),
    State.ESCALATED: ("↑", "warning"),
    State.SKIPPED: ("»", "muted"),
    State.MOOT: ("–", "muted"),
    State.STALE: ("?", "warning"),
    State.LISTED: ("·", "muted"),
}
"""Each state's symbol and tone."""
CONFLICT = ("!", "warning")
_INDENTS = {"store": 0, "file": 0, "section": 2}
_TITLE_CHARACTERS = 300


def finding_row(finding: Finding, state: State, palette: Palette) -> Line:
    sign, tone = CONFLICT if state is State.OPEN and finding.kind == "conflict" else LOOKS[state]
    kind = "" if state is State.LISTED else f"{finding.kind} "
    waiting = state in (State.OPEN, State.LISTED)
    return line(
        (f"{sign} ", palette.strong(tone)),
        (kind, palette.tone(tone if waiting else "muted")),
        (finding.title[:_TITLE_CHARACTERS], PLAIN if waiting else palette.tone("muted")),
    )


def draw_row(review: Review, node: Node, width: int, palette: Palette, selected: bool) -> Line:
    if node.id:
        indent = 4 if node.parent and node.parent.level == "section" else 2
        row = finding_row(review.findings[node.id], review.state(node.id), palette)
        row = fit(line(" " * indent) + row, width - 2)
    else:
        row = _group_row(node, width - 2, palette)
    row = line(("▌" if selected else " ", palette.tone("primary"))) + row + line(" ")
    return row.on(palette.cursor) if selected else row


def _group_row(node: Node, width: int, palette: Palette) -> Line:
    muted = palette.tone("muted")
    arrow = line(" " * _INDENTS[node.level], ("▸ " if node.folded else "▾ ", muted))
    counts = node.open and (node.level != "section" or node.folded)
    count = line((f" {node.open:,}" if counts else "", muted))
    room = width - arrow.cell_length - count.cell_length
    if node.level == "store":
        tone = "warning" if node.order[0] < 0 else "accent"
        rule = ("─" * max(room - len(node.label) - 1, 0), palette.tone("faint"))
        label = line((f"{node.label.upper()} ", palette.strong(tone)), rule)
    elif node.level == "file":
        label = fit(line((node.label, BOLD)), room, keep_end=True)
    else:
        label = line((node.label, palette.tone("secondary")))
    return ends(arrow + label, count, width)
