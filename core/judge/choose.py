"""From a judge's name to a judge."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from meditate.core.errors import JudgeError
from meditate.core.judge.judge import Judge

NAMES = ("auto", "rules", "local", "claude", "codex", "copilot", "llm", "openai")


def check_name(name: str) -> None:
    if name not in NAMES and not name.startswith("llm:"):
        raise JudgeError(f"There is no judge “{name}”; choose from {', '.join(NAMES)}.")


def open_judge(
    name: str,
    progress: Callable[[int, int], None] = lambda done, total: None,
    project: Path | None = None,
) -> Judge:
    """Naming `local` downloads its models if need be; `progress` gets the bytes done and in all."""
    if name == "rules":
        return Judge()
    if name in ("auto", "local"):
        return _local(name == "local", progress)
    check_name(name)
    from meditate.core.judge.agents import open_agent

    agent = open_agent(name, project)
    return Judge(name, comparer=agent, assistant=agent, notices=[agent.disclosure])


def _local(download: bool, progress: Callable[[int, int], None]) -> Judge:
    from meditate.core.judge.local import models

    if not models.is_downloaded():
        if not download:
            notice = (
                "The local models are not downloaded, so only the rules judge, and they miss "
                "duplicates and conflicts in different words. "
                f"`--judge local` downloads them (about {models.DOWNLOAD_MB} MB, once)."
            )
            return Judge(notices=[notice], fell_back=True)
        models.download(progress)
    from meditate.core.judge.local.comparer import LocalComparer
    from meditate.core.judge.local.embedder import LocalEmbedder

    return Judge("local", LocalEmbedder(), LocalComparer())
