import os
import stat

import pytest

from meditate.core.errors import ChangedMeanwhile, MeditateError
from meditate.core.workspace import FileChange
from meditate.core.write import disk, journal, late
from meditate.core.write.history import changes_of, history, undo
from meditate.core.write.recovery import recover
from tests.core.repository import Repository
from tests.core.write.faults import CART, CHANGES, INDEX, append, snapshot, watched, write

posix = pytest.mark.skipif(os.name == "nt", reason="needs modes and symbolic links")


def note(project, text):
    return write(project, [FileChange("notes.md", project.read("notes.md"), text)], [])


def test_a_write_changes_creates_and_deletes(store):
    record = write(store)
    assert [store.read(path) for path in record.paths] == [change.after for change in CHANGES]
    assert history(store) == [record]
    assert (record.id, record.label, record.undone) == (1, "merge", False)
    assert changes_of(store, record) == CHANGES


def test_undo_restores_every_byte_mode_and_folder_and_git_sees_nothing(store):
    repository = Repository(store.root)
    repository.commit("Start", {})
    before = snapshot(store.root)
    write(store)
    assert ".meditate" not in repository.git("status", "--porcelain")
    assert undo(store).undone
    assert snapshot(store.root) == before
    assert repository.git("status", "--porcelain") == ""


def test_dismissed_findings_can_be_committed(store):
    repository = Repository(store.root)
    repository.commit("Start", {})
    write(store, [FileChange(".meditate/dismissed.jsonl", None, b"{}\n")], [])
    assert repository.git("status", "--porcelain", "-uall") == "?? .meditate/dismissed.jsonl"


def test_nothing_to_do_leaves_nothing(store):
    before = snapshot(store.root, skip=())
    assert write(store, [FileChange(CART, b"same", b"same")]).paths == ()
    assert recover(store) is None
    assert history(store) == []
    with pytest.raises(MeditateError, match="no write to undo"):
        undo(store)
    assert snapshot(store.root, skip=()) == before


@pytest.mark.parametrize("path", [change.path for change in CHANGES])
def test_a_file_that_is_no_longer_as_planned_stops_the_write(store, path):
    (store.root / path).parent.mkdir(parents=True, exist_ok=True)
    append(store.root / path, b"- new\n")
    before = snapshot(store.root, skip=())
    with pytest.raises(ChangedMeanwhile, match=path):
        write(store)
    assert snapshot(store.root, skip=()) == before


def test_a_read_only_file_is_refused(store):
    (store.root / INDEX).chmod(0o444)
    before = snapshot(store.root, skip=())
    with pytest.raises(MeditateError, match=f"{INDEX} is read-only"):
        write(store)
    assert snapshot(store.root, skip=()) == before


@posix
def test_modes_and_links_stay(store):
    (store.root / "AGENTS.md").symlink_to(CART)
    write(store, [CHANGES[0]._replace(path="AGENTS.md")], ["AGENTS.md.citation.lock"])
    assert (store.root / "AGENTS.md").is_symlink()
    assert store.read(CART) == CHANGES[0].after
    assert stat.S_IMODE((store.root / CART).stat().st_mode) == 0o640
    assert not (store.root / ".meditate/journal/000001.written").stat().st_mode & stat.S_IROTH


@pytest.mark.parametrize(
    "path",
    ["../out.md", "/out.md", "C:/out.md", ".git/x.md", "run.sh", ".meditate/journal/x.json"],
)
def test_only_memory_files_inside_the_project_are_written(store, tmp_path, path):
    before = snapshot(tmp_path, skip=())
    with pytest.raises(MeditateError):
        write(store, [*CHANGES, FileChange(path, None, b"text\n")])
    assert snapshot(tmp_path, skip=()) == before


def test_one_file_cannot_be_changed_twice(store):
    with pytest.raises(MeditateError, match="twice"):
        write(store, [CHANGES[0], CHANGES[0]._replace(after=b"other\n")])


def test_many_files_are_written_and_undone(store):
    before = snapshot(store.root)
    changes = [FileChange(f"notes/{n % 20}/é {n}.md", None, b"%d" % n) for n in range(40)]
    write(store, changes, [])
    assert all(store.read(path) == after for path, _, after in changes)
    undo(store)
    assert snapshot(store.root) == before


def test_repeated_undo_walks_back(store):
    for text in (b"one", b"two", b"three"):
        note(store, text)
    assert [(undo(store).id, store.read("notes.md")) for _ in range(2)] == [
        (3, b"two"),
        (2, b"one"),
    ]
    assert note(store, b"four").id == 4
    assert [record.undone for record in history(store)] == [False, True, True, False]
    assert [undo(store).id, undo(store).id, store.read("notes.md")] == [4, 1, None]


def test_an_earlier_write_can_be_undone_once(store):
    write(store)
    note(store, b"later")
    undo(store, 1)
    assert (store.read(CART), store.read("notes.md")) == (CHANGES[0].before, b"later")
    with pytest.raises(MeditateError, match="already undone"):
        undo(store, 1)
    with pytest.raises(MeditateError, match="no write 9"):
        undo(store, 9)


def test_undo_refuses_to_overwrite_a_later_edit(store):
    write(store)
    append(store.root / INDEX, b"later\n")
    edited = snapshot(store.root)
    with pytest.raises(MeditateError, match=f"{INDEX} has changed since write 1"):
        undo(store)
    assert snapshot(store.root) == edited


def test_undo_passes_over_files_that_are_already_back(store, states):
    write(store)
    (store.root / INDEX).write_bytes(CHANGES[1].before)
    undo(store)
    assert snapshot(store.root) == states[0]


def test_undo_keeps_a_new_folder_that_others_now_use(store):
    write(store)
    (store.root / "memory/mine.md").write_bytes(b"mine")
    undo(store)
    assert store.names("memory") == ["mine.md"]


def test_the_journal_is_bounded(store, monkeypatch):
    monkeypatch.setattr(journal, "MAX_RECORDS", 4)
    monkeypatch.setattr(journal, "MAX_BYTES", 10_000)
    for number in range(7):
        note(store, b"%d" % number)
    assert [record.id for record in history(store)] == [7, 6, 5, 4]
    assert len(list(store.root.glob(".meditate/journal/replaced-*"))) == late.MAX_BATCHES
    note(store, b"x" * 20_000)
    assert [record.id for record in history(store)] == [8]


def test_a_sharing_violation_is_retried_and_no_folder_is_flushed_on_windows(store, monkeypatch):
    monkeypatch.setattr(disk, "WINDOWS", True)
    busy = [PermissionError(13, "Access is denied")] * 2

    def windows(name, arguments):
        assert name != "fsync" or stat.S_ISREG(os.fstat(arguments[0]).st_mode)
        if name == "replace" and arguments[1] == store.root / CART and busy:
            raise busy.pop()

    with watched(windows):
        write(store)
    assert (busy, store.read(CART)) == ([], CHANGES[0].after)
