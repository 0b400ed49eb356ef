import json
import os

import pytest

from meditate.core.operations import Add, Decision, Target
from meditate.core.shadow.metadata import merge_metadata, split_metadata
from tests.helpers import VERIFIED, bullet, scripted_judge, shadow

PATH = ".shadow/a.py.md"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("verified, source: exploration", "uncertain, source: user", "uncertain, source: user"),
        (
            "refuted, source: interaction",
            "uncertain, source: interaction",
            "uncertain, source: interaction",
        ),
        (
            "verified, source: exploration, labels: [bug], citation_score: 2",
            "verified, source: exploration, labels: [security, bug], citation_score: 5, by: ci",
            "verified, source: exploration, labels: [bug, security], citation_score: 5, by: ci",
        ),
    ],
)
def test_metadata_merges_by_source_then_status(first, second, expected):
    inputs = [split_metadata(f"_({fields})_")[1] for fields in (first, second)]
    assert str(merge_metadata(inputs)) == f"_({expected})_"


def test_prose_in_brackets_is_not_metadata():
    assert split_metadata("Holds a lock (source: the RFC)")[1] is None


def test_a_merge_unites_refs_and_dreams_and_carries_details(project):
    project.write(".shadow/_dreams/d1/report.md", "x").write(".shadow/_dreams/d2/report.md", "x")
    entries = [
        bullet(
            "Gives up quietly when the queue is full, and drops the item.",
            "_(uncertain, source: exploration)_",
            "Dream report: `_dreams/d1/`",
            "Also involves: `b.py::g`",
        ),
        bullet(
            "Silent on overflow. Seen at 512 items.",
            "_(verified, source: interaction, labels: [bug])_",
            "Dream report: `_dreams/d2/`",
            "Also involves: `c.py::h`, `b.py::g`",
            "Seen in production.",
        ),
    ]
    project.write(PATH, shadow("a.py", {"f": entries}))
    session = project.scan(scripted_judge(("Gives up", "same", "Silent")))
    notes = session.card(session.only("duplicate")).notes
    assert [note.text for note in notes] == ["Not carried over: “Silent on overflow”"]
    session.decide("duplicate").write()
    merged = bullet(
        "Gives up quietly when the queue is full, and drops the item. Seen at 512 items.",
        "_(verified, source: interaction, labels: [bug])_",
        "Dream report: `_dreams/d1/`",
        "Dream report: `_dreams/d2/`",
        "Also involves: `b.py::g`, `c.py::h`",
        "Seen in production.",
    )
    assert project.read(PATH) == shadow("a.py", {"f": [merged]})


def test_swapping_keeps_the_other_wording(project):
    project.write(PATH, shadow("a.py", {"f": ["Never waits for the lock.", "Does not block."]}))
    project.scan(scripted_judge(("Never", "same", "block"))).decide("duplicate", variant=1).write()
    assert project.read(PATH) == shadow("a.py", {"f": ["Does not block."]})


def test_an_edit_shows_what_it_drops_and_adds(project):
    project.write(PATH, shadow("a.py", {"f": ["Calls `flush` after 3 writes.", "Flushes often."]}))
    session = project.scan(scripted_judge(("Calls", "a_contains_b", "often")))
    card = session.card(session.only("near-duplicate"), texts={"merged": "Flushes after 4 writes."})
    warnings = [note.text for note in card.notes if note.level == "warning"]
    assert warnings == ["Drops “3”.", "Adds “4”, found in no entry."]


def test_rewrapped_text_never_starts_a_line_like_a_bullet(project):
    project.write(PATH, shadow("a.py", {"f": [bullet("Old text,\n  wrapped.")]}))
    text = " ".join(["word"] * 14 + ["- 1. # _(x)_"] * 20)
    session = project.scan()
    assert not session.decide(session.entry("Old"), texts={"text": text}).write().refused
    (entry,) = project.scan().scan.stores["shadow"].entries()
    assert entry.text == text
    assert not any(line.lstrip().startswith("- ") for line in entry.markdown.split("\n")[1:])


def test_the_same_claim_verified_and_refuted_is_never_safe(project):
    refuted = bullet("Blocks.", "_(refuted, source: exploration)_")
    session = project.write(PATH, shadow("a.py", {"f": ["Blocks.", refuted]})).scan()
    assert not session.only("duplicate").safe


USER = "_(verified, source: user)_"


def test_apply_keeps_the_user_copy_and_leaves_two_user_copies(project, cli):
    mine = bullet("Blocks.", USER)
    project.write(
        PATH, shadow("a.py", {"f": ["Blocks.", mine], "g": [bullet("Yields.", USER)] * 2})
    )
    cli("apply", project)
    assert project.read(PATH) == shadow("a.py", {"f": [mine], "g": [bullet("Yields.", USER)] * 2})


