import pytest

from meditate.core.evidence.code import (
    CUT_NOTE,
    MAX_EXCERPT_CHARACTERS,
    MAX_SOURCE_BYTES,
    load_code,
)

SOURCE = "import os\ndef put(a): ...\nother = 1\ndef put(a, b):\n    return b\n"


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "project"
    root.mkdir()
    (root / "a.py").write_text(SOURCE)
    return root


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_loads_a_symbol_however_the_file_was_saved(root, encoding):
    (root / "a.py").write_bytes(SOURCE.replace("\n", "\r\n").encode(encoding))
    code = load_code(root, "a.py", "put")
    assert (code.source, code.language, code.problem) == (SOURCE, "python", "")
    assert code.spans == ((2, 2), (4, 5))


def test_an_excerpt_keeps_line_numbers_across_overloads(root):
    excerpt = load_code(root, "a.py", "put").excerpt()
    assert excerpt == ("def put(a): ...\n\ndef put(a, b):\n    return b", 2)


def test_a_long_excerpt_says_that_it_was_cut(root):
    (root / "a.py").write_text("def long():\n" + "    step()\n" * 5000)
    text, _ = load_code(root, "a.py", "long").excerpt()
    assert len(text) <= MAX_EXCERPT_CHARACTERS
    assert text.endswith(f"step()\n{CUT_NOTE}")


def test_a_missing_symbol_still_shows_the_file(root):
    code = load_code(root, "a.py", "take")
    assert (code.source, code.spans, code.problem) == (SOURCE, (), "a.py does not define take.")


def test_cited_lines(root):
    assert load_code(root, "a.py", lines=(3, 99)).spans == ((3, 5),)
    assert load_code(root, "a.py", lines=(9, 9)).problem == "a.py ends at line 5, before line 9."


@pytest.mark.parametrize(
    ("content", "problem"),
    [(None, "does not exist"), (b"\0\1", "binary"), (b"x" * (MAX_SOURCE_BYTES + 1), "too large")],
    ids=["missing", "binary", "large"],
)
def test_says_why_there_is_no_code(root, content, problem):
    if content:
        (root / "b.py").write_bytes(content)
    code = load_code(root, "b.py", "put")
    assert problem in code.problem
    assert code.excerpt() == ("", 1)


def test_reads_nothing_outside_the_project(root):
    outside = root.parent / "outside.py"
    outside.write_text(SOURCE)
    (root / "link.py").symlink_to(outside)
    for path in ("../outside.py", str(outside), "link.py"):
        code = load_code(root, path, "put")
        assert code.source == ""
        assert "outside the project" in code.problem


@pytest.mark.parametrize("path", ["", ".", "a\0.py", "a.py/b", "x" * 5000])
def test_an_impossible_path_is_a_problem_not_an_error(root, path):
    assert load_code(root, path).problem
