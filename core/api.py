"""The Python API, which the commands use too: scan, decide, write."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from meditate.core.errors import ChangedMeanwhile, MeditateError
from meditate.core.findings.base import Finding
from meditate.core.findings.card import Tweaks
from meditate.core.judge.choose import open_judge
from meditate.core.judge.judge import Judge
from meditate.core.ledger import Ledger
from meditate.core.operations import Decision
from meditate.core.plan import Plan
from meditate.core.project import Project
from meditate.core.scan import Scan
from meditate.core.scope import Scope
from meditate.core.settings import load_settings
from meditate.core.stores import locate
from meditate.core.summary import Summary, summarise
from meditate.core.workspace import FileChange
from meditate.core.write.recovery import recovery_pending

if TYPE_CHECKING:
    from meditate.core.write.history import Record

_ATTEMPTS = 5
_MAX_ROUNDS = 10


@dataclass(frozen=True, slots=True)
class Result:
    """What was written, or in a dry run what would be."""

    changes: Sequence[FileChange]
    written: Sequence[Decision]
    refused: Sequence[tuple[Decision, str]]
    summary: Summary
    notification: str = ""
    """The path of a message for `--notify`."""
    record: Record | None = None
    """The entry in the history; None if no file was changed."""

    @property
    def diff(self) -> str:
        from meditate.core.write.diff import unified_diff

        return unified_diff(self.changes)


def open_scope(
    path: str | Path | None = None,
    *,
    store: str | None = None,
    judge: str | None = None,
    section: str = "",
    changed: bool = False,
    strict: bool = False,
) -> Scope:
    """Find the stores that a path means, and read the settings."""
    scope = locate(None if path is None else Path(path), store)
    settings = load_settings(Project(scope.root), judge=judge)
    return replace(scope, section=section, changed=changed, strict=strict, settings=settings)


def scan(scope: Scope, judge: Judge | None = None, *, investigate: bool = False) -> Scan:
    """Iterate over the result for findings as they come, or call its `findings()`."""
    _refuse_if_interrupted(scope)
    judge = judge or open_judge(scope.settings.judge, project=scope.root)
    return Scan(scope, judge, investigate=investigate)


def decide(
    scanned: Scan,
    finding: Finding,
    choice: str | None = None,
    tweaks: Tweaks | None = None,
    *,
    earlier: Iterable[Decision] = (),
    confirmed: bool = False,
) -> Decision:
    """Take a choice, by default the recommended one, or `reject`. Raises Refused."""
    view = Ledger(scanned.stores, earlier).view(without=finding.id)
    return finding.decide(finding.present(view, tweaks or Tweaks()), choice, confirmed)


def recommended(scanned: Scan, findings: Iterable[Finding]) -> list[Decision]:
    """The recommended decision of each finding that has one."""
    cards = ((finding, finding.present(scanned.view, Tweaks())) for finding in findings)
    return [finding.decide(card) for finding, card in cards if card.recommended]


def write(
    scope: Scope,
    decisions: Sequence[Decision],
    *,
    known: Sequence[Finding] = (),
    dry_run: bool = False,
    unattended: bool = False,
) -> Result:
    """Write decisions as one transaction. `known` are the findings that they were taken from."""

    def build(plan: Plan) -> None:
        plan.add(decisions)
        plan.finish(known)

    return transact(scope, build, dry_run=dry_run, unattended=unattended)


def write_safe(scope: Scope, *, dry_run: bool = False) -> Result:
    """Write every safe finding, and those that writing them brings to light."""

    def build(plan: Plan) -> None:
        safe: list[Finding] = []
        for _ in range(_MAX_ROUNDS):
            scanned = Scan(scope, Judge(), plan.work)
            findings = scanned.findings()
            tried, safe = safe, [finding for finding in findings if finding.safe]
            if {finding.id for finding in safe} <= {finding.id for finding in tried}:
                break
            plan.refused.clear()
            plan.add(recommended(scanned, safe))
        plan.finish(findings)

    return transact(scope, build, dry_run=dry_run, unattended=True)


def transact(
    scope: Scope,
    build: Callable[[Plan], None],
    *,
    dry_run: bool = False,
    unattended: bool = False,
    label: str = "",
) -> Result:
    """Build a plan on fresh files and commit it; again, if an agent writes meanwhile."""
    from meditate.core.write.transaction import commit, exclusive

    def planned() -> tuple[Plan, Result]:
        plan = Plan(scope, unattended)
        build(plan)
        summary = summarise(plan)
        return plan, Result(plan.changes, plan.written, plan.refused, summary, plan.notification)

    if dry_run:
        _refuse_if_interrupted(scope)
        return planned()[1]
    project = Project(scope.root)
    with exclusive(project):
        for attempts_left in reversed(range(_ATTEMPTS)):
            plan, result = planned()
            if not result.changes:
                break
            try:
                record = commit(project, result.changes, label or _label(result), plan.locks())
            except ChangedMeanwhile:
                if not attempts_left:
                    raise
            else:
                return replace(result, record=record)
    return result


def _label(result: Result) -> str:
    counts = list(result.summary.counts.items())[1:-1]
    return ", ".join(f"{label.lower()}: {count}" for label, count in counts if count) or "log only"


def _refuse_if_interrupted(scope: Scope) -> None:
    if recovery_pending(Project(scope.root)):
        raise MeditateError(
            "A write was interrupted and recovery is pending; "
            "`meditate history`, `review` or `apply` finishes it."
        )
