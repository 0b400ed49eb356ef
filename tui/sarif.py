"""Findings as SARIF 2.1.0, for code-scanning services."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from meditate.core.findings.base import Finding
from meditate.core.scan import Scan

_LEVELS = {"conflict": "error", "unreadable": "error", "graduate": "note", "stale-patch": "note"}


def sarif(scanned: Scan, findings: Sequence[Finding]) -> dict[str, Any]:
    kinds = sorted({finding.kind for finding in findings})
    rules = [{"id": kind, "defaultConfiguration": {"level": _level(kind)}} for kind in kinds]
    failures = [{"level": "error", "message": _message(scanned.failure)}] if scanned.failure else []
    run = {
        "tool": {
            "driver": {"name": "meditate", "version": version("meditate-review"), "rules": rules}
        },
        "invocations": [
            {"executionSuccessful": not failures, "toolExecutionNotifications": failures}
        ],
        "results": [_result(finding, kinds.index(finding.kind)) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _level(kind: str) -> str:
    return _LEVELS.get(kind, "warning")


def _result(finding: Finding, rule: int) -> dict[str, Any]:
    related = [
        {"id": number, "message": _message(entry.text)}
        | _location(entry.key.path, entry.line, entry.end)
        for number, entry in enumerate(finding.entries)
    ]
    return {
        "ruleId": finding.kind,
        "ruleIndex": rule,
        "level": _level(finding.kind),
        "message": _message(finding.reason),
        "locations": [_location(finding.path, finding.line, finding.line)],
        "relatedLocations": related,
        "partialFingerprints": {"meditate/v1": finding.id},
        "properties": {
            "store": finding.store,
            "safe": finding.safe,
            "confidence": round(finding.confidence, 3),
        },
    }


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, square brackets would make a link."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}


def _location(path: str, first: int, last: int) -> dict[str, Any]:
    artifact = {"uri": quote(path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": max(first, 1), "endLine": max(first, last, 1)}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
