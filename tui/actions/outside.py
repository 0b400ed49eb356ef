"""Asking something outside the reviewer: an editor, a shell, a judge."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from meditate.core.assist import investigate
from meditate.core.errors import MeditateError, Refused
from meditate.core.findings.conflict import Conflict
from meditate.core.ledger import Ledger
from meditate.core.programs import find_program
from meditate.core.project import Project
from meditate.core.text import shorten
from meditate.tui.actions.deciding import current
from meditate.tui.threads import in_thread, latest

if TYPE_CHECKING:
    from meditate.tui.screens.review import ReviewScreen

_WINDOWS = sys.platform == "win32"
_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_COLON = ("subl", "zed", "hx", "helix")
_NO_LINE = ("notepad", "open", "xdg-open")


def editor_command(editor: str, file: Path, line: int) -> list[str]:
    """The file's path is absolute, so no name can be taken for an option."""
    try:
        words = [word.strip('"') for word in shlex.split(editor, posix=not _WINDOWS)]
    except ValueError:
        raise Refused(f"The editor “{editor}” has an unclosed quote.") from None
    name = Path(words[0]).stem.casefold()
    if name in _GOTO:
        return [*words, "--goto", f"{file}:{line}"]
    if name in _COLON:
        return [*words, f"{file}:{line}"]
    return [*words, *([] if name in _NO_LINE else [f"+{line}"]), str(file)]


def open_file(screen: ReviewScreen) -> None:
    node = screen.outline.cursor
    leaf = next(node.leaves(), None) if node else None
    if leaf is None:
        raise Refused("There is no file under the cursor.")
    finding, files = screen.review.findings[leaf.id], Project(screen.scope.root)
    if not files.is_file(finding.path):
        raise Refused(f"{finding.path} is not a file that can be opened.")
    editors = (os.environ.get(name, "").strip() for name in ("VISUAL", "EDITOR"))
    editor = next(filter(None, editors), "notepad" if _WINDOWS else "vi")
    _hand_over(screen, editor_command(editor, files.locate(finding.path), finding.line))


def shell(screen: ReviewScreen) -> None:
    program = os.environ.get("COMSPEC" if _WINDOWS else "SHELL") or ("cmd" if _WINDOWS else "sh")
    _hand_over(screen, [program], "A shell in the project. `exit` returns to the review.")


def _hand_over(screen: ReviewScreen, command: Sequence[str], greeting: str = "") -> None:
    root, name = screen.scope.root, command[0]
    program = name if Path(name).is_absolute() else find_program(name.removesuffix(".exe"), root)
    if program is None:
        raise Refused(f"“{name}” was not found; $VISUAL, $EDITOR and $SHELL choose the programs.")
    problem = ""
    # Ctrl+C is meant for the child. A handler, unlike ignoring the signal, is not inherited.
    interrupt = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        with screen.app.suspend():
            try:
                if greeting:
                    print(greeting, flush=True)
                subprocess.run([program, *command[1:]], cwd=root, check=False)
            except OSError as error:
                problem = f"“{name}” cannot be run: {error.strerror}."
    except SuspendNotSupported:
        problem = "This terminal cannot be handed to another program."
    finally:
        signal.signal(signal.SIGINT, interrupt)
    if problem:
        raise Refused(problem)
    screen.detail.forget_evidence()
    screen.run_worker(in_thread(screen.scanner.look_for_changes))


def ask_judge(screen: ReviewScreen) -> None:
    finding, _ = current(screen)
    judge, review = screen.scanner.judge, screen.review
    if not isinstance(finding, Conflict):
        raise Refused("Only a conflict can be investigated.")
    if judge.assistant is None:
        raise Refused("Investigating needs an agent judge: start with --judge claude, for one.")
    job = partial(investigate, finding, judge.assistant, Ledger(review.ledger.stores).view())
    about = f"“{shorten(finding.title, 40)}”"

    async def ask() -> None:
        try:
            found = await in_thread(job)
        except MeditateError as error:
            screen.say(f"{judge.name} could not investigate {about}: {error}", "error")
        else:
            review.investigated(found)
            screen.say(f"{judge.name} on {about}: {found.reason}", "success")
        screen.show()

    screen.say(f"Asking {judge.name} about {about}; you can go on meanwhile.")
    latest(screen, f"investigate {finding.id}", ask)


def download(screen: ReviewScreen) -> None:
    if not screen.scanner.judge.fell_back:
        raise Refused("There is nothing to download.")
    screen.scanner.fetch_models()
    screen.say("Downloading the local judge; you can go on meanwhile.")


ACTIONS: dict[str, Callable[[ReviewScreen], object]] = {
    "open": open_file,
    "shell": shell,
    "investigate": ask_judge,
    "rescan": lambda screen: screen.rescan(),
    "download": download,
}
