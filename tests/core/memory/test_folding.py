import random

import pytest

from meditate.core.memory.folding import fold_summary
from meditate.core.memory.summaries import Kind

NAMES = ["alpha", "beta", "Gamma", "EIP", "not", "sent", "broken", "`x y`", "中文"]
FILLING = [*NAMES, "3", "12", "4/2", "$5", "daily", "latest", "ETH"]
JOINTS = [" ", " ", ", ", ", ", ": ", " — ", "; ", ". ", " + ", " and ", " (", ") "]
OPENINGS = {Kind.COUNTED: "{} daily", Kind.WALLET: "0xab balance {} ETH", Kind.TRACKER: "{} open"}


@pytest.mark.parametrize("kind", OPENINGS)
def test_a_fold_of_generated_summaries_loses_no_name(kind):
    dice = random.Random(1)

    def summary():
        more = (dice.choice(JOINTS) + dice.choice(FILLING) for _ in range(dice.randint(0, 7)))
        return OPENINGS[kind].format(dice.randint(1, 50)) + "".join(more)

    for _ in range(400):
        canonical, *others = blocks = [summary() for _ in range(3)]
        result = fold_summary(canonical, others, "Heading", kind).text
        assert [n for n in NAMES if n in " ".join(blocks) and n not in result] == [], blocks
