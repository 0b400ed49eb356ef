"""The text that `scan` prints."""

from __future__ import annotations

import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from click import style

from meditate.core.findings.base import Finding, likelihood
from meditate.core.findings.card import Tweaks
from meditate.core.ledger import View
from meditate.core.scan import Scan
from meditate.core.text import counted
from meditate.tui.inert import inert

_COLOURS = {"keep": "green", "remove": "red", "claim": "yellow", "result": "cyan"}
_LABEL_WIDTH = 8
_MOST_LINES = 12
_WIDEST = 110


def report(scanned: Scan, findings: Sequence[Finding]) -> Iterator[str]:
    """Styled for a terminal; click takes the styles out in a pipe, where nothing is wrapped."""
    width = min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else None
    for path, group in groupby(findings, lambda finding: finding.path):
        yield style(inert(path), bold=True, underline=True)
        for finding in group:
            yield "\n".join(_finding(finding, scanned.view, width)) + "\n"
    yield from _totals(scanned, findings)


def _finding(finding: Finding, view: View, width: int | None) -> Iterator[str]:
    state = "safe" if finding.safe else "escalated" if finding.escalated else ""
    if finding.confidence < 1:
        state = likelihood(finding.confidence)
    serious = finding.kind in ("conflict", "unreadable")
    kind = style(finding.kind, fg="red" if serious else "yellow", bold=True)
    about = " · ".join(filter(None, (inert(finding.heading), state)))
    yield f"  {style(f'{finding.line:>4}', dim=True)}  {kind}  {about}".rstrip()
    yield from _labelled("", finding.reason, None, width)
    if block := finding.report(view):
        for label, text in block:
            yield from _labelled(f"{label}:", text, "cyan", width, whole=True)
        return
    card = finding.present(view, Tweaks())
    for pane in card.panes:
        key = pane.entry.key if pane.entry else None
        elsewhere = key and (key.path, key.heading) != (finding.path, finding.heading)
        text = f"{pane.text}\n({pane.place})" if elsewhere and pane.place else pane.text
        yield from _labelled(pane.title, text, _COLOURS.get(pane.role), width)
    for note in card.notes:
        if note.level == "warning":
            yield from _labelled("!", note.text, "red", width)


def _labelled(
    label: str, text: str, colour: str | None, width: int | None, whole: bool = False
) -> Iterator[str]:
    lines = inert(text).split("\n")
    if len(lines) > _MOST_LINES and not whole:
        lines[_MOST_LINES - 1 :] = [f"… and {len(lines) - _MOST_LINES + 1} more lines"]
    margin = " " * 8
    label = inert(label)
    if len(label) > _LABEL_WIDTH:
        yield margin + style(label, fg=colour)
        label = " "
    hanging = " " * (_LABEL_WIDTH + 1) if label else ""
    lead = f"{style(label, fg=colour)}{hanging[len(label) :]}" if label else ""
    if label.endswith(":"):
        lead = f"{style(label, fg=colour)} "
    for line in lines:
        room = max(width - len(margin) - len(hanging), 20) if width else None
        for piece in (textwrap.wrap(line, room) if room else None) or [line]:
            yield f"{margin}{lead}{piece}".rstrip()
            lead = hanging


def _totals(scanned: Scan, findings: Sequence[Finding]) -> Iterator[str]:
    entries = counted(scanned.entries_scanned, "entry", "entries")
    covered = f"{entries} in {counted(scanned.files_scanned, 'file')}, judge {scanned.judge.name}"
    if scanned.dismissed:
        covered += f", {scanned.dismissed:,} dismissed"
    if not findings:
        verdict = "The scan is incomplete" if scanned.failure else "No findings"
        yield f"{style(verdict, fg='red' if scanned.failure else 'green', bold=True)} ({covered})."
        return
    kinds = Counter(finding.kind for finding in findings).most_common()
    yield f"{style(counted(len(findings), 'finding'), bold=True)} ({covered})"
    yield "  " + " · ".join(f"{count:,} {kind}" for kind, count in kinds)
    safe = sum(finding.safe for finding in findings)
    applying = f"; `meditate apply` writes the {safe:,} safe" if safe else ""
    yield f"`meditate review` goes through them{applying}."
