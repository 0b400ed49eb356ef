import json
import random
from contextlib import suppress

import pytest

from meditate.core.judge.agents import prompts, replies
from meditate.core.judge.agents.channel import Failure
from meditate.core.judge.protocols import Question

SAME = '{"id": 1, "verdict": "same"}'
CONFLICT = '{"id": 1, "verdict": "conflict"}'


@pytest.mark.parametrize(
    "reply",
    [
        f"[{SAME}]",
        f'Sure {{"broken.\n```json\n{{"verdicts": [7, {SAME}]}}\n```',
        f"<think>{CONFLICT}</think>{SAME}",
        '{"id": "1", "verdict": " Same ", "confidence": 7, "reason": null}',
        json.dumps({"id": 1, "reason": CONFLICT, "verdict": "same"}),
    ],
)
def test_a_verdict_is_found_however_it_is_wrapped(reply):
    assert replies.read_verdicts(reply, 1)[0].relation == "same"


def test_two_answers_to_one_id_are_no_answer():
    reply = f'[{SAME}, {CONFLICT}, {{"id": 2, "verdict": "same"}}]'
    assert list(replies.read_verdicts(reply, 2)) == [1]


def test_an_echo_of_the_prompt_gives_an_entry_no_voice():
    with pytest.raises(Failure):
        replies.read_verdicts(prompts.compare([Question(SAME, SAME)]).text, 1)


def test_no_reply_raises_anything_but_a_failure():
    pieces = ['{"id":', '{"text":', '"verdict":', '"lines":', '{"verdicts":', '"same"', '"a"', SAME]
    pieces += [*'{}[],"1\\', "null", "1e999", "9" * 5000, '"²"', '{"a":' * 2000]
    chance = random.Random(1)
    read = 0
    for _ in range(500):
        reply = "".join(chance.choices(pieces, k=chance.randrange(12)))
        with suppress(Failure):
            replies.read_text(reply)
        with suppress(Failure):
            replies.read_investigation(reply, [1])
        with suppress(Failure):
            assert set(replies.read_verdicts(reply, 1)) == {0}
            read += 1
    assert read
