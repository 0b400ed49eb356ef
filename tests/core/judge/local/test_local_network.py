"""Reading the weights, and running the layers in batches."""

import random

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from meditate.core.judge.local import cascade, layout, models, runtime, tokens
from meditate.core.judge.local.checkpoint import Checkpoint
from meditate.core.judge.local.decision import Decision, coarse
from meditate.core.judge.local.network import Network

CLAIMS = [
    "Uploads over 10 MB are refused with a 413, and each refusal is logged with the user id.",
    "A file bigger than 10 MB cannot be uploaded.",
    "Any size of file is accepted.",
    "The office plants need water.",
]


@pytest.fixture(scope="module")
def network():
    models.download(lambda done, total: None)
    return Network(load_file(layout.ADAPTERS), runtime.threads())


@pytest.fixture
def pairs():
    read = tokens.Reader(str(models.COMPARER_TOKENIZER.path))
    return [(read(a), read(b)) for n, a in enumerate(CLAIMS) for b in CLAIMS[n + 1 :]]


def test_a_checkpoint_reads_what_the_library_wrote(tmp_path):
    numbers = np.arange(24, dtype=np.float16)
    tensors = {"bias": -numbers[:5], "words": numbers.reshape(6, 4)}
    save_file(tensors, tmp_path / "model.safetensors")
    checkpoint = Checkpoint(tmp_path / "model.safetensors")
    assert all(np.array_equal(checkpoint.tensor(name), tensors[name]) for name in tensors)
    assert np.array_equal(checkpoint.rows("words", [5, 0, 2]), tensors["words"][[5, 0, 2]])


@pytest.mark.parametrize("count", [0, 1, 40, 300, 2000])
def test_every_pair_is_in_one_share(count):
    chance = random.Random(count)
    pairs = {n: ((7,) * chance.choice([5, 20, 600]), (7,) * 9) for n in range(count)}
    assert sorted(key for share in cascade.shares(pairs) for key in share) == list(pairs)


def test_an_opinion_does_not_depend_on_the_other_pairs_in_the_batch(network, pairs):
    together = cascade.opinions(network, pairs, ())
    alone = np.concatenate([cascade.opinions(network, [pair], ()) for pair in pairs])
    assert np.abs(together - alone).max() < 0.05
    assert np.ptp(together[:, -1, -1]) > 0.8


def test_unrelated_pairs_leave_sooner_and_leaving_changes_no_outcome(network, pairs):
    whole = cascade.opinions(network, pairs, ())
    found = cascade.opinions(network, pairs, Decision.load().leave)
    left_at = (found == found[:, -1:]).all(2).argmax(1)
    related, unrelated = [0, 1, 3], [2, 4, 5]
    assert left_at[unrelated].mean() < left_at[related].mean() < len(layout.EXITS) - 1
    assert np.array_equal(coarse(found[:, -1]).argmax(1), coarse(whole[:, -1]).argmax(1))
