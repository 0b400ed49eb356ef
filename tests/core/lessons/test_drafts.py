"""The five strategies, in the target's own style, and where they may go."""

import json

import pytest
from markdown_it import MarkdownIt

from meditate.core.errors import Refused
from meditate.core.judge.judge import Judge
from meditate.core.operations import Target
from tests.core.lessons.castle import (
    DEPLOYMENT,
    OTHER_SKILL,
    QUOTING,
    RULE,
    SCRIPTS,
    SKILL,
    add_lesson,
    advise,
    body,
    variant_of,
    warnings,
)

FROM = "<!-- Merged from quote -->"
LAST_RULE = "- Wait 30 seconds for the health check.\n"
WITH_CODE = QUOTING.replace("script.\n", 'script:\n\n```sh\nrsync "$dir"\n```\n')


def written(castle, skill, section="S", **tweaks):
    session = castle.write(SKILL, skill).scan()
    result = session.decide("graduate", target=Target(SKILL, section), **tweaks).write()
    assert not result.refused
    return castle.read(SKILL)


def test_a_rule_is_the_correct_approach_with_its_reason(castle):
    add_lesson(castle).scan().accept_all().write()
    assert castle.read(SKILL) == DEPLOYMENT.replace(LAST_RULE, f"{LAST_RULE}- {RULE} {FROM}\n")


def test_advice_that_names_no_subject_is_led_by_the_title(castle):
    text = body(correct="Run it again.", why="We found that out last week.")
    session = add_lesson(castle, title="The first deploy times out", text=text).scan()
    card = session.card(session.only("graduate"), target=SCRIPTS)
    assert card.fields[0].text == "The first deploy times out: run it again."


def test_free_prose_gets_its_title(castle):
    session = add_lesson(castle, text="The script broke. We lost a day.").scan()
    assert session.card(session.only("graduate")).fields[0].text == "Quote deploy paths."


def test_an_anti_pattern_joins_the_list_of_them(castle):
    session = add_lesson(castle).scan()
    finding = session.only("graduate")
    session.decide(finding, variant=variant_of(session, finding, "anti-pattern")).write()
    new = f"- Passing `$dir` to `rsync` bare — quote every path in a deploy script {FROM}\n"
    assert castle.read(SKILL) == DEPLOYMENT + new


def test_an_anti_pattern_among_rules_says_to_avoid_it(castle):
    skill = written(add_lesson(castle), "## S\n\n- Tag it.\n", variant=1)
    assert "- Avoid passing `$dir` to `rsync` bare: quote every path" in skill


def test_advice_is_never_listed_under_anti_patterns(castle):
    session = add_lesson(castle).scan()
    target = Target(SKILL, "Anti-Patterns")
    assert variant_of(session, session.only("graduate"), "anti-pattern", target=target) == 0
    with pytest.raises(AssertionError):
        variant_of(session, session.only("graduate"), "rule", target=target)


def test_a_lesson_with_code_becomes_an_example(castle):
    add_lesson(castle, text=WITH_CODE).scan().accept_all().write()
    example = f'\nQuote every path in a deploy script: {FROM}\n\n```sh\nrsync "$dir"\n```\n'
    assert castle.read(SKILL) == DEPLOYMENT.replace(LAST_RULE, LAST_RULE + example)


def test_a_lesson_that_goes_on_from_a_rule_expands_it(castle):
    advice = "Wait longer for the health check after a migration."
    advise(castle, "quote", advice).scan().accept_all().write()
    assert castle.read(SKILL) == DEPLOYMENT.replace("check.\n", f"check. {advice} {FROM}\n")


def test_a_row_follows_the_columns_and_its_comment_adds_none(castle):
    text = body("A deploy script hangs.", "", "Pipe it through `a | b`.", "It waits for input.")
    add_lesson(castle, text=text)
    skill = written(castle, DEPLOYMENT, "Troubleshooting")
    row = f"| A deploy script hangs | It waits for input | Pipe it through `a \\| b` {FROM} |\n"
    assert skill == DEPLOYMENT.replace("Wait for it |\n", f"Wait for it |\n{row}")
    html = MarkdownIt().enable("table").render(skill)
    assert (html.count("<table>"), html.count("<td>")) == (1, 6)
    assert f"<code>a | b</code> {FROM}</td>" in html


