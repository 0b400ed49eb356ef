"""Rows against folders, reports that are missing or misplaced, and old patches."""

import os
import random
from dataclasses import replace

import pytest

from meditate.core.git import Git
from meditate.core.settings import Settings
from meditate.core.workspace import Workspace
from tests.core.repository import Repository
from tests.core.shadow.dreams.archives import FIRST, HEADER, SECOND, row

NOTE = "⚠️ patch may not apply cleanly"
posix = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")


def kinds(findings):
    return [finding.kind for finding in findings]


def test_an_empty_or_sound_archive_has_no_finding(dreams):
    assert dreams.check() == []
    dreams.add(FIRST)
    dreams.list(row(FIRST), "| _none yet_ | | | | | | |\n")
    assert dreams.check() == []


def test_rows_are_added_and_removed_after_a_backup(dreams):
    stated = {"category": "Bug Hunting (deep)", "verdict": "useful", "tip_commit": "1a2b3c4"}
    dreams.add(FIRST, branch=f"dream/app/{FIRST}", parent_branch="master", **stated)
    dreams.list(row(SECOND), "\nKept by hand.\n")
    before = dreams.index.read_bytes()
    assert [(f.kind, f.safe, f.line) for f in dreams.check()] == [
        ("dream-index", True, 1),
        ("dream-index", True, 5),
    ]
    assert dreams.apply() == []
    assert dreams.rows() == row(FIRST, parent="master") + "\nKept by hand.\n"
    assert (dreams.folder / "_index.md.bak").read_bytes() == before


@pytest.mark.parametrize("index", [None, "# Dream Experiment Archive\n"])
def test_a_missing_table_is_made_and_invents_nothing(dreams, index):
    dreams.add(FIRST)
    if index:
        dreams.index.write_bytes(index.encode())
    (left,) = dreams.apply()
    assert dreams.rows() == (
        f"| {FIRST} | unknown | unknown | A real title | unknown | main | unknown |\n"
    )
    assert left.reason.endswith("give its category and verdict.")


def test_an_equal_row_goes_and_a_differing_or_malformed_one_is_flagged(dreams):
    dreams.add(FIRST)
    dreams.add(SECOND, category="audit")
    kept = [row(FIRST), row(FIRST, title="Another"), row(SECOND, "unknown", title="a | b")]
    dreams.list(*kept, row(FIRST), row(FIRST))
    assert [f.title.partition(": ")[2] for f in dreams.apply()] == ["second row", "malformed row"]
    assert dreams.rows() == "".join(kept)


def test_a_missing_report_is_flagged_and_its_row_stays(dreams):
    (dreams.folder / FIRST).mkdir()
    (dreams.folder / SECOND).mkdir()
    (dreams.folder / SECOND / "patch.diff").write_text("+x\n")
    dreams.list(row(SECOND, "unknown"))
    left = dreams.apply()
    assert kinds(left) == ["dream-report"] * 2
    assert [f.reason.partition(" ")[2] for f in left] == ["is empty.", "has no report.md."]
    assert dreams.rows() == row(SECOND, "unknown")


@pytest.mark.parametrize(
    "report", [f"---\ndream_id: {SECOND}\ncategory: x\n---\n", f"**Dream ID**: `{SECOND}`\n"]
)
@pytest.mark.parametrize("listed", [[row(FIRST, "unknown")], []])
def test_a_report_of_another_dream_is_flagged_and_skipped(dreams, report, listed):
    dreams.add(FIRST, manifest={"category": "audit"})
    (dreams.folder / FIRST / "report.md").write_text(report)
    dreams.list(*listed)
    (flag,) = dreams.apply()
    assert (flag.kind, SECOND in flag.reason) == ("dream-report", True)
    assert dreams.rows() == "".join(listed)


def test_an_id_quoted_in_the_body_is_not_the_reports_own(dreams):
    dreams.add(FIRST)
    quoted = f"# Title\n\nparent_dream_id: {SECOND}\n\n```\n**Dream ID**: {SECOND}\n```\n"
    (dreams.folder / FIRST / "report.md").write_text(quoted)
    dreams.list(row(FIRST))
    assert dreams.check() == []


