"""The sample project of `meditate demo`."""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from meditate.core.programs import find_program

_SOURCE = Path(__file__).with_name("demo_project")
_ROUTINE_COMMITS = 120  # enough for an early dream's patch to be stale
_LATER_CLAIM = (
    b"- A malformed token raises no exception: the function simply returns False.\n"
    b"  _(uncertain, source: exploration)_\n"
)


def demo_files() -> dict[str, bytes]:
    """By path. A `dot-x` becomes `.x`: hidden files would be left out of the wheel."""
    files = {}
    for source in sorted(_SOURCE.rglob("*")):
        if source.is_file() and "__pycache__" not in source.parts:
            parts = source.relative_to(_SOURCE).parts
            path = "/".join(f".{p[4:]}" if p.startswith("dot-") else p for p in parts)
            files[path] = source.read_bytes()
    return files


def copy_demo(folder: Path) -> None:
    files = demo_files()
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    with suppress(OSError, subprocess.SubprocessError):  # without git there is only no history
        _commit_history(folder, files)


def _commit_history(folder: Path, files: dict[str, bytes]) -> None:
    """A past in which one claim was true until the code changed."""
    code, shadow = "src/auth.py", ".shadow/src/auth.py.md"
    earlier = {
        code: files[code].replace(b"return False", b'raise ValueError("malformed token")'),
        shadow: files[shadow].replace(_LATER_CLAIM, b""),
    }
    commits = [
        _commit("2026-03-01", "Start the project", {}),
        _commit("2026-03-02", "Add the shop and its notes", files | earlier),
        *[_commit("2026-04-01", "Update dependencies", {})] * _ROUTINE_COMMITS,
        _commit("2026-05-18", "Stop raising on malformed tokens", {code: files[code]}),
        _commit("2026-05-20", "Update the shadow", {shadow: files[shadow]}),
    ]
    git = find_program("git", folder)
    if git is None:
        return
    # A hook's GIT_DIR would send all this into the repository that the hook runs in.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for arguments, data in (
        (["init", "--quiet", "--initial-branch=main", "--template="], b""),
        (["fast-import", "--quiet"], b"".join(commits)),
        (["read-tree", "HEAD"], b""),
    ):
        subprocess.run(
            [git, *arguments],
            cwd=folder,
            env=environment,
            input=data,
            capture_output=True,
            check=True,
            timeout=20,
        )


def _commit(day: str, subject: str, files: dict[str, bytes]) -> bytes:
    time = int(datetime.fromisoformat(f"{day}T12:00Z").timestamp())
    head = f"commit refs/heads/main\ncommitter shop-api <> {time} +0000\n"
    changes = (
        f"M 100644 inline {path}\ndata {len(data)}\n".encode() + data + b"\n"
        for path, data in files.items()
    )
    return f"{head}data {len(subject)}\n{subject}\n".encode() + b"".join(changes)