def test_swapping_goes_through_all_five_and_names_the_next(castle):
    castle.write(SKILL, DEPLOYMENT.replace("## Troubleshooting\n\n", ""))
    session = add_lesson(castle, text=WITH_CODE).scan()
    cards = [session.card(session.only("graduate"), variant=n) for n in range(6)]
    names = [card.panes[1].title.removeprefix("Draft: ") for card in cards]
    assert names[:5] == ["code example", "rule", "anti-pattern", "expanded rule", "table row"]
    assert [card.swap for card in cards[:5]] == names[1:]
    assert all(card.recommended and FROM in card.panes[2].text for card in cards)


SHORT = "Quote every path in a deploy script"


@pytest.mark.parametrize(
    ("section", "new"),
    [
        ("* One\n* Two\n", f"* {SHORT} {FROM}\n"),
        ("1. One.\n2. Two.\n", f"3. {SHORT}. {FROM}\n"),
        ("1) One.\n1) Two.\n", f"1) {SHORT}. {FROM}\n"),
        ("- [x] One\n", f"- [ ] {SHORT} {FROM}\n"),
        ("- One.\n\n- Two.\n", f"\n- {SHORT}. {FROM}\n"),
        ("- One:\n  - nested.\n- Two.\n  - nested.\n", f"- {SHORT}. {FROM}\n"),
        ("- **A** — one\n", f"- **Quote deploy paths** — quote {SHORT[6:]} {FROM}\n"),
        ("- **A:** One.\n", f"- **Quote deploy paths:** {SHORT}. {FROM}\n"),
        ("- ✅ One\n- ✅ Two\n", f"- ✅ {SHORT} {FROM}\n"),
        ("Some prose.\n", f"\n{SHORT}. {FROM}\n"),
    ],
)
def test_a_rule_takes_the_style_of_its_neighbours(castle, section, new):
    advise(castle, "quote", f"{SHORT}.", title="Quote deploy paths")
    skill = written(castle, f"## S\n\n{section}\n---\n\n## Next\n")
    assert skill == f"## S\n\n{section}{new}\n---\n\n## Next\n"


def test_a_rule_is_wrapped_where_the_author_wraps(castle):
    section = "## S\n\n- Tag every release that is to be deployed, and push the tags\n  at once.\n"
    assert written(add_lesson(castle), section) == section + (
        f"- Quote every path in a deploy script: the shell splits values at\n  spaces. {FROM}\n"
    ).replace(" at\n  ", "\n  at ")


def test_a_rule_joins_the_dos_and_not_the_donts(castle):
    skill = written(add_lesson(castle), "## S\n\nDo:\n\n- Tag it.\n\nDon't:\n\n- Rush.\n")
    assert f"- Tag it.\n- {RULE} {FROM}\n\nDon't:" in skill


def test_an_edited_draft_is_written_and_what_it_makes_up_is_shown(castle):
    session = add_lesson(castle).scan()
    typed = {"rule": "- Quote paths,\n  as `shellcheck` asks."}
    assert "shellcheck" in warnings(session.card(session.only("graduate"), texts=typed))
    session.decide("graduate", texts=typed).write()
    assert f"\n- Quote paths, as `shellcheck` asks. {FROM}\n" in castle.read(SKILL)


def test_an_id_cannot_end_the_comment(castle):
    add_lesson(castle).write(
        ".opencastle/lessons/quote.md",
        castle.read(".opencastle/lessons/quote.md").replace('"quote"', '"a --> <b> | c"'),
    )
    assert "<!-- Merged from a --&gt; &lt;b&gt; &#124; c -->" in written(castle, "## S\n")


def test_scan_prints_the_block_of_the_spec(castle, cli):
    lines = [line.strip() for line in cli("scan", add_lesson(castle)).out.split("\n")]
    start = lines.index("Lesson: quote — Quote deploy paths")
    expected = [f"Target: {SKILL}", "Section: Shell Scripts", f"Edit: - {RULE} {FROM}"]
    assert lines[start + 1 : start + 4] == expected


class Drafter:
    def __init__(self, text):
        self.text = text

    def draft_rule(self, lesson, section):
        assert "half a release" in lesson
        assert "set -eu" in section
        return self.text


