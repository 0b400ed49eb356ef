import pytest

from tests.helpers import scripted_judge

INDEX = "memory/MEMORY.md"
RULE = "- Never push to the main branch without a review\n"
TABLE = "| Date | Type | Notes |\n|-|-|-|\n"


def eager(relation):
    """A judge that says the same of every pair, so that only the store's rulings hold it back."""
    return scripted_judge(("", relation, ""))


@pytest.mark.parametrize("relation", ["same", "conflict"])
@pytest.mark.parametrize(
    "text",
    [
        f"{TABLE}| 2026-05-23 | audit | fleet health |\n| 2026-05-22 | audit | fleet health |\n",
        f"{TABLE}| 2026-05-23 | audit | closed ISS-3 today |\n| 2026-05-23 | audit | shut ISS-4 |\n",
        f"{TABLE}| 2026-05-23 | fee | paid $12 for gas |\n| 2026-05-23 | fee | paid $15 for gas use |\n",
        "| Coin | Alert |\n|-|-|\n| bitcoin | at 10% down |\n| ethereum | at 10% down |\n",
        f"{TABLE}| 2026-05-23 | audit | the feed is blocked |\n\n- The feed is blocked for now\n",
        "- 2026-05-23: sent the digest\n- 2026-05-24: sent out the digest\n",
        "## Staging\n- The database listens on 5432\n## Production\n- The database listens on 6432\n",
        "## Service A\n- Restart it after each deploy\n## Service B\n- Restart it after each deploy\n",
        "- Billing\n  - Retries are enabled\n\n## B\n- Search\n  - Retries are disabled\n",
        "**Dev:**\n- Debug logging is on\n\n**Prod:**\n- Debug logging is off\n",
    ],
)
def test_separate_records_and_subjects_give_no_finding(project, text, relation):
    assert project.write(INDEX, text).scan(eager(relation)).kinds == []


@pytest.mark.parametrize(
    ("a", "b", "kind"),
    [
        ("- The timeout is 30 seconds", "- The timeout is 60 seconds", "conflict"),
        ("- Tests need the network", "- Tests do not need the network", "conflict"),
        ("- Der Cache ist aktiv", "- Der Cache ist nicht aktiv", "conflict"),
        ("- 超时是30秒", "- 超时是60秒", "conflict"),
        (f"{TABLE}| 2026-04-13 | t | +371.2% |", "| 2026-04-13 | t | +371% |", "near-duplicate"),
        ("## Current\n- Ship the digest", "## Completed\n- Ship the digest", "duplicate"),
        ("1. Run the tests\n2. Build", "3. Run the tests", "duplicate"),
        ("- Deploy\n  - to staging", "- Deploy\n  - to the laptop", "duplicate"),
    ],
)
def test_what_the_rules_find_is_left_to_a_person(project, a, b, kind):
    (finding,) = project.write(INDEX, f"{a}\n{b}\n").scan().findings
    assert (finding.kind, finding.safe) == (kind, False)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Redis holds the sessions", "Redis runs in its own container"),
        ("Do not commit build output", "Commit the lock file"),
    ],
)
def test_a_shared_subject_or_a_bare_not_is_no_finding(project, a, b):
    assert project.write(INDEX, f"- {a}\n- {b}\n").scan().kinds == []


@pytest.mark.parametrize("other", ["Alice owns the 3 queues", "Bob owns the 4 queues"])
def test_a_changed_name_or_number_is_never_a_duplicate(project, other):
    session = project.write(INDEX, f"- Now Bob owns the 3 queues\n- Now {other}\n").scan(
        eager("same")
    )
    assert "duplicate" not in session.kinds


@pytest.mark.parametrize(
    "text",
    [
        "`start`\n\n- takes a request\n\n`finish`\n\n- takes a request\n",
        "- Run this\n```\na\n```\n- Run this\n```\nb\n```\n",
        "```\na\n```\nIt may take a while.\n\nNext,\n```\nb\n```\nIt may take a while.\n",
    ],
)
def test_equal_texts_about_different_labels_or_code_are_not_safe(applied, text):
    assert applied(f"## Usage\n{text}") == f"## Usage\n{text}"


def test_six_wordings_are_one_finding_that_stays_gone(project):
    ways = ["always", "each time", "without fail", "as a habit", "by default", "as a rule"]
    text = "".join(f"- Run the linter {way} before a commit\n" for way in ways)
    session = project.write(INDEX, text).scan(eager("same"))
    assert len(session.only("duplicate").entries) == 6
    session.decide("duplicate", "reject").write()
    assert project.scan(eager("same")).kinds == []


