"""Lines that an agent wrote. Each anti-pattern of the memory merger is refused."""

import pytest

from tests.core.lessons.castle import (
    DEPLOYMENT,
    INDEX,
    OTHER_SKILL,
    QUOTING,
    RULE,
    SKILL,
    add_lesson,
    advise,
    graduate,
    path_of,
)


@pytest.fixture
def refusal(castle, cli):
    def apply(line):
        before = castle.files()
        run = cli("apply", castle, lines=[line])
        assert run.code != 0
        assert castle.files() == before
        return run.err + run.out

    return apply


def about(castle, action, id="quote", **fields):
    return {"action": action, "file": path_of(id), "entry": castle.read(path_of(id))} | fields


def test_a_line_with_only_the_documented_fields_is_written(castle, cli):
    run = cli("apply", add_lesson(castle), lines=[graduate(section="## shell scripts")])
    assert run.code == 0
    assert f"check.\n- {RULE} <!-- Merged from quote -->\n" in castle.read(SKILL)
    assert "opencastle sync" in run.out


def test_the_id_can_differ_from_the_file_name(castle, cli):
    add_lesson(castle, "LES-007")
    (castle.root / path_of("LES-007")).rename(castle.root / path_of("LES-007-quote"))
    assert cli("apply", castle, lines=[graduate(["LES-007"])]).code == 0
    assert "<!-- Merged from LES-007 -->" in castle.read(SKILL)
    assert "(lessons/LES-007-quote.md)" in castle.read(INDEX)


def test_merging_too_eagerly_is_refused(castle, refusal):
    add_lesson(castle, age=59, citations=[SKILL])
    assert "neither high severity nor recurrence" in refusal(graduate())
    move = about(castle, "move", target=SKILL, section="Shell Scripts")
    assert "neither high severity nor recurrence" in refusal(move)


def test_unrelated_lessons_are_no_recurrence(castle, refusal):
    advise(add_lesson(castle, age=1), "mocks", "Reset mocks.", age=1)
    assert "not about one problem" in refusal(graduate(["quote", "mocks"]))


@pytest.mark.parametrize(
    "text", [QUOTING, "The deploy copied half a release on Friday, so quote every path."]
)
def test_copying_the_incident_verbatim_is_refused(castle, refusal, text):
    add_lesson(castle)
    assert "rewrite it as a rule" in refusal(graduate(text=text))


def test_copying_free_prose_verbatim_is_refused(castle, refusal):
    story = "We lost a day to a path with a space. Quote it."
    add_lesson(castle, text=story)
    assert "verbatim" in refusal(graduate(text=story))


def test_merging_conflicting_lessons_is_refused(castle, refusal):
    advise(add_lesson(castle), "bare", "Never quote every path in a deploy script.")
    assert "resolve that first" in refusal(graduate())
    assert "resolve that first" in refusal(graduate(["quote", "bare"]))