@pytest.mark.parametrize(
    ("reply", "draft"),
    [
        ("- Always quote `$dir`.", "Always quote `$dir`."),
        ("Quote paths longer than 255 bytes.", RULE),
        ("...", RULE),
        ("The deploy copied half a release on Friday.", RULE),
    ],
)
def test_an_agent_judge_drafts_unless_its_wording_fails_a_check(castle, reply, draft):
    session = add_lesson(castle).scan(Judge("stand-in", assistant=Drafter(reply)))
    assert session.card(session.only("graduate")).fields[0].text == draft


# Targets


def files_offered(castle):
    session = castle.scan(store="lessons")
    return {target.path for target in session.card(session.only("graduate")).targets}


SOURCES = [
    ".opencastle/instructions/a.md",
    ".opencastle/project.instructions.md",
    ".opencastle/stack/a.md",
    "AGENTS.md",
]
GENERATED = [
    ".claude/skills/a/SKILL.md",
    ".github/skills/a/SKILL.md",
    ".github/instructions/a.md",
    ".cursor/rules/a.mdc",
    ".agents/skills/a/SKILL.md",
]


def test_the_manifest_says_what_is_generated_and_without_it_the_usual_folders_are(castle):
    for path in [*SOURCES, *GENERATED, "README.md"]:
        castle.write(path, "## S\n\n- Tag it.\n")
    assert files_offered(add_lesson(castle)) == {SKILL, OTHER_SKILL, *SOURCES}
    manifest = {"managedPaths": {"framework": [".cursor/rules/", "AGENTS.md"]}}
    castle.write(".opencastle/manifest.json", json.dumps(manifest))
    expected = {SKILL, OTHER_SKILL, *SOURCES, *GENERATED} - {"AGENTS.md", ".cursor/rules/a.mdc"}
    assert files_offered(castle) == expected


def test_a_broken_manifest_is_named_and_counts_as_none(castle, cli):
    add_lesson(castle).write(".opencastle/manifest.json", "{").write(GENERATED[0], "## S\n")
    assert files_offered(castle) == {SKILL, OTHER_SKILL}
    assert "manifest.json is not readable JSON" in cli("scan", castle).err


def test_a_link_to_a_generated_file_is_generated(castle):
    castle.write(GENERATED[0], "## S\n")
    (castle.root / "AGENTS.md").symlink_to(GENERATED[0])
    assert files_offered(add_lesson(castle)) == {SKILL, OTHER_SKILL}


def test_the_managed_part_of_a_file_is_no_target_and_stays_as_it_is(castle):
    managed = (
        "<!-- >>> OpenCastle managed (do not edit) >>> -->\n## Theirs\n\n- Deploy it.\n"
        "<!-- <<< OpenCastle managed <<< -->\n"
    )
    session = add_lesson(castle).write(SKILL, f"## S\n\n- Tag it.\n{managed}").scan()
    targets = session.card(session.only("graduate")).targets
    assert [target.section for target in targets if target.path == SKILL] == ["S"]
    with pytest.raises(Refused, match="opencastle sync"):
        session.decide("graduate", target=Target(SKILL, "Theirs"))
    session.decide("graduate", target=Target(SKILL, "S")).write()
    assert castle.read(SKILL) == f"## S\n\n- Tag it.\n- {RULE} {FROM}\n{managed}"


def test_sections_with_one_name_are_told_apart(castle):
    skill = "## A\n\n### Rules\n\n- One.\n\n## B\n\n### Rules\n\n- Two.\n"
    assert written(add_lesson(castle), skill, "B › Rules") == f"{skill}- {RULE} {FROM}\n"


@pytest.mark.parametrize(
    ("keys", "path"),
    [({"category": "testing"}, OTHER_SKILL), ({"citations": ["ops/run.txt"]}, SKILL)],
)
def test_category_and_cited_paths_decide_where_the_words_do_not(castle, keys, path):
    castle.write(SKILL, DEPLOYMENT + "- Anything in `ops/`\n").write("ops/run.txt", "")
    session = add_lesson(castle, title="Mind the gap", text="", **keys).scan()
    assert session.card(session.only("graduate")).targets[0].path == path


def test_with_no_good_target_the_person_chooses(castle, cli):
    session = add_lesson(castle, title="Ask legal about the refund wording", text="").scan()
    card = session.card(session.only("graduate"))
    assert not card.recommended and not card.choices
    assert "No file fits it well" in warnings(card)
    assert cli("scan", castle, "--format", "jsonl").lines[0]["action"] == "flag"
    assert session.decide("graduate", target=card.targets[0]).write().written


