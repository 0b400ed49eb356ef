"""Other writers: a second meditate, the citation writer, and agents that take no lock."""

import os
import threading
import time

import pytest

from meditate.core.errors import ChangedMeanwhile, MeditateError
from meditate.core.workspace import FileChange
from meditate.core.write import locks, recovery
from meditate.core.write.history import history, undo
from meditate.core.write.recovery import recover, recovery_pending
from meditate.core.write.transaction import commit, exclusive
from tests.core.write.faults import (
    CART,
    CHANGES,
    INDEX,
    LOCKS,
    NEW_LOG,
    OLD_CROSS,
    append,
    at_operation,
    crash_half_way,
    in_child,
    snapshot,
    watched,
    write,
)

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="forks, and replaces open files")
LINE = b"- from an agent\n"


def saved(project):
    return [file.read_bytes() for file in project.root.glob(".meditate/recovered/*")]


def count_up(project, path):
    while True:
        with exclusive(project):
            before = project.read(path)
            number, _, rest = before.partition(b"\n")
            change = FileChange(path, before, b"%d\n%s" % (int(number) + 1, rest))
            try:
                return commit(project, [change], "count")
            except ChangedMeanwhile:
                continue


def test_writers_take_turns(store):
    (store.root / "count.md").write_bytes(b"0\n")

    def writer():
        for _ in range(8):
            with exclusive(store):  # writes nothing, so may remove the lock file under the others
                pass
            count_up(store, "count.md")

    assert [wait() for wait in [in_child(writer) for _ in range(3)]] == [0, 0, 0]
    assert store.read("count.md") == b"24\n"
    assert [record.id for record in history(store)] == list(range(24, 0, -1))


def test_the_lock_holds_while_its_file_comes_and_goes(store, monkeypatch):
    monkeypatch.setattr(locks, "POLL_SECONDS", 0)
    inside = store.root / "inside"

    def visitor():
        for _ in range(60):
            with exclusive(store):
                inside.mkdir()
                time.sleep(0.0005)
                inside.rmdir()

    assert [wait() for wait in [in_child(visitor) for _ in range(3)]] == [0, 0, 0]
    assert not (store.root / ".meditate").exists()


def test_a_second_writer_gives_up(store, monkeypatch):
    monkeypatch.setattr(locks, "WRITER_WAIT_SECONDS", 0.05)

    def second():
        with pytest.raises(MeditateError, match="Another meditate is writing"):
            write(store)

    with exclusive(store):
        assert in_child(second)() == 0


def test_a_live_writer_is_not_a_pending_recovery(store, monkeypatch):
    monkeypatch.setattr(recovery, "READER_WAIT_SECONDS", 0.03)
    answers = []

    def look(name, arguments):
        if name == "replace" and arguments[1].name == "_index.md":
            answers.append(recovery_pending(store))

    with watched(look):
        write(store)
    assert answers == [False]


def test_asking_about_a_crash_writes_nothing(store):
    crash_half_way(store)
    crashed = snapshot(store.root, skip=())
    assert recovery_pending(store)
    assert history(store) == []
    assert snapshot(store.root, skip=()) == crashed


@pytest.mark.parametrize("content", [b"pid=1\n", b""])
def test_a_citation_lock_is_never_stolen(store, monkeypatch, content):
    monkeypatch.setattr(locks, "CITATION_WAIT_SECONDS", 0.05)
    (store.root / LOCKS[0]).write_bytes(content)
    before = snapshot(store.root)
    with pytest.raises(MeditateError, match=r"cart\.py\.md\.citation\.lock is held"):
        write(store)
    assert snapshot(store.root) == before


def test_a_citation_lock_is_waited_for_and_held_by_write_and_undo(store):
    lock, held = store.root / LOCKS[0], []
    lock.write_bytes(b"pid=1\n")
    release = threading.Timer(0.05, lock.unlink)
    release.start()

    def look(name, arguments):
        if name == "replace" and arguments[1] == store.root / CART:
            held.append(lock.read_text())

    with watched(look):
        write(store)
        undo(store)
    release.join()
    assert held == [f"pid={os.getpid()}\n"] * 2
    assert not lock.exists()


def test_recovery_leaves_a_lock_that_someone_else_has_taken(store):
    crash_half_way(store)
    (store.root / LOCKS[0]).write_bytes(b"pid=1\n")
    recover(store)
    assert store.read(LOCKS[0]) == b"pid=1\n"


