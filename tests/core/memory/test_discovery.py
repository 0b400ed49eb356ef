import os
import time

import pytest

from meditate.core import api
from meditate.core.errors import MeditateError
from tests.helpers import Folder

TWICE = "# Notes\n\n- Deploys need a token.\n- Deploys need a token.\n"
ONCE = "# Notes\n\n- Deploys need a token.\n"


def paths(path):
    return sorted(api.scan(api.open_scope(path)).stores["memory"].paths())


@pytest.mark.parametrize(
    "path",
    [
        "memory/MEMORY.md",
        "MEMORY.md",
        ".claude/memory/notes.md",
        ".claude/agent-memory/debugger/MEMORY.md",
        "CLAUDE.md",
        "AGENTS.md",
        ".github/copilot-instructions.md",
    ],
)
def test_each_kind_of_file_is_found_from_the_project_and_by_its_own_path(project, cli, path):
    project.write(path, TWICE).write("README.md", TWICE + "- Other.\n")
    assert paths(project.root) == paths(project.root / path) == [path]
    cli("apply", project.root / path)
    assert project.read(path) == ONCE


def test_topic_files_are_followed_but_not_logs_documents_or_other_stores(project):
    project.write(
        "memory/MEMORY.md",
        "- [a](notes/a.md), `memory/deep/b.md`, @deep/c.md\n"
        "- [log](logs/2026-01-01.md), [readme](../README.md), [article](../articles/x.md)\n"
        "- @../.shadow/a.py.md and @../.opencastle/lessons/x.md\n",
    )
    topics = ["memory/deep/b.md", "memory/deep/c.md", "memory/notes/a.md"]
    others = ["memory/logs/2026-01-01.md", "README.md", "articles/x.md"]
    for path in [*topics, *others, ".shadow/a.py.md", ".opencastle/lessons/x.md"]:
        project.write(path, f"- About {path}\n")
    assert paths(project.root) == paths(project.root / "memory") == ["memory/MEMORY.md", *topics]
    with pytest.raises(MeditateError, match="No store"):
        api.open_scope(project.root / others[0])


def test_a_pointer_that_leaves_the_project_is_never_followed(project, tmp_path):
    (tmp_path / "outside.md").write_text(TWICE)
    pointers = f"[a](../outside.md) `../outside.md` @../outside.md [b]({tmp_path}/outside.md)"
    project.write("MEMORY.md", f"- {pointers}\n- [c](out/outside.md)\n")
    (project.root / "out").symlink_to(tmp_path)
    assert paths(project.root) == ["MEMORY.md"]
    assert project.scan().kinds == []


def test_a_memory_file_that_links_out_of_the_project_is_reported_and_left(project, cli, tmp_path):
    (tmp_path / "outside.md").write_text(TWICE)
    (project.root / "CLAUDE.md").symlink_to(tmp_path / "outside.md")
    assert project.scan().kinds == ["unreadable"]
    cli("apply", project)
    assert (tmp_path / "outside.md").read_text() == TWICE


def test_a_file_is_not_compared_with_its_own_link(project, cli):
    project.write("AGENTS.md", TWICE)
    (project.root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert [finding.path for finding in project.scan().findings] == ["AGENTS.md"]
    cli("apply", project.root / "CLAUDE.md")
    assert project.read("AGENTS.md") == ONCE
    assert (project.root / "CLAUDE.md").is_symlink()


def test_whole_copies_are_read_once_and_stay_copies(project, cli):
    project.write("CLAUDE.md", TWICE).write("AGENTS.md", TWICE.replace("\n", "\r\n"))
    assert project.scan().kinds == ["duplicate"]
    cli("apply", project)
    assert project.read("CLAUDE.md") == ONCE
    assert project.read("AGENTS.md") == ONCE.replace("\n", "\r\n")


@pytest.mark.parametrize("mark", [".git/HEAD", "package.json", "README.md"])
def test_a_project_without_memory_is_no_store(project, cli, mark):
    project.write("docs/a.md", TWICE).write(mark, TWICE)
    run = cli("scan", project)
    assert run.code == 2
    assert "MEMORY.md" in run.err


def test_any_markdown_file_or_folder_can_be_given(project, cli):
    project.write("notes/any.md", TWICE).write("notes/more/other.md", TWICE + "- More.\n")
    assert paths(project.root / "notes") == ["any.md", "more/other.md"]
    cli("apply", project.root / "notes/any.md")
    assert project.read("notes/any.md") == ONCE
    assert project.read("notes/more/other.md") == TWICE + "- More.\n"


def test_claude_codes_own_folder_is_read_whole_and_gets_no_log(tmp_path, cli):
    home = Folder(tmp_path / ".claude/projects/shop")
    home.write("memory/MEMORY.md", TWICE).write("memory/feedback.md", "- Be brief.\n")
    assert paths(home.root / "memory") == ["memory/MEMORY.md", "memory/feedback.md"]
    cli("apply", home.root / "memory")
    assert home.read("memory/MEMORY.md") == ONCE
    assert not home.has("memory/logs")


def test_changed_means_since_the_last_write(project, cli):
    conflict = "- The {0} is 5 seconds.\n- The {0} is 9 seconds.\n"
    project.write("CLAUDE.md", TWICE + conflict.format("timeout"))
    project.write("AGENTS.md", conflict.format("delay"))

    def changed():
        return {finding.path for finding in project.scan(changed=True).findings}

    assert changed() == {"CLAUDE.md", "AGENTS.md"}
    cli("apply", project)
    assert changed() == set()
    os.utime(project.root / "AGENTS.md", (time.time() + 60,) * 2)
    assert changed() == {"AGENTS.md"}
    project.write("CLAUDE.md", project.read("CLAUDE.md") + "- New.\n")
    assert changed() == {"CLAUDE.md", "AGENTS.md"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"- caf\xe9\n", "byte 5"), (b"<<<<<<< a\n- x\n=======\n- y\n>>>>>>> b\n", "line 1")],
)
def test_an_unreadable_file_is_named_and_the_rest_is_scanned(project, content, cause):
    session = project.write("memory/MEMORY.md", content).write("CLAUDE.md", TWICE).scan()
    assert session.kinds == ["duplicate", "unreadable"]
    assert cause in session.only("unreadable").reason
