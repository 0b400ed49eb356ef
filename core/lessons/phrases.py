"""The little English grammar that turning a lesson into a rule needs."""

from __future__ import annotations

import re

from meditate.core.text import sentences

_CODE = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”")
PROHIBITS = re.compile(r"\W*(?:never|avoid|don['’]t|do not|no)\b", re.IGNORECASE)
_NARRATES = re.compile(
    r"\b(?:I|(?i:we|yesterday|today|ago|last (?:week|night|month|\w+day)|on \w+day"
    r"|was|were|had|did|didn['’]t|wasn['’]t|ran|went|got|broke|took|came|threw|kept|saw|said"
    r"|became|began|fell|hung|gave|wrote|could not|couldn['’]t))\b|\b\d{4}-\d\d-\d\d\b"
)
# Before a bare noun, as in "keep imported modules", such a word is more often an adjective.
_PAST_VERB = re.compile(
    r"\b([a-z]+) (?:\w+ly )?[a-z]{2,}[^e\W]ed\b(?=\W*$| (?:\d|\w+ly\b|(?:an?|the|its?|their|our"
    r"|all|every|no|half|some|two|on|in|at|to|with|for|from|after|when|because|and|up|out)\b))",
    re.IGNORECASE,
)
_BEFORE_A_PARTICIPLE = frozenset(
    "is are be been being has have get gets stay stays a an the of in on to for with from and "
    "or not never every each any no as when once unless if until its their use by already".split()
)
_INSISTS = re.compile(
    r"^(?:always|(?:make sure|be sure|remember) to|you (?:must|should)(?: always)?) ", re.IGNORECASE
)
_LONGEST_SUBJECT = 60
_NOT_GERUNDS = frozenset(["string", "bring", "thing", "nothing", "during", "ping", "everything"])
_NAMES = frozenset(
    "Git GitHub Docker Python Node React Postgres Redis Stripe Linux Windows Playwright Vitest "
    "Jest Bash Chrome Safari Firefox Java Rust Django Rails Kubernetes Terraform Vercel".split()
)
_REGULAR_VERBS = (
    "add advance apply await bump cache call change check clear close commit configure "
    "convert copy create declare define delete deploy disable drop edit enable escape export "
    "extract fetch force hardcode ignore import include increase install load lock mark merge "
    "migrate mock move open pass pin push quote raise rebase register reload remove rename replace "
    "restart retry return revert skip sort specify start stop store switch try update upgrade use "
    "validate verify wait wrap"
).split()
_BASE_FORMS = {
    past: verb
    for verb in _REGULAR_VERBS
    for past in (f"{verb.removesuffix('e')}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied")
} | {"ran": "run", "reran": "rerun", "kept": "keep", "made": "make", "wrote": "write"}
_BASE_FORMS |= {"built": "build", "rebuilt": "rebuild", "gave": "give", "sent": "send"}
# A verb is followed by its object; in "Cached files are stale" the same word is an adjective.
_REPORTS_A_STEP = re.compile(
    r"(?:I|We) ([a-z]+)|([A-Z][a-z]+)(?= (?:[`\"\d-]|(?:an?|the|to|for|it|them|all|every|each)\b))"
)
_NEXT_STEP = re.compile(
    rf"{_CODE.pattern}|(?P<joint>\b(?:and|then) |[,;] )(?P<verb>(?!and |then )[a-z]+)(?= )"
)


def as_command(sentence: str) -> str:
    """“Used a lock and retried it” as “Use a lock and retry it”; other sentences as they are."""
    opening = _REPORTS_A_STEP.match(sentence)
    verb = opening and _BASE_FORMS.get((opening[1] or opening[2]).lower())
    if not opening or not verb:
        return sentence

    def step(match: re.Match[str]) -> str:
        base = _BASE_FORMS.get(match["verb"])
        return match["joint"] + base if base else match[0]

    command = verb.capitalize() + _NEXT_STEP.sub(step, sentence[opening.end() :])
    return sentence if narrates(command) else command


def bare(text: str) -> str:
    """Without the mark that ends it."""
    return text.strip().rstrip(".:;,!。").rstrip()


def with_stop(text: str) -> str:
    ended = text.rstrip('*_)"”').endswith((".", "!", "?", "。"))
    return text if ended else f"{bare(text)}."


def lower_first(text: str, context: str = "") -> str:
    """For the middle of a sentence. A word with a capital there in `context` is a name."""
    word = re.match(r"[^\W\d_]+(?![\w.]*\w)", text)
    if not word or not word[0].istitle() or word[0] in _NAMES or word[0] == "I":
        return text
    if re.search(rf"[a-z,] {word[0]}\b", context):
        return text
    return text[0].lower() + text[1:]


def upper_first(text: str) -> str:
    """Leaves `npm`-like code and `camelCase` as they are."""
    word = re.match(r"[a-z]+(?=[ ,:;']|$)", text)
    return text[0].upper() + text[1:] if word else text


def plainly(text: str) -> str:
    """A command without the words that only insist on it."""
    return upper_first(_INSISTS.sub("", text))


def is_gerund(text: str) -> bool:
    word = re.match(r"(?:not )?([a-z-]+ing)\b", text.lower())
    return bool(word and word[1] not in _NOT_GERUNDS)


def narrates(sentence: str) -> bool:
    """Whether it tells of something that happened, where a rule says what holds."""
    prose = _CODE.sub("it", sentence)
    verbs = _PAST_VERB.finditer(re.split(r"[,;:]", prose)[0][:_LONGEST_SUBJECT])
    return bool(_NARRATES.search(prose)) or any(
        verb[1].lower() not in _BEFORE_A_PARTICIPLE and (verb.start() or verb[0].endswith("iled"))
        for verb in verbs
    )


def timeless(text: str, width: int) -> str:
    """The opening sentences that tell no story: the first, and more while they fit."""
    kept = ""
    for sentence in sentences(text):
        if kept and len(kept) + len(sentence) > width:
            break
        if not narrates(sentence):
            kept = f"{kept} {sentence}".strip()
    return kept
