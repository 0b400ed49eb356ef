import codecs

import pytest

from tests.helpers import VERIFIED, bullet, shadow

PATH = ".shadow/src/queue.py.md"
CLEAN = shadow(
    "src/queue.py",
    {
        "Queue.put": [
            bullet(
                "Blocks forever when the queue is full\n  and no timeout is given.",
                "_(verified, source: user, labels: [bug, performance], citation_score: 3)_",
                "Also involves: `src/worker.py::submit`, `src/api.cpp::ns::enqueue`",
            ),
            "Returns nothing.",
        ]
    },
)


def entries(project):
    return project.scan().scan.stores["shadow"].entries()


def test_an_entry_is_read_with_its_place_and_parts(project):
    first, second = entries(project.write(PATH, CLEAN))
    assert first.text == "Blocks forever when the queue is full and no timeout is given."
    assert (first.line, first.end, second.line) == (5, 8, 9)
    assert first.key.heading == "Queue.put"
    assert first.metadata.labels == ("bug", "performance")
    assert first.metadata.citation_score == 3
    assert first.protected and not second.protected
    assert first.files == {"src/queue.py", "src/worker.py", "src/api.cpp"}


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 6).encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "stars": lambda text: text.replace("\n- ", "\n* ").encode(),
    "pluses": lambda text: text.replace("\n- ", "\n+ ").encode(),
    "no-break spaces": lambda text: text.replace("\n- ", "\n-\xa0").encode(),
    "tabs": lambda text: text.replace("\n  ", "\n\t").encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "upper-case heading": lambda text: text.replace(
        "Cross-References", "CROSS-REFERENCES"
    ).encode(),
    "no blank lines": lambda text: text.replace("\n\n", "\n").encode(),
    "blank lines between": lambda text: text.replace("\n- Ret", "\n\n- Ret").encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_reads_and_writes_like_the_clean_one(project, cli, way):
    expected = [(e.key, e.metadata, e.refs) for e in entries(project.write(PATH, CLEAN))]
    assert [
        (e.key, e.metadata, e.refs) for e in entries(project.write(PATH, SAVED[way](CLEAN)))
    ] == expected
    if way != "mixed":
        doubled = CLEAN.replace(bullet("Returns nothing."), 2 * bullet("Returns nothing."))
        project.write(PATH, SAVED[way](doubled))
        assert cli("apply", project).code == 0
        assert project.files() == {PATH: SAVED[way](CLEAN)}


def test_fences_and_comments_hold_no_entries_or_headings(project):
    hidden = f"## `g`\n\n- Hidden.\n  {VERIFIED}\n"
    text = f"## `f`\n\n```\n{hidden}```\n\n<!--\n{hidden}-->\n\n{bullet('Shown.')}"
    assert [(e.key.heading, e.text) for e in entries(project.write(PATH, text))] == [
        ("f", "Shown.")
    ]


def test_only_top_level_names_are_special(project):
    for source in ("__init__.py", "src/_internal/a.py", "src/_cross/b.py", "src/_index"):
        project.write(
            f".shadow/{source}.md", shadow(source, {"f": [f"About {len(source)} {source}."]})
        )
    project.write(".shadow/_meta/notes.md", bullet("Not an entry."))
    assert len(entries(project)) == 4


def test_overloads_are_compared_and_their_headings_stay(project, cli):
    text = f"## `f`\n\n{bullet('Never blocks.')}## `f`\n\n{bullet('Never blocks.')}"
    cli("apply", project.write(PATH, text))
    assert (
        project.read(PATH)
        == f"## `f`\n\n{bullet('Never blocks.')}## `f`\n\n_No discoveries yet._\n"
    )


def test_history_is_not_a_fault(project):
    text = f"## `f` REMOVED\n\n{bullet('Never blocks.')}\n## `g`\n\n{bullet('Never blocks.')}"
    assert project.write(PATH, text).scan().kinds == []


def test_a_bullet_that_begins_like_a_heading_is_a_bullet(project):
    text = shadow("a.py", {"f": ["## Retry budget is shared [score=0.82]", "Second."]})
    assert [e.text for e in entries(project.write(PATH, text))] == [
        "## Retry budget is shared [score=0.82]",
        "Second.",
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("caf\xe9\n".encode("latin-1"), "byte 3 on line 1"),
        ("- a\n".encode("utf-16-le"), "NUL byte on line 1"),
        (b"# a\n<<<<<<< HEAD\n- a\n=======\n- b\n>>>>>>> x\n", "conflict markers from line 2"),
        (b"## `f`\n\n```\ncode\n\n- Hidden.\n", "fence from line 3 that is never closed"),
        (b"x" * (8 * 1024 * 1024 + 1), "8 MiB"),
        ("".join(f"{'  ' * n}- x\n" for n in range(110)).encode(), "more than 100 levels"),
    ],
    ids=["latin-1", "no bom", "conflict markers", "open fence", "large", "deep"],
)
def test_an_unreadable_file_is_named_and_the_rest_is_scanned(project, data, cause):
    project.write(".shadow/bad.py.md", data).write(PATH, shadow("a.py", {"f": ["Same.", "Same."]}))
    session = project.scan()
    assert session.kinds == ["duplicate", "unreadable"]
    assert cause in session.only("unreadable").reason


def test_a_file_and_its_link_are_read_once_and_the_link_stays(project, cli):
    project.write("notes/a.py.md", shadow("a.py", {"f": ["Same.", "Same."]}))
    project.write(PATH, CLEAN)
    (project.root / ".shadow/again.py.md").symlink_to("src/queue.py.md")
    (project.root / ".shadow/a.py.md").symlink_to("../notes/a.py.md")
    (project.root / ".shadow/loop").symlink_to(".")
    assert project.scan().kinds == ["duplicate"]
    cli("apply", project)
    assert (project.root / ".shadow/a.py.md").is_symlink()
    assert project.read("notes/a.py.md") == shadow("a.py", {"f": ["Same."]})


def test_a_link_out_of_the_project_is_neither_read_nor_written(project, cli, tmp_path):
    text = shadow("a.py", {"f": ["Secret.", "Secret."]})
    (tmp_path / "outside.md").write_text(text)
    project.write(PATH, CLEAN)
    (project.root / ".shadow/a.py.md").symlink_to(tmp_path / "outside.md")
    scan = cli("scan", project)
    assert "outside the project" in scan.out and "Secret" not in scan.out
    cli("apply", project)
    assert (tmp_path / "outside.md").read_text() == text
