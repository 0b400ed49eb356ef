"""Language models that the user already has."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from meditate.core.errors import JudgeError
from meditate.core.judge.agents.judge import AgentJudge

if TYPE_CHECKING:
    from meditate.core.judge.agents.channel import Channel

__all__ = ["NAMES", "AgentJudge", "open_agent"]

NAMES = ("claude", "codex", "copilot", "llm", "openai")


def open_agent(name: str, project: Path | None = None) -> AgentJudge:
    """The named judge, which has sent nothing yet. Raises JudgeError if it cannot start.

    Its command is never taken from the project, which by default is the current folder.
    """
    channel: Channel
    if name == "openai":
        from meditate.core.judge.agents.openai import OpenAIChannel

        channel = OpenAIChannel()
    elif name in NAMES or name.startswith("llm:"):
        from meditate.core.judge.agents.commands import open_command

        channel = open_command(name, project or Path.cwd())
    else:
        raise JudgeError(f"There is no agent judge called {name!r}: use {', '.join(NAMES)}.")
    return AgentJudge(channel)
