"""Which lessons are ready, and what blocks them."""

import pytest

from meditate.core.findings.card import CodeRef
from tests.core.lessons.castle import (
    DEPLOYMENT,
    INDEX,
    OTHER_SKILL,
    SCRIPTS,
    SKILL,
    TESTING,
    add_lesson,
    advise,
    body,
    days_ago,
    fingerprint,
    path_of,
    warnings,
)
from tests.helpers import scripted_judge


def criteria(finding):
    return [criterion.name for criterion in finding.criteria]


def cite(castle, citation="deploy.sh:2", **keys):
    castle.write("deploy.sh", "one\ntwo\n")
    keys.setdefault("fingerprints", {"deploy.sh": fingerprint("one\ntwo\n")})
    return add_lesson(castle, citations=[citation], **keys)


def test_a_lesson_qualifies_once_it_is_over_sixty_days_old(castle):
    assert add_lesson(castle, age=60).scan().findings == []
    finding = add_lesson(castle, age=61).scan().only("graduate")
    assert criteria(finding) == ["age"]
    assert "added 61 days ago" in finding.reason
    assert not finding.safe


def test_high_severity_qualifies_a_young_lesson(castle):
    finding = add_lesson(castle, age=1, severity="high").scan().only("graduate")
    assert criteria(finding) == ["severity"]


def test_five_active_lessons_in_a_category_qualify(castle):
    topics = ["Pin the base image.", "Tag each release.", "Drain workers first.", "Log the host."]
    for name, advice in zip("abcd", topics, strict=True):
        advise(castle, name, advice, title=advice, age=1, category="deployment")
    add_lesson(castle, "gone", age=1, category="deployment", status="archived")
    assert castle.scan().findings == []
    findings = add_lesson(castle, age=1, category="deployment").scan().findings
    assert [criteria(finding) for finding in findings] == [["recurrence"]] * 5


def test_valid_citations_raise_the_rank_but_do_not_qualify(castle):
    assert cite(castle, age=1).scan().findings == []
    findings = advise(cite(castle), "a-mocks", "Reset every mock after a test.").scan().findings
    assert [criteria(finding) for finding in findings] == [["age", "citations"], ["age"]]


def test_a_pass_is_due_above_fifty_active_lessons(castle, cli):
    for number in range(50):
        add_lesson(castle, f"l{number}", f"Issue {number} is odd", "", age=1, category=str(number))
    add_lesson(castle, "gone", status="archived")
    assert "due" not in cli("scan", castle).err
    assert "A graduation pass is due: 51 lessons" in cli("scan", add_lesson(castle)).err


def test_young_lessons_about_one_problem_graduate_as_one_rule(castle):
    add_lesson(castle, age=1)
    advise(castle, "spaces", "Wrap variables in `shlex.quote`.", age=2)
    assert castle.scan().findings == []
    session = castle.scan(scripted_judge(("Quote every", "same", "Wrap variables")))
    assert criteria(session.only("graduate")) == ["recurrence"]
    assert session.accept_all().write().summary.counts["Lessons graduated"] == 2
    (new,) = set(castle.read(SKILL).split("\n")) - set(DEPLOYMENT.split("\n"))
    assert new.endswith("<!-- Merged from quote --> <!-- Merged from spaces -->")
    assert "`shlex.quote`" in new
    assert castle.read(INDEX).count(f"→ `{SKILL}`") == 2


def test_the_rules_alone_see_the_same_problem_and_a_member_can_be_left_out(castle):
    problem = body("The deploy copied half a release on Friday.", correct="Check the copy.")
    session = add_lesson(add_lesson(castle, age=1), "again", "Verify", problem, age=1).scan()
    members = session.card(session.only("graduate")).members
    left_out = next(member.number for member in members if member.text == "Verify")
    session.decide("graduate", toggled=frozenset([left_out])).write()
    assert "archived" in castle.read(path_of("quote"))
    assert "archived" not in castle.read(path_of("again"))


def test_the_same_short_advice_for_different_problems_is_no_recurrence(castle):
    advise(castle, "a", "Restart it.", title="The language server forgets new types", age=1)
    advise(castle, "b", "Restart it.", title="Docker loses its network after sleep", age=1)
    assert castle.scan().findings == []


def test_a_rejected_graduation_stays_gone(castle):
    add_lesson(add_lesson(castle), "twin").scan().decide("graduate", "reject").write()
    assert castle.scan().findings == []