@pytest.mark.parametrize("links", [True, False], ids=["links", "no-links"])
@pytest.mark.parametrize("path", [CART, OLD_CROSS, NEW_LOG])
@pytest.mark.parametrize("how", ["append", "descriptor", "rewrite"])
def test_an_agent_writing_at_any_moment_loses_nothing(stores, path, how, links, record_property):
    _, before, after = next(change for change in CHANGES if change.path == path)
    for number, project in stores():
        file = project.root / path
        early = file.open("ab", buffering=0) if how == "descriptor" and before else None

        def agent(name, arguments, file=file, early=early):
            file.parent.mkdir(parents=True, exist_ok=True)
            if early:
                early.write(LINE)
            elif how == "rewrite":
                file.write_bytes(LINE + (file.read_bytes() if file.exists() else b""))
            else:
                append(file, LINE)

        with at_operation(number, agent, links) as reached:
            try:
                said, written = write(project).notice, True
            except MeditateError as error:
                said, written = str(error), False
        if early:
            early.close()
        if not reached:
            break
        said = f"{said} {recover(project)}"
        now = project.read(path) or b""
        assert project.read(INDEX) == CHANGES[1][1 + written]
        assert now.replace(LINE, b"") == ((after if written else before) or b""), number
        if now.count(LINE) != 1:
            assert LINE in b"".join(saved(project)), number
            assert ".meditate/recovered/" in said
            assert not (links and path == CART), "an ordinary edit is carried over, not set aside"
    assert number > 40
    record_property("points", number)


def test_a_busy_agent_loses_no_line(store):
    file = store.root / "count.md"
    file.write_bytes(b"0\n")

    def agent():
        for number in range(600):
            append(file, b"- line %d\n" % number)
            time.sleep(0.0005)

    wait = in_child(agent)
    for _ in range(15):
        count_up(store, "count.md")
    assert wait() == 0
    recover(store)
    first, *lines = file.read_bytes().splitlines()
    assert first == b"15"
    assert sorted(lines) == sorted(b"- line %d" % number for number in range(600))


def test_a_descriptor_that_outlives_the_write_is_collected_once(store):
    with (store.root / CART).open("ab", buffering=0) as early:
        write(store)
        early.write(LINE)
        assert recover(store) == f"What was written to {CART} meanwhile is kept."
        early.write(b"- more\n")
        recover(store)
    assert recover(store) is None
    assert store.read(CART) == CHANGES[0].after + LINE + b"- more\n"


def test_an_edit_that_cannot_be_merged_after_a_crash_is_saved(store, states):
    crash_half_way(store)
    (store.root / CART).write_bytes(b"All new.\n")
    said = recover(store)
    assert snapshot(store.root) == states[0]
    assert saved(store) == [b"All new.\n"]
    assert said.startswith(f"An interrupted write was taken back; a version of {CART} ")


def test_recovery_leaves_an_edit_to_a_file_not_yet_replaced(store):
    crash_half_way(store)
    (store.root / INDEX).write_bytes(b"All new.\n")
    assert recover(store) == "An interrupted write was taken back."
    assert store.read(INDEX) == b"All new.\n"


def test_recovery_works_after_the_scratch_files_were_cleaned_away(store):
    crash_half_way(store)
    for file in store.root.rglob(".meditate-*"):
        file.unlink()
    append(store.root / CART, LINE)
    append(store.root / INDEX, LINE)
    recover(store)
    assert store.read(CART) == CHANGES[0].before + LINE
    assert store.read(INDEX) == CHANGES[1].before + LINE
    assert store.read(OLD_CROSS) == CHANGES[2].before


def test_the_next_writer_recovers_first(store, states):
    crash_half_way(store)
    with exclusive(store) as said:
        assert said == "An interrupted write was taken back."
        assert snapshot(store.root) == states[0]


def test_undo_after_a_crash_takes_back_the_interrupted_write_alone(store):
    write(store, [FileChange("earlier.md", None, b"Earlier.\n")], [])
    before = snapshot(store.root)
    crash_half_way(store)
    assert undo(store).notice == "An interrupted write was taken back."
    assert snapshot(store.root) == before


def test_the_undo_command_after_a_crash_leaves_the_write_before_it(store, cli):
    write(store, [FileChange("earlier.md", None, b"Earlier.\n")], [])
    before = snapshot(store.root)
    crash_half_way(store)
    assert cli("scan", store.root).code == 2
    assert "An interrupted write was taken back." in cli("undo", store.root).err
    assert snapshot(store.root) == before
