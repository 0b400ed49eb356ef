"""The daily log and the notification, in the formats of the memory-structural-dedupe skill."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from meditate.core.entry import Entry
from meditate.core.memory.discovery import AEON_INDEX
from meditate.core.memory.drift import is_checked
from meditate.core.memory.headings import base_title
from meditate.core.memory.layout import apart
from meditate.core.memory.structure import HeadingMerged, structural_findings
from meditate.core.operations import Remove
from meditate.core.text import shorten
from meditate.core.textfile import TextFile
from meditate.core.workspace import Workspace

if TYPE_CHECKING:
    from meditate.core.memory.store import MemoryStore
    from meditate.core.plan import Plan

OK = "MEMORY_STRUCTURAL_DEDUPE_OK"
_STRUCTURAL = ("section-drift", "duplicate-heading")
_PREVIEW_WIDTH = 80

Dropped = dict[str, list[Entry]]


def keeps_a_log(store: MemoryStore) -> bool:
    return (
        AEON_INDEX in store.paths()
        and ".claude" not in store.files.root.parts
        and store.scope.asks_for(AEON_INDEX)
        and not store.scope.excludes(AEON_INDEX)
    )


def write_log(store: MemoryStore, work: Workspace, plan: Plan) -> None:
    scope = store.scope
    document = store.document(AEON_INDEX)
    original = TextFile.parse(AEON_INDEX, work.original(AEON_INDEX) or b"")
    sizes = len(original.lines), len(document.file.lines)
    collapsed, superseded = (_dropped(plan, kind) for kind in _STRUCTURAL)
    reports = plan.reports.get(store.name, [])
    headings = [r for r in reports if isinstance(r, HeadingMerged) and r.path == AEON_INDEX]
    remaining = [f.heading for f in structural_findings(document, replace(scope, section=""))]
    checked = [
        title
        for title in scope.settings.sections
        if is_checked(title, scope) and scope.asks_for_section(title)
    ]
    fixed = bool(collapsed or headings)
    lines = [
        "## Memory Structural Dedupe",
        f"- **Sections checked:** {_listed(checked or filter(None, [scope.section]))}",
        f"- **Sections fixed:** {_listed(collapsed)}",
        f"- **Duplicate headings fixed:** {_listed(heading.title for heading in headings)}",
        f"- **Lines removed:** {max(sizes[0] - sizes[1], 0)}",
        f"- **Pointer dedupe:** {_pointer_dedupe(plan, fixed, bool(remaining))}",
        *([f"- **Drift remaining:** {_listed(remaining)}"] if remaining else []),
    ]
    for heading, entries in [*collapsed.items(), *superseded.items()]:
        lines.append(f"- **Dropped from {heading}:**")
        lines += [
            f"  > {line}".rstrip() for entry in entries for line in entry.markdown.split("\n")
        ]
    if titles := [title for heading in headings for title in heading.dropped]:
        lines.append(f"- **Headings dropped:** {_listed(titles)}")
    lines.append(f"- {OK}")
    if not fixed and not remaining:
        lines += ["", f"{OK}: all sections clean"]
    log = TextFile.open(work, f"memory/logs/{scope.today}.md")
    work.save(log.edited([apart(log, len(log.lines), lines)]))
    if fixed:
        path = f".pending-notify-temp/mem-struct-dedupe-{scope.today}.md"
        message = _message(str(scope.today), collapsed, headings, sizes)
        work.save(TextFile(path).appended(message))
        plan.notification = path


def _listed(names: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(names)) or "none"


def _pointer_dedupe(plan: Plan, fixed: bool, drifted: bool) -> str:
    if fixed or any(d.kind == "duplicate-pointer" and not d.rejects for d in plan.written):
        return "ran post-fix"
    return "skipped (no rewrite)" if drifted else "skipped (clean input)"


def _dropped(plan: Plan, kind: str) -> Dropped:
    """The blocks that decisions of one kind dropped, by heading."""
    decisions = [d for d in plan.written if d.kind == kind and d.path == AEON_INDEX]
    keys = {op.entry for d in decisions for op in d.operations if isinstance(op, Remove)}
    dropped: Dropped = defaultdict(list)
    names: dict[str, str] = {}
    for outcome in plan.outcomes:
        if outcome.removed and outcome.entry.key in keys:
            heading = (outcome.survivor or outcome.entry.key).heading
            dropped[names.setdefault(base_title(heading), heading)].append(outcome.entry)
    return dropped


def _message(
    today: str, collapsed: Dropped, headings: Sequence[HeadingMerged], sizes: tuple[int, int]
) -> list[str]:
    count = len({base_title(title) for title in [*collapsed, *(h.title for h in headings)]})
    lines = [f"memory structural dedupe — {today}", "", f"{count} section(s) collapsed:"]
    for heading, entries in collapsed.items():
        lines.append(f"- {heading}: {len(entries) + 1} blocks → 1 canonical")
        lines += [f"  dropped: {shorten(entry.text, _PREVIEW_WIDTH)}" for entry in entries]
    lines += [f"- {heading.title}: {heading.spans} duplicate headings → 1" for heading in headings]
    return [*lines, "", f"MEMORY.md: {sizes[0]} → {sizes[1]} lines"]
