import json

import pytest

from meditate.core.judge.judge import Judge
from tests.helpers import ScriptedComparer

INDEX = "memory/MEMORY.md"
ARTICLES = "## Recent Articles\n- 35 daily, with Solana\n- 37 daily, with Rust\n"


def section(title, *lines):
    return f"## {title}\n" + "".join(f"{line}\n" for line in lines)


@pytest.mark.parametrize(
    ("title", "blocks", "result"),
    [
        (
            "Recent Articles",
            ["35 daily + 14 explainers", "**37 daily** + 15 explainers"],
            "**37 daily** + 15 explainers",
        ),
        (
            "Recent Articles (37 since 3/24)",
            ["37 daily + 15 explainers.", "", "35 daily + 14 explainers + 2 recaps. Best: Zig."],
            "37 daily + 15 explainers + 2 recaps. Best: Zig.",
        ),
        (
            "Recent Articles",
            ["- 37 daily: a, b", "- 37 daily: a, c"],
            "- 37 daily: a, b, c",
        ),
        (
            "Recent Articles",
            ["- 35 daily + 14 explainers covering DeFi", "- 37 daily + 15 explainers"],
            "- 37 daily + 15 explainers. Earlier: covering DeFi.",
        ),
        (
            "Skills Built",
            ["- 40 since 3/24: digest, gpt-4-check", "- 43 since 3/24: rss-digest, gpt-5-check"],
            "- 43 since 3/24: rss-digest, gpt-5-check, digest, gpt-4-check",
        ),
        (
            "Skills Built",
            ["- 29 skills since 3/24 (latest: lint)", "- 31 skills since 3/24 (latest: fmt)"],
            "- 31 skills since 3/24 (latest: fmt). Earlier: latest: lint.",
        ),
        (
            "Lessons Learned",
            ["See [infra](infra.md) for all.", "", "See [infra](infra.md)."],
            "See [infra](infra.md) for all.",
        ),
        (
            "Wallet",
            ["- `0xAb12` — balance 1.2 ETH", "- `0xab12` — balance 3 ETH (funded by Ops)"],
            "- `0xAb12` — balance 1.2 ETH. Earlier: `0xab12` — funded by Ops.",
        ),
        (
            "Issue Tracker",
            ["- 2 open, 5 resolved", "- 3 open, 4 resolved. ISS-7 needs a key."],
            "- 2 open, 5 resolved. ISS-7 needs a key.",
        ),
        (
            "Issue Tracker",
            ["- Open: ISS-3. Resolved: ISS-1, ISS-2.", "- Open: ISS-2, ISS-3. Resolved: ISS-1."],
            "- Open: ISS-3. Resolved: ISS-1, ISS-2. Earlier: Open: ISS-2.",
        ),
        (
            "Lessons Learned",
            ["See [infra](infra.md).", "", "See [infra](infra.md) for all."],
            "See [infra](infra.md) for all.",
        ),
    ],
)
def test_the_canonical_block_stays_with_what_only_the_others_say(applied, title, blocks, result):
    after = "\n## Other\n- Untouched  \n"
    assert applied(section(title, *blocks) + after) == section(title, result) + after


@pytest.mark.parametrize(
    "text",
    [
        section("Recent Articles", "| Date | Title |", "|-|-|", "| 3/1 | A |", "| 3/2 | B |"),
        section(
            "Recent Articles", "- 2026-03-01: 5 skills to learn", "- 2026-03-02: 9 skills I use"
        ),
        section("Recent Articles", "37 daily and 15 explainers, on", "some 12 daily topics"),
        section("Skills Built", "- lint: checks style", "- digest: sums up feeds"),
        section("Lessons Learned", "- Commit first", "- Keep digests short"),
        section("Lessons Learned", "- [Git](git.md) — branches", "- [CI](ci.md) — caches"),
        section("Lessons Learned", "- All deploys need [a](a.md)", "- Read [b](b.md) first"),
        section("Wallet", "- 0xaa11 balance 1 ETH", "- 0xbb22 balance 2 ETH"),
        section("Wallet", "- 0xaa11 on Base: 1 ETH", "- 0xaa11 on Arbitrum: 2 ETH"),
        section("Issue Tracker", "- ISS-1 open: 2 fixed tests", "- ISS-2 open: login is slow"),
        section("Wallet", "- 0xaa11 received 5 ETH on 3/1", "- 0xaa11 received 7 ETH on 3/5"),
        section("Issue Tracker", "- Frontend: 3 open, 5 resolved", "- Backend: 7 open"),
        section("Recent Articles", "- Blog: 37 daily", "- Substack: 12 daily"),
        section("Issue Tracker", "- Open: ISS-1", "- Resolved: ISS-2"),
        section("Known Follow-ups", "- 3 daily checks", "- 4 daily reports"),
    ],
)
def test_tables_and_independent_items_are_not_drift(project, applied, text):
    assert applied(text) == text
    assert "section-drift" not in project.scan().kinds


