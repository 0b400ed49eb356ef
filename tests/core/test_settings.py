import pytest

from meditate.core.errors import MeditateError
from tests.helpers import shadow


@pytest.fixture
def store(project, monkeypatch):
    monkeypatch.delenv("MEDITATE_JUDGE")
    return project.write(".shadow/vendor/a.py.md", shadow("a.py", {"f": ["Same.", "Same."]}))


def test_flags_beat_variables_beat_the_project_beats_the_user(store, own_user_folders, monkeypatch):
    (own_user_folders / "config.toml").write_text(
        'judge = "llm"\nmax_lines = 1\nmax_bytes = 1\nlessons_due = 1'
    )
    store.write(".meditate.toml", b"\xef\xbb\xbfmax-lines = 2\r\nmax_bytes = 2\r\n")
    monkeypatch.setenv("MEDITATE_MAX_LINES", "3")
    monkeypatch.setenv("MEDITATE_JUDGE", "codex")
    settings = store.scope(judge="rules").settings
    assert (settings.judge, settings.max_lines, settings.max_bytes, settings.lessons_due) == (
        "rules",
        3,
        2,
        1,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('judge = "claude"', "cannot name the judge “claude”"),
        ('judge = "llm:x"', "cannot name the judge"),
        ('openai_url = "http://127.0.0.1:1"', "unknown key “openai_url”"),
        ('[keys]\nquit = "a"', "cannot set “keys”"),
        ('max_lines = "many"', "“max_lines” must be a whole number"),
        ('exclude = "vendor"', "“exclude” must be a list"),
        ("max_lines =", "not valid TOML"),
        (b"exclude = ['caf\xe9']", "not UTF-8"),
    ],
)
def test_a_bad_project_file_is_an_error_that_names_the_cause(store, text, cause):
    with pytest.raises(MeditateError, match=cause):
        store.write(".meditate.toml", text).scope()


def test_a_project_cannot_start_a_download(store):
    assert store.write(".meditate.toml", 'judge = "local"').scope().settings.judge == "auto"


@pytest.mark.parametrize("pattern", [".shadow/vendor", ".shadow/vendor/", "*/a.py.md"])
def test_excluded_files_are_not_scanned(store, pattern):
    assert store.scan().findings
    assert not store.write(".meditate.toml", f'exclude = ["{pattern}"]').scan().findings
