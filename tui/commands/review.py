"""`meditate review` and `meditate demo`."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import click

from meditate.core.errors import MeditateError
from meditate.tui.commands.options import (
    findings_option,
    finish_interrupted_write,
    on_a_terminal,
    read_findings,
    scan_options,
)
from meditate.tui.commands.output import say


@click.command()
@scan_options
@findings_option("Review these JSON lines, which an agent wrote, instead of scanning.")
@click.option("--escalated", is_flag=True, help="Show only the conflicts that were escalated.")
def review(findings: str | None, escalated: bool, **options: Any) -> int:
    """Go through the findings, one key each (the default)."""
    return _review(options, findings, escalated=escalated)


@click.command()
@click.option("--judge", metavar="NAME", help="As for `review`.")
@click.option(
    "--to", "folder", type=click.Path(), help="Only copy the project to this new folder, to keep."
)
def demo(judge: str | None, folder: str | None) -> int:
    """Try the reviewer on a throwaway sample project."""
    from meditate.tui.demo import copy_demo

    if folder:
        if Path(folder).exists():
            raise MeditateError(f"{folder} exists already.")
        copy_demo(Path(folder))
        say(f"The sample project is in {folder}.")
        return 0
    _require_terminal()
    with tempfile.TemporaryDirectory(prefix="meditate-", ignore_cleanup_errors=True) as parent:
        copy_demo(Path(parent, "shop-api"))
        return _review({"path": Path(parent, "shop-api"), "judge": judge}, throwaway=True)


def _review(options: dict[str, Any], findings: str | None = None, **mode: bool) -> int:
    from meditate.core import api
    from meditate.core.judge.choose import check_name

    scope = api.open_scope(**options)
    check_name(scope.settings.judge)
    _require_terminal()
    data = None if findings is None else read_findings(findings)
    finish_interrupted_write(scope.root)

    from meditate.tui.app import run_review

    return run_review(scope, findings=data, **mode)


def _require_terminal() -> None:
    if not on_a_terminal():
        raise MeditateError("The reviewer needs a terminal; `meditate scan` reports without one.")
