"""What `--changed` leaves out."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from meditate.core.errors import MeditateError
from meditate.core.project import Project


def unchanged_since_the_last_write(files: Project, paths: Iterable[str]) -> set[str]:
    from meditate.core.write.history import changes_of, history

    disk = Project(files.root)
    last = next((record for record in history(disk) if not record.undone), None)
    if last is None:
        return set()
    # The files of that write are newer than its record, so their content must tell.
    written = {change.path: change.after for change in changes_of(disk, last)}
    unchanged = set()
    for path in paths:
        with suppress(MeditateError):
            real = disk.canonical(path)
            if real in written:
                same = disk.read(path) == written[real]
            else:
                same = disk.modified(path) <= last.time.timestamp()
            unchanged |= {path} if same else set()
    return unchanged