def test_with_no_skill_file_none_is_created(project):
    session = add_lesson(project).scan()
    assert "none is ever created" in warnings(session.card(session.only("graduate")))
    assert not session.accept_all().write().changes


def test_a_table_of_rules_gets_the_title_and_the_advice(castle):
    table = "## S\n\n| Rule | Detail |\n|---|---|\n| Tag first | use `git tag` |\n"
    row = f"| Quote deploy paths | quote every path in a deploy script {FROM} |\n"
    assert written(add_lesson(castle), table) == table + row


def test_a_list_of_steps_becomes_one_sentence(castle):
    add_lesson(castle, text="**Correct approach:**\n1. Quote the deploy paths.\n2. Run `sh -n`.")
    assert f"- Quote the deploy paths; run `sh -n`. {FROM}" in written(castle, "## S\n")


def test_details_that_the_draft_leaves_out_are_shown(castle):
    session = advise(castle, "quote", "Quote deploy paths.\n\nCheck with `sh -n`.").scan()
    notes = session.card(session.only("graduate")).notes
    assert "Leaves out “sh -n”." in [note.text for note in notes]


def test_a_list_may_start_on_the_line_of_its_label(castle):
    steps = "1. Quote the deploy paths\n2. Run it"
    add_lesson(castle, text=body(correct=steps, why="Spaces split values."))
    rule = "- Quote the deploy paths; run it. Spaces split values."
    assert f"{rule} {FROM}" in written(castle, "## S\n")


@pytest.mark.parametrize(
    ("told", "rule"),
    [
        ('Used `"$a"` and then retried the deploy.', 'Use `"$a"` and then retry the deploy.'),
        ("We wrapped the deploy paths in quotes.", "Wrap the deploy paths in quotes."),
        ("Quoted deploy paths are safe.", "Quoted deploy paths are safe."),
    ],
)
def test_what_was_done_becomes_what_to_do(castle, told, rule):
    advise(castle, "quote", told, title="Our deploy broke")
    assert written(castle, "## S\n") == f"## S\n\n- {rule} {FROM}\n"


def test_a_mistake_that_was_made_becomes_one_to_avoid(castle):
    add_lesson(castle, text=body(wrong="Passed `$dir` bare.", correct="Quote deploy paths."))
    assert "- Do not pass `$dir` bare" in written(castle, "## Avoid\n\n- Do not rush.\n", "Avoid")


def test_an_anti_pattern_joins_the_table_of_them(castle):
    skill = (
        "## S\n\n- Tag it.\n\n## Anti-Patterns\n\n| Mistake | Instead |\n|-|-|\n| Rush | Wait |\n"
    )
    row = f"| Passing `$dir` to `rsync` bare | Quote every path in a deploy script {FROM} |\n"
    assert written(add_lesson(castle, title="Never leave paths bare"), skill) == skill + row


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        (f"**Problem:** It hangs.\n\n**Fix:** {SHORT}.", f"{SHORT}."),
        (f"## Problem\nIt hangs.\n\n## Solution\n{SHORT}.", f"{SHORT}."),
        (body(correct=f"{SHORT}.", why="N/A"), f"{SHORT}."),
        (body(correct=f"{SHORT}.", why="See the wiki page on it."), f"{SHORT}."),
        (body(correct=f"{SHORT}.", why="because spaces split"), f"{SHORT}: spaces split."),
        (body(correct="`deploy --quote paths`"), "Quote deploy paths: `deploy --quote paths`."),
    ],
)
def test_lessons_as_people_fill_them_in_make_rules_that_read_well(castle, text, rule):
    assert written(add_lesson(castle, text=text), "## S\n") == f"## S\n\n- {rule} {FROM}\n"


def test_a_bold_lead_in_is_not_said_twice(castle):
    advise(castle, "quote", "Quote deploy paths.", title="Quote deploy paths")
    assert written(castle, "## S\n- **A** — one\n").endswith(f"- **Quote deploy paths** {FROM}\n")


def test_a_cited_url_is_not_a_missing_file(castle):
    assert add_lesson(castle, citations=["https://example.com/a"]).scan().only("graduate")
