"""Having an agent judge word a result or investigate a conflict."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from queue import Empty, SimpleQueue

from meditate.core.errors import JudgeError
from meditate.core.events import Notice, Progress
from meditate.core.findings.base import Finding
from meditate.core.findings.conflict import Conflict
from meditate.core.findings.merge import Merge
from meditate.core.judge.protocols import Assistant
from meditate.core.ledger import View
from meditate.core.text import counted

_AT_ONCE = 8


def investigate(finding: Conflict, assistant: Assistant, view: View) -> Conflict:
    """The conflict with the assistant's resolution and reason. Raises JudgeError."""
    from meditate.core.evidence.code import load_code

    store = view.store(finding.store)
    a, b = finding.entries
    about = store.code_for(a) or store.code_for(b)
    code, first_line = load_code(store.files.root, *about).excerpt() if about else ("", 1)
    return finding.investigated(assistant.investigate(a.text, b.text, code, first_line))


def checked_proposal(finding: Finding, view: View) -> Finding:
    """The finding, without a judge's wording that loses or makes up a detail."""
    if isinstance(finding, Merge):
        try:
            finding.vet_judge(view)
        except JudgeError:
            return replace(finding, proposal=None)
    return finding


def needs_assistant(finding: Finding, investigating: bool) -> bool:
    return investigating if isinstance(finding, Conflict) else finding.wants_wording


def assisted(
    findings: Sequence[Finding], assistant: Assistant, view: View, unjudged: Counter[str]
) -> Iterator[Finding | Progress | Notice]:
    """Every finding, improved where the assistant managed to."""
    waiting: SimpleQueue[Finding] = SimpleQueue()
    results: SimpleQueue[tuple[Finding, Finding | Exception]] = SimpleQueue()
    for finding in findings:
        waiting.put(finding)

    def work() -> None:
        while True:
            try:
                finding = waiting.get_nowait()
            except Empty:
                return
            try:
                if isinstance(finding, Conflict):
                    results.put((finding, investigate(finding, assistant, view)))
                else:
                    results.put((finding, finding.worded(assistant, view)))
            except Exception as error:
                results.put((finding, error))

    # Daemon threads, unlike a pool's, do not hold up quitting.
    for _ in findings[:_AT_ONCE]:
        threading.Thread(target=work, daemon=True).start()
    unworded: list[str] = []
    for done in range(1, len(findings) + 1):
        finding, result = results.get()
        if isinstance(result, JudgeError) and isinstance(finding, Conflict):
            unjudged[str(result)] += 1
        elif isinstance(result, JudgeError):
            unworded.append(str(result))
        elif isinstance(result, Exception):
            raise result
        yield result if isinstance(result, Finding) else finding
        yield Progress("asking", done, len(findings))
    if unworded:
        count = counted(len(unworded), "finding")
        yield Notice(f"The judge's wording is not used for {count}. {unworded[0]}")
