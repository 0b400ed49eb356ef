"""Settings: flags, then MEDITATE_* variables, then the project's file, then the user's."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from meditate.core.errors import MeditateError, Unreadable
from meditate.core.folders import config_file
from meditate.core.project import Project
from meditate.core.textfile import decode

PROJECT_FILE = ".meditate.toml"
_USER_ONLY = ("theme", "keys")
_OFFLINE_JUDGES = ("auto", "rules", "local")


@dataclass(frozen=True, slots=True)
class Settings:
    judge: str = "auto"
    exclude: tuple[str, ...] = ()
    """Glob patterns of paths, relative to the project, that are not scanned."""
    sections: tuple[str, ...] = (
        "Recent Articles",
        "Skills Built",
        "Lessons Learned",
        "Wallet",
        "Issue Tracker",
        "Recent Newsletters",
    )
    """The memory sections that should hold one summary."""
    max_lines: int = 200
    max_bytes: int = 25_000
    max_newsletters: int = 6
    max_patch_commits: int = 100
    lesson_age_days: int = 60
    lessons_due: int = 50
    theme: str = ""
    keys: Mapping[str, str] = field(default_factory=dict)
    """The reviewer's keys, by binding id."""


def load_settings(project: Project | None = None, **flags: Any) -> Settings:
    """Flags that are None were not given."""
    values = _user_values() | (_project_values(project) if project else {}) | _variables()
    return Settings(**values | {name: flag for name, flag in flags.items() if flag is not None})


def _user_values() -> dict[str, Any]:
    path = config_file()
    try:
        return _parse(str(path), path.read_bytes())
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise Unreadable(str(path), f"cannot be read: {error.strerror}") from None


def _project_values(project: Project) -> dict[str, Any]:
    values = _parse(PROJECT_FILE, project.read(PROJECT_FILE) or b"")
    for name in _USER_ONLY:
        if name in values:
            raise MeditateError(f"{PROJECT_FILE} cannot set “{name}”; {config_file()} can.")
    if values.get("judge", "auto") not in _OFFLINE_JUDGES:
        raise MeditateError(
            f"{PROJECT_FILE} cannot name the judge “{values['judge']}”: "
            "a project's file may only choose auto, rules or local."
        )
    if values.get("judge") == "local":
        values["judge"] = "auto"  # a cloned repository may not start a download
    return values


def _parse(source: str, data: bytes) -> dict[str, Any]:
    if not data:
        return {}
    import tomllib

    try:
        table = tomllib.loads(decode(source, data)[0])
    except (ValueError, RecursionError) as error:
        raise MeditateError(f"{source} is not valid TOML: {error}.") from None
    return {
        name.replace("-", "_"): _checked(source, name.replace("-", "_"), value)
        for name, value in table.items()
    }


def _variables() -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, default in _defaults().items():
        variable = f"MEDITATE_{name.upper()}"
        text = os.environ.get(variable, "").strip()
        if text and name != "keys":
            value: Any = text
            if isinstance(default, tuple):
                value = [part.strip() for part in text.split(",") if part.strip()]
            elif isinstance(default, int) and text.isdecimal():
                value = int(text[:18])
            values[name] = _checked(variable, name, value)
    return values


def _defaults() -> dict[str, Any]:
    return {setting.name: getattr(Settings(), setting.name) for setting in fields(Settings)}


def _checked(source: str, name: str, value: Any) -> Any:
    defaults = _defaults()
    if name not in defaults:
        known = ", ".join(defaults)
        raise MeditateError(f"{source} has the unknown key “{name}”; the keys are {known}.")
    default = defaults[name]
    if isinstance(default, int):
        valid, wanted = type(value) is int and value > 0, "a whole number above 0"
    elif isinstance(default, str):
        valid, wanted = isinstance(value, str), "a string"
    elif isinstance(default, tuple):
        valid = isinstance(value, list) and all(isinstance(item, str) for item in value)
        wanted = "a list of strings"
    else:
        valid = isinstance(value, dict) and all(isinstance(key, str) for key in value.values())
        wanted = "a table of strings"
    if not valid:
        raise MeditateError(f"In {source}, “{name}” must be {wanted}.")
    return tuple(value) if isinstance(value, list) else value
