"""When two claims were written, and what happened to their code: the older was often true once."""

from collections.abc import Sequence
from itertools import pairwise

from meditate.core.evidence.code import load_code
from meditate.core.evidence.symbols import find_symbol, unix_newlines
from meditate.core.git import Commit, Git

MAX_SUBJECT = 60


def claim_history(
    git: Git,
    claims: Sequence[tuple[str, str, int, int]],
    source_path: str = "",
    symbol: str = "",
) -> list[str]:
    """Plain sentences about claims given as (label, path, first line, last line)."""
    if not git.available:
        return ["There is no git repository here, or no git, so the claims have no dates."]
    written = {label: git.written(path, first, last) for label, path, first, last in claims}
    sentences = [_when(label, commit) for label, commit in written.items()]
    if source_path:
        sentences += _changes(git, written, source_path, symbol)
    return sentences


def _when(label: str, commit: Commit | None) -> str:
    if commit is None:
        return f"{label} has no date: it is not committed, or is older than this clone's history."
    subject = "".join(letter if letter.isprintable() else " " for letter in commit.subject)
    if len(subject) > MAX_SUBJECT:
        subject = subject[: MAX_SUBJECT - 1] + "…"
    return f"{label} was written on {commit.date:%Y-%m-%d} in {commit.id[:7]} ({subject})."


def _changes(git: Git, written: dict[str, Commit | None], path: str, symbol: str) -> list[str]:
    commits = git.in_order([commit for commit in written.values() if commit])
    if not commits:
        return []
    name = symbol or path
    labels = [
        " and ".join(label for label in written if written[label] == commit) for commit in commits
    ]
    versions = [_version(path, git.file_at(commit.id, path), symbol) for commit in commits]
    sentences = [
        f"{name} was not in {path if symbol else 'the repository'} at the time of {label}."
        for label, version in zip(labels, versions, strict=True)
        if version is None
    ]
    for (older, before), (newer, after) in pairwise(zip(labels, versions, strict=True)):
        if before is None or after is None:
            continue
        if before == after:
            sentences.append(f"{name} did not change between {older} and {newer}.")
        else:
            sentences.append(
                f"{name} changed between {older} and {newer}, so {older} may have been true once."
            )
    if versions[-1] is not None:
        today = _version(path, load_code(git.root, path).source or None, symbol)
        if today is None:
            sentences.append(f"{name} has gone since {labels[-1]}.")
        else:
            verb = "has not changed" if today == versions[-1] else "has changed"
            sentences.append(f"{name} {verb} since {labels[-1]}.")
    return sentences


def _version(path: str, source: str | None, symbol: str) -> list[str] | None:
    """The symbol's lines, or the file's, without blank ones; None if it is not there."""
    if source is None:
        return None
    lines = unix_newlines(source).split("\n")
    spans = find_symbol(path, source, symbol) if symbol else [(1, len(lines))]
    chosen = (line.rstrip() for first, last in spans for line in lines[first - 1 : last])
    return [line for line in chosen if line] if spans else None
