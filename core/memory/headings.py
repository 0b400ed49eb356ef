"""When two headings are one, and when they name separate records or different subjects."""

from __future__ import annotations

import re
from functools import lru_cache

from meditate.core.text import content_words, unwrap

SEPARATOR = " › "
_SINCE = re.compile(r" ?\((\d[\d,]{0,12})\+? since [^()]*\)$", re.IGNORECASE)
_REMARK = re.compile(
    r"(?: ?\((?:cont(?:inued|'?d|\.)?|new|updated|latest|more|additional|current|merged"
    r"|(?:avoid|do not|don't|keep|most recent|newest|latest|auto)\b[^()\d]*)\)"
    r"|,? (?:[-–—] )?(?:continued|cont\.))$",
    re.IGNORECASE,
)
# Headings made of these words sort facts by kind. Any other word may name what they are about.
_GENERIC = content_words(
    "about active additional agent architecture archive background backlog basic behavior best "
    "blocker bug build built caveat checklist claude code coding command common completed config "
    "configuration constraint context convention copilot critical current debugging decision "
    "dependency deploy deployment design detail done environment essential fact feature feedback "
    "file finding fix follow general git goal good gotcha guide guideline habit history how idea "
    "important index info information infra infrastructure insight instruction issue item key "
    "knowledge known later latest learned learning lesson list log long memory misc more new next "
    "note observation old open operational operation ops other overview pattern performance "
    "pitfall plan policy practice preference principle priority priorities problem process project "
    "quick recent reference remember reminder repo repository rule security setup skill stack "
    "standard state status step structure style summary target task tech technical term testing "
    "thing tip todo tool tooling topic troubleshooting up ups update usage user work workflow "
    "dependencies policies md"
)


def plain_title(title: str) -> str:
    return unwrap(title.replace("`", ""))


def without_count(title: str) -> str:
    """The title in the form in which a match needs no person."""
    return _SINCE.sub("", plain_title(title).strip("*_ ")).casefold()


@lru_cache(maxsize=4096)
def base_title(title: str) -> str:
    """Equal for headings that differ only in a count or a remark such as `(continued)`."""
    counted = without_count(title)
    return _SINCE.sub("", _REMARK.sub("", counted)).rstrip(":") or counted


def base_heading(heading: str) -> tuple[str, ...]:
    return tuple(base_title(title) for title in heading.split(SEPARATOR))


def heading_count(title: str) -> int:
    """The 31 of `Skills Built (31 since 3/24)`."""
    match = _SINCE.search(plain_title(title))
    return int(match[1].replace(",", "")) if match else 0


@lru_cache(maxsize=4096)
def subject(*titles: str) -> frozenset[str]:
    """The words by which headings say what their entries are about."""
    bare = [re.sub(r"\(\D*\d{4}-[^()]*\)|^\d+[.)] |[-_]", " ", base_title(t)) for t in titles]
    letters = {f"{title[-1]}." for title in bare if re.search(r"\w [a-z]$", title)}  # "Service A"
    return frozenset(content_words(" ".join(bare)) - _GENERIC | letters)
