from itertools import permutations

import pytest

from meditate.core import api
from meditate.core.operations import Target
from tests.helpers import scripted_judge

INDEX = "memory/MEMORY.md"
OTHER = "## Other\n- Untouched\n"


def test_the_highest_count_wins_at_the_first_position(applied):
    older = "## Skills Built (40 since 3/24)\n- 40 since 3/24: a, b\n"
    newer = "## Skills Built (43 since 3/24)\n* **43 since 3/24**: a, c\n"
    assert applied(f"{older}\n{OTHER}\n{newer}") == f"{newer[:-1]}, b\n\n{OTHER}"


def test_the_tracker_with_most_resolved_issues_wins(applied):
    text = "## Issue Tracker\n- 3 open, 4 resolved\n\n## Issue Tracker\n- 1 open, 6 resolved\n"
    assert applied(text) == "## Issue Tracker\n- 1 open, 6 resolved\n"


def test_the_longer_tracker_wins_a_tie(applied):
    longer = "## Issue Tracker\n- 1 open, 4 resolved\n- See the board\n"
    assert applied(f"## Issue Tracker\n- 3 open, 4 resolved\n\n{longer}") == longer


def test_three_spans_become_one_with_every_unique_line(applied):
    spans = [f"## Known Follow-ups\n- Shared\n- Only {name}\n\n" for name in "abc"]
    assert applied(f"{spans[0]}{OTHER}\n{spans[1]}{spans[2]}").rstrip() == (
        f"## Known Follow-ups\n- Shared\n- Only a\n- Only b\n- Only c\n\n{OTHER}".rstrip()
    )


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("", "- a\n", "- a\n"),
        ("\n- a\n", "\n- b\n", "\n- a\n- b\n"),
        ("A text.\n", "More text.\n", "A text.\n\nMore text.\n"),
        ("|a|\n|-|\n|1|\n", "| a |\n|---|\n|2|\n|1|\n", "|a|\n|-|\n|1|\n|2|\n"),
        ("|a|\n|-|\n|1|\n", "|b|c|\n|-|-|\n|1|2|\n", "|a|\n|-|\n|1|\n\n|b|c|\n|-|-|\n|1|2|\n"),
        ("- a\n\n### S\n- s\n", "- b\n\n### S\n- t\n", "- a\n- b\n\n### S\n- s\n- t\n"),
        ("### S\n- x\n", "### T\n- x\n", "### S\n- x\n\n### T\n- x\n"),
        ("Dev:\n- x\n", "- y\n\nProd:\n- x\n", "- y\n\nDev:\n- x\n\nProd:\n- x\n"),
        ("1. go\n2. a\n", "1. go\n2. b\n", "1. go\n2. a\n\n1. go\n2. b\n"),
        ("- p\n  - a\n", "- p\n  - b\n", "- p\n  - a\n- p\n  - b\n"),
        ("Run\n```\na\n```\n", "Run\n```\nb\n```\n", "Run\n```\na\n```\n\nRun\n```\nb\n```\n"),
    ],
)
def test_blocks_of_both_spans_survive_and_do_not_fuse(applied, first, second, result):
    assert applied(f"## A\n{first}## A\n{second}\n{OTHER}") == f"## A\n{result}\n{OTHER}"


@pytest.mark.parametrize("suffix", ["(continued)", "(avoid repeating items)"])
def test_a_suffix_names_the_same_heading_but_is_not_safe(project, applied, suffix):
    text = f"## Digests\n- a\n\n## Digests {suffix}\n- b\n"
    assert applied(text) == text
    session = project.scan()
    titles = [pane.title for pane in session.card(session.only("duplicate-heading")).panes]
    assert titles == ["Span 1, canonical", "Span 2", "Result"]
    session.decide("duplicate-heading", texts={"heading": "All\ndigests"}).write()
    assert project.read(INDEX) == "## All digests\n- a\n- b\n"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("## 2026-03-04T20:12Z", "## 2026-03-04T20:25Z"),
        ("## Review (2026-03-04)", "## Review (2026-03-05)"),
        ("## Sprint 1", "## Sprint 2"),
        ("## Setup (macOS)", "## Setup (Linux)"),
        ("# Shop\n## Setup", "# Blog\n## Setup"),
    ],
)
def test_separate_records_keep_their_headings_and_equal_bullets(project, first, second):
    bullet = "- Sent the daily digest to all subscribers\n"
    assert project.write(INDEX, f"{first}\n{bullet}\n{second}\n{bullet}").scan().kinds == []


def test_a_table_whose_rows_all_merge_into_the_other_spans_goes_too(project):
    second = "| Topics |\n|-|\n| Rust and Zig news, with benchmarks |\n"
    text = f"## A\n| Type | Topics |\n|-|-|\n| Rust | and Zig news |\n## A\n{second}"
    judge = scripted_judge(("benchmarks", "a_contains_b", "Zig"))
    project.write(INDEX, text).scan(judge).accept_all().write()
    assert project.read(INDEX) == f"## A\n{second}"


def test_an_entry_appended_during_review_survives(project):
    session = project.write(INDEX, "## A\n- a\n\n## A\n- b\n").scan().decide("duplicate-heading")
    project.write(INDEX, project.read(INDEX) + "- late\n")
    assert not session.write().refused
    assert project.read(INDEX) == "## A\n- a\n- b\n- late\n"


def test_a_span_that_nobody_saw_makes_the_merge_stale(project):
    session = project.write(INDEX, "## A\n- a\n\n## A\n- b\n").scan().decide("duplicate-heading")
    later = "## A (9 since 1/1)\n- c\n\n" + project.read(INDEX)
    project.write(INDEX, later)
    assert "stale" in session.write().refused[0][1]
    assert project.read(INDEX) == later


def test_entry_edits_and_the_merge_compose_in_any_order(project):
    session = project.write(INDEX, f"## A\n- one\n- two\n\n{OTHER}\n## A\n- three\n").scan()
    session.decide(session.entry("one"), "delete").decide("duplicate-heading")
    session.decide(session.entry("three"), texts={"text": "four"})
    session.decide(session.entry("Untouched"), target=Target(INDEX, "A"))
    results = {
        next(
            c.after
            for c in api.write(session.scope, order, dry_run=True).changes
            if c.path == INDEX
        )
        for order in permutations(session.decisions)
    }
    assert results == {b"## A\n- two\n- Untouched\n- four\n\n## Other\n"}


def test_pointer_dedupe_follows_a_rewrite_unless_it_was_rejected(project):
    rows = "## Topic Files\n- [P](p.md)\n- [P](p.md)\n"
    project.write("memory/p.md", "- x\n")
    for rejects, left in ((False, 1), (True, 2)):
        session = project.write(INDEX, f"{rows}## A\n- a\n## A\n- b\n").scan()
        if rejects:
            session.decide("duplicate-pointer", "reject")
        session.decide("duplicate-heading").write()
        assert project.read(INDEX).count("[P]") == left


def test_a_list_stays_with_the_sentence_that_says_what_it_is(applied):
    rejected = "We decided against these.\n- Redis\n- Kafka\n"
    assert applied(f"## Stack\n- Postgres\n\n## Stack\n{rejected}") == (
        f"## Stack\n- Postgres\n\n{rejected}"
    )
