"""Which file and section a lesson belongs in: by meaning, shared words, category and citations."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from meditate.core.entry import EntryKey
from meditate.core.judge.judge import Judge
from meditate.core.lessons.citations import cited
from meditate.core.lessons.guide import COMMENT, Guide, Section
from meditate.core.lessons.lesson import Lesson
from meditate.core.operations import Target
from meditate.core.text import FILLER, stem


class Evidence(NamedTuple):
    """For one lesson and one file; also the weight of each kind."""

    file: float
    """The cosine with the file's name, description and headings."""
    section: float
    rule: float
    words: float
    category: float
    paths: float


_BY_MEANING = Evidence(file=1.0, section=1.0, rule=0.6, words=1.5, category=0.12, paths=0.12)
_BY_SPELLING = Evidence(file=0.4, section=0.4, rule=0.2, words=2.5, category=0.15, paths=0.15)
_GOOD_BY_MEANING = 0.6
_GOOD_BY_SPELLING = 0.25
_FILES_UP_FRONT = 3
_LONGEST_TEXT = 1200
_TERM = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_PATH = re.compile(r"[\w.*{},-]*[/*][\w./*{},-]*|[\w.-]+\.\w{1,5}\b")
_NO_HOME = re.compile(r"(?i)references?|see also|related.*|resources|links|overview|contents")

Terms = Mapping[str, float]


class Ranking(NamedTuple):
    targets: tuple[Target, ...]
    """Best first."""
    good: bool
    """Whether the first one fits well enough to be recommended."""


class Ranker:
    """Does its slow work for these lessons at once, so that ranking any of them is quick."""

    def __init__(self, guides: Sequence[Guide], lessons: Sequence[Lesson], judge: Judge) -> None:
        self._guides = [guide for guide in guides if guide.sections]
        meaning = bool(judge.embedder.version)
        self._weights = _BY_MEANING if meaning else _BY_SPELLING
        self._good = _GOOD_BY_MEANING if meaning else _GOOD_BY_SPELLING
        self.evidence: dict[EntryKey, list[Evidence]] = {lesson.key: [] for lesson in lessons}
        self._sections: dict[EntryKey, list[list[float]]] = {key: [] for key in self.evidence}
        if self._guides and lessons:
            self._measure(lessons, judge)

    def rank(self, keys: Sequence[EntryKey]) -> Ranking:
        """For lessons that are to become one rule."""
        keys = [key for key in keys if key in self.evidence]
        ranked = []
        for number, guide in enumerate(self._guides):
            score = sum(self._score(self.evidence[key][number]) for key in keys) / (len(keys) or 1)
            fits = [
                (sum(self._sections[key][number][index] for key in keys), section)
                for index, section in enumerate(guide.sections)
            ]
            fits.sort(key=lambda fit: (not _is_a_home(guide, fit[1]), -fit[0]))
            ranked.append((score, [Target(guide.file.path, section.name) for _, section in fits]))
        ranked.sort(key=lambda pair: -pair[0])
        firsts = [targets[0] for _, targets in ranked[:_FILES_UP_FRONT]]
        rest = [target for _, targets in ranked for target in targets if target not in firsts]
        return Ranking((*firsts, *rest), bool(ranked) and ranked[0][0] >= self._good)

    def _score(self, evidence: Evidence) -> float:
        return sum(value * weight for value, weight in zip(evidence, self._weights, strict=True))

    def _measure(self, lessons: Sequence[Lesson], judge: Judge) -> None:
        guides, weights = self._guides, self._weights
        stories = [f"{x.title}. {x.body.prose}"[:_LONGEST_TEXT] for x in lessons]
        vectors = judge.embed(stories)
        words = [Counter(_terms(f"{_summary(g)} {_summary(g)} {g.file.text}")) for g in guides]
        uses = Counter(term for terms in words for term in terms)
        rarity = {term: math.log(1 + len(guides) / count) for term, count in uses.items()}
        queries = [
            _weighted(
                Counter(_terms(f"{x.title} {x.story} {' '.join(x.header.citations)}")), rarity
            )
            for x in lessons
        ]
        for guide, counts in zip(guides, words, strict=True):
            texts = [_section_text(guide, section) for section in guide.sections]
            rules = [rule.text[:_LONGEST_TEXT] for rule in guide.entries]
            cosines = (vectors @ judge.embed([_summary(guide), *texts, *rules]).T).tolist()
            file_terms = _weighted(counts, rarity)
            section_terms = [_weighted(Counter(_terms(text)), rarity) for text in texts]
            names = set(_terms(f"{_name(guide)} {guide.sections[0].name}"))
            subjects = set(_terms(_summary(guide)))
            paths = set(_PATH.findall(f"{guide.description} {guide.file.text}"))
            for lesson, query, (to_file, *others) in zip(lessons, queries, cosines, strict=True):
                to_rules = iter(others[len(texts) :])
                best_rules = [
                    max((next(to_rules) for _ in section.rules), default=to_section)
                    for section, to_section in zip(guide.sections, others, strict=False)
                ]
                category = set(_terms(lesson.category)) - {"general"}
                evidence = Evidence(
                    file=to_file,
                    section=max(others[: len(texts)]),
                    rule=max(best_rules),
                    words=_dot(query, file_terms),
                    category=(_share(category, names) + _share(category, subjects)) / 2,
                    paths=_cites(lesson, paths),
                )
                self.evidence[lesson.key].append(evidence)
                self._sections[lesson.key].append(
                    [
                        weights.section * whole
                        + weights.rule * rule
                        + weights.words * _dot(query, t)
                        for whole, rule, t in zip(others, best_rules, section_terms, strict=False)
                    ]
                )


