"""What is wrong with the dream archive."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from meditate.core.project import Project

if TYPE_CHECKING:
    from meditate.core.findings.finding import Finding
    from meditate.core.store import Scope


def check_dreams(files: Project, scope: Scope) -> Iterator[Finding]:
    yield from ()
