"""From chances to a verdict, with the chances given."""

import numpy as np
import pytest

from meditate.core.judge.local import cascade
from meditate.core.judge.local.decision import Decision
from meditate.core.judge.protocols import Relation

A, B = (
    "Uploads are refused when the disk is full, and that is logged.",
    "A full disk stops uploads.",
)
PLAIN = Decision("", [], 1.0, [0, 0, 0], merge=0.5, conflict=0.5, sure=[0.8, 0.8, 0.7], doubt=0.2)


def chances(same=0.0, contains=0.0, contained=0.0, conflict=0.0):
    related = [same, contains, contained, conflict]
    return np.array([*related, 1 - sum(related)], np.float32)


@pytest.mark.parametrize(
    ("given", "relation", "confidence"),
    [
        (chances(same=0.2, contains=0.4), Relation.A_CONTAINS_B, 0.6),
        (chances(same=0.45), Relation.DISTINCT, 0.55),
        (chances(same=0.3, conflict=0.6), Relation.CONFLICT, 0.6),
        (chances(same=0.7, conflict=0.15), Relation.SAME, 0.7),
        (chances(same=0.7, conflict=0.25), Relation.DISTINCT, 0.05),
    ],
)
def test_a_merge_needs_its_chance_and_little_doubt(given, relation, confidence):
    found = PLAIN.verdict(A, B, given)
    assert (found.relation, found.confidence) == (relation, pytest.approx(confidence))


def test_only_an_unsure_pair_is_read_again_the_other_way_round(monkeypatch):
    sure, unsure = ((1, 1), (2,)), ((3, 3), (4,))
    known = {
        sure: chances(same=0.9),
        unsure: chances(contains=0.5),
        unsure[::-1]: chances(contained=0.9),
    }
    monkeypatch.setattr(
        cascade, "opinions", lambda _, pairs, __: np.array([[known[p]] for p in pairs])
    )
    found = cascade.considered(None, [sure, unsure], PLAIN)
    assert np.allclose(found, [chances(same=0.9), chances(contains=0.7)])