def test_unattended_apply_graduates_nothing(castle, cli):
    before = add_lesson(castle, severity="high").files()
    assert cli("apply", castle).code == 0
    assert castle.files() == before


# Citations


@pytest.mark.parametrize(
    ("suffix", "lines"), [("", None), (":2", (2, 2)), (":1-2", (1, 2)), ("#L1-L2", (1, 2))]
)
def test_a_changed_citation_yields_only_its_blocker_with_the_code(castle, suffix, lines):
    assert cite(castle, f"./deploy.sh{suffix}").scan().kinds == ["graduate"]
    session = castle.write("deploy.sh", "one\nTWO\n").scan()
    assert session.kinds == ["stale-citation"]
    assert session.card(session.findings[0]).code == CodeRef("deploy.sh", lines=lines)


def test_line_endings_do_not_change_a_fingerprint(castle):
    assert cite(castle).write("deploy.sh", "one\r\ntwo\r\n").scan().kinds == ["graduate"]


def test_without_a_fingerprint_only_existence_counts(castle):
    add_lesson(castle, citations=["src/a.py", "src"]).write("src/a.py", "anything")
    assert castle.scan().kinds == ["graduate"]
    (castle.root / "src/a.py").unlink()
    assert "src/a.py, which does not exist" in castle.scan().only("stale-citation").reason


def test_a_citation_outside_the_project_is_missing(castle):
    (castle.root.parent / "outside.txt").write_text("here")
    assert add_lesson(castle, citations=["../outside.txt"]).scan().kinds == ["stale-citation"]


def test_confirming_renews_the_date_and_fingerprints_and_unblocks(castle):
    cite(castle, verified="2020-01-01").write("deploy.sh", "new\n")
    castle.scan().decide("stale-citation").write()
    text = castle.read(path_of("quote"))
    assert f'verified: "{days_ago(0)}"\n' in text
    assert 'fingerprints:\n  deploy.sh: "{}"\n'.format(fingerprint("new\n")) in text
    assert castle.scan().kinds == ["graduate"]


def test_code_that_changes_again_refuses_the_confirmation(castle):
    session = cite(castle).write("deploy.sh", "new\n").scan().decide("stale-citation")
    castle.write("deploy.sh", "newer\n")
    assert "stale" in session.write().refused[0][1]


def test_a_moved_file_can_be_cited_again_and_a_missing_one_is_dropped_openly(castle):
    session = add_lesson(castle, citations=["old.sh"]).write("new.sh", "x").scan()
    assert "Drops the citation old.sh" in warnings(session.card(session.findings[0]))
    session.decide("stale-citation", texts={"citations": "new.sh:1"}).write()
    assert 'citations:\n  - "new.sh:1"\n' in castle.read(path_of("quote"))
    assert "cites `new.sh:1`" in castle.read(INDEX)
    assert castle.scan().kinds == ["graduate"]


# Conflicts


@pytest.fixture
def rivals(castle):
    advise(castle, "yes", "Always squash the commits of a branch.")
    return advise(castle, "no", "Never squash the commits of a branch.")


def test_conflicting_lessons_yield_only_the_conflict_and_the_loser_is_archived(rivals):
    session = rivals.scan()
    assert session.kinds == ["conflict"]
    assert session.card(session.findings[0]).choice("a").consequence == "A stays; B is archived."
    session.decide("conflict", "a").write()
    assert 'status: "archived"' in rivals.read(path_of("yes"))
    assert "mergedInto" not in rivals.read(path_of("yes"))
    assert [finding.path for finding in rivals.scan().findings] == [path_of("no")]


def test_a_conflict_that_only_a_model_sees_blocks_both(castle):
    advise(add_lesson(castle), "bare", "Leave deploy variables bare.")
    assert castle.scan(scripted_judge(("Quote every", "conflict", "bare"))).kinds == ["conflict"]


def test_not_even_a_person_graduates_a_blocked_lesson(rivals):
    session = rivals.scan()
    lesson = session.only("conflict").entries[0]
    target = session.scan.stores["lessons"].targets(lesson)[0]
    card = session.card(session.entry(lesson.text), target=target)
    assert not card.choices and card.notes[-1].level == "warning"


def test_a_dismissed_conflict_no_longer_blocks(rivals):
    rivals.scan().decide("conflict", "reject").write()
    assert rivals.scan().kinds == ["graduate", "graduate"]


