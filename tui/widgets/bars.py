"""The lines above and below the review: its progress, its notices and its keys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from meditate.core.events import Progress
from meditate.core.findings.card import Card
from meditate.core.review.marks import State
from meditate.core.text import counted
from meditate.tui.drawing.hints import Hint, draw_hint, fill
from meditate.tui.drawing.ink import BLANK, Span, clickable, ends, fit, line, wrap
from meditate.tui.drawing.lines import Line
from meditate.tui.drawing.rows import LOOKS
from meditate.tui.keys import CHOICE_KEYS
from meditate.tui.themes import BOLD, PLAIN

if TYPE_CHECKING:
    from meditate.tui.screens.review import ReviewScreen

_BAR_CELLS = 10


def draw_header(screen: ReviewScreen, width: int, height: int) -> list[Line]:
    palette, counts = screen.palette, screen.outline.counts
    muted = palette.tone("muted")
    states = [state for state in State if counts[state] or state is State.OPEN]
    tally = [(f"  {counts[state]:,} {state}", palette.tone(LOOKS[state][1])) for state in states]
    name = line((" meditate", palette.strong("primary")))
    activity = _activity(screen)
    if line(*tally).cell_length + name.cell_length + activity.cell_length >= width:
        tally[1:] = [
            (f"  {LOOKS[s][0]} {counts[s]:,}", palette.tone(LOOKS[s][1])) for s in states[1:]
        ]
    right = activity + line(*tally, " ")
    project = line((" · ", muted), (screen.scope.root.name, BOLD))
    return [ends(name + project, right, width).on(palette.bar)]


def _activity(screen: ReviewScreen) -> Line:
    palette, scanner = screen.palette, screen.scanner
    muted = palette.tone("muted")
    progress = scanner.download or screen.progress
    if progress is None:
        judge = f"judge: {scanner.judge.name}" if scanner.judges else ""
        return line((f"  {judge if screen.finished else 'scanning…'}  ", muted))
    stage, done, total = progress
    full = _BAR_CELLS * done // total if total else 0
    return line(
        (f"  {stage} ", muted),
        ("█" * full, palette.tone("primary")),
        ("░" * (_BAR_CELLS - full), palette.tone("faint")),
        (f" {_figures(progress, progress is scanner.download)}  ", muted),
    )


def _figures(progress: Progress, in_bytes: bool) -> str:
    _, done, total = progress
    return f"{done / 1e6:.0f}/{total / 1e6:.0f} MB" if in_bytes else f"{done:,}/{total:,}"


def standing_notices(screen: ReviewScreen) -> list[tuple[str, str]]:
    """What is wrong now, each with its tone and the next step."""
    scanner, keymap = screen.scanner, screen.keymap
    notices = []
    if scanner.judge_problem:
        retry = f" {keymap['download']} tries again." if scanner.judge.fell_back else ""
        notices.append((f"{scanner.judge_problem} Only the rules are judging.{retry}", "error"))
    elif scanner.judge.fell_back and not scanner.download:
        from meditate.core.judge.local.models import DOWNLOAD_MB

        offer = (
            "Only the rules are judging, and they miss rewordings. "
            f"{keymap['download']} downloads the local judge ({DOWNLOAD_MB} MB, once)."
        )
        notices.append((offer, "warning"))
    if screen.finished and screen.finished.failure:
        again = f"The list is incomplete; {keymap['rescan']} scans again."
        notices.append((f"{screen.finished.failure} {again}", "error"))
    if screen.drafts.problem:
        notices.append((screen.drafts.problem, "error"))
    return notices


def draw_banner(screen: ReviewScreen, width: int, height: int) -> list[Line]:
    """A few lines at most; the notices screen has them all."""
    palette, keymap = screen.palette, screen.keymap
    notices = [n for n in screen.all_notices() if n[0] not in screen.read_notices]
    room = 2 if screen.size.height < 30 else 4
    lines: list[Line] = []
    for number, (text, tone) in enumerate(notices):
        style = palette.tone(tone) + clickable("do('notices')")
        rows = wrap([(f" {'·' if tone == 'muted' else '▲'} {text}", style)], width - 1, 3)
        if lines and len(lines) + len(rows) > room:
            more = f"   {keymap['notices']} shows {counted(len(notices) - number, 'more notice')}"
            return [*lines, line((more, palette.tone("muted") + clickable("do('notices')")))]
        lines += rows[: room + 2]
    return lines


def empty_state(screen: ReviewScreen) -> list[Span]:
    """Why there is nothing in the list, and what to do next."""
    palette, keymap, finished = screen.palette, screen.keymap, screen.finished
    if screen.outline.query.text:
        return [(f"Nothing matches the filter. {keymap['clear']} clears it.", PLAIN)]
    if finished is None:
        return [("Scanning. Findings appear here as they are found.", palette.tone("muted"))]
    if finished.failure or screen.scanner.judge_problem:
        headline = ("No findings so far, but the scan is incomplete.", palette.strong("warning"))
    elif screen.scanner.judge.fell_back:
        headline = ("✓ The rules find nothing to review.", palette.strong("success"))
    else:
        headline = ("✓ Nothing to review.", palette.strong("success"))
    steps = []
    if finished.files:
        entries = counted(finished.entries, "entry", "entries")
        steps.append(f"Scanned {entries} in {counted(finished.files, 'file')}.\n")
    steps.append(f"{keymap['entries']} lists every entry, to correct, delete or move one.")
    if finished.dismissed:
        steps.append(
            f"{keymap['dismissed']} lists {counted(finished.dismissed, 'rejected finding')}."
        )
    steps += [f"{keymap['history']} shows past writes.", f"{keymap['quit']} quits."]
    return [headline, ("\n" + "\n".join(steps), PLAIN)]


def draw_footer(screen: ReviewScreen, width: int, height: int) -> list[Line]:
    palette, keymap = screen.palette, screen.keymap

    def hints(pairs: list[tuple[str, str]]) -> list[Hint]:
        return [Hint(keymap[id], label, f"do('{id}')") for id, label in pairs]

    text, tone = screen.message
    message = wrap([(f" {text}", palette.tone(tone))], width - 1, 1)[:4] if text else [BLANK]
    first, left_over = fill(hints(_specific(screen)), width + 1, palette)
    fixed = (
        [("write", f"write {count:,}")] if (count := len(screen.review.ledger.decisions)) else []
    )
    right = Line.join(draw_hint(hint, palette) for hint in hints([*fixed, ("help", "help")]))
    right = right.crop(0, right.cell_length - 1)
    second, _ = fill([*left_over, *hints(_general(screen))], width - right.cell_length - 1, palette)
    bars = [fit((line(" ") + first).crop(0, width), width), ends(line(" ") + second, right, width)]
    return [*message, *(bar.on(palette.bar) for bar in bars)]


def _specific(screen: ReviewScreen) -> list[tuple[str, str]]:
    """The keys that apply to what is under the cursor, by id, worded for it."""
    node, card = screen.outline.cursor, screen.card
    if node is None:
        return [("history", "history"), ("dismissed", "rejected"), ("rescan", "scan again")]
    if card is None:
        many = [("accept-all", "accept these")] if node.open else []
        fold = ("unfold", "unfold") if node.folded else ("fold", "fold")
        return [("next", "next undecided"), *many, fold]
    decided = screen.review.mark(node.id).decision is not None
    if card.moot:
        return [("next", "next undecided"), *([("skip", "take back")] if decided else [])]
    keys = [(CHOICE_KEYS[choice.id], choice.label) for choice in card.choices]
    keys = [("next", "next undecided"), *keys] if decided else keys
    if node.id not in screen.review.listed:
        keys.append(("reject", card.reject))
    if not screen.review.is_plain(node.id):
        keys.append(("skip", "take back" if decided else "skip"))
    return [*keys, *_adjustments(screen, card)]


def _adjustments(screen: ReviewScreen, card: Card) -> list[tuple[str, str]]:
    entries = [pane.entry for pane in card.panes if pane.entry]
    store = screen.review.ledger.stores[entries[0].key.store] if entries else None
    discard = store.discarding(entries[0])[0] if store else ""
    offers = [
        ("edit", "edit", card.fields or entries),
        ("swap", card.swap, card.swap),
        ("members", "members", card.members),
        ("move", "target", card.targets),
        ("code", "code", card.code),
        ("investigate", "investigate", card.choice("a") and screen.scanner.judge.assistant),
        ("delete", discard, entries and not card.choice("delete")),
        ("move", "move", entries and not card.targets),
        ("open", "open the file", not entries and not card.choices),
    ]
    return [(id, label) for id, label, applies in offers if applies]


def _general(screen: ReviewScreen) -> list[tuple[str, str]]:
    outline, review = screen.outline, screen.review
    offers = [
        ("undo", "undo", review.done),
        ("redo", "redo", review.undone),
        ("clear", "clear filter", outline.query.text),
        ("accept-all", "accept many", outline.root.open > 1 and screen.card),
        ("filter", "filter", outline.cursor),
        ("entries", "findings only" if outline.every_entry else "every entry", True),
        ("open", "open file", screen.card and (screen.card.choices or screen.card.panes)),
        ("quit", "quit", True),
    ]
    return [(id, label) for id, label, applies in offers if applies]
