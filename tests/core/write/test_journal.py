"""The journal's format, and journals that arrive with a cloned repository."""

import json
import os
import random
import shutil
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest

from meditate.core.errors import MeditateError
from meditate.core.project import Project
from meditate.core.write.history import Record, changes_of, history, undo
from meditate.core.write.recovery import recover, recovery_pending
from tests.core.write.faults import CART, crash_half_way, snapshot, write

VERSION_1 = Path(__file__).parent / "fixtures/version-1.written"
STAGES = ["pending.staging", "pending.swapping", "pending.committed"]
posix = pytest.mark.skipif(os.name == "nt", reason="needs fork and symbolic links")


def ship(project, name, content):
    folder = project.root / ".meditate/journal"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content)


def forged(path="planted.md", mode=0o644, **fields):
    """A record whose undo would create that file."""
    header = json.loads(VERSION_1.read_bytes().partition(b"\n")[0])
    files = [{"path": path, "before": 8, "after": None, "mode": mode}]
    header |= {"files": files, "crc32": zlib.crc32(b"planted\n"), "made_folders": [], "locks": []}
    return json.dumps(header | fields).encode() + b"\nplanted\n"


def every_command(project):
    for command in (recovery_pending, history, recover, undo):
        with suppress(MeditateError):
            command(project)


def test_a_version_1_record_is_read_and_undone(store):
    ship(store, "000007.written", VERSION_1.read_bytes())
    (store.root / "MEMORY.md").write_bytes(b"- one\n")
    (store.root / "logs").mkdir()
    (store.root / "logs/day.md").write_bytes(b"OK\n")
    time = datetime(2026, 3, 2, 10, 15, tzinfo=UTC)
    assert history(store) == [Record(7, time, "apply", ("MEMORY.md", "logs/day.md"))]
    undo(store)
    assert store.read("MEMORY.md") == b"- one\n- one\n"
    assert not store.is_dir("logs")


@pytest.mark.parametrize("name", ["000001.written", "pending.swapping"])
def test_a_newer_format_is_refused_and_left_alone(store, name):
    ship(store, name, b'{"version": 2}\n')
    for command in (write, undo):
        with pytest.raises(MeditateError, match=r"newer meditate \(format 2\)"):
            command(store)
    assert store.read(f".meditate/journal/{name}") == b'{"version": 2}\n'


@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: data[:-1] + b"!"])
def test_a_damaged_record_is_not_undone(store, states, damage):
    write(store)
    ship(store, "000001.written", damage(store.read(".meditate/journal/000001.written")))
    with pytest.raises(MeditateError, match=r"000001\.written is damaged"):
        undo(store)
    assert snapshot(store.root) == states[1]


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize("seal", ["", "1:1"])
def test_a_shipped_pending_write_plants_nothing(store, stage, seal):
    before = snapshot(store.root)
    ship(store, stage, forged(seal=seal))
    assert "another copy of this project" in recover(store)
    assert not recovery_pending(store)
    assert snapshot(store.root) == before


@posix
def test_a_crashed_copy_is_taken_back_only_when_asked(store, states, tmp_path):
    crash_half_way(store)
    copy = Project(shutil.copytree(store.root, tmp_path / "copy"))
    assert "`meditate undo` takes it back" in recover(copy)
    assert copy.read(CART) == store.read(CART)
    undo(copy)
    files = {path: content for path, content in snapshot(copy.root).items() if content}
    assert files == {path: content for path, content in states[0].items() if content}


@posix
def test_a_crashed_project_that_was_moved_is_recovered(store, states, tmp_path):
    crash_half_way(store)
    moved = Project(store.root.rename(tmp_path / "moved"))
    recover(moved)
    assert snapshot(moved.root) == states[0]