def test_creating_a_new_file_is_refused(castle, refusal):
    add_lesson(castle)
    assert "never goes into a new file" in refusal(graduate(target=SKILL.replace("depl", "new")))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"target": ".claude/skills/a/SKILL.md"}, "is generated"),
        ({"target": "../SKILL.md"}, "outside"),
        ({"target": "README.md"}, "not a skill or instruction file"),
        ({"target": INDEX}, "not a skill or instruction file"),
        ({"section": "Invented"}, "choose from: Deployment, Shell Scripts"),
        ({"lessons": ["nobody"]}, "no lesson “nobody”"),
        ({"lessons": []}, "list of lesson ids"),
        ({"text": "rest unchanged"}, "placeholder"),
        ({"text": "Quote every path over 255 bytes."}, "“255”"),
        ({"text": "Quote\x1b[2J every path."}, "control character"),
        ({"text": "Be kind."}, "no keyword"),
        ({"text": "Quote every path <!-- and"}, "holds a comment"),
        ({"text": "# Quote every path"}, "would break"),
        ({"text": "Quote every path:\n\n```sh\nrsync"}, "closed code block"),
        ({"text": "| Quote | path |", "section": "Troubleshooting"}, "2 cells, and the table 3"),
        ({"text": "| Quote | path |"}, "has no table"),
        ({"text": "Never start every deploy script with `set -eu`."}, "A rule contradicts it"),
        ({"strategy": "expand"}, "“rule” is missing"),
        ({"strategy": "existing"}, "No rule of"),
        ({"strategy": "shout"}, "must be one of"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(castle, refusal, fields, cause):
    add_lesson(castle).write(".claude/skills/a/SKILL.md", DEPLOYMENT).write("README.md", DEPLOYMENT)
    assert cause in refusal(graduate() | fields)


def test_a_skill_that_links_out_of_the_project_is_not_written(castle, refusal):
    outside = castle.root.parent / "outside.md"
    outside.write_text(DEPLOYMENT)
    (add_lesson(castle).root / ".opencastle/project.instructions.md").symlink_to(outside)
    assert "outside" in refusal(graduate(target=".opencastle/project.instructions.md"))
    assert outside.read_text() == DEPLOYMENT


def test_a_stale_citation_refuses_the_line(castle, refusal):
    add_lesson(castle, citations=["gone.sh"])
    assert "confirm that it still holds" in refusal(graduate())


def test_a_rule_that_another_skill_has_is_refused(castle, refusal):
    add_lesson(castle).write(OTHER_SKILL, "## Shell\n\n- Always quote a deploy path.\n")
    assert f"says it, at {OTHER_SKILL}:3" in refusal(graduate(text="Always quote a deploy path"))


def test_a_rule_that_the_target_has_takes_the_lesson(castle, cli):
    add_lesson(castle).write(SKILL, f"## Shell Scripts\n\n- {RULE}\n")
    assert cli("apply", castle, lines=[graduate()]).code == 0
    assert castle.read(SKILL) == f"## Shell Scripts\n\n- {RULE} <!-- Merged from quote -->\n"


def test_an_expanded_rule_can_be_given_whole(castle, cli):
    whole = "Start every deploy script with `set -eu`. Quote every path in it."
    assert cli("apply", add_lesson(castle), lines=[graduate(text=whole)]).code == 0
    assert castle.read(SKILL).count("set -eu") == 1
    assert f"- {whole} <!-- Merged from quote -->\n" in castle.read(SKILL)


def test_one_bad_line_leaves_the_others_and_a_second_run_changes_nothing(castle, cli, refusal):
    run = cli("apply", add_lesson(castle), lines=[graduate(["nobody"]), graduate()])
    assert run.code == 1
    assert RULE in castle.read(SKILL)
    assert "already archived" in refusal(graduate())


def test_a_delete_line_archives(castle, cli):
    assert cli("apply", add_lesson(castle), lines=[about(castle, "delete")]).code == 0
    assert 'status: "archived"' in castle.read(path_of("quote"))
    assert QUOTING in castle.read(path_of("quote"))


def test_an_edit_line_changes_only_the_correct_approach(castle, cli):
    before = add_lesson(castle).read(path_of("quote"))
    line = about(castle, "edit", entry="Quote deploy paths...", text="Quote all.\n---\nid: x")
    assert cli("apply", castle, lines=[line]).code == 0
    after = before.replace("Quote every path in a deploy script.", "Quote all. --- id: x")
    assert castle.read(path_of("quote")) == after


def test_a_merge_line_archives_into_the_lesson_that_stays(castle, cli):
    advise(add_lesson(castle), "twin", "Quote paths.")
    keep, remove = (castle.read(path_of(id)) for id in ("quote", "twin"))
    line = {"action": "merge", "file": path_of("quote"), "keep": keep, "remove": remove}
    line |= {"merged": keep, "at": {"remove": {"path": path_of("twin")}}}
    assert cli("apply", castle, lines=[line]).code == 0
    assert castle.read(path_of("quote")) == keep
    assert f'mergedInto: "{path_of("quote")}"' in castle.read(path_of("twin"))


def test_two_different_rules_for_one_lesson_are_refused_together(castle, cli):
    before = add_lesson(castle).files()
    run = cli("apply", castle, lines=[graduate(), graduate(text="Quote each path.")])
    assert "two different ways" in run.err
    assert castle.files() == before


def test_a_lessons_folder_outside_the_project_is_named_and_not_read(project, cli):
    add_lesson(type(project)(project.root.parent / "outside"))
    project.write(SKILL, DEPLOYMENT).write("MEMORY.md", "## A\n\n- Twice.\n- Twice.\n")
    (project.root / ".opencastle/lessons").symlink_to("../../outside/.opencastle/lessons")
    assert "outside the project" in cli("scan", project).out
    assert cli("apply", project).code == 0
    assert project.read("MEMORY.md") == "## A\n\n- Twice.\n"


def test_several_items_become_one_rule_without_stray_bullets(castle, cli):
    line = graduate(text="- Quote every path\n  - Check `$dir` first.")
    assert cli("apply", add_lesson(castle), lines=[line]).code == 0
    assert "\n- Quote every path. Check `$dir` first. <!--" in castle.read(SKILL)


def test_insisting_on_a_rule_makes_no_second_one(castle, refusal):
    advice = "Always build carts with the factory fixtures."
    assert advise(castle, "quote", advice).scan().only("duplicate")
    assert "already says it" in refusal(graduate(text=advice))
