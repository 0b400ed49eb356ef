"""The arguments that several commands share."""

from __future__ import annotations

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from meditate.core.errors import MeditateError
from meditate.core.judge.choose import NAMES
from meditate.tui.commands.output import warn

Command = TypeVar("Command", bound=Callable[..., Any])

_MAX_FINDINGS_BYTES = 64 * 1024 * 1024

path_argument = click.argument("path", required=False, type=click.Path(readable=False))


def scan_options(command: Command) -> Command:
    """They reach the command as the keyword arguments of `api.open_scope`."""
    for option in (
        click.option(
            "--strict", is_flag=True, help="Memory: any two blocks in a section are drift."
        ),
        click.option("--changed", is_flag=True, help="Only files changed since the last update."),
        click.option(
            "--section", default="", metavar="HEADING", help="Only headings that hold this."
        ),
        click.option(
            "--store", type=click.Choice(["shadow", "memory", "lessons"]), help="One store."
        ),
        click.option(
            "--judge",
            metavar="NAME",
            shell_complete=lambda _, __, typed: [n for n in NAMES if n.startswith(typed)],
            help="auto (default), rules, local, claude, codex, copilot, llm[:MODEL] or openai.",
        ),
        path_argument,
    ):
        command = option(command)
    return command


def findings_option(help: str) -> Callable[[Command], Command]:
    return click.option("--findings", type=click.Path(allow_dash=True, readable=False), help=help)


def read_findings(name: str) -> bytes:
    try:
        with click.open_file(name, "rb") as file:
            data: bytes = file.read(_MAX_FINDINGS_BYTES + 1)
    except OSError as error:
        raise MeditateError(f"{name} cannot be read: {error.strerror}.") from None
    if len(data) > _MAX_FINDINGS_BYTES:
        raise MeditateError(f"{name} is larger than the limit of 64 MiB.")
    return data


def finish_interrupted_write(root: Path) -> None:
    from meditate.core.project import Project
    from meditate.core.write.recovery import recover

    if recovered := recover(Project(root)):
        warn(recovered)


def on_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
