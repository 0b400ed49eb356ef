"""What is wrong with the dream archive."""

from __future__ import annotations

from collections.abc import Iterator

from meditate.core.errors import Unreadable
from meditate.core.findings.base import Finding, finding_id
from meditate.core.findings.card import Note
from meditate.core.findings.simple import Fix, Flag, unreadable
from meditate.core.project import Project
from meditate.core.scope import Scope
from meditate.core.shadow.dreams.archive import Archive
from meditate.core.shadow.dreams.dream import Dream, split_id
from meditate.core.shadow.dreams.rows import Change, Fault, faults
from meditate.core.shadow.dreams.table import FOLDER, INDEX


def check_dreams(files: Project, scope: Scope) -> Iterator[Finding]:
    def wanted(path: str) -> bool:
        return scope.asks_for(path) and not scope.excludes(path)

    if scope.excludes(FOLDER) or not (wanted(FOLDER) or scope.only.startswith(f"{FOLDER}/")):
        return
    try:
        files.canonical(FOLDER)
    except Unreadable as error:
        yield unreadable("shadow", error)
        return
    archive = Archive(files, scope.settings.max_patch_commits)
    if archive.error and wanted(INDEX):
        yield unreadable("shadow", archive.error)
    for dream in archive.dreams.values():
        yield from (flag for flag in _flags(files, dream) if wanted(flag.path))
    if wanted(INDEX):
        ids = {*archive.dreams, *archive.rows}
        found = faults(archive, {id for id in ids if not scope.excludes(f"{FOLDER}/{id}")})
        findings = (_finding(archive, fault) for fault in found)
        yield from {finding.id: finding for finding in findings}.values()


def _flags(files: Project, dream: Dream) -> Iterator[Flag]:
    yield from (unreadable("shadow", error) for error in dream.errors)
    if dream.stranger:
        path, other = dream.stranger
        summary = "copied from another dream"
        reason = f"{path} belongs to {other}, not to its folder."
        advice = "Its content is another experiment's, so its row is left alone. Restore it."
    elif dream.has_report or any(error.path == dream.report_path for error in dream.errors):
        return
    else:
        path, other, summary = dream.report_path, "", "no report"
        held = files.names(f"{FOLDER}/{dream.id}")
        lack = "has an empty report.md" if "report.md" in held else "has no report.md"
        reason = f"{FOLDER}/{dream.id} {lack if held else 'is empty'}."
        advice = "Restore the report from the dream's branch, or delete the folder."
    yield Flag(
        id=finding_id("dream-report", path, other),
        store="shadow",
        kind="dream-report",
        path=path,
        title=f"{split_id(dream.id)[1]}: {summary}",
        reason=reason,
        advice=advice,
    )


def _finding(archive: Archive, fault: Fault) -> Finding:
    row, change = fault.row, fault.change
    kind = "stale-patch" if change is Change.NOTE else "dream-index"
    title = f"{split_id(fault.id)[1]}: {fault.summary}"
    before, line = (row.text, row.number + 1) if row else ("", 1)
    if change is None:
        return Flag(
            id=finding_id(kind, fault.reason),
            store="shadow",
            kind=kind,
            path=INDEX,
            line=line,
            title=title,
            reason=fault.reason,
            excerpt=before,
            advice=fault.advice,
        )
    if row is None:
        after = archive.table.new_row(fault.values)
    else:
        after = "" if change is Change.REMOVE else row.changed(fault.values, change is Change.NOTE)
    guessed = change is Change.PARENT
    return Fix(
        id=finding_id(kind, change, *fault.repair.options),
        store="shadow",
        kind=kind,
        path=INDEX,
        line=line,
        title=title,
        reason=fault.reason,
        safe=not guessed,
        confidence=0.5 if guessed else 1.0,
        before=before,
        after=after,
        operations=[fault.repair],
        notes=[Note(fault.advice, "warning")] if fault.advice else [],
    )
