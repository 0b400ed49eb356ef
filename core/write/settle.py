"""Bringing a write to its end from whatever stage it reached. Every step can be repeated."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from meditate.core.workspace import FileChange
from meditate.core.write import disk, late
from meditate.core.write.entry import Entry, Scratch
from meditate.core.write.journal import Journal, Stage
from meditate.core.write.locks import release_citation_locks
from meditate.core.write.rescue import Rescue
from meditate.core.write.targets import direct_among, is_direct

GRACE_SECONDS = 0.02
"""For an agent that opened a file just before it was replaced, and is about to write."""


def settle(journal: Journal, entry: Entry, stage: Stage, rescue: Rescue) -> None:
    """Finish a committed write; take back any other."""
    root = journal.root
    direct = direct_among(root, entry.record.paths)
    files = []
    for index, change in enumerate(entry.changes):
        if change.path in direct and not (root / change.path).is_dir():
            files.append((change, entry.scratch(root, index), entry.modes[index]))
        elif stage is Stage.SWAPPING and change.before is not None:
            rescue.save(change.path, change.before)
    if stage is Stage.SWAPPING:
        for change, scratch, mode in files:
            _put_back(change, scratch, mode, rescue)
        disk.sync_folders(scratch.target.parent for _, scratch, _ in files)
        journal.advance(Stage.SWAPPING, stage := Stage.STAGING)
    committed = stage is Stage.COMMITTED

    time.sleep(GRACE_SECONDS)
    replaced = []
    for (path, before, after), scratch, _ in files:
        file = scratch.old if committed else scratch.out
        expected, current = (before, after) if committed else (after, before)
        if (found := disk.read(file)) is None:
            continue
        if not committed and disk.exists(scratch.new) and not disk.same_file(scratch.new, file):
            # The replacement never took its place. What did may have been begun from nothing.
            expected = before if before and found.startswith(before) else None
        rescue.carry(path, found, expected, current, scratch.spare)
        replaced.append(late.Replaced(path, file, len(found)))
    late.keep(journal, replaced)
    disk.remove_all(file for _, s, _ in files for file in (s.out, s.old, s.spare))
    disk.remove_all(scratch.new for _, scratch, _ in files)  # last: it says how to read `out`
    release_citation_locks(root, entry)
    _remove_folders(root, entry.emptied_folders if committed else entry.made_folders)
    if committed:
        journal.file_away(stage, entry)
        with suppress(OSError):  # the next write tries again
            journal.prune()
    else:
        journal.drop(stage)


def _put_back(change: FileChange, scratch: Scratch, mode: int | None, rescue: Rescue) -> None:
    """Return the original to its place, leaving what stood there as `out`."""
    target, new, old, out, spare = scratch
    if change.before is None:
        placed = not disk.exists(new) or disk.same_file(new, target)
        # Linked into place just before the crash, and since saved over by an editor.
        placed = placed or bool(change.after and change.after in (disk.read(target) or b""))
        if placed and disk.exists(target) and not disk.exists(out):
            disk.replace(target, out)
        return
    if disk.same_file(old, target):
        return
    if disk.same_file(out, target):
        disk.remove(out)
    source = old
    if not disk.exists(old):
        if disk.exists(new) or not _needs_journal_copy(change, scratch):
            return
        source = spare
        for folder in reversed(target.parents):
            if not folder.is_dir():
                disk.make_folder(folder)
        disk.create_like(spare, change.before, target, mode)
        disk.sync_files([spare])
    if not disk.exists(target):
        disk.place_new(source, target)
    elif not disk.exists(out):
        disk.swap(source, target, out)
    else:  # made anew while an earlier recovery had the name free
        rescue.save(change.path, disk.read(target) or b"")
        disk.replace(source, target)


def _needs_journal_copy(change: FileChange, scratch: Scratch) -> bool:
    """With the scratch files gone, as after `git clean`, only the content can tell."""
    now = disk.read(scratch.target)
    if now is None:
        return True
    if change.after is None or disk.exists(scratch.out):
        return False
    versions = sorted((change.before or b"", change.after), key=len, reverse=True)
    return next((data for data in versions if now.startswith(data)), None) != change.before


def _remove_folders(root: Path, folders: tuple[str, ...]) -> None:
    for folder in sorted(folders, reverse=True):
        if is_direct(root, folder):
            disk.remove_if_empty(root / folder)
