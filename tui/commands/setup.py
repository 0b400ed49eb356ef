"""`meditate skill` and `meditate completion`: texts that set up other programs."""

from __future__ import annotations

from pathlib import Path

import click


@click.command()
def skill() -> int:
    """Print the instructions that let a coding agent use meditate."""
    click.echo((Path(__file__).parents[1] / "skill.md").read_text(encoding="utf-8"), nl=False)
    return 0


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> int:
    """Print a shell's completion script."""
    from click.shell_completion import shell_complete

    command = context.find_root().command
    return shell_complete(command, {}, "meditate", "_MEDITATE_COMPLETE", f"{shell}_source")