def test_a_correction_edits_the_title_and_the_correct_approach(rivals):
    typed = "Long branches — Keep the commits of a long branch."
    rivals.scan().decide("conflict", texts={"a": typed}).write()
    text = rivals.read(path_of("no"))
    assert 'title: "Long branches"' in text
    assert text.endswith("**Correct approach:** Keep the commits of a long branch.\n")
    assert "**Long branches**" in rivals.read(INDEX)


def test_an_escalation_blocks_and_settling_it_restores_the_files(rivals):
    before = rivals.read(path_of("no"))
    rivals.scan().decide("conflict", "escalate").write()
    assert rivals.read(path_of("no")) == f"{before}\n(conflict unresolved — needs user input)\n"
    session = rivals.scan()
    assert [finding.escalated for finding in session.findings] == [True]
    session.decide("conflict", "a").write()
    assert rivals.read(path_of("no")) == before
    assert "unresolved" not in rivals.read(path_of("yes"))


@pytest.fixture
def against_a_rule(castle):
    return advise(castle, "wait", "Wait 90 seconds for the health check.")


def test_a_lesson_that_contradicts_a_rule_can_replace_it(against_a_rule):
    session = against_a_rule.scan()
    assert session.kinds == ["conflict"]
    card = session.card(session.findings[0])
    assert card.choice("neither").consequence == "A is archived; B is removed."
    session.decide("conflict", "a").write()
    rule = "- Wait 30 seconds for the health check.\n"
    assert against_a_rule.read(SKILL) == DEPLOYMENT.replace(rule, "")
    assert against_a_rule.scan().kinds == ["graduate"]


def test_correcting_the_rule_leaves_the_lesson_to_be_archived_into_it(against_a_rule):
    typed = {"b": "Wait 90 seconds for the health check."}
    against_a_rule.scan().decide("conflict", texts=typed).write()
    assert against_a_rule.read(SKILL) == DEPLOYMENT.replace("30", "90")
    assert against_a_rule.scan().kinds == ["duplicate"]


def test_an_escalated_rule_gets_its_bytes_back(against_a_rule):
    against_a_rule.scan().decide("conflict", "escalate").write()
    assert "check. (conflict unresolved" in against_a_rule.read(SKILL)
    against_a_rule.scan().decide("conflict", "b").write()
    assert against_a_rule.read(SKILL) == DEPLOYMENT


def test_rules_are_never_compared_with_each_other(castle):
    castle.write(OTHER_SKILL, TESTING + "- Wait 10 seconds for the health check.\n" * 2)
    judge = scripted_judge()
    assert add_lesson(castle).scan(judge).kinds == ["graduate"]
    assert judge.comparer.asked
    assert all("Quote" in a + b for a, b in judge.comparer.asked)


# A rule already says it


def test_a_lesson_that_any_skill_says_is_archived_into_that_rule(castle):
    session = advise(castle, "mock", "Mock the gateway in every unit test.", age=1).scan()
    assert session.kinds == ["duplicate"]
    session.accept_all().write()
    assert castle.read(OTHER_SKILL) == TESTING.rstrip() + " <!-- Merged from mock -->\n"
    assert f'mergedInto: "{OTHER_SKILL}"' in castle.read(path_of("mock"))


def test_a_lesson_that_knows_more_than_the_rule_expands_it(castle):
    advise(castle, "pipes", "Add `pipefail` to the options of a deploy script.")
    session = castle.scan(scripted_judge(("pipefail", "same", "set -eu")))
    assert session.kinds == ["graduate"]
    session.accept_all().write()
    assert "`set -eu`. Add `pipefail` to the options" in castle.read(SKILL)


def test_a_rule_in_a_generated_skill_takes_the_lesson_and_is_not_edited(castle):
    generated = ".claude/skills/git/SKILL.md"
    castle.write(generated, "## Git\n\n- Sign every release tag.\n")
    advise(castle, "sign", "Sign every release tag.").scan().decide("duplicate").write()
    assert castle.read(generated) == "## Git\n\n- Sign every release tag.\n"
    assert f'mergedInto: "{generated}"' in castle.read(path_of("sign"))


def test_a_person_can_graduate_a_lesson_that_is_no_candidate(castle):
    session = add_lesson(castle, age=1).scan()
    finding = session.entry("Quote deploy paths")
    assert session.scan.stores["lessons"].targets(finding.entries[0])[0] == SCRIPTS
    assert not session.decide(finding, target=SCRIPTS).write().refused
    assert "<!-- Merged from quote -->" in castle.read(SKILL)
