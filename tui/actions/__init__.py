"""What each of the reviewer's keys does, by the key's id."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from meditate.tui.actions import adjusting, deciding, outside, viewing, writing

if TYPE_CHECKING:
    from meditate.tui.screens.review import ReviewScreen

ACTIONS: dict[str, Callable[[ReviewScreen], object]] = {
    **deciding.ACTIONS,
    **adjusting.ACTIONS,
    **viewing.ACTIONS,
    **writing.ACTIONS,
    **outside.ACTIONS,
}
