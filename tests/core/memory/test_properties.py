"""What holds for any memory file, over generated ones."""

import re
import tempfile
from contextlib import contextmanager

from hypothesis import given, settings
from hypothesis import strategies as st

from meditate.core import api
from meditate.core.operations import Target
from tests.helpers import Folder

INDEX = "MEMORY.md"
WORDS = st.sampled_from(["alder", "birch", "cedar", "larch", "maple"])
TEMPLATES = [
    "- item {}",
    "* item {}",
    "- wrapped {}\n  and more",
    "- parent {}\n  - child {}",
    "<!-- about {} -->\n- noted {}",
    "1. step {}\n2. step {}",
    "\nParagraph {}.\n",
    "\n**Label {}:**\n- labelled {}",
    "\n| A | B |\n|---|---|\n| row {} | {} |\n",
    "\n| C |\n|---|\n| cell {} |\n",
    "\n```\n## fenced {}\n- fenced {}\n```\n",
    "\n> quote {}\n",
    "\n### Part {}",
    "- [{}](topics/{}.md)",
    "",
]
BLOCKS = st.builds(str.format, st.sampled_from(TEMPLATES), WORDS, WORDS)
SUMMARIES = st.builds("- {} daily: topic {}".format, st.integers(1, 99), WORDS)
TITLES = st.sampled_from(["Notes", "Known Follow-ups", "Notes (continued)", "2026-01-02"])
SECTIONS = st.one_of(
    st.tuples(TITLES, st.lists(BLOCKS, max_size=5)),
    st.tuples(st.just("Recent Articles"), st.lists(SUMMARIES | BLOCKS, max_size=4)),
).map(lambda section: "\n".join([f"## {section[0]}", *section[1]]))
OPENING = "\ufeff# Memory  \n\n\n## First\t\n+   odd   spacing \n\n"
CLOSING = "\n\n## Last\n*  no final newline"
FILES = st.builds(
    lambda sections, ending: (OPENING + "\n".join(sections) + CLOSING).replace("\n", ending),
    st.lists(SECTIONS, min_size=2, max_size=6),
    st.sampled_from(["\n", "\r\n"]),
)


@contextmanager
def holding(text):
    with tempfile.TemporaryDirectory() as folder:
        yield Folder(folder).write(INDEX, text)


def unique_lines(text):
    return {line.strip("-* ") for line in text.splitlines() if " daily: " not in line}


@settings(max_examples=80)
@given(FILES)
def test_apply_loses_no_unique_line_leaves_other_bytes_and_is_idempotent(text):
    with holding(text) as project:
        assert not api.write_safe(project.scope()).refused
        result = project.read(INDEX)
        assert unique_lines(result) == unique_lines(text)
        assert set(re.findall(r"topic \w+", result)) == set(re.findall(r"topic \w+", text))
        ending = "\r\n" if "\r" in text else "\n"
        assert result.startswith(OPENING.replace("\n", ending))
        assert result.endswith(CLOSING[1:].replace("\n", ending))
        assert result.count("\n") == result.count(ending)
        assert not api.write_safe(project.scope()).changes
        assert not any(finding.safe for finding in project.scan().findings)


@settings(max_examples=30)
@given(FILES, st.randoms(use_true_random=False))
def test_any_order_of_decisions_gives_one_result_that_keeps_the_other_entries(text, random):
    with holding(text) as project:
        session = project.scan().accept_all()
        entries = session.scan.stores["memory"].entries()
        for entry in random.sample(entries, min(len(entries), 2)):
            target = Target(random.choice([INDEX, "topics/new.md"]), "Notes")
            tweaks = random.choice([{"target": target}, {"texts": {"text": "new | words"}}])
            finding = session.entry(entry.text)
            session.decisions.append(finding.decide(session.card(finding, **tweaks)))
        result = session.write(dry_run=True)
        random.shuffle(session.decisions)
        assert session.write().changes == result.changes
        assert not [reason for _, reason in result.refused if "garble" in reason]
        decided = {key for decision in session.decisions for key in decision.entries()}
        after = {entry.text for entry in project.scan().scan.stores["memory"].entries()}
        assert {e.text for e in entries if e.key not in decided and "](" not in e.text} <= after


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from([*"\n\n\n -*|#>`[]():1.\t\\", "## A\n", "- a", "<!--", "-->", "a.md"]))
)
def test_any_text_is_scanned_and_applied_without_a_traceback(pieces):
    with holding("## A\n" + "".join(pieces)) as project:
        session = project.scan(strict=True).accept_all()
        for finding in session.findings:
            assert finding.lines(session.scan.view)
        session.write(dry_run=True)
