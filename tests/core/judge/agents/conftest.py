import json
import os
import shlex
import sys
import time
from pathlib import Path

import pytest

from meditate.core.judge.agents import open_agent, service
from tests.core.judge.agents.model_server import ModelServer


@pytest.fixture(autouse=True)
def no_real_agent(tmp_path, monkeypatch):
    """PATH is one empty folder, so no test can reach a real command or the user's own server."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for variable in list(os.environ):
        if variable.startswith(("MEDITATE_OPENAI_", "MEDITATE_AGENT_")):
            monkeypatch.delenv(variable)
    monkeypatch.setattr(service, "FIRST_PAUSE_SECONDS", 0.001)


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("MEDITATE_OPENAI_URL", server.url)
        yield server


@pytest.fixture
def agent():
    """Opens judges, and closes them afterwards."""
    opened = []

    def open_one(name="openai"):
        opened.append(open_agent(name))
        return opened[-1]

    yield open_one
    for judge in opened:
        judge.close()


class StandIns:
    def __init__(self, folder):
        self.folder = folder / "bin"
        self.log = folder / "calls.jsonl"
        self.log.touch()
        script = Path(__file__).with_name("stand_in.py")
        for name in ("claude", "codex", "copilot", "llm"):
            command = shlex.join([sys.executable, "-IS", str(script), name])
            (self.folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (self.folder / name).chmod(0o755)

    @property
    def calls(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def first_call(self):
        assert _eventually(lambda: self.calls)
        return self.calls[0]

    def all_ended(self):
        processes = [process for call in self.calls for process in call["processes"]]
        return _eventually(lambda: processes and not any(map(_is_running, processes)))


def _eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return bool(condition())


def _is_running(process):
    try:
        os.kill(process, 0)
        status = Path(f"/proc/{process}/stat")  # a container may never reap an orphan
        return not (status.exists() and ") Z " in status.read_text())
    except (ProcessLookupError, FileNotFoundError):
        return False


@pytest.fixture
def stand_ins(tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("the stand-ins start from shell scripts")
    stand_ins = StandIns(tmp_path)
    monkeypatch.setenv("STAND_IN_LOG", str(stand_ins.log))
    return stand_ins