def test_two_topic_files_that_disagree_conflict_and_the_winner_stays(project):
    claim = "# {}\n- The API allows {} requests a minute\n"
    project.write(INDEX, "- [Limits](limits.md)\n- [Billing](billing.md)\n")
    project.write("memory/limits.md", claim.format("Limits", 100))
    session = project.write("memory/billing.md", claim.format("Billing", 500)).scan()
    assert len(session.card(session.only("conflict")).dated) == 2
    session.decide("conflict", "b").write()
    assert project.read("memory/limits.md") == claim.format("Limits", 100)
    assert project.read("memory/billing.md") == "# Billing\n"


def test_a_conflict_warns_of_the_other_facts_of_a_loser(project):
    project.write(INDEX, "- The typewriter is gone\n- Chat: typewriter effect, memoised rows\n")
    session = project.scan(eager("conflict"))
    (note,) = session.card(session.only("conflict")).notes
    assert note.text.startswith("B: Removing it also removes “Chat”, “memoised rows”")


def test_rows_with_one_target_are_duplicates_only_by_their_words(project):
    project.write("memory/day.md", "Notes\n")
    rows = ["[Day](day.md) — fixed the parser", "[Day](day.md) — mended the lexer", "[Day](day.md)"]

    def scan(*numbers):
        text = "".join(f"- {rows[number]}\n" for number in numbers)
        return [(f.kind, f.safe) for f in project.write(INDEX, text).scan(eager("same")).findings]

    assert scan(0, 1) == []
    assert scan(0, 0) == [("duplicate-pointer", True)]
    assert scan(0, 2) == [("duplicate-pointer", False)]


def test_a_pointer_row_is_no_duplicate_of_its_topic_file(project):
    project.write(INDEX, f"- [Git](git.md) — {RULE[2:]}").write("memory/git.md", RULE)
    assert project.scan(eager("same")).kinds == []


@pytest.mark.parametrize(
    ("files", "kept"),
    [
        ({"CLAUDE.md": "", "memory/git.md": ""}, "CLAUDE.md"),
        ({"CLAUDE.md": "", INDEX: ""}, "CLAUDE.md"),
        ({"CLAUDE.md": "", "AGENTS.md": "# Agents\n"}, None),
        ({"CLAUDE.md": "@AGENTS.md\n\n", "AGENTS.md": ""}, "AGENTS.md"),
        (
            {
                ".claude/agent-memory/a/MEMORY.md": "",
                ".claude/agent-memory/b/MEMORY.md": "# Memory\n",
            },
            None,
        ),
    ],
)
def test_a_rule_only_gives_way_to_a_file_that_is_loaded_too(project, files, kept):
    project.write(INDEX, "See `git.md`\n")
    for path, start in files.items():
        project.write(path, start + RULE)
    findings = project.scan().findings
    assert [(f.path, f.keepers) for f in findings] == ([(kept, (0,))] if kept else [])


def test_a_given_merge_cannot_take_a_rule_out_of_a_loaded_file(project, cli):
    project.write("CLAUDE.md", RULE).write(INDEX, "See `git.md`\n").write("memory/git.md", RULE)
    (line,) = cli("scan", project, "--format", "jsonl").lines
    line |= {"file": "memory/git.md", "at": {"remove": {"path": "CLAUDE.md"}}}
    assert "always loads CLAUDE.md" in cli("apply", project, lines=[line]).err
    assert project.read("CLAUDE.md") == RULE


@pytest.mark.parametrize("merged", ["", "Retry 3 times, rest unchanged", "Retry 7 times"])
def test_an_empty_made_up_or_placeholder_merge_is_refused(project, given, merged):
    text = "- Retry 3 times\n- Try again 3 times\n"
    project.write(INDEX, text)
    assert "refused" in given("merge", keep="Retry...", remove="Try...", merged=merged).err
    assert project.read(INDEX) == text


def test_a_date_or_name_in_another_form_is_no_detail_to_carry_over(project):
    keeper = "- The GH repository had 691 stars as of Apr 15, early\n"
    project.write(INDEX, f"{keeper}- It had 691 GitHub stars on 2026-04-15\n")
    project.scan(eager("same")).decide("duplicate").write()
    assert project.read(INDEX) == keeper


def test_names_that_a_merge_drops_are_shown(project):
    project.write(
        INDEX, "- Deploy with `ship.sh` as root\n- Deploy as root with the shell script\n"
    )
    session = project.scan(eager("same"))
    card = session.card(session.only("duplicate"), texts={"merged": "Deploy as root"})
    assert "Drops “ship.sh”." in [note.text for note in card.notes]


def test_equal_texts_whose_code_is_spaced_differently_wait_for_a_person(project, applied):
    text = "## A\n- Split on `a  b`\n- Split on `a b`\n"
    assert applied(text) == text
    assert not project.scan().only("duplicate").safe


def test_the_title_of_an_instruction_file_is_not_a_subject(project):
    project.write("CLAUDE.md", "# Shopfront\n\n## Style\n- Use tabs\n")
    project.write("AGENTS.md", "# Contributor handbook\n\n- Never use tabs\n")
    assert project.scan().only("conflict")