@posix
@pytest.mark.parametrize("name", ["000001.written", "pending.swapping"])
@pytest.mark.parametrize(
    "path",
    [
        *("../out.md", "{outside}/out.md", "away/out.md", "link.md", "a/../../out.md", "a\0.md"),
        *(".git/hooks/x.md", ".GIT./x.md", "run.sh", "package.json", "CMakeLists.txt"),
        *(".claude/settings.json", ".meditate/journal/x.md", "\ud800.md", "x" * 300 + ".md"),
    ],
    ids=lambda path: ascii(path[:24]),
)
def test_a_shipped_record_writes_no_script_and_nothing_outside(store, tmp_path, name, path):
    (store.root / "away").symlink_to(tmp_path)
    (store.root / "link.md").symlink_to("run.sh")
    before = snapshot(tmp_path, skip=(".meditate",))
    ship(store, name, forged(path.format(outside=tmp_path)))
    every_command(store)
    assert snapshot(tmp_path, skip=(".meditate",)) == before
    assert store.read(".meditate/journal/x.md") is None


@posix
def test_a_shipped_record_makes_nothing_executable(store):
    ship(store, "000001.written", forged(mode=0o4755))
    undo(store)
    assert snapshot(store.root)["planted.md"] == (b"planted\n", 0o644)


@posix
@pytest.mark.parametrize("name", ["000001.written", *STAGES])
@pytest.mark.parametrize("field", ["locks", "made_folders", "emptied_folders"])
@pytest.mark.parametrize("path", ["../x.citation.lock", "away/x.citation.lock", "away/empty"])
def test_shipped_locks_and_folders_reach_nothing_outside(store, tmp_path, name, field, path):
    (store.root / "away").symlink_to(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "x.citation.lock").write_bytes(b"pid=1\n")
    before = snapshot(tmp_path, skip=("project",))
    ship(store, name, forged(**{field: [path], "pid": 1}))
    every_command(store)
    assert snapshot(tmp_path, skip=("project",)) == before


@posix
@pytest.mark.parametrize("to", ["folder", "folder/000001.written", "missing"])
@pytest.mark.parametrize(
    "link",
    [
        *("", "journal", "journal/lock", "journal/.gitignore", "journal/seal", "journal/draft"),
        *("journal/000001.written", "journal/pending.swapping", "journal/replaced-1"),
    ],
)
def test_shipped_links_are_not_followed(store, tmp_path, link, to):
    outside = tmp_path / "outside"
    (outside / "folder").mkdir(parents=True)
    (outside / "folder/000001.written").write_bytes(forged())
    before = snapshot(outside)
    place = store.root / ".meditate" / link
    place.parent.mkdir(parents=True, exist_ok=True)
    place.symlink_to(outside / to)
    every_command(store)
    with suppress(MeditateError):
        write(store)
    assert snapshot(outside) == before
    assert store.read("planted.md") is None


def test_shipped_replaced_files_are_not_collected(store):
    write(store, locks=[])
    after = snapshot(store.root)
    folder = store.root / ".meditate/journal/replaced-1"
    (folder / "index.json").write_text(json.dumps({"seal": "1:1", "paths": [CART]}))
    (folder / "0-0").write_bytes(b"planted\n")
    assert recover(store) is None
    assert snapshot(store.root) == after


def test_a_mangled_record_never_gives_a_traceback(stores):
    rng = random.Random(9)
    odd = [None, True, -1, 10**30, 1.5, "", "\x1b[2J", "0001-01-01T00:00+23:00", [], [[]], [{}], {}]
    header, _, content = forged().partition(b"\n")
    listed = 0
    for number, project in stores():
        if number == 300:
            break
        fields = json.loads(header)
        place = rng.choice([fields, fields, fields["files"][0]])
        place[rng.choice(sorted(place))] = rng.choice(odd)
        data = json.dumps(fields).encode() + b"\n" + content
        data = rng.choice([data] * 8 + [data[: rng.randrange(len(data))], b"[" * 5000])
        ship(project, rng.choice(["000001.written", *STAGES]), data)
        with suppress(MeditateError):
            for record in history(project):
                listed += 1
                assert record.label.isprintable()
                changes_of(project, record)
        every_command(project)
        assert set(project.names(".")) <= {".meditate", ".shadow", "planted.md"}
    assert listed
