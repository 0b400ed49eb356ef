"""The code in the manual runs, and its links lead somewhere."""

import re
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from meditate.core.stores import STORES, Registered
from meditate.tui.demo import copy_demo

ROOT = Path(__file__).parents[1]


def run_example(page):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    names = {}
    exec(code, names)
    return names


def test_the_api_example(tmp_path, monkeypatch):
    copy_demo(tmp_path / "shop-api")
    monkeypatch.chdir(tmp_path)
    summary = run_example("api.md")["result"].summary
    assert summary.counts["Conflicts resolved"] == 1 and summary.counts["Duplicates merged"] > 0


def test_the_example_of_a_fourth_store(project, cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "notes", SimpleNamespace(**run_example("architecture.md")))
    monkeypatch.setitem(STORES, "notes", Registered("notes:NotesStore", ("NOTES.txt",)))
    project.write("NOTES.txt", "Uses 2 cores.\nIs fast.\nIs fast.\nUses 4 cores.\n")
    assert cli("apply", project).code == 0
    project.scan().decide("conflict", "b").write()
    assert project.read("NOTES.txt") == "Is fast.\nUses 4 cores.\n"


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
