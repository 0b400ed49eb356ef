import codecs

import pytest

from meditate.core.memory.document import read_document
from meditate.core.operations import Target
from meditate.core.text import UNRESOLVED_NOTE
from meditate.core.textfile import TextFile
from tests.helpers import scripted_judge

INDEX = "memory/MEMORY.md"
CLEAN = """\
# Memory

## Wallet
- 0xabc1 has a balance of 2 ETH
- 0xabc1 has a balance of 1 ETH

## Notes
- Deploys need a token
  - for staging
- Deploys need a token
  - for staging

## Notes
- Tests run offline
"""
NESTED = """\
## Deploy
<!-- from the outage -->
- Migrate first,
  then switch
  - on staging
  - on production
- Keep the old release

## Later
* Add a canary
"""
TABLE = "## Runs\n| Name | Result |\n|---|---|\n| lint  | passes |\n"


def entries(text):
    return read_document(TextFile.parse("a.md", text.encode())).entries


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("Memory\n", "Memory\r\n").encode(),
        lambda text: text.replace("- ", "* ").encode(),
        lambda text: text.replace("- ", "+ ").encode(),
        lambda text: text.replace("  - ", "\t- ").encode(),
        lambda text: text.replace("\n", " \n").encode(),
        lambda text: text.replace("need a", "need\n  a").encode(),
        lambda text: text.replace("Wallet", "WALLET").encode(),
        lambda text: text.rstrip().encode(),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(project, cli, save):
    project.write(INDEX, save(CLEAN))
    assert project.scan().kinds == ["duplicate", "duplicate-heading", "section-drift"]
    cli("apply", project)
    assert project.files()[INDEX] == save(
        "# Memory\n\n## Wallet\n- 0xabc1 has a balance of 2 ETH\n\n"
        "## Notes\n- Deploys need a token\n  - for staging\n- Tests run offline\n"
    )


def test_fences_comments_frontmatter_and_generated_parts_hold_nothing():
    hidden = "## A\n- x\n"
    text = (
        f"---\nname: a\n---\n```\n{hidden}```\n<!--\n{hidden}-->\n\n"
        f"<!-- >>> OpenCastle managed -->\n{hidden}<!-- <<< OpenCastle managed -->\n- real\n"
    )
    assert [(entry.text, entry.key.heading) for entry in entries(text)] == [("real", "")]


def test_an_item_has_its_wrapped_lines_children_and_comment():
    parent, child, *_ = entries(NESTED)
    assert (parent.text, parent.line, parent.end) == ("Migrate first, then switch", 2, 6)
    assert parent.badge == "with 2 nested items and a comment"
    assert (child.text, child.key.parent) == ("on staging", parent.text)


def test_a_bullet_that_begins_like_a_heading_is_a_bullet(project, applied):
    bullet = "- ## Session notes [score=0.82]\n"
    session = project.write(INDEX, f"## A\n{bullet}{bullet}").scan()
    assert session.card(session.only("duplicate")).panes[0].text == bullet[2:-1]
    assert applied(f"## A\n{bullet}{bullet}") == f"## A\n{bullet}"


def test_claim_inverts_the_markdown_of_every_entry(project):
    text = f"{NESTED}\n1. Step\n   ```\n   make\n   ```\n\nA long\nparagraph.\n\n{TABLE}| | a \\| b |\n"
    store = project.write(INDEX, text).scan().scan.stores["memory"]
    assert len(store.entries()) == 9
    assert [store.claim(e.markdown) for e in store.entries()] == [e.text for e in store.entries()]


def test_deleting_an_item_says_what_goes_with_it(project):
    session = project.write(INDEX, NESTED).scan()
    finding = session.entry("Migrate")
    assert "“on staging”, “on production”, “<!-- from" in session.card(finding).notes[0].text
    session.decide(finding, "delete").write()
    assert project.read(INDEX) == "## Deploy\n- Keep the old release\n\n## Later\n* Add a canary\n"


def test_a_child_that_was_added_during_review_is_not_deleted_unseen(project):
    session = project.write(INDEX, NESTED).scan()
    session.decide(session.entry("Migrate"), "delete")
    later = NESTED.replace("production\n", "production\n  - on the laptop\n")
    project.write(INDEX, later)
    assert "stale" in session.write().refused[0][1]
    assert project.read(INDEX) == later


def test_a_parent_is_not_deleted_from_under_an_edit_of_its_child(project):
    session = project.write(INDEX, NESTED).scan()
    session.decide(session.entry("Migrate"), "delete")
    session.decide(session.entry("on staging"), texts={"text": "on stage"})
    assert len(session.write().refused) == 2
    assert project.read(INDEX) == NESTED


def test_a_merge_gives_children_and_comment_to_the_survivor(project):
    keeper = "* Migrate first, then switch at once\n    * on staging\n"
    session = project.write(INDEX, NESTED.replace("- Keep the old release\n", keeper)).scan()
    shown = session.card(session.only("near-duplicate")).panes[-1].text
    session.decide("near-duplicate")
    assert shown == f"<!-- from the outage -->\n{keeper}    - on production"
    session.write()
    assert project.read(INDEX) == f"## Deploy\n{shown}\n\n## Later\n* Add a canary\n"


def test_a_parent_and_its_child_can_both_be_changed(project):
    session = project.write(INDEX, NESTED).scan()
    session.decide(session.entry("on staging"), texts={"text": "on stage"})
    session.decide(session.entry("Migrate"), target=Target(INDEX, "Later")).write()
    assert project.read(INDEX).endswith(
        "* Add a canary\n<!-- from the outage -->\n* Migrate first,\n  then switch\n"
        "  - on stage\n  - on production\n"
    )


