import sys
from datetime import date

import pytest

INDEX = "memory/MEMORY.md"
DRIFTED = "## Recent Articles\n- 37 daily\n- 35 daily\n\n## Todo\n- a\n\n## Todo\n- b\n"


def log(project):
    return project.read(f"memory/logs/{date.today()}.md")


def message_path():
    return f".pending-notify-temp/mem-struct-dedupe-{date.today()}.md"


def test_the_log_and_the_message_have_the_skills_formats(project, cli):
    project.write(INDEX, DRIFTED).write(f"memory/logs/{date.today()}.md", "Earlier.")
    cli("apply", project)
    assert log(project) == (
        "Earlier.\n\n## Memory Structural Dedupe\n"
        "- **Sections checked:** Recent Articles, Skills Built, Lessons Learned, Wallet, "
        "Issue Tracker, Recent Newsletters\n"
        "- **Sections fixed:** Recent Articles\n"
        "- **Duplicate headings fixed:** Todo\n"
        "- **Lines removed:** 3\n"
        "- **Pointer dedupe:** ran post-fix\n"
        "- **Dropped from Recent Articles:**\n  > - 35 daily\n"
        "- MEMORY_STRUCTURAL_DEDUPE_OK"
    )
    assert project.read(message_path()) == (
        f"memory structural dedupe — {date.today()}\n\n2 section(s) collapsed:\n"
        "- Recent Articles: 2 blocks → 1 canonical\n  dropped: 35 daily\n"
        "- Todo: 2 duplicate headings → 1\n\nMEMORY.md: 9 → 6 lines\n"
    )


def test_a_scan_writes_nothing_and_undo_restores_every_byte(project, cli):
    before = project.write(INDEX, DRIFTED).files()
    cli("scan", project)
    assert project.files() == before
    cli("apply", project)
    cli("undo", project)
    assert {k: v for k, v in project.files().items() if not k.startswith(".meditate")} == before


def test_a_clean_apply_logs_its_line_and_has_no_message(project, cli):
    cli("apply", project.write(INDEX, "## Todo\n- a\n"))
    assert log(project).endswith("\nMEMORY_STRUCTURAL_DEDUPE_OK: all sections clean\n")
    assert not project.has(message_path())


@pytest.mark.parametrize(
    ("text", "flags"), [("## Todo\n## Todo (continued)\n", ()), (DRIFTED, ("--section", "Wallet"))]
)
def test_the_log_names_drift_that_remains(project, cli, text, flags):
    cli("apply", project.write(INDEX, text), *flags)
    assert "Todo" in log(project).partition("**Drift remaining:**")[2]
    assert "all sections clean" not in log(project)


def test_a_reviewers_write_is_logged(project):
    project.write(INDEX, DRIFTED).scan().decide("duplicate-heading").write()
    assert "**Duplicate headings fixed:** Todo" in log(project)
    assert "**Drift remaining:** Recent Articles" in log(project)


def test_other_memory_files_get_no_log(project, cli):
    cli("apply", project.write("MEMORY.md", DRIFTED))
    assert [name for name in project.files() if not name.startswith(".meditate")] == ["MEMORY.md"]


@pytest.mark.skipif(sys.platform == "win32", reason="./notify is a shell script")
@pytest.mark.parametrize(("flags", "status"), [((), 0), (("--notify",), 0), (("--notify",), 3)])
def test_notify_runs_only_when_asked_and_may_fail(project, cli, flags, status):
    project.write(INDEX, DRIFTED).write("notify", f'#!/bin/sh\necho "$@" > sent\nexit {status}\n')
    (project.root / "notify").chmod(0o755)
    run = cli("apply", project, *flags)
    assert "35 daily" not in project.read(INDEX)
    assert ("./notify failed" in run.err) is bool(status)
    assert project.has("sent") is bool(flags)
    if flags:
        assert project.read("sent") == f"-f {message_path()}\n"


def test_a_heading_that_said_something_else_is_in_the_log(project, applied):
    applied("## Calls (3 since May)\n- Bo\n\n## Calls (5 since June)\n- Al\n")
    assert "- **Headings dropped:** Calls (3 since May)\n" in log(project)
