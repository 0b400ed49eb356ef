import pytest

from tests.helpers import VERIFIED, bullet, shadow

PATH = ".shadow/a.py.md"


@pytest.mark.parametrize(
    ("broken", "safe", "mended"),
    [
        ("- Blocks.\n", False, bullet("Blocks.", "_(uncertain, source: exploration)_")),
        (f"- Blocks. {VERIFIED}\n", True, bullet("Blocks.")),
        (bullet("Blocks.", "_(Source: exploration, Verified)_"), True, bullet("Blocks.")),
        (f"- Blocks.\n\n  {VERIFIED}\n", True, bullet("Blocks.")),
        (
            bullet("Blocks.", "Also involves: `b.py::g`", VERIFIED),
            True,
            bullet("Blocks.", VERIFIED, "Also involves: `b.py::g`"),
        ),
    ],
)
def test_metadata_is_repaired_and_never_invented_unasked(project, broken, safe, mended):
    session = project.write(PATH, shadow("a.py", {"f": [broken]})).scan()
    assert session.only("format").safe == safe
    session.decide("format").write()
    assert project.read(PATH) == shadow("a.py", {"f": [mended]})


def test_an_unknown_status_is_only_flagged(project, cli):
    project.write(PATH, shadow("a.py", {"f": [bullet("Blocks.", "_(maybe, source: user)_")]}))
    (line,) = cli("scan", project, "--format", "jsonl").lines
    assert line["action"] == "flag" and "maybe" in line["reason"]


@pytest.mark.parametrize(("heading", "safe"), [("class Queue", True), ("Things to know", False)])
def test_a_heading_without_backticks(project, heading, safe):
    session = project.write(PATH, f"## {heading}\n\n{bullet('Blocks.')}").scan()
    assert session.only("format").safe == safe
    session.decide("format").write()
    assert project.read(PATH).startswith(f"## `{heading}`\n")


def test_a_dangling_dream_link_goes_even_when_its_entry_is_merged_in_the_same_write(project):
    dangling = bullet("Blocks.", VERIFIED, "Dream report: `_dreams/gone/`")
    session = project.write(PATH, shadow("a.py", {"f": ["Blocks.", dangling]})).scan()
    assert session.kinds == ["dream-link", "duplicate"]
    assert not session.accept_all().write().refused
    assert project.read(PATH) == shadow("a.py", {"f": ["Blocks."]})


def test_wrong_counts_are_rebuilt_and_an_unreadable_file_keeps_its_own(project, cli):
    index = "> Discoveries: {} | Cross-cutting: {}\n\n| a.py | Python | 1 | {} |\n| bad.py | Python | 1 | 7 |\n"
    project.write(PATH, shadow("a.py", {"f": ["Blocks."]})).write(".shadow/bad.py.md", b"\xff")
    cli("apply", project.write(".shadow/_index.md", index.format(3, 2, 5)))
    assert project.read(".shadow/_index.md") == index.format(8, 0, 1)


def test_a_broken_state_is_named_and_does_not_stop_a_write(project, cli):
    project.write(PATH, shadow("a.py", {"f": ["Same.", "Same."]})).write(
        ".shadow/_meta/state.json", "{\n,"
    )
    assert "state.json is not valid JSON on line 2" in cli("apply", project).out
    assert project.read(PATH).count("Same") == 1
    assert project.read(".shadow/_meta/state.json") == "{\n,"


def test_a_recount_changes_no_other_number(project, cli):
    index = (
        "Top discoveries: 3 bugs\n\n| File | Discoveries | Symbols |\n|-|-|-|\n| a.py | {} | 14 |\n"
    )
    project.write(PATH, shadow("a.py", {"f": ["Blocks."]}))
    cli("apply", project.write(".shadow/_index.md", index.format(5)))
    assert project.read(".shadow/_index.md") == index.format(1)
