"""Reading the findings that an agent, or an earlier scan, wrote as JSON Lines."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from meditate.core.errors import MeditateError, Refused, Unreadable
from meditate.core.findings.base import Finding, finding_id, located
from meditate.core.findings.conflict import RESOLUTIONS, conflict
from meditate.core.findings.gardening import tending
from meditate.core.findings.merge import Merge
from meditate.core.findings.simple import Flag
from meditate.core.given import Line, Reading
from meditate.core.judge.judge import Judge
from meditate.core.markdown import without_bullet
from meditate.core.project import Project
from meditate.core.scan import Scan
from meditate.core.scope import Scope
from meditate.core.text import counted, digest
from meditate.core.textfile import decode, split_lines
from meditate.core.wording import is_placeholder

_MERGE_KINDS = ("duplicate", "near-duplicate", "cross-scope", "preference", "duplicate-pointer")


@dataclass
class Given:
    scan: Scan
    """Holds the stores that the findings were read against. It has not been run."""
    findings: list[Finding] = field(default_factory=list)
    numbers: dict[str, list[int]] = field(default_factory=dict)
    """The lines that each finding, by id, came from."""
    refused: list[tuple[int, str]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


def read_given(
    scope: Scope, data: bytes, source: str = "The findings", files: Project | None = None
) -> Given:
    """Raises MeditateError if the data is not text, or has text but no JSON line."""
    return _Intake(scope, files).read(decode(source, data)[0], source)


class _Intake:
    def __init__(self, scope: Scope, files: Project | None) -> None:
        self._given = Given(Scan(scope, Judge(), files))
        self._reading = Reading(self._given.scan.stores)

    def read(self, text: str, source: str) -> Given:
        given = self._given
        parts: dict[Hashable, list[tuple[int, Finding]]] = defaultdict(list)
        for number, fields in self._objects(text):
            try:
                finding = self._finding(Line(fields, self._reading))
            except (Refused, Unreadable) as error:
                given.refused.append((number, str(error)))
            else:
                parts[finding.joins_on or number].append((number, finding))
        for group in parts.values():
            self._admit([number for number, _ in group], [finding for _, finding in group])
        if given.notices and not parts and not given.refused:
            raise MeditateError(f"{source} holds no JSON line.")
        given.refused.sort()
        return given

    def _objects(self, text: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
        lines = split_lines(text)
        passed_over = []
        index = 0
        while index < len(lines):
            line = without_bullet(lines[index]).strip()
            line = line.strip("`") if line.startswith("`{") else line
            index += 1
            number = index
            if line == "{":  # an object that was printed over several lines
                closing = lines[number - 1].replace("{", "}").rstrip()
                ends = (i for i in range(index, min(index + 200, len(lines))))
                index = next((i + 1 for i in ends if lines[i].rstrip(", ") == closing), index)
                line = " ".join(lines[number - 1 : index]).strip()
            if not line.startswith(("{", "[{")) and '{"action"' not in line:
                passed_over += [number] if line else []
                continue
            try:
                value = json.loads(line.removesuffix(","))
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "it is too large")
                self._given.refused.append((number, f"It is not valid JSON: {cause}."))
                continue
            for item in value if isinstance(value, list) else [value]:
                yield number, item if isinstance(item, dict) else {}
        if passed_over:
            count = counted(len(passed_over), "line")
            self._given.notices.append(f"Passed over {count} of prose, from line {passed_over[0]}.")

    def _admit(self, numbers: list[int], parts: list[Finding]) -> None:
        given = self._given
        try:
            finding = parts[0].joined(parts[1:])
            finding.vet(given.scan.view)
        except Refused as error:
            given.refused += [(number, str(error)) for number in numbers]
            return
        if finding.id in given.numbers:
            finding = replace(finding, id=digest(finding.id, str(len(given.findings))))
        given.findings.append(finding)
        given.numbers[finding.id] = numbers

    def _finding(self, line: Line) -> Finding:
        if line.action in line.store.actions:
            return line.store.interpret(line)
        if line.action == "merge":
            return _merge(line)
        if line.action == "conflict":
            return _conflict(line)
        if line.action in ("delete", "edit", "move"):
            return _tending(line)
        if line.action == "flag":
            return _flag(line)
        if line.action == "repair":
            if finding := self._repairs.get(line.text("id")):
                line.store = self._reading.stores[finding.store]
                return finding.as_given(line)
            raise Refused("It is stale: a scan no longer finds this repair.")
        raise Refused(f"The {line.store.name} store has no action “{line.action}”.")

    @cached_property
    def _repairs(self) -> dict[str, Finding]:
        scope = replace(self._given.scan.scope, section="", changed=False)
        scans = [Scan(scope, Judge())]
        if "memory" in scope.stores and not scope.strict:
            scans.insert(0, Scan(replace(scope, stores=("memory",), strict=True), Judge()))
        return {finding.id: finding for scan in scans for finding in scan.findings()}


def _merge(line: Line) -> Finding:
    keep = line.entry("keep")
    remove = line.entry("remove", removes=True, unlike=keep)
    merged = line.new_text("merged", keep, remove)
    kind = line.optional("kind")
    if kind not in _MERGE_KINDS:
        kind = "near-duplicate" if line.reason.lower().startswith("near") else "duplicate"
    return Merge(
        id=finding_id("merge", keep, remove),
        kind=kind,
        reason=line.reason,
        entries=(keep, remove),
        proposal=merged,
        **located(keep),
    )


def _conflict(line: Line) -> Finding:
    resolution = line.optional("resolution")
    if resolution and resolution not in RESOLUTIONS:
        raise Refused(f"“resolution” must be null or one of {', '.join(RESOLUTIONS)}.")
    a = line.entry("entry_a")
    b = line.entry("entry_b", unlike=a)
    finding = conflict(a, b, line.reason, resolution=RESOLUTIONS.get(resolution))
    return replace(finding, escalated=a.noted and b.noted)


def _tending(line: Line) -> Finding:
    entry = line.entry("entry", removes=line.action == "delete")
    finding = replace(tending(entry), reason=line.reason, delete=line.action == "delete")
    if line.action == "edit":
        text = line.new_text("text", entry)
        if is_placeholder(line.store.claim(text), [entry.text]):
            raise Refused("“text” is empty or a placeholder.")
        return replace(finding, text=text)
    if line.action == "move":
        file = line.path("target") if line.optional("target") else entry.key.path
        section = line.new_text("section") if line.optional("section") else ""
        return replace(finding, target=line.store.target(entry, file, section.strip("#` ")))
    return finding


def _flag(line: Line) -> Finding:
    path = line.optional("path") or line.optional("file")
    return Flag(
        id=finding_id("flag", path, line.reason),
        store=line.store.name,
        kind=line.optional("kind") or "flag",
        path=path,
        heading=line.optional("symbol"),
        title=line.reason,
        reason=line.reason,
    )
