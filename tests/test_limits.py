"""Past the limits, and in a repository that came from a stranger."""

import os
import subprocess
import sys

import pytest

from meditate.core import project as project_module
from meditate.tui.demo import copy_demo
from tests.helpers import shadow

CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30));"
    "from meditate.tui.cli import main; main()"
)
DEEP = "".join(f"{'  ' * level}- x\n" for level in range(2000))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")
def test_huge_and_deep_files_are_refused_under_a_1_gb_cap(project):
    paths = [".shadow/{}.md", "memory/{}.md", ".opencastle/lessons/{}.md"]
    project.write("memory/MEMORY.md", "- [Huge](huge.md)\n- [Deep](deep.md)\n")
    for path in paths:
        project.write(path.format("huge"), "").write(path.format("deep"), DEEP)
        os.truncate(project.root / path.format("huge"), 4 * 2**30)
    os.mkfifo(project.root / ".shadow/pipe.md")
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, "scan", project.root],
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (run.returncode, run.stderr) == (1, "")
    assert run.stdout.count("larger than the limit of 8 MiB") == 3
    assert run.stdout.count("nested more than 100 levels") >= 2
    assert "pipe.md is not a regular file" in run.stdout


def test_too_many_files_exit_2(project, cli, monkeypatch):
    monkeypatch.setattr(project_module, "MAX_FILES", 3)
    for number in range(4):
        project.write(f".shadow/{number}.md", "")
    assert cli("scan", project) == (2, "", ".shadow holds more than 3 files.\n")


def test_a_cloned_repository_runs_nothing(project, cli, tmp_path, monkeypatch):
    copy_demo(project.root)
    for name in ("notify", "git", "scripts/memory-dedupe", "hooks/post-index-change", "spy"):
        project.write(name, f"#!/bin/sh\ntouch {tmp_path}/ran\n")
        (project.root / name).chmod(0o755)
    spy = project.root / "spy"
    settings = (
        f"[core]\nfsmonitor = {spy}\npager = {spy}\nhooksPath = hooks\n[diff]\nexternal = {spy}\n"
    )
    project.write(".git/config", project.read(".git/config") + settings)
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", f".{os.pathsep}{os.environ['PATH']}")
    assert "stale-patch" in cli("scan").out
    assert cli("apply").code == 0 and cli("undo").code == 0
    assert not (tmp_path / "ran").exists()
    cli("apply", "--notify")
    assert (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "link", [".shadow", ".meditate", ".shadow/_meta", ".shadow/_cross", "memory/logs"]
)
def test_a_linked_folder_takes_no_write_out_of_the_project(project, cli, tmp_path, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    kept = {"state.json": "{}", "a.py.md": shadow("a.py", {"f": ["Secret.", "Secret."]})}
    for name, text in kept.items():
        (outside / name).write_text(text)
    project.write("memory/MEMORY.md", "- Twice.\n- Twice.\n")
    for name in "abc" if link != ".shadow" else "":
        project.write(f".shadow/{name}.py.md", shadow(name, {"f": ["Is in all three files."]}))
    (project.root / link).symlink_to(outside)
    scan = cli("scan", project, "--format", "jsonl")
    cli("apply", project, lines=scan.lines)
    assert scan.lines and "Secret" not in scan.out
    assert {path.name: path.read_text() for path in outside.iterdir()} == kept