@pytest.mark.parametrize(
    ("choice", "tweaks", "verb"),
    [("delete", {}, "delete"), ("accept", {"texts": {"text": "Yields."}}, "reword")],
)
def test_a_user_entry_needs_its_own_confirmation(project, choice, tweaks, verb):
    before = project.write(PATH, shadow("a.py", {"f": [bullet("Blocks.", USER)]})).files()
    session = project.scan()
    ((_, reason),) = session.decide(session.entry("Blocks"), choice, **tweaks).write().refused
    assert f"would {verb}" in reason and project.files() == before
    session = project.scan()
    session.decide(session.entry("Blocks"), choice, confirmed=True, **tweaks).write()
    assert "Blocks" not in project.read(PATH)


def test_the_index_and_state_follow_a_write(project, cli):
    index = (
        "> Total files: 2 | Symbols: 9 | Discoveries: {} | Cross-cutting: 0 | Dream cycles: 3\n\n"
        "| File | Language | Symbols | Discoveries |\n|---|---|---|---|\n"
        "| src\\a.py | C++ | 2 (operator|, f) |  {}  |\n| b.py | Python | 1 | 1 |\n"
    )
    state = '{"last_commit":  "abc", "last_update_type": "dream",\n "last_update_at": "2026-01-01T00:00:00Z", "total_discoveries": 3}'
    project.write(".shadow/src/a.py.md", shadow("src/a.py", {"f": ["Same.", "Same."]}))
    project.write(".shadow/b.py.md", shadow("b.py", {"f": ["Other."]}))
    project.write(".shadow/_index.md", index.format(3, 2)).write(".shadow/_meta/state.json", state)
    assert project.scan().kinds == ["duplicate"]
    cli("apply", project)
    assert project.read(".shadow/_index.md") == index.format(2, 1)
    written = project.read(".shadow/_meta/state.json")
    assert written.startswith('{"last_commit":  "abc", "last_update_type": "meditate",\n')
    assert json.loads(written)["total_discoveries"] == 2
    assert json.loads(written)["last_update_at"] != "2026-01-01T00:00:00Z"


def test_moving_and_adding_mind_the_placeholders(project):
    project.write(
        PATH,
        shadow("a.py", {"f": ["Blocks."], "g": [], "h": []}).replace(
            "_No discoveries yet._", "_None yet._", 1
        ),
    )
    session = project.scan()
    session.decide(session.entry("Blocks"), target=Target(PATH, "g"))
    add = Add("shadow", Target(PATH, "h"), "Is new.")
    session.decisions.append(Decision("add", "shadow", "entry", PATH, "", "accept", (add,)))
    session.write()
    new = bullet("Is new.", "_(uncertain, source: interaction)_")
    assert project.read(PATH) == shadow("a.py", {"f": [], "g": ["Blocks."], "h": [new]})


def test_changed_gives_the_files_that_are_new_or_crowded(project):
    project.write(".shadow/_meta/state.json", '{"last_update_at": "2020-06-01T00:00:00Z"}')
    for name, texts in {"old": [], "new": [], "crowded": ["Alpha.", "Beta.", "Gamma."]}.items():
        project.write(f".shadow/{name}.md", shadow(name, {"f": [f"Is {name}."] * 2 + texts}))
        if name != "new":
            os.utime(project.root / f".shadow/{name}.md", (1e9, 1e9))
    assert len(project.scan().findings) == 3
    paths = {finding.path for finding in project.scan(changed=True).findings}
    assert paths == {".shadow/new.md", ".shadow/crowded.md"}


RUN = f"### `run`\n\n{bullet('Needs admin rights.')}"


@pytest.mark.parametrize(
    "text",
    [
        f"## `class A`\n\n{RUN}\n## `class B`\n\n{RUN}",
        "".join(f"## `{name}`\n\n#### Before v2\n\n{bullet('Blocks.')}" for name in "fg"),
        f"## `f`\n\nOn Windows:\n\n{bullet('Blocks.')}\nOn Linux:\n\n{bullet('Blocks.')}",
        shadow("a.py", {"f": ['Splits on `"  "`.', 'Splits on `" "`.']}),
        shadow("a.py", {"f": [f"As in:\n  ```\n  if x:\n  {pad}y()\n  ```" for pad in ("", "  ")]}),
        shadow("a.py", {"f": [bullet("Blocks.", "_(verified, source: user (lead))_")] * 2}),
    ],
    ids=["classes", "subheadings", "lead-ins", "spaces in code", "indentation", "odd user"],
)
def test_texts_that_only_look_equal_are_left_by_apply(project, cli, text):
    assert project.write(PATH, text).scan().findings
    cli("apply", project)
    assert project.read(PATH) == text


def test_code_below_a_removed_copy_is_carried_whole(project):
    code = bullet("Blocks.", VERIFIED, "```", "if x:", "    y()", "```")
    project.write(PATH, shadow("a.py", {"f": ["Blocks.", code]})).scan().accept_all().write()
    assert project.read(PATH) == shadow("a.py", {"f": [code]})
