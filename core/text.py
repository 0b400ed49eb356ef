"""Plain-text facts about a claim: its name, its words, its sentences and its hard details."""

from __future__ import annotations

import hashlib
import re
import textwrap
import unicodedata
from functools import lru_cache

UNRESOLVED_NOTE = "(conflict unresolved — needs user input)"

_NOTE = re.compile(r" ?\(conflict unresolved (?:—|–|--?) needs user input\)", re.IGNORECASE)
_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(
    rf"[{_CJK}]"
    r"|(?:(?<![\w)\]-])[-+])?\d+(?:[.,:/-]\d+)*"  # a number, date or version is one word
    rf"|[^\W\d{_CJK}][^\W{_CJK}]*(?:['’][^\W\d]+)?"
    r"|[<>!=]=|[<>≤≥≠✅❌✓✗]|(?<=\w)\+\+|!(?=\w)"
)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?:[.!?][\"')]? +(?=[^a-z]|\w+[_(.]\S)|[。！？] *)"
)
_DETAIL = re.compile(
    r"`(?P<code>[^`]+)`"
    r"|(?P<token>[\w$@~][\w/\\.:@-]*\w(?:\(\))?|\w)"
)
_FENCED = re.compile(r"(?:```|~~~)[^\n]{0,80}\n(.*?)(?:```|~~~|\Z)", re.DOTALL)
_QUOTED = re.compile(r"`[^`\n]*`|\"[^\"\n]*\"")
_IDENTIFIER = re.compile(r"\d|_|[a-z][A-Z]|[A-Z]{2}|\w\.\w\w|\w::\w|\w[/\\]\w+[/\\.]|\(\)")
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
FILLER = frozenset(
    "a an the of to in on at by for from with and or is are was were be been it its this that "
    "as so then than when if which will has have had do does did into also just".split()
)


def unwrap(text: str) -> str:
    return " ".join(text.split())


def without_note(text: str) -> tuple[str, bool]:
    """The unwrapped text without the unresolved note, and whether it had one."""
    stripped, count = _NOTE.subn("", unwrap(text))
    return stripped.strip(), bool(count)


def normalise(text: str) -> str:
    """The form in which texts that differ only in wrapping, spacing or a full stop are equal."""
    text = unicodedata.normalize("NFC", unwrap(text))
    final_stop = text.endswith((".", "。")) and not text.endswith(("..", " ."))
    return text[:-1] if final_stop else text


def literal_spacing(markdown: str) -> list[str]:
    """The parts of a text in which spacing matters, and which `normalise` would blur."""
    fenced = [textwrap.dedent(fence[1]).split("\n") for fence in _FENCED.finditer(markdown)]
    quoted = [span for span in _QUOTED.findall(markdown) if "  " in span or "\t" in span]
    return [*(line.rstrip() for lines in fenced for line in lines), *quoted]


def words(text: str) -> list[str]:
    """Lower-case words, numbers and the few signs that change a meaning."""
    return WORD.findall(text.casefold())


def content_words(text: str) -> set[str]:
    """The words that carry meaning, with plural and tense endings cut off."""
    return {stem(word) for word in words(text) if word not in FILLER}


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return f"{word[:-3]}y"
    for ending in ("ing", "ed", "es", "ly", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            return word[: -len(ending)]
    return word


def overlap(a: str, b: str) -> float:
    """The share of content words that two texts have in common (Dice), from 0 to 1."""
    first, second = content_words(a), content_words(b)
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def sentences(text: str) -> list[str]:
    text = unwrap(text)
    found: list[str] = []
    start = counted_to = backticks = 0
    for end in _SENTENCE_END.finditer(text):
        backticks += text.count("`", counted_to, end.start())
        counted_to = end.start()
        if backticks % 2 == 0:
            found.append(text[start : end.end()].strip())
            start = end.end()
    return [*found, text[start:]] if start < len(text) else found


def details(text: str) -> list[str]:
    """The numbers, identifiers, paths and proper names in a text, in order, each once."""
    found: dict[str, None] = {}
    for sentence in sentences(text):
        for match in _DETAIL.finditer(sentence):
            token = match["token"]
            if token is None:
                found[match["code"]] = None
            elif (
                _IDENTIFIER.search(token)
                or token.lower() in NUMBER_WORDS[3:]  # “one” and “two” are mostly not figures
                or _is_name(token, sentence, match.start())
            ):
                found[token] = None
    return list(found)


def _is_name(token: str, sentence: str, position: int) -> bool:
    opens_a_clause = not sentence[max(position - 6, 0) : position].rstrip(" *_[(\"'")[-1:].isalnum()
    after_comma = sentence[max(position - 2, 0) : position] == ", "
    return len(token) > 1 and token[0].isupper() and (after_comma or not opens_a_clause)


def digest(*parts: str) -> str:
    """A short stable name for some texts."""
    data = "\0".join(parts).encode("utf-8", "surrogatepass")
    return hashlib.sha256(data).hexdigest()[:16]


def shorten(text: str, width: int = 60) -> str:
    text = unwrap(text)
    return text if len(text) <= width else f"{text[: width - 1].rstrip()}…"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"
