"""Changing many files as one: all of them, or none."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from meditate.core.errors import ChangedMeanwhile, MeditateError
from meditate.core.project import MAX_FILE_BYTES, Project
from meditate.core.workspace import FileChange
from meditate.core.write import disk
from meditate.core.write.entry import Damaged, Entry, Record, load
from meditate.core.write.journal import Journal, Stage
from meditate.core.write.locks import take_citation_lock, writer_lock
from meditate.core.write.recovery import recover_locked
from meditate.core.write.rescue import Rescue, sentence
from meditate.core.write.settle import settle
from meditate.core.write.targets import (
    JOURNAL,
    LOCK_SUFFIX,
    check_kind,
    direct_among,
    folders_above,
)


@contextmanager
def exclusive(project: Project) -> Iterator[str | None]:
    """Be the project's only meditate writer. Yields a sentence if something was recovered."""
    journal = Journal(project.root)
    with writer_lock(journal):
        yield recover_locked(journal).notice


def commit(
    project: Project, changes: Sequence[FileChange], label: str, locks: Sequence[str] = ()
) -> Record:
    """Write the changes, inside `exclusive`. With none, the record's id is 0 and it is not kept."""
    files = Project(project.root)  # afresh: the caller's may remember links that have changed
    locked = [lock.removesuffix(LOCK_SUFFIX) for lock in locks]
    direct = direct_among(project.root, {*locked, *(change.path for change in changes)})

    def followed(path: str) -> str:
        return path if path in direct else files.canonical(path)

    real = [FileChange(followed(path), old, new) for path, old, new in changes if old != new]
    if not real:
        return Record(0, datetime.now(UTC), label, ())
    locks = [followed(path) + LOCK_SUFFIX for path in locked]
    journal = Journal(project.root)
    with writer_lock(journal):
        return transact(journal, real, label, locks)


def transact(
    journal: Journal,
    changes: Sequence[FileChange],
    label: str,
    locks: Sequence[str],
    undoing: Entry | None = None,
) -> Record:
    if journal.stage():
        recover_locked(journal)
    for past in journal.past()[:1]:
        with suppress(Damaged):
            load(past.file, contents=False)  # refuses a journal of a newer format
    writer = _Writer(journal)
    try:
        entry = writer.plan(changes, label, locks, undoing)
    except OSError as error:
        raise writer.explained(error) from None
    failure: BaseException | None = None
    try:
        writer.write(entry)
    except BaseException as error:
        failure = writer.explained(error) if isinstance(error, OSError) else error
    return _conclude(journal, replace(entry, locks=tuple(writer.locks)), failure)


def _conclude(journal: Journal, entry: Entry, failure: BaseException | None) -> Record:
    rescue = Rescue(journal.root, resumed=False)
    stage = journal.stage()
    unfinished = []
    try:
        if stage:
            settle(journal, entry, stage, rescue)
        else:
            journal.drop_draft()
    except OSError as error:
        unfinished = [f"the next write or undo will finish tidying up ({disk.explain(error)})"]
    notice = sentence(rescue.clauses() + unfinished)
    if failure is None or (stage is Stage.COMMITTED and isinstance(failure, MeditateError)):
        return replace(entry.record, notice=notice)
    if isinstance(failure, MeditateError) and (rescue.saved or unfinished):
        # Not ChangedMeanwhile: its callers try again without a word.
        raise MeditateError(f"{failure} {notice}")
    raise failure


