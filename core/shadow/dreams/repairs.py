"""Mending the dream index. No report is ever touched."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

from meditate.core.errors import Refused
from meditate.core.scope import Scope
from meditate.core.shadow.dreams.archive import Archive
from meditate.core.shadow.dreams.rows import Change, Fault, faults
from meditate.core.shadow.dreams.table import FOLDER, INDEX, Table
from meditate.core.textfile import Splice
from meditate.core.workspace import Workspace

if TYPE_CHECKING:
    from meditate.core.edits import Edits

BACKUP = f"{INDEX}.bak"


def repair_dreams(work: Workspace, scope: Scope, edits: Edits) -> None:
    asked = {r for r in edits.repairs if r.name.startswith("dream-") or r.name == Change.NOTE}
    if not asked:
        return
    with edits.attempt(*asked):
        archive = Archive(work, scope.settings.max_patch_commits)
        if archive.error:
            raise archive.error
        found = faults(archive, {repair.options[0] for repair in asked if repair.options})
        due = [fault for fault in found if fault.change and fault.repair in asked]
        for repair in asked - {fault.repair for fault in due}:
            edits.refuse(repair, "It is stale: the dream archive has changed since the scan.")
        if due:
            _back_up(work)
            work.save(archive.table.file.edited(_splices(archive.table, due)))


def _back_up(work: Workspace) -> None:
    if work.canonical(INDEX).endswith("/report.md"):
        raise Refused(f"{INDEX} is a link to a report, and no report is ever changed.")
    if work.canonical(BACKUP) != f"{work.canonical(FOLDER)}/_index.md.bak":
        raise Refused(f"{BACKUP} is a link, so a backup would overwrite another file.")
    # As it is on disk, however many rounds of repairs one write has.
    if (original := work.original(INDEX)) is not None:
        work.write(BACKUP, original)


def _splices(table: Table, due: list[Fault]) -> list[Splice]:
    by_row: dict[int, list[Fault]] = defaultdict(list)
    for fault in due:
        if fault.row:
            by_row[fault.row.number].append(fault)
    splices = []
    for row in table.rows:
        changes = {fault.change for fault in by_row[row.number]}
        if Change.REMOVE in changes:
            splices.append(Splice(row.number, row.number + 1))
        elif changes:
            values = {k: v for fault in by_row[row.number] for k, v in fault.values.items()}
            text = row.changed(values, Change.NOTE in changes)
            splices.append(Splice(row.number, row.number + 1, [text]))
    if added := [table.new_row(fault.values) for fault in due if fault.change is Change.ADD]:
        splices.append(table.addition(added))
    return splices
