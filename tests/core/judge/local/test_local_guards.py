import pytest

from meditate.core.judge.local.changes import ruled_out
from meditate.core.judge.local.language import is_english
from meditate.core.judge.local.markup import plain


@pytest.mark.parametrize(
    ("a", "b", "reason"),
    [
        ("The timeout is 30 seconds.", "Gives up after 60 s of silence.", "numbers"),
        ("Keeps three backups of 2 disks.", "Keeps four backups of 2 disks.", "numbers"),
        ("Runs 3 workers and 5 threads each.", "Runs 5 workers and 3 threads each.", "numbers"),
        ("Waits 30 seconds, for up to 3 tries.", "Each pause lasts 45 seconds.", "numbers"),
        ("Needs Python 3.11 or later.", "Needs Python 3.1 or later.", "numbers"),
        ("The offset is -1 at the start.", "The offset is 1 at the start.", "numbers"),
        ("Sessions are kept in Redis.", "Sessions are kept in Memcached for speed.", "names"),
        ("Run `lint` before a push.", "Run `build` before a push.", "names"),
        ("Settings come from app.toml.", "Settings come from app.yaml.", "names"),
        ("Pass --force to overwrite it.", "Pass --yes to overwrite it.", "names"),
        ("The job retries on a timeout.", "The job doesn't retry on a timeout.", "denies"),
        ("Always squash before merging.", "Never squash before merging.", "denies"),
        ("The flag can be repeated.", "The flag can’t be repeated.", "denies"),
    ],
)
def test_a_changed_number_name_or_polarity_rules_out_a_merge(a, b, reason):
    assert reason in ruled_out(a, b)
    assert reason in ruled_out(b, a)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Holds 1,000 rows.", "The limit is 1000 rows, and 3 callers rely on it."),
        ("The batch size is 5k.", "Batches hold 5,000 rows."),
        ("Numbers ending in 11, 12 or 13 take th.", "ordinal(112) ends in th."),
        ("Retries three times.", "Retries 3 times."),
        ("A run took 41.73 s.", "One run: about 41.7 s."),
        ("Returns None on failure.", "Returns None on failure, and does not raise."),
        ("Blank lines are skipped.", "Blank lines are not processed."),
        ("Use `ruff` for linting.", "Prefer ruff for linting."),
        ("", ""),
    ],
)
def test_a_rewording_rules_out_nothing(a, b):
    assert ruled_out(a, b) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Returns None on expired tokens.",
        "2031-03-04 | backup | 41 GB",
        "",
        'The greeting is "こんにちは、世界" for Japanese users.',
        "Locales de, es and en are built; the café menu is not.",
        "DER and PEM keys both load.",
        "Learning rate α, decay β",
    ],
)
def test_english_and_bare_notes_are_accepted(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Gibt None zurück, wenn das Token abgelaufen ist.",
        "Toujours lancer les tests avant de pousser.",
        "Devuelve None cuando el token ha caducado.",
        "Sempre rode os testes antes do commit, não depois.",
        "Gebruik altijd pnpm voor het bouwen.",
        "Возвращает None, если токен истёк.",
        "令牌过期时 authenticate_user 返回 None",
        "トークンが期限切れの場合は None を返す",
    ],
)
def test_other_languages_are_not(text):
    assert not is_english(text)


def test_markup_goes_and_code_stays():
    text = "**Key**: see [the guide](docs/a.md),\n  `2 ** n` and `f(**a, **b)`"
    assert plain(text) == "Key: see the guide, 2 ** n and f(**a, **b)"
