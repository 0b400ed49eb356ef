"""Read-only questions to git, safe to ask of a repository that someone else configured.

Only commands that read stored objects are used. Git never looks at the working files, which is
where filters and the file system monitor would run; they are compared with HEAD here instead.
"""

from __future__ import annotations

import os
import re
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import SequenceMatcher
from functools import cached_property
from pathlib import Path

from meditate.core.errors import Unreadable
from meditate.core.programs import child_environment, find_program
from meditate.core.project import MAX_FILE_BYTES, Project

TIMEOUT_SECONDS = 15.0

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    f"mailmap.file={os.devnull}",
    "safe.bareRepository=explicit",
    "fetch.bundleURI=",
)
_VARIABLES = {
    "GIT_NO_LAZY_FETCH": "1",
    # For a git too old for the line above. The underscore keeps an alias from taking the name.
    "GIT_ALLOW_PROTOCOL": "no_protocol",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
}
# Inside a hook these are set, and would point at the hook's repository instead of the project's.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")
_REVISION = re.compile(r"(?!.*\.\.)\w[\w./-]{0,200}", re.ASCII)
_BLAMED = re.compile(r"^([0-9a-f]{40,64}) \d+ \d+ \d+\nauthor .*\n((?:[^\t\n].*\n)*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    date: datetime
    """When it was authored, in UTC."""
    subject: str


class Git:
    """Paths are POSIX and relative to the root, which may be a subfolder of the repository."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._behind: dict[str, int | None] = {}

    @cached_property
    def available(self) -> bool:
        """Whether git is installed and the root is inside a repository."""
        return self._run("rev-parse", "--is-inside-work-tree").strip() == "true"

    def commits_behind(self, commit: str) -> int | None:
        """How many commits HEAD has that this one lacks; None if git cannot tell."""
        if commit not in self._behind:
            count = ""
            if _REVISION.fullmatch(commit) and self.available:
                count = self._run("rev-list", "--count", f"{commit}^{{commit}}..HEAD", "--").strip()
            self._behind[commit] = int(count) if count.isdecimal() else None
        return self._behind[commit]

    def file_at(self, commit: str, path: str) -> str | None:
        """The file's text in that commit; None if it is absent, binary or too large."""
        if not (_REVISION.fullmatch(commit) and _stays_inside(path) and self.available):
            return None
        name = f"{commit}:./{path}"
        size = self._run("cat-file", "-s", name).strip()
        if not size.isdecimal() or int(size) > MAX_FILE_BYTES:
            return None
        if int(size) == 0:
            return ""
        text = self._run("cat-file", "blob", name)
        return text if text and "\0" not in text else None

    def written(self, path: str, first_line: int, last_line: int) -> Commit | None:
        """When those working lines were last written; None if uncommitted or unknown."""
        numbers = self._committed_lines(path, first_line, last_line)
        if not numbers:
            return None
        ranges = [f"-L{number},{number}" for number in numbers]
        if numbers[-1] - numbers[0] == len(numbers) - 1:
            ranges = [f"-L{numbers[0]},{numbers[-1]}"]
        options = ("--porcelain", "--no-textconv", "--no-ignore-revs-file", "--encoding=UTF-8")
        blame = self._run("blame", *options, *ranges, "HEAD", "--", f"./{path}")
        commits = [_blamed_commit(*found) for found in _BLAMED.findall(blame)]
        newest = self.in_order([commit for commit in commits if commit])[-1:]
        return newest[0] if newest and not self._is_shallow_edge(newest[0]) else None

    def in_order(self, commits: list[Commit]) -> list[Commit]:
        """Distinct commits, oldest first: by ancestry, since a rebase shuffles dates."""
        distinct = list(dict.fromkeys(commits))
        if len(distinct) < 2:
            return distinct
        return sorted(distinct, key=lambda one: (-(self.commits_behind(one.id) or 0), one.date))

    def _committed_lines(self, path: str, first_line: int, last_line: int) -> list[int]:
        """The numbers that those working lines have in HEAD; empty if any of them is new."""
        committed = self.file_at("HEAD", path)
        if committed is None:
            return []
        try:
            content = Project(self.root).read(path) or b""
        except Unreadable:
            return []
        old, new = _lines(committed), _lines(content.decode("utf-8-sig", "replace"))
        if not 1 <= first_line <= last_line <= len(new):
            return []
        wanted = range(first_line - 1, last_line)
        if old[:last_line] == new[:last_line]:
            return [index + 1 for index in wanted]
        numbers = [
            block.a + index - block.b + 1
            for block in SequenceMatcher(None, old, new).get_matching_blocks()
            for index in range(max(block.b, wanted.start), min(block.b + block.size, wanted.stop))
        ]
        return numbers if len(numbers) == len(wanted) else []

    def _is_shallow_edge(self, commit: Commit) -> bool:
        """A shallow clone blames its oldest commit for everything written before it."""
        if self._run("rev-parse", "--is-shallow-repository").strip() != "true":
            return False
        return len(self._run("rev-list", "--parents", "-1", commit.id, "--").split()) < 2

    @cached_property
    def _program(self) -> str | None:
        return find_program("git", self.root)

    def _run(self, *arguments: str) -> str:
        """What git printed; empty if it failed or took too long."""
        if self._program is None:
            return ""
        environment = child_environment(self.root) | _VARIABLES
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                [self._program, "--no-pager", *settings, *arguments],
                cwd=self.root,
                env={name: value for name, value in environment.items() if name not in _INHERITED},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=TIMEOUT_SECONDS,
                check=True,
            )
        except (OSError, ValueError, subprocess.SubprocessError):
            return ""
        return done.stdout.decode("utf-8-sig", "replace")


def _stays_inside(path: str) -> bool:
    parts = re.split(r"[/\\]", path)
    return "" not in parts and ".." not in parts


def _lines(text: str) -> list[str]:
    """Lines as git counts them, whichever ending the checkout gave them."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _blamed_commit(commit_id: str, header: str) -> Commit | None:
    fields = dict(line.partition(" ")[::2] for line in header.split("\n"))
    try:
        date = datetime.fromtimestamp(int(fields["author-time"]), UTC)
    except (KeyError, ValueError, OverflowError, OSError):
        return None
    return Commit(commit_id, date, fields.get("summary", ""))
