"""`meditate apply`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meditate.core.errors import MeditateError
from meditate.tui.commands.options import (
    findings_option,
    finish_interrupted_write,
    read_findings,
    scan_options,
)
from meditate.tui.commands.output import ProgressLine, say, warn

if TYPE_CHECKING:
    from meditate.core.api import Result
    from meditate.core.scope import Scope

_NOTIFY_SECONDS = 60


@click.command()
@scan_options
@findings_option("Write these JSON lines (- for stdin) instead of the safe findings.")
@click.option("--dry-run", is_flag=True, help="Print a unified diff, and write nothing.")
@click.option(
    "--notify", is_flag=True, help="Run the project's ./notify when memory drift is fixed."
)
def apply(findings: str | None, dry_run: bool, notify: bool, **options: Any) -> int:
    """Write the safe findings, or the given ones.

    Exits 0 when done, 1 if some lines were refused and the rest written, and 2 if nothing could
    be done.
    """
    from meditate.core import api
    from meditate.core.judge.choose import check_name, open_judge

    scope = api.open_scope(**options)
    check_name(scope.settings.judge)
    if findings is None and options["judge"] not in (None, "auto", "rules"):
        open_judge(scope.settings.judge, ProgressLine().downloading, scope.root).close()
        warn("A model's opinion is never safe, so no judge is asked; `review` and `scan` use it.")
    if not dry_run:
        finish_interrupted_write(scope.root)
    if findings is None:
        result = api.write_safe(scope, dry_run=dry_run)
        refusals = [f"{d.path} was left: {reason}" for d, reason in result.refused]
    else:
        result, refusals = _write_given(scope, findings, dry_run)
    for refusal in refusals:
        warn(refusal)
    if result.record and result.record.notice:
        warn(result.record.notice)
    if dry_run:
        _show_diff(result.diff)
        warn(f"{result.summary}\n\nThis was a dry run: nothing was written.")
    else:
        say(str(result.summary))
    if notify and result.notification and not dry_run:
        _notify(scope.root, result.notification)
    return 1 if refusals else 0


def _write_given(scope: Scope, name: str, dry_run: bool) -> tuple[Result, list[str]]:
    from meditate.core import api
    from meditate.core.intake import read_given

    given = read_given(scope, read_findings(name), "stdin" if name == "-" else name)
    for notice in given.notices:
        warn(notice)
    decisions = api.recommended(given.scan, given.findings)
    result = api.write(scope, decisions, known=given.findings, dry_run=dry_run, unattended=True)
    refused = [(n, reason) for d, reason in result.refused for n in given.numbers[d.id]]
    lines = sorted([*given.refused, *refused])
    return result, [f"Line {number} was refused. {reason}" for number, reason in lines]


def _show_diff(diff: str) -> None:
    """A pipe gets the exact text, so that the diff applies."""
    if not sys.stdout.isatty():
        click.echo(diff.encode("utf-8", "surrogateescape"), nl=False)
    elif diff:
        say(diff.replace("\r\n", "\n").removesuffix("\n"))


def _notify(root: Path, message: str) -> None:
    """A failure is reported, and leaves the write in place."""
    import subprocess

    from meditate.core.project import Project

    try:
        command = [str(Project(root).locate("notify")), "-f", message]
        run = subprocess.run(
            command, cwd=root, input=b"", capture_output=True, timeout=_NOTIFY_SECONDS
        )
        said = run.stderr.decode(errors="replace").strip()[-300:]
        failure = f"it exited with {run.returncode}. {said}".strip() if run.returncode else ""
    except subprocess.TimeoutExpired:
        failure = f"it took more than {_NOTIFY_SECONDS} seconds."
    except OSError as error:
        failure = f"{error.strerror}."
    except MeditateError as error:
        failure = str(error)
    if failure:
        warn(f"The write is done, but ./notify failed: {failure} The message is in {message}.")
