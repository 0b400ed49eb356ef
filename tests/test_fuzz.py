"""Damaged stores and findings give findings or a message: never a traceback, never a hang."""

import faulthandler
import json
import os
import random

import pytest

from tests.generated import damaged, demo

SEEDS = range(int(os.environ.get("MEDITATE_TEST_SEEDS", "12")))
JUNK = [
    None,
    0,
    -1,
    1e99,
    True,
    "",
    " ",
    "...",
    "../x",
    "\0",
    "\ud800",
    [],
    [[]],
    [1],
    {},
    {"a": 1},
]


@pytest.fixture(autouse=True)
def a_hang_ends_the_run():
    faulthandler.dump_traceback_later(300, exit=True, file=2)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.mark.parametrize("seed", SEEDS)
def test_every_file_damaged(project, cli, seed):
    chance = random.Random(seed)
    for path, data in demo().items():
        project.write(path, damaged(data.decode(), chance))
    if cli("scan", project).code == 2:
        project.write(".meditate.toml", "")
    before = project.files()
    scan = cli("scan", project, "--format", "jsonl", *["--strict"][: seed % 2])
    assert scan.code == 1 and cli("scan", project).code == 1
    assert project.files() == before
    for line in scan.lines:
        if line["action"] == "conflict":
            line["resolution"] = chance.choice(["verified_a", "neither", "escalate"])
    assert cli("apply", project, "--dry-run").code in (0, 1)
    assert cli("apply", project, lines=scan.lines).code in (0, 1)
    assert cli("undo", project).code == 0 and project.files() == before


@pytest.mark.parametrize("seed", SEEDS)
def test_every_line_damaged(project, cli, tmp_path, seed):
    chance = random.Random(seed)
    for path, data in demo().items():
        project.write(path, data)
    lines = cli("scan", project, "--format", "jsonl").lines
    given = []
    for line in 2 * lines:
        name = chance.choice([*line, "text", "target", "merged"])
        other = chance.choice(lines)
        value = chance.choice(
            [chance.choice(JUNK), damaged(str(line.get(name)), chance), other.get(name)]
        )
        entry = line.get("keep") or line.get("entry_a") or line.get("entry")
        action = chance.choice([line["action"], line["action"], other["action"], "edit", "move"])
        text = json.dumps(line | {"action": action, "entry": entry, name: value})
        given.append(damaged(text, chance).replace("\0", "") if chance.random() < 0.2 else text)
    run = cli("apply", project, lines=given)
    assert run.code == 1 and "Meditate Summary" in run.out
    assert [path.name for path in tmp_path.iterdir()] == ["project"]
    assert "unreadable" not in project.scan().kinds
