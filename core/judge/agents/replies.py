"""Reading a model's reply, which may be wrapped in prose, cut off or simply wrong."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, Literal, cast

from meditate.core.judge.agents.channel import Blame, Failure
from meditate.core.judge.agents.prompts import CONFIDENCES, FINDINGS
from meditate.core.judge.protocols import Investigation, Relation, Verdict

_OBJECT_START = re.compile(r'\{\s*"')
_MAX_FALSE_STARTS = 50


def read_verdicts(reply: str, count: int) -> dict[int, Verdict]:
    """The valid verdicts by position, counted from 0. Raises Failure if there is none."""
    verdicts: dict[int, Verdict] = {}
    disputed = set()
    for found in _objects(reply):
        listed = found.get("verdicts")
        for item in listed if isinstance(listed, list) else [found]:
            if not isinstance(item, dict):
                continue
            number, word = _integer(item.get("id")), _word(item.get("verdict"))
            if not 1 <= number <= count or word not in tuple(Relation):
                continue
            confidence = CONFIDENCES.get(_word(item.get("confidence")), CONFIDENCES["likely"])
            verdict = Verdict(Relation(word), confidence, _string(item.get("reason")))
            if verdict.merges:
                verdict = replace(verdict, wording=_string(item.get("merged")).strip())
            if verdicts.setdefault(number - 1, verdict).relation != verdict.relation:
                disputed.add(number - 1)
    agreed = {place: verdict for place, verdict in verdicts.items() if place not in disputed}
    if not agreed:
        raise _unusable(reply)
    return agreed


def read_text(reply: str) -> str:
    for found in _objects(reply):
        if text := _string(found.get("text")).strip():
            return text
    raise _unusable(reply)


def read_investigation(reply: str, shown: Collection[int]) -> Investigation:
    """A verdict counts only with a line of the code that was shown."""
    for found in _objects(reply):
        word, cited = _word(found.get("verdict")), found.get("lines")
        if word not in FINDINGS:
            continue
        numbers = {_integer(line) for line in cited} if isinstance(cited, list) else set()
        lines = tuple(sorted(numbers.intersection(shown)))
        if word != "unknown" and not lines:
            return Investigation("unknown", "The model cited no line of the code for its verdict.")
        verdict = cast(Literal["a", "b", "neither", "unknown"], word)
        return Investigation(verdict, _string(found.get("reason")), lines)
    raise _unusable(reply)


def _objects(reply: str) -> Iterator[dict[str, Any]]:
    """Each outermost whole object, so the finished verdicts of a cut-off list too."""
    if reply.lstrip().startswith("<think>"):
        reply = reply.partition("</think>")[2]
    decoder = json.JSONDecoder(strict=False)
    position = false_starts = 0
    while false_starts < _MAX_FALSE_STARTS and (start := _OBJECT_START.search(reply, position)):
        try:
            found, position = decoder.raw_decode(reply, start.start())
        except (ValueError, RecursionError):
            position = start.end()
            false_starts += 1
        else:
            yield found


def _unusable(reply: str) -> Failure:
    if not reply.strip():
        return Failure("sent an empty reply", Blame.REPLY)
    if reply.count("{") > reply.count("}"):
        return Failure("sent a reply that was cut off", Blame.REPLY)
    return Failure("sent a malformed reply", Blame.REPLY, reply)


def _string(value: object) -> str:
    return value if isinstance(value, str) else ""


def _word(value: object) -> str:
    return _string(value).strip().lower()


def _integer(value: object) -> int:
    """0, which is neither an id nor a line, for whatever is not a whole number."""
    if isinstance(value, str) and value.isdecimal() and len(value) < 10:
        return int(value)
    return value if type(value) is int else 0
