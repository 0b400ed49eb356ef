import itertools
import os
import shutil
import tempfile
from pathlib import Path

import filelock  # noqa: F401 - imported once here, not in every forked child
import pytest

from meditate.core.write import locks, settle
from tests.core.write.faults import make_store, snapshot, write


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(settle, "GRACE_SECONDS", 0)
    monkeypatch.setattr(locks, "SIGNING_WAIT_SECONDS", 0)


@pytest.fixture
def store(tmp_path):
    return make_store(tmp_path / "project")


@pytest.fixture
def stores():
    """A fresh store at each step, in memory where the system offers that."""
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryDirectory(dir=memory) as folder:

        def fresh():
            for number in itertools.count():
                root = Path(tempfile.mkdtemp(dir=folder))
                yield number, make_store(root)
                shutil.rmtree(root)

        yield fresh


@pytest.fixture
def states(tmp_path):
    """The store's snapshots before and after the write."""
    project = make_store(tmp_path / "reference")
    before = snapshot(project.root)
    write(project)
    return before, snapshot(project.root)
