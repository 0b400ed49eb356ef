import json
import os
import subprocess
import sys

import pytest

from meditate.core.judge.local import models
from meditate.tui.demo import copy_demo
from tests.helpers import Folder, shadow

PATH = ".shadow/src/a.py.md"
COMMAND = [sys.executable, "-c", "from meditate.tui.cli import main; main()"]


@pytest.fixture
def store(project):
    return project.write(
        PATH, shadow("src/a.py", {"f": ["Same.", "Same."], "g": ["Waits 3 s.", "Waits 5 s."]})
    )


def test_scan_exits_by_what_it_finds_and_writes_nothing(store, cli):
    before = sorted(store.root.rglob("*")), store.files()
    run = cli("scan", store)
    assert run.code == 1 and "2 findings" in run.out and "\x1b" not in run.out
    assert (sorted(store.root.rglob("*")), store.files()) == before
    clean = cli("scan", store.write(PATH, shadow("a.py", {"f": ["Same."]})))
    assert clean == (0, "No findings (1 entry in 1 file, judge rules).\n", "")


def test_apply_history_and_undo(store, cli):
    before = store.files()
    assert "  Duplicates merged:   1\n" in cli("apply", store).out
    after = store.files()
    assert "  Total entries removed: 0\n" in cli("apply", store).out
    assert store.files() == after != before
    history = cli("history", store).out
    assert "duplicates merged: 1" in history and history.count(PATH) == 1
    assert cli("undo", store).code == 0 and store.files() == before
    assert "(undone)" in cli("history", store).out
    assert cli("undo", store).code == 2


def test_a_dry_run_prints_a_diff_that_gives_the_real_result(store, cli, tmp_path):
    before = store.files()
    diff = cli("apply", store, "--dry-run").out
    assert store.files() == before and not store.has(".meditate")
    copy = Folder(tmp_path / "copy").write(PATH, before[PATH])
    subprocess.run(["git", "apply", "-"], cwd=copy.root, input=diff.encode(), check=True)
    cli("apply", store)
    assert copy.files() == store.files()


@pytest.mark.parametrize("path", ["", ".shadow", ".shadow/src", PATH])
def test_path_is_a_project_a_folder_or_a_file(store, cli, path):
    store.write(".shadow/b.py.md", shadow("b.py", {"f": ["Twin.", "Twin."]}))
    lines = cli("scan", store.root / path, "--format", "jsonl").lines
    assert len(lines) == (2 if "src" in path else 3)


def test_without_a_path_the_store_is_looked_for_upwards(store, cli, monkeypatch):
    store.write("src/deep/code.py", "")
    monkeypatch.chdir(store.root / "src/deep")
    assert [
        line["symbol"] for line in cli("scan", "--section", "G", "--format", "jsonl").lines
    ] == ["g"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["scan", "{empty}"], "looked for .shadow/"),
        (["scan", "{empty}/missing"], "does not exist"),
        (["scan", "{store}", "--store", "lessons"], "No store"),
        (["scan", "{store}", "--judge", "oracle"], "no judge “oracle”"),
        (["apply", "{store}", "--judge", "openai"], "MEDITATE_OPENAI_URL"),
        (["scan", "{store}", "--investigate"], "needs an agent judge"),
        (["{store}"], "`meditate scan`"),
        (["review", "{store}"], "needs a terminal"),
        (["demo"], "needs a terminal"),
    ],
)
def test_what_cannot_be_done_is_one_sentence_and_exit_2(store, cli, tmp_path, arguments, cause):
    (tmp_path / "empty").mkdir()
    run = cli(*(argument.format(store=store, empty=tmp_path / "empty") for argument in arguments))
    assert (run.code, run.out) == (2, "")
    assert cause in run.err and run.err.count("\n") == 1


def test_offline_auto_says_so_and_a_named_local_exits_2(store, tmp_path):
    offline = os.environ | {
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
        "HF_HUB_OFFLINE": "1",
    }

    def scan(judge):
        return subprocess.run(
            [*COMMAND, "scan", str(store), "--judge", judge],
            env=offline,
            capture_output=True,
            text=True,
        )

    auto, local = scan("auto"), scan("local")
    assert auto.returncode == 1 and "judge rules" in auto.stdout
    assert f"about {models.DOWNLOAD_MB} MB" in auto.stderr
    assert local.returncode == 2 and not local.stdout and "Traceback" not in local.stderr


HOSTILE = (
    "[bold]v[i][/x] \x1b]0;title\x07\x1b[2J \x9b31m \u202eevil 日本語 🙂 " + "long " * 1000 + "end."
)


@pytest.mark.parametrize("form", ["text", "jsonl", "sarif"])
def test_stored_text_is_printed_inert_and_written_back_unchanged(project, cli, form):
    project.write(".shadow/\x1b[2Ja.md", shadow("a", {"f\x1b[31m": [HOSTILE, HOSTILE]}))
    out = cli("scan", project, "--format", form).out
    assert "v" in out and "long " * 1000 in out
    assert not set(out) & set("\x1b\x07\x9b\u202e")
    if form == "jsonl":
        assert HOSTILE in json.loads(out)["keep"]
        assert cli("apply", project, lines=[out]).code == 0
        assert project.read(".shadow/\x1b[2Ja.md") == shadow("a", {"f\x1b[31m": [HOSTILE]})


def test_sarif_names_each_finding_and_its_entries(store, cli):
    (run,) = json.loads(cli("scan", store, "--format", "sarif").out)["runs"]
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert [(rules[r["ruleIndex"]], r["level"]) for r in run["results"]] == [
        ("duplicate", "warning"),
        ("conflict", "error"),
    ]
    places = [place["physicalLocation"] for place in run["results"][0]["relatedLocations"]]
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in places] == [
        (PATH, 5),
        (PATH, 7),
    ]


def test_a_closed_pipe_is_no_error(store):
    process = subprocess.Popen(
        [*COMMAND, "scan", str(store)], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    assert process.stderr.read() == b""
    process.wait()


def test_help_version_skill_and_completion(cli):
    assert all(
        name in cli("--help").out
        for name in ("review", "demo", "scan", "apply", "undo", "history", "skill")
    )
    assert cli("--version").out.startswith("meditate 0.")
    assert "meditate scan --format jsonl" in cli("skill").out
    assert "_MEDITATE_COMPLETE=zsh_complete" in cli("completion", "zsh").out


def test_the_example_in_the_skill_works_on_the_demo(project, cli):
    copy_demo(project.root)
    example = next(line for line in cli("skill").out.split("\n") if line.startswith("{"))
    assert cli("apply", project, lines=[example]).code == 0
    assert "Gives up on the charge" in project.read(".shadow/src/orders.py.md")


def test_the_demo_shows_every_kind_of_finding(project):
    copy_demo(project.root)
    kinds = (
        "duplicate near-duplicate conflict cross-scope preference cross-link format index "
        "dream-index dream-report dream-link stale-patch duplicate-heading section-drift "
        "duplicate-pointer dead-pointer unindexed graduate stale-citation"
    )
    assert set(kinds.split()) <= set(project.scan().kinds)
