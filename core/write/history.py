"""Past writes: listing them, and taking them back."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from meditate.core.errors import MeditateError, Unreadable
from meditate.core.project import Project
from meditate.core.workspace import FileChange
from meditate.core.write import disk
from meditate.core.write.entry import Damaged, Entry, Record, load
from meditate.core.write.journal import MAX_RECORDS, Journal, Past
from meditate.core.write.locks import writer_lock
from meditate.core.write.recovery import recover_locked
from meditate.core.write.targets import JOURNAL, check_kind, direct_among
from meditate.core.write.transaction import transact

__all__ = ["Record", "changed_since_last_write", "changes_of", "history", "undo"]


def history(project: Project) -> list[Record]:
    """Newest first. A damaged record is left out."""
    records = []
    for past in _past(Journal(project.root))[:MAX_RECORDS]:
        with suppress(Damaged):
            records.append(_load(past, contents=False).record)
    return records


def changes_of(project: Project, record: Record) -> list[FileChange]:
    return list(_load(_find(Journal(project.root), record.id)).changes)


def changed_since_last_write(project: Project) -> Callable[[str], bool]:
    """Tells whether someone else has modified a file since then. With no write, all are new."""
    last = next((record for record in history(project) if not record.undone), None)
    if last is None:
        return lambda path: True
    since = last.time.timestamp()
    written: dict[str, bytes | None] = {}
    with suppress(Damaged):
        written = {change.path: change.after for change in changes_of(project, last)}

    def is_changed(path: str) -> bool:
        with suppress(Unreadable):
            if (real := project.canonical(path)) in written:
                return project.read(path) != written[real]
        return project.modified(path) > since

    return is_changed


def undo(project: Project, id: int | None = None) -> Record:
    """Take back that write, or else the last one that still stands, and return its record."""
    journal = Journal(project.root)
    if not project.is_dir(JOURNAL):
        _find(journal, id)
    with writer_lock(journal):
        notice, taken_back = recover_locked(journal)
        if taken_back and id is None:
            return replace(taken_back, notice=notice)  # that was the last write
        try:
            record = _undo(journal, _find(journal, id))
        except MeditateError as error:
            raise MeditateError(f"{notice} {error}" if notice else str(error)) from None
    return replace(record, notice=" ".join(filter(None, (notice, record.notice))) or None)


def _undo(journal: Journal, past: Past) -> Record:
    if past.undone:
        raise MeditateError(f"Write {past.id} is already undone.")
    entry = _load(past)
    foreign = not journal.is_own(entry.seal)
    if foreign:
        entry = replace(entry, modes=tuple(mode and mode & 0o666 | 0o600 for mode in entry.modes))
    for path in entry.record.paths:
        check_kind(path, foreign=foreign)
    named = {*entry.record.paths, *entry.locks}
    if astray := named - direct_among(journal.root, named):
        path = min(astray)
        raise MeditateError(f"{path} is a link or outside the project, so nothing was undone.")
    files = Project(journal.root)
    changes = []
    for path, before, after in entry.changes:
        now = files.read(path)
        if now not in (before, after):
            raise MeditateError(f"{path} has changed since write {past.id}, so nothing was undone.")
        if now != before:
            changes.append(FileChange(path, after, before))
    notice = None
    try:
        if changes:
            notice = transact(journal, changes, f"undo {past.id}", entry.locks, entry).notice
        else:
            journal.mark_undone(past.id)
    except OSError as error:
        raise MeditateError(f"{JOURNAL} cannot be written: {disk.explain(error)}.") from None
    return replace(entry.record, undone=True, notice=notice)


def _past(journal: Journal) -> list[Past]:
    try:
        return journal.past()
    except OSError as error:
        raise MeditateError(f"{JOURNAL} cannot be read: {disk.explain(error)}.") from None


def _find(journal: Journal, id: int | None) -> Past:
    for past in _past(journal):
        if past.id == id or (id is None and not past.undone):
            return past
    raise MeditateError(
        "There is no write to undo." if id is None else f"The history holds no write {id}."
    )


def _load(past: Past, *, contents: bool = True) -> Entry:
    entry = load(past.file, contents=contents)
    return replace(entry, record=replace(entry.record, id=past.id, undone=past.undone))
