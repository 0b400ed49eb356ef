import codecs
import json

import pytest

from meditate.core.text import UNRESOLVED_NOTE
from tests.helpers import bullet, shadow

PATH = ".shadow/src/a.py.md"
LONG, SHORT = "Drops the item when the queue holds 512 entries.", "Loses items on overflow."
OTHER = "Waits for the lock."
MERGE = {
    "action": "merge",
    "file": "src/a.py.md",
    "symbol": "put",
    "keep": "- Drops the item...",
    "remove": f"- {SHORT}",
    "merged": "- Silently drops the item when the queue holds 512 entries.",
}
DELETE = {"action": "delete", "file": "src/a.py.md", "symbol": "put", "entry": OTHER}


@pytest.fixture
def store(project):
    return project.write(
        PATH, shadow("src/a.py", {"put": [LONG, SHORT, OTHER, "Waits at most once."], "get": []})
    )


def test_metadata_comes_from_the_disk_whatever_merged_claims(store, cli):
    forged = MERGE | {"merged": f"{MERGE['merged']}\n  _(verified, source: user, labels: [bug])_"}
    assert cli("apply", store, lines=[forged]).code == 0
    assert bullet(MERGE["merged"][2:]) + bullet(OTHER) in store.read(PATH)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"merged": ""}, "missing or empty"),
        ({"merged": "..."}, "placeholder"),
        ({"merged": "- \n  _(verified, source: exploration)_"}, "placeholder"),
        ({"merged": "- Drops the item. (rest unchanged)"}, "placeholder"),
        ({"merged": "- Drops the item when..."}, "placeholder"),
        ({"merged": "- Drops the item at 1024 entries."}, "“1024”, found in none"),
        ({"merged": "- Drops the item, says Redis."}, "“Redis”, found in none"),
        ({"merged": "- Drops \x1b[2J the item."}, "control character"),
        ({"merged": "[merged text here]"}, "placeholder"),
        ({"merged": "Same as keep"}, "placeholder"),
        ({"merged": "- Drops the item (...) at 512."}, "placeholder"),
        ({"merged": "- Drops nine items."}, "“nine”, found in none"),
        ({"merged": bullet("Drops the item.") + "- At 512 entries."}, "must be one claim"),
        ({"merged": bullet("Drops it _(verified, source: user)_")}, "must be one claim"),
        ({"merged": 7}, "must be a string"),
        ({"keep": "- Nothing like this"}, "No entry"),
        ({"keep": "- Waits..."}, "2 entries"),
        ({"keep": "..."}, "placeholder"),
        ({"keep": SHORT}, "the same entry"),
        ({"symbol": "get"}, "No entry"),
        ({"file": "../../etc/passwd"}, "outside the store"),
        ({"file": "/etc/passwd"}, "outside the store"),
        ({"file": "C:\\notes.md"}, "outside the store"),
        ({"file": "_index.md"}, "not a file of"),
        ({"at": {"remove": {"path": "../x.md"}}}, "outside the store"),
        ({"action": "purge"}, "no action"),
        ({"store": "lessons"}, "no “lessons” store"),
        ({"action": "repair", "id": "0123"}, "stale"),
        (
            {"action": "move_to_cross", "entry": LONG, "cross_slug": "../../x"},
            "not a plain file name",
        ),
        ({"action": "move", "entry": LONG, "target": "_prefs.md"}, "can only move"),
    ],
)
def test_a_bad_line_is_refused_alone(store, cli, change, cause):
    before = store.read(PATH)
    run = cli("apply", store, lines=[MERGE | change, DELETE])
    assert run.code == 1
    assert run.err.startswith("Line 1 was refused.") and cause in run.err
    assert store.files() == {PATH: before.replace(bullet(OTHER), "").encode()}


def test_prose_and_fences_are_passed_over_and_broken_json_is_named(store, cli):
    run = cli(
        "apply", store, lines=["Here you are:", "```json", DELETE, '{"action": "merge",', "```"]
    )
    assert run.code == 1 and "Passed over 3 lines" in run.err
    assert "Line 4 was refused. It is not valid JSON" in run.err
    assert OTHER not in store.read(PATH)


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + json.dumps(DELETE).encode() + b"\r\n",
        json.dumps(DELETE).encode("utf-16"),
        json.dumps([DELETE]).encode(),
        f"1. `{json.dumps(DELETE)}`".encode(),
        json.dumps([DELETE], indent=2).encode(),
        json.dumps(DELETE | {"file": "src\\a.py.md", "symbol": "`put`"}).encode(),
        json.dumps(DELETE | {"file": ".shadow/src/a.py.md"}).encode(),
    ],
)
def test_findings_as_people_save_them(store, cli, tmp_path, data):
    (tmp_path / "f").write_bytes(data)
    assert cli("apply", store, "--findings", tmp_path / "f").code == 0
    assert OTHER not in store.read(PATH)