@pytest.mark.parametrize("name", ["_index.md", f"{FIRST}/report.md", f"{FIRST}/manifest.json"])
def test_an_unreadable_file_is_named_and_nothing_is_written(dreams, name):
    dreams.add(FIRST)
    dreams.list(row(FIRST))
    (dreams.folder / name).write_bytes(b"caf\xe9")
    assert [(f.kind, f.path) for f in dreams.apply()] == [("unreadable", f".shadow/_dreams/{name}")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_only_the_repaired_cell_changes_however_the_files_are_saved(dreams, encoding):
    def saved(text):
        return text.replace("\n", "\r\n").encode(encoding)

    dreams.add(FIRST)
    (dreams.folder / FIRST / "report.md").write_bytes(saved("---\ncategory: 'audit' # x\n---\n"))
    index = (
        f"```\n{row(SECOND)}```\n<!--\n{row(SECOND)}-->\n| Key | Use |\n|---|---|\n| a | b |\n\n"
        f"|Title|Dream ID|Category|\n|:--|--|--|\n\n|  Fine one |`{FIRST}`|  UNKNOWN\t|"
    )
    dreams.index.write_bytes(saved(index))
    assert dreams.apply() == []
    assert dreams.index.read_bytes() == saved(index.replace("UNKNOWN", "audit"))


def test_a_repair_is_refused_once_the_archive_has_changed(dreams):
    dreams.add(FIRST, category="audit")
    dreams.list(row(FIRST, "unknown"), row(SECOND))
    findings = dreams.check()
    dreams.add(FIRST, category="refactoring")
    dreams.add(SECOND)
    assert [reason[:11] for reason in dreams.repair(findings)] == ["It is stale"] * 2
    assert not (dreams.folder / "_index.md.bak").exists()


def test_the_backup_is_the_index_before_all_rounds_of_a_write(dreams):
    dreams.list(row(FIRST), row(SECOND))
    before, work = dreams.index.read_bytes(), Workspace(dreams.root)
    for finding in dreams.check():
        assert dreams.repair([finding], work) == []
    assert (dreams.rows(), (dreams.folder / "_index.md.bak").read_bytes()) == ("", before)


@posix
def test_a_backup_that_is_a_link_to_a_report_is_not_written(dreams):
    dreams.add(FIRST)
    dreams.list(row(FIRST), row(SECOND))
    (dreams.folder / "_index.md.bak").symlink_to(f"{FIRST}/report.md")
    (reason,) = dreams.repair(dreams.check())
    assert "is a link" in reason


@posix
def test_a_folder_outside_the_project_is_not_read_and_keeps_its_row(dreams, tmp_path):
    (tmp_path / "report.md").write_text("---\ncategory: secret\n---\n")
    (dreams.folder / FIRST).symlink_to(tmp_path)
    dreams.list(row(FIRST, "unknown"))
    assert set(kinds(dreams.apply())) == {"unreadable"}
    assert dreams.rows() == row(FIRST, "unknown")


def test_the_scope_is_honoured(dreams):
    dreams.list(row(SECOND))
    (dreams.folder / FIRST).mkdir()
    whole = dreams.scope
    for scope, expected in [
        (replace(whole, only=".shadow/src"), []),
        (replace(whole, only=f".shadow/_dreams/{FIRST}"), ["dream-report"]),
        (replace(whole, settings=Settings(exclude=(f"*/{FIRST}",))), ["dream-index"]),
    ]:
        dreams.scope = scope
        assert kinds(dreams.check()) == expected


def test_an_old_patch_is_noted_once_and_git_is_asked_once_a_commit(dreams, monkeypatch):
    dreams.scope = replace(dreams.scope, settings=Settings(max_patch_commits=1))
    repository = Repository(dreams.root)
    old, at_the_limit, _ = (repository.commit(f"Step {n}", {}) for n in range(3))
    bases = {"a-old": old, "b-old": old, "c-edge": at_the_limit, "d-gone": "0" * 40, "e": "--all"}
    for id, base in bases.items():
        dreams.add(id, "# Better title\n", base_commit=base)
    dreams.list(*(row(id, title="b-old" if id == "b-old" else "Title") for id in bases))
    asked, run = [], Git._run
    monkeypatch.setattr(Git, "_run", lambda git, *words: asked.append(words) or run(git, *words))
    assert kinds(dreams.check()) == ["stale-patch", "dream-index", "stale-patch"]
    assert sum(words[0] == "rev-list" for words in asked) == 3
    assert dreams.apply() == []
    titles = [f"Title {NOTE}", f"Better title {NOTE}", "Title", "Title", "Title"]
    assert dreams.rows() == "".join(row(id, title=t) for id, t in zip(bases, titles, strict=True))


def test_mangled_files_give_no_traceback_and_one_apply_is_enough(dreams):
    rng = random.Random(5)
    pieces = [*"|`\n\\#-:\"'[ \x1b\u2028", "unknown", "---\n", "```", "<!--", FIRST, SECOND, NOTE]

    def mangled(text):
        for _ in range(rng.randrange(4)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.randrange(6) :]
        return text.encode()

    body = "# Retry budget\n\n## Summary\nIt works.\n\n## Verdict\nUseful.\n"
    report = f"---\ncategory: audit\nbranch: b\nbuilds_on: [{FIRST}]\n---\n{body}"
    repaired = 0
    for _ in range(300):
        for id in (FIRST, SECOND):
            dreams.add(id)
            (dreams.folder / id / "report.md").write_bytes(mangled(report))
            (dreams.folder / id / "manifest.json").write_bytes(mangled('{"title": "A title"}'))
        index = mangled(HEADER + row(SECOND, "", "unknown", "full-queue") + row("gone"))
        dreams.index.write_bytes(index)
        dreams.apply()
        repaired += dreams.index.read_bytes() != index
    assert repaired > 200
