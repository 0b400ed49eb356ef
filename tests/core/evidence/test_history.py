import pytest

from meditate.core.evidence.history import claim_history
from meditate.core.git import Git
from tests.core.repository import Repository

CLAIMS = [("A", "notes.md", 1, 1), ("B", "notes.md", 2, 2)]
OLD = "def put():\n    return 1\n"
NEW = "def put():\n    return 2\n"


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path)
    repository.commit("Start \x1b[31m", {"notes.md": "- one\n", "a.py": OLD}, "2025-01-02")
    return repository


def history(repository, claims=CLAIMS, symbol="put"):
    return claim_history(Git(repository.root), claims, "a.py", symbol)


def test_the_code_changed_between_the_claims(repository):
    second = repository.commit("Fix", {"notes.md": "- one\n- two\n", "a.py": NEW}, "2025-03-04")
    sentences = history(repository)
    assert sentences[0].startswith("A was written on 2025-01-02")
    assert "\x1b" not in sentences[0]
    assert sentences[1:] == [
        f"B was written on 2025-03-04 in {second[:7]} (Fix).",
        "put changed between A and B, so A may have been true once.",
        "put has not changed since B.",
    ]


def test_a_change_elsewhere_in_the_file_is_no_change(repository):
    repository.commit("More", {"notes.md": "- two\n- one\n", "a.py": "x = 1\n" + OLD})
    (repository.root / "a.py").write_text(NEW)
    assert history(repository)[2:] == [
        "put did not change between B and A.",
        "put has changed since A.",
    ]
    assert history(repository, symbol="")[2].startswith("a.py changed between B and A")


def test_an_uncommitted_claim_and_a_removed_symbol(repository):
    (repository.root / "notes.md").write_text("- one\n- two\n")
    (repository.root / "a.py").write_text("x = 1\n")
    sentences = history(repository)
    assert sentences[1].startswith("B has no date")
    assert sentences[2:] == ["put has gone since A."]
    assert history(repository, symbol="x")[2:] == ["x was not in a.py at the time of A."]


def test_no_repository(tmp_path):
    (sentence,) = claim_history(Git(tmp_path), CLAIMS, "a.py", "put")
    assert "no git repository" in sentence
