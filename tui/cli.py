"""The `meditate` command."""

from __future__ import annotations

import gc
import io
import os
import signal
import sys

import click

from meditate.core.errors import MeditateError
from meditate.tui.commands.apply import apply
from meditate.tui.commands.history import history, undo
from meditate.tui.commands.output import warn
from meditate.tui.commands.review import demo, review
from meditate.tui.commands.scan import scan
from meditate.tui.commands.setup import completion, skill

_INTERRUPTED = 130


class _ReviewByDefault(click.Group):
    """`meditate [PATH]` is `meditate review [PATH]`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = (*self.commands, *ctx.help_option_names, "--version")
        if not ctx.resilient_parsing and (not args or args[0] not in known):
            args = ["review", *args]
        return super().parse_args(ctx, args)


@click.group(
    "meditate",
    cls=_ReviewByDefault,
    commands=[review, demo, scan, apply, undo, history, skill, completion],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="meditate-review", message="meditate %(version)s")
def cli() -> None:
    """Find duplicates, contradictions and drift in the markdown memory of coding agents.

    Without a command it opens the reviewer. PATH is a project, a store's folder or one markdown
    file; by default the nearest folder upwards that holds a store.
    """


def run(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit code."""
    try:
        return int(cli.main(arguments, "meditate", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except click.Abort:
        return _INTERRUPTED
    except MeditateError as error:
        warn(str(error))
    except MemoryError:
        warn("There is not enough memory for this store; nothing was written.")
    except OSError as error:
        warn(f"{error.filename or 'The output'} cannot be used: {error.strerror or error}.")
    return 2


def main() -> None:
    gc.set_threshold(50_000)  # parsing makes many small objects and hardly any cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 on every platform; a terminal keeps its own encoding.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    for name in ("SIGTERM", "SIGHUP"):
        # Leave by an exception, as Ctrl+C does, so that a judge's child processes are ended.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))
    code = run()
    try:
        sys.stdout.flush()
    except OSError:  # the reader has gone, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(code)