class _Writer:
    """The steps up to the commit point. It remembers the file at hand, to name it in an error."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.root = journal.root
        self.locks: list[str] = []
        self.at = JOURNAL

    def explained(self, error: OSError) -> MeditateError:
        return MeditateError(f"{self.at} cannot be written: {disk.explain(error)}.")

    def plan(
        self, changes: Sequence[FileChange], label: str, locks: Sequence[str], undoing: Entry | None
    ) -> Entry:
        paths = tuple(change.path for change in changes)
        if len(set(paths)) < len(paths):
            twice = next(path for path in paths if paths.count(path) > 1)
            raise MeditateError(f"{twice} would be written twice in one write.")
        earlier = dict(zip(undoing.record.paths, undoing.modes, strict=True)) if undoing else {}
        modes = tuple(self._check(change, earlier) for change in changes)
        above = {f for c in changes if c.before is None for f in folders_above(c.path)}
        emptied = {f for c in changes if c.after is None for f in folders_above(c.path)}
        self.at = JOURNAL
        return Entry(
            Record(self.journal.next_id(), datetime.now(UTC), label, paths),
            token=os.urandom(4).hex(),
            seal=self.journal.ensure_seal(),
            pid=os.getpid(),
            modes=modes,
            changes=tuple(changes),
            locks=tuple(sorted(set(locks))),
            made_folders=tuple(sorted(f for f in above if not disk.exists(self.root / f))),
            emptied_folders=tuple(sorted(emptied & set(undoing.made_folders))) if undoing else (),
            undoes=undoing.record.id if undoing else None,
        )

    def write(self, entry: Entry) -> None:
        self.journal.begin(entry)
        for self.at in entry.made_folders:
            disk.make_folder(self.root / self.at)
        for self.at in entry.locks:
            self.locks.append(self.at)
            if not take_citation_lock(self.root, self.at):
                self.locks.pop()
                raise MeditateError(
                    f"{self.at} is held by another writer; if none is running, delete it."
                )
        scratches = [entry.scratch(self.root, index) for index in range(len(entry.changes))]
        files = list(zip(entry.changes, scratches, strict=True))
        folders = {scratch.target.parent for scratch in scratches}
        folders |= {(self.root / folder).parent for folder in entry.made_folders}

        for ((self.at, _, after), scratch), mode in zip(files, entry.modes, strict=True):
            if after is not None:
                disk.create_like(scratch.new, after, scratch.target, mode)
        disk.sync_files(scratch.new for change, scratch in files if change.after is not None)
        disk.sync_folders(folders)
        for change, scratch in files:
            self._verify(change, scratch.target)
        self.at = JOURNAL
        self.journal.advance(Stage.STAGING, Stage.SWAPPING)

        for (self.at, before, after), (target, new, old, _, _) in files:
            try:
                if after is None:
                    disk.replace(target, old)
                elif before is None:
                    disk.place_new(new, target)
                else:
                    disk.swap(new, target, old)
            except (FileNotFoundError, FileExistsError):
                raise _changed(self.at) from None
        disk.sync_folders(folders)
        for change, scratch in files:
            self._verify(change, scratch.old)
        self.at = JOURNAL
        self.journal.advance(Stage.SWAPPING, Stage.COMMITTED)

    def _check(self, change: FileChange, earlier: Mapping[str, int | None]) -> int | None:
        """The mode that the file has, or had before it was deleted."""
        self.at, target = change.path, self.root / change.path
        check_kind(change.path)
        if max(len(change.before or b""), len(change.after or b"")) > MAX_FILE_BYTES:
            raise MeditateError(f"{change.path} would be past the limit of 8 MiB.")
        if disk.read(target) != change.before:
            raise _changed(change.path)
        found = disk.status(target)
        if found is None:
            return earlier.get(change.path)
        if not (found.st_mode & 0o222 and os.access(target, os.W_OK)):
            raise MeditateError(f"{change.path} is read-only, so nothing was written.")
        return stat.S_IMODE(found.st_mode)

    def _verify(self, change: FileChange, file: Path) -> None:
        """What was appended since the first check is carried over later; any other edit stops."""
        self.at, before, after = change
        found = disk.read(file)
        if before is None or after is None or found is None:
            if found != before:
                raise _changed(change.path)
        elif not found.startswith(before):
            raise _changed(change.path)


def _changed(path: str) -> ChangedMeanwhile:
    return ChangedMeanwhile(f"{path} was changed by something else, so nothing was written.")
