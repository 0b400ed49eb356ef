"""`meditate scan`."""

from __future__ import annotations

import json
import re
from contextlib import closing
from typing import TYPE_CHECKING, Any

import click

from meditate.tui.commands.options import scan_options
from meditate.tui.commands.output import ProgressLine, use_colour, warn
from meditate.tui.inert import inert

if TYPE_CHECKING:
    from meditate.core.findings.base import Finding
    from meditate.core.scan import Scan


@click.command()
@scan_options
@click.option("--format", "form", type=click.Choice(["text", "jsonl", "sarif"]), default="text")
@click.option("--investigate", is_flag=True, help="Have the agent judge settle each conflict.")
def scan(form: str, investigate: bool, **options: Any) -> int:
    """Report findings, and write nothing.

    Exits 0 if there are none, 1 if there are, and 2 if it could not do the job.
    """
    from meditate.core import api
    from meditate.core.judge.choose import open_judge

    scope = api.open_scope(**options)
    progress = ProgressLine()
    try:
        with closing(open_judge(scope.settings.judge, progress.downloading, scope.root)) as judge:
            scanned = api.scan(scope, judge, investigate=investigate)
            findings = _follow(scanned, progress)
    finally:
        progress.clear()
    findings.sort(key=lambda finding: (not finding.escalated, finding.path, finding.line))
    if form == "jsonl":
        for finding in findings:
            click.echo("\n".join(map(_as_json, finding.lines(scanned.view))))
    elif form == "sarif":
        from meditate.tui.sarif import sarif

        click.echo(json.dumps(sarif(scanned, findings), indent=2))
    else:
        from meditate.tui.report import report

        for text in report(scanned, findings):
            click.echo(text, color=use_colour())
    if scanned.failure:
        warn(scanned.failure)
        return 2
    return 1 if findings else 0


def _follow(scanned: Scan, progress: ProgressLine) -> list[Finding]:
    from meditate.core.events import Notice, Progress

    findings = []
    for event in scanned:
        if isinstance(event, Progress):
            progress.show(*event)
        elif isinstance(event, Notice):
            progress.clear()
            warn(event.text)
        else:
            findings.append(event)
    return findings


def _as_json(line: dict[str, Any]) -> str:
    """Readable in any language, with whatever a terminal would act on escaped."""
    text = json.dumps(line, ensure_ascii=False)
    if inert(text) == text:
        return text
    return re.sub(r"[^ -~]", lambda c: json.dumps(c[0])[1:-1], text)
