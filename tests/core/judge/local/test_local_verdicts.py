"""The shipped judge, with the real models."""

import hashlib

import numpy as np
import pytest

from meditate.core.judge.local import cascade, layout, models, tokens
from meditate.core.judge.local.decision import Decision
from meditate.core.judge.protocols import Question, Relation
from tools.bench.quality import quality
from tools.train import claims

EXPIRED = "authenticate_user() returns None on expired tokens."
EXPIRED_AGAIN = (
    "When the token is expired, authenticate_user silently returns None instead of raising. "
    "3 of 7 callers don't check."
)
CONSTANT_TIME = "Uses constant-time comparison."
FILLER = " ".join(
    f"Shelf {n} of the store room holds the ledgers of its district." for n in range(45)
)


def verdicts(comparer, pairs):
    answers = list(comparer.compare([Question(a, b) for a, b in pairs]))
    assert sorted(index for index, _ in answers) == list(range(len(pairs)))
    return [verdict for _, verdict in sorted(answers, key=lambda answer: answer[0])]


def verdict(comparer, a, b):
    return verdicts(comparer, [(a, b)])[0]


def test_quality_floor_on_a_fixed_sample(comparer):
    """Guards against a worse judge, with room for rounding. The targets are the benchmark's."""
    pairs = claims.pairs(claims.groups("apart")[::3])
    found = quality(pairs, verdicts(comparer, [(pair.a, pair.b) for pair in pairs]))
    assert found.merge.f1 >= 0.9 and found.merge.precision >= 0.92
    assert found.conflict.f1 >= 0.76 and found.conflict.precision >= 0.8
    assert found.conflicts_merged <= 0.06


def test_an_expired_token_is_one_claim_and_the_comparison_another(comparer):
    short, long = "Returns None on expired tokens", "Silently returns None when token expires"
    pairs = [(EXPIRED, EXPIRED_AGAIN), (short, long)]
    assert all(found.merges for found in verdicts(comparer, pairs))
    pairs = [(text, CONSTANT_TIME) for text in (EXPIRED, EXPIRED_AGAIN, short, long)]
    assert {found.relation for found in verdicts(comparer, pairs)} == {Relation.DISTINCT}


def test_containment_has_a_direction_and_the_order_asked_changes_nothing_else(comparer):
    broad = (
        "Uploads over 10 MB are refused with a 413, and each refusal is logged with the user id."
    )
    narrow = "A file bigger than 10 MB cannot be uploaded."
    forward, backward = verdicts(comparer, [(broad, narrow), (narrow, broad)])
    assert forward.relation is Relation.A_CONTAINS_B
    assert backward == forward.flipped()


def test_a_conflict_needs_no_negation(comparer):
    a, b = (
        "An unknown user id makes the lookup raise KeyError.",
        "Returns None for unknown user ids.",
    )
    assert verdict(comparer, a, b).relation is Relation.CONFLICT


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Do not commit generated files.", "Commit messages do not end in a full stop."),
        ("2031-03-04 | nightly backup | 41 GB", "2031-03-05 | nightly backup | 43 GB"),
        ("The parser accepts tabs as separators.", "The parser reports errors with a line number."),
    ],
)
def test_similar_but_compatible_entries_are_distinct(comparer, a, b):
    assert verdict(comparer, a, b).relation is Relation.DISTINCT


@pytest.mark.parametrize(
    ("old", "new"),
    [("30", "45"), ("`send_batch`", "`send_bulk`"), ("is retried", "is not retried")],
)
def test_one_change_in_a_long_entry_is_never_a_merge(comparer, old, new):
    text = (
        "The exporter gathers rows in memory and hands them to `send_batch`, which signs the "
        "request, waits 30 seconds for the collector and writes the outcome to the audit log; "
        "a failed request is retried, and the dashboard shows the queue depth meanwhile."
    )
    assert not verdict(comparer, text, text.replace(old, new)).merges


def test_long_texts_are_not_judged_on_their_first_part(comparer):
    a, b = f"{FILLER} The key is in the safe.", f"{FILLER} Visitors sign in at the desk."
    assert len(tokens.Reader(str(models.COMPARER_TOKENIZER.path))(a)) > tokens.WINDOW
    assert verdict(comparer, a, b) == cascade.TOO_LONG


def test_windows_cover_a_long_text():
    text = tuple(range(1000))
    found = cascade.windows(text, 256)
    assert {len(window) for window in found} == {256}
    assert {token for window in found for token in window} == set(text)


def test_stretches_start_at_each_sentence_and_stay_within_their_bounds():
    parts = [(1, 2), (3,), (4, 5, 6), (7, 8, 9, 10, 11, 12), (13,)]
    assert list(cascade.stretches(parts, 3, 4)) == [
        (1, 2, 3),
        (3, 4, 5, 6),
        (4, 5, 6),
        (7, 8, 9, 10),
        (9, 10, 11, 12),
        (13,),
    ]


def test_a_long_text_can_contradict_a_short_one_or_say_nothing_of_it(comparer):
    claim = "The fire door must stay locked at night."
    against = f"{FILLER} The fire door must be left unlocked at night."
    found = verdicts(comparer, [(claim, against), (claim, FILLER)])
    assert [each.relation for each in found] == [Relation.CONFLICT, Relation.DISTINCT]


def test_a_short_text_is_found_at_the_end_of_a_long_one(comparer):
    claim = "The fire door must stay locked at night."
    found = verdict(comparer, claim, f"{FILLER} {claim}")
    assert found.relation is Relation.B_CONTAINS_A


def test_odd_text_gets_a_verdict(comparer):
    odd = ["", "[SEP] [CLS]", "\x00\x1b[31m\n", "lone \udc80 surrogate", "🙂" * 40]
    assert not any(found.merges for found in verdicts(comparer, [(t, EXPIRED) for t in odd]))


def test_vectors_are_of_unit_length_and_follow_meaning(embedder):
    vectors = embedder.embed([EXPIRED, EXPIRED_AGAIN, "The office plants need water.", ""])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > embedder.far > embedder.near > vectors[0] @ vectors[2]
    assert embedder.embed([]).shape == (0, vectors.shape[1])


def test_a_vector_reads_the_whole_text_and_ignores_its_company(embedder):
    first, second, _ = embedder.embed([f"{FILLER} Cats purr.", f"{FILLER} Taxes are due.", EXPIRED])
    assert not np.array_equal(first, second)
    assert np.array_equal(first, embedder.embed([f"{FILLER} Cats purr."])[0])


def test_the_artefact_is_small_and_its_parts_belong_together():
    assert sum(path.stat().st_size for path in layout.ARTEFACT.iterdir()) <= 15e6
    assert Decision.load().adapters == hashlib.sha256(layout.ADAPTERS.read_bytes()).hexdigest()


def test_nothing_that_is_reported_on_was_trained_on():
    def sources_and_pairs(*splits):
        groups = [group for split in splits for group in claims.groups(split)]
        return {g["package"] for g in groups} | {
            frozenset((p.a, p.b)) for p in claims.pairs(groups)
        }

    practice = [f"practice/{path.stem}" for path in claims.DATA.glob("practice/*.jsonl")]
    fitted = sources_and_pairs("train", "contrasts", "restated", "dev", "restated-dev", *practice)
    assert practice and not fitted & sources_and_pairs("test", "apart")
