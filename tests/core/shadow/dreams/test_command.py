"""The sample project's archive, through the real commands."""

from meditate.tui.demo import copy_demo

INDEX = ".shadow/_dreams/_index.md"


def dream_findings(run):
    return sorted((x["kind"], x["safe"]) for x in run.lines if "/_dreams/" in x["path"])


def test_apply_repairs_the_index_once_and_undo_restores_it(project, cli):
    copy_demo(project.root)
    before = project.files()
    for_a_person = [("dream-index", False), ("dream-report", False)]
    safe = [("dream-index", True), ("dream-index", True), ("stale-patch", True)]
    assert dream_findings(cli("scan", project, "--format", "jsonl")) == sorted(for_a_person + safe)

    applied = cli("apply", project, "--store", "shadow")
    assert (applied.code, "stock-reservation/report.md belongs to" in applied.out) == (0, True)
    after = project.files()
    changed = {path for path in after if "/_dreams/" in path and after[path] != before.get(path)}
    assert changed == {INDEX, f"{INDEX}.bak"}
    assert after[f"{INDEX}.bak"] == before[INDEX]
    assert dream_findings(cli("scan", project, "--format", "jsonl")) == for_a_person

    cli("apply", project, "--store", "shadow")
    assert project.files() == after
    cli("undo", project)
    assert project.files() == before