def test_an_edit_keeps_the_lines_that_it_does_not_change(project, given):
    project.write(INDEX, NESTED)
    assert given("edit", entry="Migrate...", text="Migrate first, then wait").code == 0
    assert project.read(INDEX) == NESTED.replace("switch", "wait")


@pytest.mark.parametrize(
    "text",
    ["## Heading", "```sh", "a\n## Heading\n```\nb", "> quote", "<div> a", "- - a", "1) 2. a"],
)
@pytest.mark.parametrize("entry", ["Old text", "- Old text", "- Old\n  text"])
def test_given_text_cannot_become_a_heading_or_fence(project, given, entry, text):
    project.write(INDEX, f"## A\n{entry}\n\n## B\n- Last\n")
    assert given("edit", entry="Old text", text=text).code == 0
    first, last = entries(project.read(INDEX))
    assert (first.key.heading, last.key.heading, last.text) == ("A", "B", "Last")
    assert first.text.endswith(text.split()[-1])


def test_given_text_cannot_become_an_extra_cell(project, given):
    project.write(INDEX, TABLE)
    assert given("edit", entry="| lint...", text="lint | ls | wc\n fails").code == 0
    assert project.read(INDEX).endswith("| lint  | ls \\| wc fails |\n")
    assert "needs cells" in given("edit", entry="| lint...", text="No cells").err


def test_a_row_merged_across_tables_keeps_the_survivors_columns(project, given):
    other = "\n## Old\n| Result | Tool | Name |\n|-|-|-|\n| passes in 3s | Ruff | lint |\n"
    project.write(INDEX, TABLE.replace("passes", "passes with no warning at all") + other)
    session = project.scan(scripted_judge(("warning", "a_contains_b", "Ruff")))
    session.decide("near-duplicate").write()
    assert "| lint  | passes with no warning at all; passes in 3s; Ruff |\n" in project.read(INDEX)
    assert project.read(INDEX).endswith("|-|-|-|\n")


def test_the_unresolved_note_ends_the_claim_and_goes_again(project):
    text = "## A\n- Caching is enabled\n  - since May\n- Caching is disabled\n"
    project.write(INDEX, text).scan().decide("conflict", "escalate").write()
    assert project.read(INDEX) == text.replace("abled", f"abled {UNRESOLVED_NOTE}")
    project.scan().decide("conflict", "a").write()
    assert project.read(INDEX) == "## A\n- Caching is enabled\n  - since May\n"


def test_moving_to_a_new_topic_file_leaves_a_pointer_and_working_links(project, given):
    project.write(INDEX, "## A\n- Read [b](b.md) first\n- Other\n").write("memory/b.md", "- B\n")
    assert given("move", entry="Read...", target="memory/topics/new.md", section="Tips").code == 0
    assert project.read("memory/topics/new.md") == "# New\n\n## Tips\n\n- Read [b](../b.md) first\n"
    assert project.read(INDEX) == "## A\n- Other\n\n## Topic Files\n- [New](topics/new.md)\n"
    assert project.scan().kinds == []


def test_a_moved_row_joins_a_table_with_its_columns_or_starts_one(project, given):
    project.write(INDEX, f"{TABLE}| test | fails |\n\n## Later\n- An item\n")
    given("move", entry="| lint...", section="Later")
    given("move", entry="| test...", section="later")
    assert project.read(INDEX).endswith(
        "- An item\n\n| Name | Result |\n| --- | --- |\n| lint  | passes |\n| test | fails |\n"
    )


@pytest.mark.parametrize(
    "target", ["../out.md", "memory/run.sh", ".git/a.md", ".shadow/a.md", "memory/logs/a.md"]
)
def test_an_entry_moves_only_within_the_memory(project, given, target):
    before = project.write(INDEX, NESTED).files()
    assert given("move", entry="Add a canary", target=target).code
    assert {k: v for k, v in project.files().items() if "/logs/2" not in k} == before


@pytest.mark.parametrize("after", ["2. Second", "---"])
def test_a_deletion_does_not_fuse_its_neighbours(project, given, after):
    project.write(INDEX, f"Some prose\n1. First\n{after}\n")
    assert given("delete", entry="First").code == 0
    assert project.read(INDEX) == f"Some prose\n\n{after}\n"


def test_nothing_moves_into_a_fence_that_is_never_closed(project, given):
    project.write(INDEX, "- First\n\n```\ncode\n")
    assert "never closed" in given("move", entry="First", section="New").err


def test_the_targets_are_other_sections_and_files_and_a_new_topic(project):
    session = project.write(INDEX, NESTED).write("memory/b.md", "# B\n- x\n").scan()
    targets = session.scan.stores["memory"].targets(session.entry("Keep").entries[0])
    assert targets == [(INDEX, "Later"), ("memory/b.md", "B"), ("memory/deploy.md", "")]


def test_given_text_cannot_slip_in_a_further_item(project, given):
    text = "## A\n- Deploys\n  - go through CI\n"
    project.write(INDEX, text)
    result = given("edit", entry="Deploys", text="- Deploys\n  - go through review")
    assert result.code == 1 and "go through review" in result.err
    assert project.read(INDEX) == text
    assert given("edit", entry="Deploys", text="- Releases\n  * go through CI").code == 0
    assert project.read(INDEX) == text.replace("Deploys", "Releases")