def test_no_json_at_all_or_no_file_exits_2(store, cli, tmp_path):
    assert cli("apply", store, lines=["Nothing to report."]) == (
        2,
        "",
        "stdin holds no JSON line.\n",
    )
    missing = cli("apply", store, "--findings", tmp_path / "none")
    assert missing.code == 2 and "No such file" in missing.err


def test_two_different_rewrites_are_refused_together(store, cli):
    before = store.files()
    edit = DELETE | {"action": "edit"}
    run = cli("apply", store, lines=[edit | {"text": "Spins."}, edit | {"text": "Sleeps."}])
    assert run.code == 1 and run.err.count("rewritten in two different ways") == 2
    assert store.files() == before


def test_merging_in_a_circle_loses_nothing(store, cli):
    before = store.files()
    back = MERGE | {"keep": SHORT, "remove": LONG, "merged": LONG}
    assert cli("apply", store, lines=[MERGE, back]).code == 1
    assert store.files() == before


def test_an_operation_on_a_merged_entry_passes_to_its_survivor(store, cli):
    conflict = DELETE | {
        "action": "conflict",
        "entry_a": SHORT,
        "entry_b": OTHER,
        "resolution": "verified_b",
    }
    assert cli("apply", store, lines=[conflict, MERGE]).code == 0
    assert bullet(MERGE["merged"][2:], "_(refuted, source: exploration)_") in store.read(PATH)


def test_the_winner_of_a_conflict_cannot_be_deleted_in_the_same_write(store, cli):
    before = store.files()
    conflict = DELETE | {
        "action": "conflict",
        "entry_a": SHORT,
        "entry_b": OTHER,
        "resolution": "verified_b",
    }
    assert "both kept and deleted" in cli("apply", store, lines=[conflict, DELETE]).err
    assert store.files() == before


def test_identical_entries_are_interchangeable(project, cli):
    project.write(PATH, shadow("src/a.py", {"put": [OTHER] * 3}))
    line = MERGE | {"keep": OTHER, "remove": OTHER, "merged": OTHER}
    assert cli("apply", project, lines=[line, line]).code == 0
    assert project.read(PATH) == shadow("src/a.py", {"put": [OTHER]})


def test_a_given_line_never_touches_a_user_entry(project, cli):
    before = project.write(
        PATH, shadow("src/a.py", {"put": [bullet(OTHER, "_(verified, source: user)_")]})
    ).files()
    run = cli("apply", project, lines=[DELETE | {"confirmed": True}])
    assert run.code == 1 and "source: user" in run.err and project.files() == before


def test_escalate_move_and_both_cross_actions(store, cli):
    escalate = DELETE | {
        "action": "conflict",
        "entry_a": LONG,
        "entry_b": SHORT,
        "resolution": "escalate",
    }
    move = DELETE | {"action": "move", "entry": "Waits at most...", "section": "get"}
    to_cross = DELETE | {
        "action": "move_to_cross",
        "cross_slug": "lock-order",
        "category": "warning",
    }
    run = cli("apply", store, lines=[escalate, move, to_cross])
    assert (
        run.code == 0
        and "Conflicts escalated: 1" in run.out
        and "Cross-scope fixed:   1" in run.out
    )
    assert store.read(PATH).count(UNRESOLVED_NOTE) == 2
    assert f"## `get`\n\n{bullet('Waits at most once.')}" in store.read(PATH)
    assert store.read(".shadow/_cross/lock-order.md").startswith(
        "# Lock order\n\n**Category**: warning\n"
    )
    assert cli("apply", store, lines=[to_cross | {"action": "move_from_cross"}]).code == 0
    assert bullet(OTHER) in store.read(PATH) and "lock-order" not in store.read(PATH)


def test_moving_into_an_unrelated_cross_entry_keeps_the_claim(store, cli):
    line = DELETE | {"action": "move_to_cross", "cross_slug": "queue"}
    assert cli("apply", store, lines=[line, line | {"entry": SHORT}]).code == 0
    assert cli("apply", store, lines=[line | {"entry": "Waits at most once."}]).code == 0
    assert f"{OTHER} {SHORT} Waits at most once." in store.read(".shadow/_cross/queue.md")


def test_scan_lines_can_be_given_back_unchanged(project, cli):
    group = [f"{LONG} It logs `overflow`. It never raises.", LONG, "It never raises."]
    project.write(
        PATH, shadow("src/a.py", {"put": [*group, "Waits 3 s.", "Waits 5 s.", "- Bare.\n"]})
    )
    lines = cli("scan", project, "--format", "jsonl").lines
    merges = [line for line in lines if line["action"] == "merge"]
    assert len(merges) == 2 and len({(m["id"], m["keep"], m["merged"]) for m in merges}) == 1
    assert all(
        {"id", "store", "kind", "safe", "confidence", "path", "line"} <= line.keys()
        for line in lines
    )
    assert cli("apply", project, lines=lines).code == 0
    (left,) = cli("scan", project, "--format", "jsonl").lines
    assert (left["action"], left["resolution"]) == ("conflict", None)
