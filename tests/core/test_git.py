import os
import subprocess
import sys

import pytest

from meditate.core import git as git_module
from meditate.core.git import Git
from tests.core.repository import Repository

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the markers are shell scripts")


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "repository")
    repository.first = repository.commit("First", {"sub/notes.md": "one\ntwo\n"}, "2025-01-02")
    repository.second = repository.commit("Second", {"sub/notes.md": "one\ntwo\nthree\n"})
    return repository


@pytest.fixture
def marker(tmp_path):
    """A script that leaves `ran` beside itself."""
    script = tmp_path / "marker"
    script.write_text(f"#!/bin/sh\n: > '{tmp_path}/ran'\nexit 1\n")
    script.chmod(0o755)
    return script


def ask_everything(git, commit):
    return (
        git.commits_behind(commit),
        git.file_at(commit, "sub/notes.md"),
        git.written("sub/notes.md", 1, 1),
    )


def test_outside_a_repository_nothing_is_known(tmp_path):
    assert not Git(tmp_path).available
    assert ask_everything(Git(tmp_path), "HEAD") == (None, None, None)


def test_without_git_nothing_is_known(repository, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not Git(repository.root).available


def test_commits_behind_asks_once_a_commit(repository, monkeypatch):
    git = Git(repository.root)
    commits = [repository.first[:8], repository.second, "f" * 40]
    assert [git.commits_behind(commit) for commit in commits] == [1, 0, None]
    monkeypatch.setattr(subprocess, "run", None)
    assert [git.commits_behind(commit) for commit in commits] == [1, 0, None]


def test_paths_are_relative_to_a_subfolder(repository):
    repository.commit("Third", {"above.md": "x\n", "sub/-L é.md": "x\n"})
    git = Git(repository.root / "sub")
    assert git.file_at(repository.first, "notes.md") == "one\ntwo\n"
    assert git.file_at("HEAD", "../above.md") is None
    assert git.written("-L é.md", 1, 1).subject == "Third"
    commit = git.written("notes.md", 1, 2)
    assert (commit.id, f"{commit.date:%F}") == (repository.first, "2025-01-02")


def test_the_last_commit_is_the_descendant_whatever_its_date(repository):
    assert Git(repository.root).written("sub/notes.md", 1, 3).id == repository.second


def test_lines_are_those_of_the_working_file(repository):
    (repository.root / "sub/notes.md").write_bytes(b"new\r\none\r\nthree\r\n")
    git = Git(repository.root)
    assert git.written("sub/notes.md", 2, 2).id == repository.first
    assert git.written("sub/notes.md", 2, 3).id == repository.second
    assert git.written("sub/notes.md", 1, 2) is None
    assert git.written("sub/notes.md", 3, 9) is None


def test_a_shallow_clone_invents_no_date(repository, tmp_path):
    repository.git("clone", "-q", "--depth=1", repository.root.as_uri(), str(tmp_path / "clone"))
    assert Git(tmp_path / "clone").written("sub/notes.md", 1, 1) is None


def test_a_hooks_variables_do_not_redirect_it(repository, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    assert Git(repository.root).commits_behind(repository.first) == 1


def test_a_revision_is_never_an_option(repository, tmp_path):
    for revision in (f"--output={tmp_path}/out", "--all", "", "HEAD~1..HEAD", "a\0"):
        assert ask_everything(Git(repository.root), revision)[:2] == (None, None)
    assert not list(tmp_path.glob("out*"))


@posix_only
def test_the_repositorys_configuration_runs_nothing(repository, marker):
    repository.commit("Attributes", {".gitattributes": "* filter=x diff=x\n"})
    (repository.root / "sub/notes.md").write_text("one\nchanged\n")
    for key in [
        "core.fsmonitor",
        "core.pager",
        "pager.blame",
        "diff.external",
        "diff.x.textconv",
        "diff.x.command",
        "filter.x.clean",
        "filter.x.smudge",
        "filter.x.process",
        "gpg.program",
    ]:
        repository.git("config", key, str(marker))
    repository.git("config", "log.showSignature", "true")
    repository.git("config", "blame.ignoreRevsFile", "missing")

    behind, text, commit = ask_everything(Git(repository.root), repository.first)

    assert (behind, text, commit.id) == (2, "one\ntwo\n", repository.first)
    assert not marker.with_name("ran").exists()
    subprocess.run(["git", "status"], cwd=repository.root, capture_output=True)
    assert marker.with_name("ran").exists(), "plain git does run it"


@posix_only
@pytest.mark.parametrize("old_git", [False, True])
def test_a_missing_object_is_not_fetched(repository, marker, monkeypatch, old_git):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    if old_git:
        monkeypatch.delitem(git_module._VARIABLES, "GIT_NO_LAZY_FETCH")
    for key, value in {
        "core.repositoryFormatVersion": "1",
        "extensions.partialClone": "origin",
        "remote.origin.url": str(repository.root),
        "remote.origin.uploadpack": str(marker),
        "protocol.file.allow": "always",
    }.items():
        repository.git("config", key, value)

    assert ask_everything(Git(repository.root), "f" * 40)[:2] == (None, None)
    assert not marker.with_name("ran").exists()
    subprocess.run(["git", "cat-file", "-s", "f" * 40], cwd=repository.root, capture_output=True)
    assert marker.with_name("ran").exists(), "plain git does fetch"


@posix_only
def test_a_git_in_the_project_is_not_run(repository, marker, monkeypatch):
    marker.rename(repository.root / "git")
    monkeypatch.chdir(repository.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(repository.root), os.environ["PATH"]]))
    assert Git(repository.root).available
    assert not marker.with_name("ran").exists()


@posix_only
def test_a_git_that_hangs_is_given_up(repository, monkeypatch, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    repository.git("config", "include.path", str(tmp_path / "pipe"))
    monkeypatch.setattr(git_module, "TIMEOUT_SECONDS", 0.2)
    assert not Git(repository.root).available