@pytest.mark.parametrize(
    ("title", "canonical", "older", "added"),
    [
        ("Recent Articles", "37 daily: EIP 4844", "35 daily: EIP 7702", ", EIP 7702"),
        ("Recent Articles", '37 daily: "My 5 rules"', '35 daily: "My 7 rules"', ', "My 7 rules"'),
        ("Recent Articles", "37 daily. Go: 3 posts.", "35 daily. Zig: 5 posts.", " Zig: 5 posts."),
        ("Recent Articles", "37 daily", "35 daily; 2 daily jobs fail", ", 2 daily jobs fail"),
        (
            "Recent Articles",
            "37 daily. Latest: Go (Apr 12).",
            "35 daily. Best was Zig (Apr 10).",
            " Best was Zig (Apr 10).",
        ),
        ("Recent Articles", "37 daily: Go", "35 daily on Kalshi: Go", ". Earlier: on Kalshi."),
        ("Skills Built", "3 since 3/24: a, b", "2 since 3/24; broken: b", ". Earlier: broken: b."),
        (
            "Skills Built",
            "3 since 3/24. Failing: x. Passing: y.",
            "2 since 3/24. Failing: y.",
            " Earlier: Failing: y.",
        ),
        ("Wallet", "0xaa: 5 ETH, 9 DAI staked", "0xaa: 4 ETH, 2 ETH staked", ", 2 ETH staked"),
        (
            "Wallet",
            "0xaa 5 ETH; owes Bo 3 ETH",
            "0xaa 4 ETH; Bo owes 2 ETH",
            ". Earlier: Bo owes 2 ETH.",
        ),
        (
            "Wallet",
            "0xaa balance 5 ETH, sent 1 ETH on 4/2",
            "0xaa balance 4 ETH, sent 2 ETH on 3/1",
            ". Earlier: sent 2 ETH on 3/1.",
        ),
        ("Issue Tracker", "No open issues.", "3 open issues.", ""),
        ("Issue Tracker", "2 resolved", "All issues resolved.", ". Earlier: All issues resolved."),
        ("Issue Tracker", "1 open (ISS-7)", "2 open (ISS-7, ISS-8)", ". Earlier: open (ISS-8)."),
    ],
)
def test_only_a_figure_of_the_same_thing_is_superseded(applied, title, canonical, older, added):
    result = applied(section(title, f"- {canonical}", f"- {older}"))
    assert result == section(title, f"- {canonical}{added}")


@pytest.mark.parametrize(
    "lines",
    [
        ["| Day | Title |", "|-|-|", *(f"| 4/{day} | issue {day} |" for day in range(1, 8))],
        [f"- Issue {day}\n  - opened by {day}0 readers" for day in range(1, 8)],
    ],
)
def test_a_fold_that_blurs_columns_or_nesting_waits_for_a_person(project, applied, lines):
    text = section("Recent Newsletters", *lines)
    assert applied(text) == text
    assert not project.scan().only("section-drift").safe


def test_counts_of_different_things_wait_for_a_person(project, applied):
    text = section("Recent Articles", "- 3 articles on Solana", "- 5 articles on Rust")
    assert applied(text) == text
    assert not project.scan().only("section-drift").safe


def test_six_newsletters_are_fine_and_seven_are_not(applied):
    rows = [f"- 2026-04-0{day}: issue {day}" for day in range(7, 0, -1)]
    six = section("Recent Newsletters", *rows[:6])
    assert applied(six) == six
    folded = "- " + ". ".join(row[2:] for row in rows)
    assert applied(section("Recent Newsletters", *rows)) == section("Recent Newsletters", folded)


def test_a_fold_that_starts_like_a_numbered_item_keeps_its_number(applied):
    result = applied(section("Recent Newsletters", *(f"- {n}" for n in range(17, 10, -1))))
    assert result == section("Recent Newsletters", "- 17\\. 16. 15. 14. 13. 12. 11")


def test_strict_is_the_literal_rule_and_still_folds(project, cli, applied):
    lessons = section("Lessons Learned", "- Wait 5 s", "- Commit first", "  - always")
    table = section("Skills Built", "| A | B |", "|-|-|", "| a | b |", "| c | d |")
    follow_ups = section("Known Follow-ups", "- One", "- Two")
    folded = section("Lessons Learned", "- Wait 5 s. Commit first", "  - always")
    assert applied(lessons + table + follow_ups, "--strict") == folded + table + follow_ups
    lines = cli("scan", project, "--strict", "--format", "jsonl").lines
    assert cli("apply", project, lines=lines).code == 0
    assert "| a | b. c — d |\n## Known" in project.read(INDEX)


def test_section_checks_only_that_section(applied):
    skills = section("Skills Built", "- 4 since 3/24", "- 3 since 3/24")
    assert applied(ARTICLES + skills, "--section", "skills") == ARTICLES + skills[:-15]


def test_the_section_list_is_a_setting(project, applied):
    project.write(".meditate.toml", 'sections = ["Stars"]')
    stars = section("Stars", "- 700 stars", "- 650 stars")
    assert applied(ARTICLES + stars) == ARTICLES + section("Stars", "- 700 stars")


def test_a_person_can_pick_the_other_block_and_edit_the_result(project):
    session = project.write(INDEX, ARTICLES).scan()
    titles = [pane.title for pane in session.card(session.only("section-drift")).panes]
    assert titles == ["Canonical", "Superseded", "Result"]
    session.decide("section-drift", variant=1, texts={"merged": "36 daily"}).write()
    assert project.read(INDEX) == "## Recent Articles\n- 36 daily\n"


class Folder:
    def __init__(self, text):
        self.text = text

    def fold(self, canonical, others):
        return self.text


@pytest.mark.parametrize(
    ("wording", "used"),
    [
        ("37 daily, with Rust and Solana", True),
        ("41 daily", False),
        ("37 daily, rest unchanged", False),
    ],
)
def test_an_agents_fold_is_checked_and_never_safe(project, cli, wording, used):
    comparer = ScriptedComparer(())
    comparer.version = wording
    judge = Judge("agent", comparer=comparer, assistant=Folder(wording))
    session = project.write(INDEX, ARTICLES).scan(judge)
    finding = session.only("section-drift")
    assert finding.safe is not used
    (line,) = json.loads(json.dumps(finding.lines(session.scan.view)))
    if not used:
        assert "refused" in cli("apply", project, lines=[line | {"text": wording}]).err
    assert cli("apply", project, lines=[line]).code == 0
    assert (wording in project.read(INDEX)) is used
    assert "Solana" in project.read(INDEX)
