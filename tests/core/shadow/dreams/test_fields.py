"""Category, verdict, title and parent, worked out from a dream's files."""

import pytest

from tests.core.shadow.dreams.archives import FIRST, SECOND, row

FIX = "20260305-120000Z-retry-budget-fix"


@pytest.mark.parametrize(
    ("manifest", "stated", "body", "verdict"),
    [
        ("Dead End", "useful", "## Verdict\nUseful.", "dead_end"),
        ("unknown", "", "It is a dead end.\n## Verdict Details\nAll 4 tests passed.", "useful"),
        (None, "useful", "## Verdict\nNot useful, though verified.", "dead_end"),
        (None, "", "## Verdict\nA useful idea, but a dead-end.", "dead_end"),
        (None, "", "## Verdict\nTests pass, with no improvement.", "dead_end"),
        (None, "", "## Verdict\n**Useful**: the parser failed to reject it.", "useful"),
        (None, "", "## Verdict\nThis was not a dead end: confirmed.", "useful"),
        (None, "", "## Verdict: dead_end\n## Next\nUseful.", "dead_end"),
        (None, "dead_end", "## Verdict\nAll tests pass.", "dead_end"),
        (None, "useful", "The first try failed to build.", "useful"),
        (None, "", "## Verdict\nSee above.\n## Notes\nInconclusive, 3 passed.", "dead_end"),
        (None, "", "## Verdict\nNot particularly useful.", "dead_end"),
        (None, "", "## Verdict\nUseful? No.", "dead_end"),
        (None, "", "## Verdict\nIt could not be confirmed; nothing useful came of it.", "dead_end"),
        (None, "", "## Verdict\n3 passed, 12 failed. Abandoned.", "dead_end"),
        (None, "useful", "## Verdict\nFound a bug: the parser failed to reject tabs.", "useful"),
        (None, "", "The race is confirmed.", "useful"),
        (None, "", "It could not be confirmed; 0 passed.", "unknown"),
    ],
)
def test_verdict(dreams, manifest, stated, body, verdict):
    dreams.add(FIRST, body, {"verdict": manifest}, verdict=stated)
    dreams.list(row(FIRST, verdict="unknown"))
    assert len(dreams.apply()) == (verdict == "unknown")
    assert dreams.rows() == row(FIRST, verdict=verdict)


def test_plain_keys_count_in_invalid_yaml(dreams):
    dreams.add(FIRST)
    dreams.add(SECOND, builds_on=f'  - "{FIRST}"', category="security audit")
    dreams.list(row(FIRST), row(SECOND, ""))
    assert dreams.apply() == []
    assert dreams.rows() == row(FIRST) + row(SECOND, "security audit", parent=f"dream/app/{FIRST}")


def test_an_older_report_gives_its_category_in_the_body(dreams):
    dreams.add(FIRST, "# Title\n\n**Category**: Optimization (hot path)\n")
    dreams.list(row(FIRST, "Unknown"))
    assert dreams.apply() == []
    assert dreams.rows() == row(FIRST, "optimization")


@pytest.mark.parametrize(
    "title",
    ["", "unknown", "retry-budget", FIRST, f"Dream {FIRST}", "Dream Report: x-y", "Dream t07: x"],
)
def test_a_generic_title_is_replaced(dreams, title):
    dreams.add(FIRST, "```\n# a comment\n```\n# Retries share one budget\n")
    dreams.list(row(FIRST, title=title))
    assert dreams.apply() == []
    assert dreams.rows() == row(FIRST, title="Retries share one budget")


@pytest.mark.parametrize("title", ["Backoff", "use-after-free", "Dream Report: Why retries stall"])
def test_a_short_title_is_not_generic(dreams, title):
    dreams.add(FIRST)
    dreams.list(row(FIRST, title=title))
    assert dreams.check() == []


def test_the_summary_stands_in_for_a_generic_heading_and_stays_in_its_cell(dreams):
    dreams.add(FIRST, "# Dream Report: retry-budget\n\n## Summary\n\n- `a | b` is \x1bslow\n")
    dreams.list(row(FIRST, title="retry-budget ⚠️ patch may not apply cleanly"))
    assert dreams.apply() == []
    assert dreams.rows() == row(FIRST, title="`a ¦ b` is slow ⚠️ patch may not apply cleanly")


@pytest.mark.parametrize("cell", ["main", "master", "", FIRST])
@pytest.mark.parametrize(
    "manifest",
    [
        {"parent_branch": f"dream/app/{FIRST}"},
        {"base_branch": f"origin/dream/app/{FIRST}"},
        {"parent_branch": None, "parent_dream_id": FIRST},
        {"builds_on": [3, "elsewhere", FIRST]},
    ],
)
def test_a_stated_parent_is_written_as_its_branch(dreams, cell, manifest):
    dreams.add(FIRST)
    dreams.add(SECOND, manifest=manifest)
    dreams.list(row(FIRST), row(SECOND, parent=cell))
    assert dreams.apply() == []
    assert dreams.rows() == row(FIRST) + row(SECOND, parent=f"dream/app/{FIRST}")


@pytest.mark.parametrize("branch", ["main", "master", "develop"])
def test_a_stated_base_outside_the_archive_is_not_second_guessed(dreams, branch):
    dreams.add(FIRST)
    dreams.add(FIX, parent_branch=branch)
    dreams.list(row(FIRST), row(FIX))
    assert dreams.check() == []


@pytest.mark.parametrize(
    ("id", "manifest"),
    [(FIX, None), (SECOND, {"parent_branch": "dream/app/20260301-999999Z-retry-budget"})],
)
def test_a_parent_from_a_slug_is_offered_but_not_safe(dreams, id, manifest):
    dreams.add(FIRST)
    dreams.add(id, manifest=manifest)
    dreams.list(row(FIRST), row(id))
    (guess,) = dreams.apply()
    assert dreams.rows() == row(FIRST) + row(id)
    assert dreams.repair([guess]) == []
    assert dreams.rows() == row(FIRST) + row(id, parent=f"dream/app/{FIRST}")
    assert dreams.check() == []


def test_several_possible_parents_are_only_flagged_and_later_dreams_are_none(dreams):
    ids = [f"{FIRST}-jitter", f"{FIRST}-limits", FIX, "20260309-000000Z-retry-budget"]
    for id in ids:
        dreams.add(id)
    dreams.list(*map(row, ids))
    (flag,) = dreams.check()
    assert flag.reason.endswith(f"may build on {ids[0]} or {ids[1]}.")
    assert not hasattr(flag, "operations")
