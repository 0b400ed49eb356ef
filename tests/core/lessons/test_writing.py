"""One transaction: the rule, the archived lesson and the index."""

import json
import shutil
from itertools import permutations

import pytest

from meditate.core import api
from meditate.core.errors import Refused
from meditate.core.operations import Target
from meditate.tui.demo import copy_demo
from tests.core.lessons.castle import (
    DEPLOYMENT,
    INDEX,
    INTRODUCTION,
    OTHER_SKILL,
    RULE,
    SCRIPTS,
    SKILL,
    add_lesson,
    advise,
    body,
    days_ago,
    path_of,
    variant_of,
    warnings,
)


def link(id):
    return f"[lessons/{id}.md](lessons/{id}.md)"


def graduate_quote(castle):
    session = castle.scan()
    return session.decide(session.entry("Quote deploy paths"), target=SCRIPTS).write()


def test_archiving_adds_two_keys_and_a_last_line_and_nothing_else(castle):
    start = "---\n# mine\ntitle: 'Quote deploy paths'\nzeta: 1.10\nadded: 2020-01-01\n"
    end = "source: review\n---\n\nProse.\n"
    graduate_quote(castle.write(path_of("quote"), start + end))
    keys = f'status: "archived"\nmergedInto: "{SKILL}"\n'
    trace = f"\n**Merged:** into {SKILL} on {days_ago(0)}\n"
    assert castle.read(path_of("quote")) == start + keys + end + trace


def test_an_active_status_is_replaced(castle):
    graduate_quote(add_lesson(castle, status="active"))
    assert castle.read(path_of("quote")).count("status:") == 1
    assert castle.scan().findings == []


def test_the_index_has_the_rows_that_opencastle_writes(castle):
    add_lesson(castle, added="2020-01-05").write("a.sh", "")
    add_lesson(castle, "z", "Early", "", added="2020-01-01", category="git", severity="low")
    add_lesson(castle, "c", "Late", "", added="2020-01-02", category="git")
    add_lesson(
        castle, "b", "Tie", "", added="2020-01-02", category="git", citations=["a.sh", "b:1"]
    )
    add_lesson(castle, "wrong", "Wrong", "", added="2020-01-01", status="archived")
    castle.write(path_of("bare"), "---\ntitle: Bare\n---\n")
    graduate_quote(castle)
    assert castle.read(INDEX).split("\n") == [
        *INTRODUCTION.split("\n"),
        "## general",
        "",
        f"- **Bare** — `medium` · undated · {link('bare')}",
        "",
        "## git",
        "",
        f"- **Early** — `low` · 2020-01-01 · {link('z')}",
        f"- **Tie** — `medium` · 2020-01-02 · cites `a.sh`, `b:1` · {link('b')}",
        f"- **Late** — `medium` · 2020-01-02 · {link('c')}",
        "",
        "## Archived",
        "",
        f"- **Wrong** · {link('wrong')}",
        f"- **Quote deploy paths** → `{SKILL}` · {link('quote')}",
        "",
    ]


def test_the_index_keeps_its_prose_and_the_rows_of_unreadable_lessons(castle):
    broken = f"- **Broken** — `low` · undated · {link('broken')}\n"
    head = f"{INTRODUCTION}\n## git\n\n{broken}"
    tail = "\n## Archived\n\nFor the record.\n"
    castle.write(INDEX, f"{head}\n## terminal\n\n- **Quote** — x · {link('quote')}\n{tail}")
    castle.write(path_of("broken"), "---\ntitle: a: b\n---\n")
    add_lesson(add_lesson(castle), "odd", "Odd", added="soon", category="git")
    graduate_quote(castle)
    odd = f"- **Odd** — `medium` · soon · {link('odd')}\n"
    archived = f"\n- **Quote deploy paths** → `{SKILL}` · {link('quote')}\n"
    assert castle.read(INDEX) == head.replace(broken, odd + broken) + tail + archived


def test_the_old_single_file_log_is_flagged_and_left_alone(project, cli):
    log = "# Lessons Learned\n\n```markdown\n### LES-001: Quote paths\n```\n"
    run = cli("scan", project.write(INDEX, log))
    assert run.code == 1
    assert "`opencastle sync` migrates" in " ".join(run.out.split())
    assert graduate_quote(add_lesson(project).write(SKILL, DEPLOYMENT)).written
    assert project.read(INDEX) == log


def test_no_index_is_created(castle):
    (castle.root / INDEX).unlink()
    assert graduate_quote(add_lesson(castle)).written
    assert not castle.has(INDEX)


def test_undo_restores_every_byte(castle, cli):
    before = add_lesson(castle).files()
    assert len(graduate_quote(castle).changes) == 3
    assert cli("undo", castle).code == 0
    assert {path: castle.files()[path] for path in before} == before


def test_deleting_a_lesson_archives_it_and_the_card_says_so(castle):
    session = add_lesson(castle).scan()
    finding = session.entry("Quote deploy paths")
    assert session.card(finding).choice("delete").label == "archive"
    summary = session.decide(finding, "delete").write().summary
    assert castle.read(path_of("quote")).endswith(f"**Archived:** on {days_ago(0)}\n")
    assert summary.counts["Total entries removed"] == 0


def test_a_lesson_that_changed_meanwhile_is_refused_and_an_added_rule_survives(castle):
    session = add_lesson(castle).scan().accept_all()
    castle.write(SKILL, DEPLOYMENT.replace("check.\n", "check.\n- Added since.\n"))
    assert f"- Added since.\n+- {RULE}" in session.write(dry_run=True).diff
    advise(castle, "quote", "Something else.")
    assert "stale" in session.write().refused[0][1]