def _is_a_home(guide: Guide, section: Section) -> bool:
    """Not a title, a list of links, or the anti-patterns, which the strategy finds by itself."""
    is_title = section.level <= 1 and not any(rule.shape != "paragraph" for rule in section.rules)
    return not (is_title or section.negative or _NO_HOME.fullmatch(section.name))


def _name(guide: Guide) -> str:
    parts = guide.file.path.removesuffix("/SKILL.md").split("/")
    return parts[-1].partition(".")[0].replace("-", " ")


def _summary(guide: Guide) -> str:
    headings = ", ".join(s.name for s in guide.sections if s.name and not s.negative)
    description = re.sub(r"\b(?:name|description|applyTo|globs): ", "", guide.description)
    return f"{description or _name(guide)} {headings}"[:_LONGEST_TEXT]


def _section_text(guide: Guide, section: Section) -> str:
    body = " ".join(rule.text for rule in section.rules) or COMMENT.sub("", guide.text_of(section))
    return f"{_name(guide)}: {section.name}. {body}"[:_LONGEST_TEXT]


def _terms(text: str) -> Iterable[str]:
    """Words, with identifiers and paths taken apart."""
    lowered = (term.lower() for term in _TERM.findall(COMMENT.sub("", text)))
    return (stem(term) for term in lowered if term not in FILLER and len(term) > 1)


def _weighted(counts: Counter[str], rarity: Terms) -> Terms:
    rarest = max(rarity.values(), default=1.0)
    weights = {t: (1 + math.log(count)) * rarity.get(t, rarest) for t, count in counts.items()}
    length = math.hypot(*weights.values()) or 1.0
    return {term: weight / length for term, weight in weights.items()}


def _dot(query: Terms, terms: Terms) -> float:
    return sum(weight * terms.get(term, 0.0) for term, weight in query.items())


def _share(category: set[str], terms: set[str]) -> float:
    """`deployment` meets `deploy`."""
    starts = {term[:5] for term in terms}
    return sum(term[:5] in starts for term in category) / (len(category) or 1)


def _cites(lesson: Lesson, mentions: set[str]) -> float:
    """Whether the file names what the lesson cites: the path, a folder above it, or a glob."""
    best = 0.0
    for path in (cited(citation).path for citation in lesson.header.citations):
        for mention in (mention.strip(".,").removeprefix("**/") for mention in mentions):
            if path == mention or path.endswith(f"/{mention}"):
                return 1.0
            above = "/" in mention and path.startswith(f"{mention.rstrip('/*')}/")
            glob = "*" in mention and mention.strip("*/.") and mention.count("*") < 5
            if above or (glob and fnmatchcase(path, mention)):
                best = 0.7
    return best
