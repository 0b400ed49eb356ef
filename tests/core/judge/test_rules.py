import pytest

from meditate.core.judge.rules import by_rules


@pytest.mark.parametrize(
    ("a", "b", "relation"),
    [
        ("Holds  the\nlock.", "Holds the lock", "same"),
        ("**Holds** the `lock`.", "holds the lock", "same"),
        ("Holds the lock. Frees it on exit.", "Frees it on exit.", "a_contains_b"),
        ("Holds the lock", "Holds the lock while writing.", "b_contains_a"),
        ("Up 371.2% this week", "Up 371% this week", "a_contains_b"),
        ("The timeout is 30 s.", "The timeout is 300 s.", "conflict"),
        ("The offset is -1 here.", "The offset is 1 here.", "conflict"),
        ("Retries on timeout.", "Does not retry on timeout.", "conflict"),
        ("It blocks on a full queue.", "It doesn't block on a full queue.", "conflict"),
        ("Always squash commits.", "Never squash commits.", "conflict"),
        ("Caching is enabled.", "Caching is disabled.", "conflict"),
        ("Der Cache ist aktiv.", "Der Cache ist nicht aktiv.", "conflict"),
        ("缓存超时是30秒", "缓存超时是60秒", "conflict"),
        ("2026-03-01: sent 4 digests", "2026-03-02: sent 4 digests", "distinct"),
        ("On 2026-03-01 paid $4", "On 2026-03-01 paid $5", "distinct"),
        ("PR #12 is merged", "PR #13 is merged", "distinct"),
        ("With 2 workers it takes 9 s", "With 4 workers it takes 5 s", "distinct"),
        ("Never retries on a timeout.", "Retries on a timeout.", "conflict"),
        ("Do not assume that it holds the lock.", "It holds the lock.", None),
        ("Holds the lock only on Linux.", "Holds the lock.", None),
        ("Does not log tokens.", "Does not retry.", None),
        ("The default is `[]` here.", "The default is `{}` here.", None),
        ("It reads i+1 next.", "It reads i*1 next.", None),
        ("It takes `*args` only.", "It takes `**args` only.", None),
        ("It needs Python 3.1 to run.", "It needs Python 3.12 to run.", "conflict"),
        ("Needs a < b to hold.", "Needs a > b to hold.", None),
        ("Returns x + 1 always.", "Returns x - 1 always.", None),
        ("Looks up SAVE20 first.", "Looks up save20 first.", None),
    ],
)
def test_verdicts(a, b, relation):
    verdict = by_rules(a, b)
    assert (verdict and verdict.relation) == relation
    backwards = by_rules(b, a)
    assert (backwards and backwards.flipped().relation) == relation