def test_graduations_into_one_section_table_and_rule_compose_in_any_order(castle):
    castle.write(SKILL, DEPLOYMENT.replace("## Troubleshooting\n\n", ""))
    advice = ["Pin `a --b`.", "Tag builds.", "Drain queues.", "Log hosts."]
    for id, text in zip("abcd", advice, strict=True):
        add_lesson(castle, id, text, body("", "Rushing.", text, "Safety."), category=id)
    session = castle.scan()
    for strategies in (
        ["example", "rule", "rule", "row"],
        ["row", "row", "expand", "expand"],
        ["expand", "anti-pattern", "anti-pattern", "rule"],
    ):
        session.decisions.clear()
        for finding, strategy in zip(session.findings, strategies, strict=True):
            variant = variant_of(session, finding, strategy, target=SCRIPTS)
            session.decide(finding, variant=variant, target=SCRIPTS)
        orders = list(permutations(session.decisions))[::7]
        (diff,) = {api.write(session.scope, order, dry_run=True).diff for order in orders}
        assert all(diff.count(f"<!-- Merged from {id} -->") == 1 for id in "abcd")


def test_a_later_card_shows_the_earlier_rule_in_place(castle):
    session = advise(add_lesson(castle), "tag", "Tag the deploy script.").scan()
    first, second = session.findings
    session.decide(first, target=SCRIPTS)
    ledger = type(session.scan.view.ledger)(session.scan.stores, session.decisions)
    card = second.present(ledger.view(second.id), api.Tweaks(target=SCRIPTS))
    assert card.panes[-1].text.count("Merged from") == 2


def test_a_rule_and_a_memory_edit_can_share_a_file(castle):
    castle.write("CLAUDE.md", "## Scripts\n\n- Tag it.\n\n## Notes\n\n- Be brief.\n- Be brief.\n")
    session = add_lesson(castle).scan()
    session.decide("duplicate").decide("graduate", target=Target("CLAUDE.md", "Scripts"))
    assert not session.write().refused
    rule = f"- {RULE} <!-- Merged from quote -->"
    assert (
        castle.read("CLAUDE.md") == f"## Scripts\n\n- Tag it.\n{rule}\n\n## Notes\n\n- Be brief.\n"
    )


def test_a_line_about_an_instruction_file_means_the_memory_store(castle, cli):
    castle.write("CLAUDE.md", "## A\n\n- Tag it.\n  - Nested.\n- Stay.\n")
    line = {"action": "delete", "file": "CLAUDE.md", "entry": "- Tag it.\n  - Nested."}
    assert cli("apply", add_lesson(castle), lines=[line]).code == 0
    assert castle.read("CLAUDE.md") == "## A\n\n- Stay.\n"


# The gates


def test_the_card_shows_the_criteria_and_four_passed_gates(castle):
    session = add_lesson(castle).scan()
    card = session.card(session.only("graduate"))
    assert [pane.title for pane in card.panes] == ["Lesson", "Draft: rule", "Target"]
    assert [note.level for note in card.notes] == ["info", "pass", "pass", "pass", "pass"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Mock the gateway in every unit test", f"already says it, at {OTHER_SKILL}"),
        ("Quote `paths", "backtick"),
        ("- - -", "would break"),
        (" ", "empty"),
    ],
)
def test_a_failed_gate_refuses_with_its_reason(castle, typed, cause):
    session = add_lesson(castle).scan()
    card = session.card(session.only("graduate"), texts={"rule": typed})
    assert card.recommended is None
    assert cause in warnings(card)
    with pytest.raises(Refused, match=cause):
        session.decide("graduate", texts={"rule": typed})


def test_frontmatter_that_cannot_be_edited_by_line_fails_its_gate(castle):
    castle.write(path_of("quote"), "---\n{title: Quote deploy paths, severity: high}\n---\n")
    session = castle.scan()
    assert "cannot be edited by line" in warnings(session.card(session.only("graduate")))


def test_an_unclosed_fence_in_the_target_fails_the_gate(castle):
    session = add_lesson(castle).write(SKILL, "## S\n\n```\nopen\n").scan()
    card = session.card(session.only("graduate"), target=Target(SKILL, "S"))
    assert "would not read as one rule" in warnings(card)


def test_the_gates_run_again_at_the_write_and_refuse_only_that_lesson(castle):
    session = advise(add_lesson(castle), "tag", "Tag the deploy script.").scan().accept_all()
    castle.write(OTHER_SKILL, f"## S\n\n- {RULE}\n")
    result = session.write()
    assert [decision.path for decision in result.written] == [path_of("tag")]
    assert "already says it" in result.refused[0][1]
    assert "archived" not in castle.read(path_of("quote"))


# The demo


@pytest.fixture
def demo(project):
    copy_demo(project.root)
    shutil.rmtree(project.root / ".git", ignore_errors=True)
    return project


def test_the_demo_shows_every_kind_and_strategy_and_its_lines_apply(demo, cli):
    lines = cli("scan", demo, "--store", "lessons", "--format", "jsonl").lines
    kinds = {"graduate", "duplicate", "conflict", "stale-citation"}
    assert {line["kind"] for line in lines} == kinds
    graduations = [line for line in lines if line["action"] == "graduate"]
    strategies = {"rule", "anti-pattern", "example", "expand", "row", "existing"}
    assert {line["strategy"] for line in graduations} == strategies
    assert len(graduations) > 10
    assert cli("apply", demo, lines=map(json.dumps, graduations)).code == 0
    left = cli("scan", demo, "--store", "lessons", "--format", "jsonl").lines
    assert {line["id"] for line in left} == {x["id"] for x in lines if x not in graduations}
