"""Lessons as people really save them, and the ones that cannot be read."""

import codecs

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meditate.core.errors import Unreadable
from meditate.core.lessons.guide import read_guide
from meditate.core.lessons.lesson import archived, read_lesson
from meditate.core.textfile import TextFile
from tests.core.lessons.castle import (
    DEPLOYMENT,
    INDEX,
    RULE,
    SKILL,
    add_lesson,
    advise,
    days_ago,
    path_of,
)

FORMS = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "stars": lambda text: text.replace("\n- ", "\n* ").encode(),
    "tabs": lambda text: text.replace("\n- ", "\n+\t").encode(),
    "wrapped": lambda text: text.replace(" deploy script", "\n  deploy script").encode(),
    "case": lambda text: text.replace("Correct approach", "CORRECT APPROACH").encode(),
    "headings": lambda text: text.replace("**Correct approach:** ", "## Correct\n\n").encode(),
}


def lesson_of(text):
    return read_lesson(TextFile.parse(path_of("x"), text.encode())).entries[0]


@pytest.mark.parametrize("form", FORMS)
def test_every_saved_form_gives_the_clean_result_and_keeps_its_bytes(castle, form):
    add_lesson(castle)
    for path in (path_of("quote"), SKILL, INDEX):
        castle.write(path, FORMS[form](castle.read(path)))
    before = castle.files()
    session = castle.scan()
    assert session.card(session.only("graduate")).fields[0].text == RULE
    assert not session.accept_all().write().refused
    for path in (path_of("quote"), SKILL, INDEX):
        old, new = (TextFile.parse(path, files[path]) for files in (before, castle.files()))
        assert (old.bom, old.encoding) == (new.bom, new.encoding)
        assert bool(old.endings[-1]) == bool(new.endings[-1])
        assert set(new.endings) <= set(old.endings)
        remaining = iter(new.lines)
        assert len(new.lines) > len(old.lines)
        assert all(line in remaining for line in old.lines)


def test_only_the_title_is_required():
    lesson = lesson_of("---\ntitle: Be brief\n---\n")
    assert (lesson.id, lesson.category, lesson.severity) == ("x", "general", "medium")
    assert lesson.added is None


def test_values_stay_as_typed_and_dates_may_be_unquoted():
    lesson = lesson_of("---\nid: 0123456\ntitle: 1.10\nadded: 2026-03-02\n---\n")
    assert (lesson.id, lesson.title, str(lesson.added)) == ("0123456", "1.10", "2026-03-02")


def test_a_label_in_a_code_block_starts_no_part():
    lesson = lesson_of("---\ntitle: T\n---\n**Correct approach:** A.\n\n```\n**Why:** no\n```\n")
    assert lesson.body.why.lead == ""
    assert lesson.body.correct.code == [["```", "**Why:** no", "```"]]


def test_fences_and_comments_hold_no_headings_or_rules():
    text = "## Real\n\n- Rule\n\n```\n## Code\n- no\n```\n\n<!--\n## Hidden\n- no\n-->\n"
    guide = read_guide(TextFile.parse(SKILL, text.encode()))
    assert [section.name for section in guide.sections] == ["Real"]
    assert [rule.text for rule in guide.entries] == ["Rule"]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("---\nid: x\ntitle: a: b\n---\n", 3, "not valid YAML on line 3"),
        ('---\nid: x\ntitle: "open\nadded: 2026-01-01\n---\n', 3, "not valid YAML on line 3"),
        ("---\ntitle: x\n\nadded: last week\n---\n", 4, "`added` date on line 4"),
        ("---\ntitle: x\nadded: 2026-02-30\n---\n", 3, "`added` date on line 3"),
        ("---\ntitle: x\nverified: [1]\n---\n", 3, "`verified` date on line 3"),
        ("---\nid: x\n---\n", 1, "no `title`"),
        ("---\n- a\n---\n", 2, "not keys and values"),
        ("---\ntitle: x\n", 1, "never closed"),
        ("Just prose.\n", 1, "no frontmatter"),
        ("---\ntitle: " + "[" * 3000 + "\n---\n", 2, "not valid YAML"),
        (b"---\ntitle: caf\xe9\n---\n", 2, "byte 14"),
        ("---\ntitle: x\n---\n<<<<<<< a\n=======\n>>>>>>> b\n", 4, "conflict markers"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_lesson_is_named_with_its_line_and_the_others_go_on(castle, content, line, cause):
    session = add_lesson(castle).write(path_of("broken"), content).scan()
    assert session.kinds == ["graduate", "unreadable"]
    flag = session.only("unreadable")
    assert (flag.path, flag.line) == (path_of("broken"), line)
    assert cause in flag.reason
    assert len(session.accept_all().write().written) == 1


def test_only_markdown_files_directly_in_the_folder_are_lessons(castle):
    for name in (".hidden.md", "notes.txt", "old/one.md"):
        castle.write(f".opencastle/lessons/{name}", "Just prose.\n")
    assert castle.scan().findings == []


@pytest.mark.parametrize("path", ["", ".opencastle", ".opencastle/lessons", path_of("quote")])
def test_path_may_be_the_project_the_store_or_one_lesson(castle, cli, path):
    advise(add_lesson(castle), "mocks", "Reset every mock after a unit test.")
    lines = cli("scan", castle.root / path, "--format", "jsonl").lines
    expected = [["quote"]] if path.endswith(".md") else [["mocks"], ["quote"]]
    assert sorted(line["lessons"] for line in lines) == expected


def test_changed_means_since_the_last_write(castle):
    advise(add_lesson(castle), "mocks", "Reset every mock after a unit test.")
    advise(castle, "hosts", "Name the deploy host in full.")
    session = castle.scan(changed=True)
    assert len(session.findings) == 3
    session.decide(next(f for f in session.findings if "quote" in f.path)).write()
    assert castle.scan(changed=True).findings == []
    advise(castle, "hosts", "Name the deploy host in full, always.", added=days_ago(99))
    assert [finding.path for finding in castle.scan(changed=True).findings] == [path_of("hosts")]


PIECES = st.sampled_from(
    [
        *("---\n", "title: T\n", "added: 2026-01-01\n", "citations:\n", "  - a\n", "status: ", "{"),
        *("**Why:** ", "**Correct approach:**", "```\n", "\n", "\r", "# ", "- ", "1. ", "|a|b|\n"),
        *("|-|-|\n", "<!--", "-->", "<!-- >>> OpenCastle managed >>> -->\n", "&a ", "*a", '"', "x"),
    ]
)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=25))
def test_no_text_crashes_the_parsers(pieces):
    for start in ("", "---\ntitle: T\n", "---\ntitle: T\n---\n", DEPLOYMENT):
        file = TextFile.parse(path_of("x"), (start + "".join(pieces)).encode())
        assert all(rule.end <= len(file.lines) for rule in read_guide(file).entries)
        try:
            read_lesson(file)
            archived(file, SKILL, days_ago(0))
        except Unreadable as error:
            assert error.line >= 1
