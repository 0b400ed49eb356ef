"""After a crash: making the store wholly before or wholly after the interrupted write."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import NamedTuple

from meditate.core.errors import MeditateError
from meditate.core.project import Project
from meditate.core.write import disk, late
from meditate.core.write.entry import Damaged, Entry, Record, load
from meditate.core.write.journal import Journal, Stage
from meditate.core.write.locks import (
    POLL_SECONDS,
    release_citation_locks,
    writer_is_alive,
    writer_lock,
)
from meditate.core.write.rescue import Rescue, sentence
from meditate.core.write.settle import settle
from meditate.core.write.targets import JOURNAL, check_kind, is_direct

READER_WAIT_SECONDS = 3.0


class Recovered(NamedTuple):
    notice: str | None = None
    taken_back: Record | None = None
    """The write, not an undo, that was interrupted and is now as if it had never begun."""


def recovery_pending(project: Project) -> bool:
    """Writes nothing. Waits briefly for a live writer, so that the caller reads a whole store."""
    if not is_direct(project.root, JOURNAL):
        return False
    journal = Journal(project.root)
    deadline = time.monotonic() + READER_WAIT_SECONDS
    try:
        while journal.stage() and time.monotonic() < deadline:
            if not writer_is_alive(journal):
                return journal.stage() is not None and not writer_is_alive(journal)
            time.sleep(POLL_SECONDS)
    except OSError as error:
        raise MeditateError(f"{JOURNAL} cannot be read: {disk.explain(error)}.") from None
    return False


def recover(project: Project) -> str | None:
    """A sentence for the user, if there was anything to recover."""
    if not is_direct(project.root, JOURNAL) or not project.is_dir(JOURNAL):
        return None
    journal = Journal(project.root)
    with writer_lock(journal):
        return recover_locked(journal).notice


def recover_locked(journal: Journal) -> Recovered:
    rescue = Rescue(journal.root, resumed=True)
    clauses: list[str] = []
    taken_back = None
    try:
        journal.drop_draft()
        while stage := journal.stage():
            entry = _load_pending(journal, stage)
            if entry is None:
                clauses.append(f"an unusable record of a write was set aside in {JOURNAL}")
            elif not journal.is_own(entry.seal):
                clauses.append(_adopt(journal, entry, stage))
            else:
                settle(journal, entry, stage, rescue)
                what = "write" if entry.undoes is None else "undo"
                done = stage is Stage.COMMITTED
                clauses.append(f"an interrupted {what} was {'completed' if done else 'taken back'}")
                if not done and entry.undoes is None:
                    taken_back = replace(entry.record, undone=True)
        late.collect(journal, rescue)
    except OSError as error:
        at = f" at {error.filename2 or error.filename}" if error.filename else ""
        reason = f"{disk.explain(error)}{at}"
        raise MeditateError(f"An interrupted write cannot be recovered yet: {reason}.") from None
    return Recovered(sentence(clauses + rescue.clauses()), taken_back)


def _load_pending(journal: Journal, stage: Stage) -> Entry | None:
    file = journal.folder / stage
    try:
        entry = load(file)
        try:
            for path in entry.record.paths:
                check_kind(path)
        except MeditateError:
            raise Damaged(file) from None
    except Damaged:
        disk.replace(file, journal.folder / f"damaged.{stage}")
        return None
    return entry


def _adopt(journal: Journal, entry: Entry, stage: Stage) -> str:
    """A write begun in another checkout changes no file here unless the user asks for an undo."""
    for index, change in enumerate(entry.changes):
        if is_direct(journal.root, change.path):
            for file in entry.scratch(journal.root, index)[1:]:
                if not file.is_symlink() and file.is_file() and disk.read(file) in change[1:]:
                    disk.remove(file)
    release_citation_locks(journal.root, entry)
    found = "a write that was interrupted in another copy of this project was left as it is"
    if stage is Stage.STAGING or (stage is Stage.SWAPPING and entry.undoes is not None):
        journal.drop(stage)
    else:
        journal.file_away(stage, replace(entry, record=replace(entry.record, id=journal.next_id())))
    return f"{found}, and `meditate undo` takes it back" if stage is Stage.SWAPPING else found
