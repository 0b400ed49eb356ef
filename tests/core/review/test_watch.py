import pytest

from meditate.core.review.watch import WatchedProject


@pytest.mark.parametrize(
    ("path", "noticed"),
    [("notes/a.md", "notes/a.md"), ("notes/new.md", "notes"), ("gone.md", "gone.md"), ("b.py", "")],
)
def test_only_a_change_to_what_was_looked_at_is_noticed(project, path, noticed):
    files = WatchedProject(project.write("notes/a.md", "one").root)
    assert [files.read(found) for found in files.walk("notes")] == [b"one"]
    assert not files.is_file("gone.md")
    assert files.changed() == ""
    project.write(path, "something longer")
    assert files.changed() == noticed
