"""Mending the dream index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from meditate.core.workspace import Workspace

if TYPE_CHECKING:
    from meditate.core.store import Edits, Scope


def repair_dreams(work: Workspace, scope: Scope, edits: Edits) -> None:
    return
