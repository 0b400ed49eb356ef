import random

import pytest

from meditate.core.workspace import FileChange
from meditate.core.write.diff import unified_diff
from meditate.core.write.hunks import hunks, merge
from tests.core.repository import Repository


def test_a_change_with_context_and_no_final_newline():
    assert unified_diff([FileChange("a.md", b"1\n2\n3\n4\n5", b"1\n2\n3\n4\nfive")]) == (
        "diff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n@@ -2,4 +2,4 @@\n 2\n 3\n 4\n"
        "-5\n\\ No newline at end of file\n+five\n\\ No newline at end of file\n"
    )


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_shown_as_text(encoding):
    before, after = (f"\ufeff- {word}\n".encode(encoding) for word in ("thé", "tea"))
    assert unified_diff([FileChange("a.md", before, after)]).endswith("-- thé\n+- tea\n")


def test_git_applies_it(tmp_path):
    rng = random.Random(3)
    changes = [
        FileChange("new file.md", None, b"new\n"),
        FileChange("empty.md", None, b""),
        FileChange("gone é.md", b"\xef\xbb\xbfgone\r\n\x0c\r", None),
    ]
    for number in range(40):
        variety = rng.choice([3, 50, 10_000])
        old = [b"%d\n" % rng.randrange(variety) for _ in range(rng.choice([1, 20, 400]))]
        new = [b"top\r\n"] * rng.randrange(2) + old
        for _ in range(rng.randrange(12)):
            start = rng.randrange(len(new) + 1)
            new[start : start + rng.randrange(4)] = rng.choices(old, k=rng.randrange(4))
        ends = [rng.choice([None, -1]) for _ in range(2)]
        changes.append(
            FileChange(f"{number}.md", b"".join(old)[: ends[0]], b"".join(new)[: ends[1]])
        )
    repository = Repository(tmp_path)
    for path, before, _ in changes:
        if before is not None:
            (tmp_path / path).write_bytes(before)
    (tmp_path / "all.diff").write_bytes(unified_diff(changes).encode())
    repository.git("apply", "all.diff")
    for path, _, after in changes:
        assert ((tmp_path / path).read_bytes() if (tmp_path / path).exists() else None) == after


def test_a_large_file_shows_only_the_lines_that_changed():
    old = [line for n in range(10_000) for line in (f"- entry {n}\n", "  _(verified)_\n", "\n")]
    new = [line for index, line in enumerate(old) if index // 3 % 100 != 50]
    found = hunks(old, new)
    assert [(b - a, d - c) for a, b, c, d in found] == [(3, 0)] * 100


def test_merge_joins_edits_that_are_apart_and_refuses_those_that_touch():
    base = b"1\n2\n3\n"
    assert merge(base, b"one\n2\n3\n", b"1\n2\nthree\n") == b"one\n2\nthree\n"
    assert merge(base, b"one\n2\n3\n", b"one\n2\nthree\n") == b"one\n2\nthree\n"
    assert merge(base, b"one\n2\n3\n", b"1\ntwo\n3\n") is None
