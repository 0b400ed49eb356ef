"""Finding the user's programs without ever picking one that came with the project."""

import os
import sys
from pathlib import Path


def trusted_folders(project: Path) -> list[str]:
    """The folders on PATH, less the relative ones and those inside the project."""
    project = project.resolve()
    # Whoever keeps memory in their home folder still means the programs installed under it.
    holds_home = Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(project)  # noqa: PTH111
    return [
        folder
        for folder in os.get_exec_path()
        if Path(folder).is_absolute()
        and (holds_home or not Path(os.path.realpath(folder)).is_relative_to(project))
    ]


def find_program(name: str, project: Path) -> str | None:
    """Like `shutil.which`, which on Windows would look in the current folder first."""
    suffixes = (".exe", ".com", ".cmd", ".bat") if sys.platform == "win32" else ("",)
    for folder in trusted_folders(project):
        for suffix in suffixes:
            candidate = Path(folder, name + suffix)
            if os.access(candidate, os.X_OK) and candidate.is_file():
                return str(candidate)
    return None


def child_environment(project: Path) -> dict[str, str]:
    """This process's environment, such that a child finds no program in the project either."""
    return {
        **os.environ,
        "PATH": os.pathsep.join(trusted_folders(project)),
        "NoDefaultCurrentDirectoryInExePath": "1",
    }
