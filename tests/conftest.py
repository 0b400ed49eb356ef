import io
import json
import os
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from meditate.tui.cli import run
from tests.helpers import Folder

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_user_folders(tmp_path_factory, monkeypatch):
    """No test reads the developer's settings, or depends on whether the models are there."""
    home = tmp_path_factory.mktemp("user")
    for name in list(os.environ):
        if name.startswith("MEDITATE_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEDITATE_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("MEDITATE_STATE_DIR", str(home / "state"))
    monkeypatch.setenv("MEDITATE_CONFIG", str(home / "config.toml"))
    monkeypatch.setenv("MEDITATE_JUDGE", "rules")
    return home


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    return Folder(tmp_path / "project")


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.split("\n") if line]


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process. `lines` are JSON lines for `--findings -`."""

    def invoke(*arguments, lines=None):
        if lines is not None:
            text = "\n".join(x if isinstance(x, str) else json.dumps(x) for x in lines)
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
            arguments += ("--findings", "-")
        capsys.readouterr()
        code = run([str(argument) for argument in arguments])
        return Run(code, *capsys.readouterr())

    return invoke
