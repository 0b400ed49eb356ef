"""Which file and section a lesson belongs in: by meaning, words, category and cited paths."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple, cast

from meditate.core.entry import EntryKey
from meditate.core.judge.judge import Judge
from meditate.core.lessons.citations import cited
from meditate.core.lessons.drafting import lists_symptoms
from meditate.core.lessons.guide import COMMENT, Guide, Section
from meditate.core.lessons.lesson import Lesson
from meditate.core.lessons.phrases import timeless
from meditate.core.lessons.subjects import descriptions, subjects, terms
from meditate.core.operations import Target

if TYPE_CHECKING:
    from meditate.core.judge.protocols import Vectors


class Evidence(NamedTuple):
    """For one lesson and one file or section, each at most 1; also the weight of each kind."""

    cosine: float
    """With a file's name, description and headings, or with a section's text."""
    section: float
    """The cosine with a file's closest section."""
    field: float
    """Whether the two are near the same subjects in meaning."""
    words: float
    subjects: float
    """Whether they use the vocabulary of the same subjects."""
    category: float
    paths: float


_BY_MEANING = Evidence(0.6, 0.7, field=0.6, words=0.8, subjects=0.85, category=0.02, paths=0.55)
_BY_SPELLING = Evidence(0.25, 0.15, field=0.0, words=1.4, subjects=1.0, category=0.02, paths=0.5)
_GOOD_BY_MEANING = 0.58
_GOOD_BY_SPELLING = 0.4
_SHARPNESS = 8
_VAGUE = 20
_FILES_UP_FRONT = 3
_LONGEST_TEXT = 1200
_PATH = re.compile(r"[\w./*-]+")
_NO_HOME = re.compile(r"(?i)references?|see also|related.*|resources|links|overview|contents")

Weights = Mapping[str, float]


class Ranking(NamedTuple):
    targets: tuple[Target, ...]
    """Best first."""
    good: bool
    """Whether the first one fits well enough to be recommended."""


class _Profile(NamedTuple):
    """Two unit vectors."""

    words: Weights
    subjects: Weights


class Ranker:
    """Does its slow work for these lessons at once, so that ranking any of them is quick."""

    def __init__(self, guides: Sequence[Guide], lessons: Sequence[Lesson], judge: Judge) -> None:
        self._guides = [guide for guide in guides if guide.sections]
        meaning = bool(judge.embedder.version)
        self._weights = _BY_MEANING if meaning else _BY_SPELLING
        self._good = _GOOD_BY_MEANING if meaning else _GOOD_BY_SPELLING
        self._files: dict[EntryKey, list[Evidence]] = {lesson.key: [] for lesson in lessons}
        self._sections: dict[EntryKey, list[list[float]]] = {key: [] for key in self._files}
        self._rarity: dict[str, float] = {}
        if self._guides and lessons:
            self._measure(lessons, judge)

    def rank(self, keys: Sequence[EntryKey]) -> Ranking:
        """For lessons that are to become one rule."""
        keys = [key for key in keys if key in self._files]
        ranked = []
        for number, guide in enumerate(self._guides):
            score = sum(self._score(self._files[key][number]) for key in keys) / (len(keys) or 1)
            fits = [
                (sum(self._sections[key][number][index] for key in keys), section)
                for index, section in enumerate(guide.sections)
            ]
            fits.sort(key=lambda fit: (not _is_a_home(fit[1]), -fit[0]))
            ranked.append((score, [Target(guide.file.path, section.name) for _, section in fits]))
        ranked.sort(key=lambda pair: -pair[0])
        firsts = [targets[0] for _, targets in ranked[:_FILES_UP_FRONT]]
        rest = [target for _, targets in ranked for target in targets if target not in firsts]
        return Ranking((*firsts, *rest), bool(ranked) and ranked[0][0] >= self._good)

    def _score(self, evidence: Evidence) -> float:
        return sum(value * weight for value, weight in zip(evidence, self._weights, strict=True))

    def _measure(self, lessons: Sequence[Lesson], judge: Judge) -> None:
        texts = [
            f"{_summary(g)} {_summary(g)} {COMMENT.sub('', g.file.text)}" for g in self._guides
        ]
        uses = Counter(term for text in texts for term in set(terms(text)))
        self._rarity = {term: math.log(1 + len(texts) / count) for term, count in uses.items()}
        vectors = judge.embed([_story(lesson) for lesson in lessons])
        landmarks = judge.embed([line.replace("/", " ") for line in descriptions()])
        bearings = _bearings(vectors, landmarks)
        symptoms = [bool(x.advice and timeless(x.body.problem.lead, 0)) for x in lessons]
        queries = [
            self._profile(f"{x.title} {x.story} {x.category} {' '.join(x.header.citations)}")
            for x in lessons
        ]
        for guide, text in zip(self._guides, texts, strict=True):
            parts = [_section_text(guide, section) for section in guide.sections]
            profiles = [self._profile(part) for part in (text, *parts)]
            places = judge.embed([_summary(guide), *(f"{_name(guide)}: {p}" for p in parts)])
            cosines = (vectors @ places.T).tolist()
            fields = (bearings @ _bearings(places, landmarks, pool_first=True).T).tolist()
            names = [set(terms(about)) for about in (_name(guide), _summary(guide))]
            paths = {word.strip(".") for word in _PATH.findall(guide.file.text)}
            paths = {p.removeprefix("**/") for p in paths if not set(p).isdisjoint("./*")}
            for number, lesson in enumerate(lessons):
                file, *sections = (
                    Evidence(cosine, 0.0, field, *_likeness(queries[number], profile), 0.0, 0.0)
                    for cosine, field, profile in zip(
                        cosines[number], fields[number], profiles, strict=True
                    )
                )
                category = set(terms(lesson.category)) - {"general"}
                file = file._replace(
                    section=max(section.cosine for section in sections),
                    category=sum(_share(category, name) for name in names) / len(names),
                    paths=_cites(lesson, paths),
                )
                self._files[lesson.key].append(file)
                self._sections[lesson.key].append(
                    [
                        # The sections of one file share their subject, so words say more.
                        (self._score(fit) + fit.words) * _welcome(guide, section, symptoms[number])
                        for section, fit in zip(guide.sections, sections, strict=True)
                    ]
                )

    def _profile(self, text: str) -> _Profile:
        counts = Counter(terms(text))
        rarest = math.log(1 + len(self._guides))
        words = {t: (1 + math.log(n)) * self._rarity.get(t, rarest) for t, n in counts.items()}
        # A word or two in passing say less about the subject than many do.
        return _Profile(_unit(words, 0), _unit(subjects(counts), 3))


def _likeness(query: _Profile, profile: _Profile) -> tuple[float, float]:
    words, areas = (
        math.fsum(ours[term] * theirs[term] for term in ours.keys() & theirs.keys())
        for ours, theirs in zip(query, profile, strict=True)
    )
    return words, areas


def _bearings(vectors: Vectors, landmarks: Vectors, pool_first: bool = False) -> Vectors:
    """Which subjects each text is near. The project's own nouns, which all texts share, drop out.

    With `pool_first`, the first row stands for all rows together.
    """
    import numpy as np

    cosines = vectors @ landmarks.T
    if pool_first:
        cosines[0] = cosines.mean(axis=0) / (np.linalg.norm(vectors.mean(axis=0)) or 1)
    near = np.exp(_SHARPNESS * cosines)
    # Two texts that are near no subject must not count as alike.
    near -= near.mean(axis=1, keepdims=True)
    return cast("Vectors", near / np.hypot(np.linalg.norm(near, axis=1, keepdims=True), _VAGUE))


def _unit(weights: Weights, damping: float) -> Weights:
    length = math.hypot(damping, *weights.values()) or 1.0
    return {term: weight / length for term, weight in weights.items()}


def _is_a_home(section: Section) -> bool:
    """Not a title, a list of links, or the anti-patterns, which the strategy finds by itself."""
    is_title = section.level <= 1 and all(rule.shape == "paragraph" for rule in section.rules)
    return not (is_title or section.negative or _NO_HOME.fullmatch(section.name))


def _welcome(guide: Guide, section: Section, has_symptom: bool) -> float:
    """A symptom belongs with the others; under numbered steps, a rule reads as one more step."""
    if has_symptom and lists_symptoms(guide, section):
        return 1.5
    return 0.8 if section.rules and section.rules[-1].prefix[:1].isdigit() else 1.0


def _story(lesson: Lesson) -> str:
    paths = " ".join(cited(citation).path for citation in lesson.header.citations)
    return f"{lesson.title}. {lesson.body.prose}"[:_LONGEST_TEXT] + f" {paths}".rstrip()


def _name(guide: Guide) -> str:
    parts = guide.file.path.removesuffix("/SKILL.md").split("/")
    return parts[-1].partition(".")[0].replace("-", " ")


def _summary(guide: Guide) -> str:
    headings = ", ".join(s.name for s in guide.sections if s.name and not s.negative)
    description = re.sub(r"\b(?:name|description|applyTo|globs): ", "", guide.description)
    return f"{description or _name(guide)} {headings}"[:_LONGEST_TEXT]


def _section_text(guide: Guide, section: Section) -> str:
    body = " ".join(rule.text for rule in section.rules) or COMMENT.sub("", guide.text_of(section))
    return f"{section.name}. {body}"[:_LONGEST_TEXT]


def _share(category: set[str], names: set[str]) -> float:
    """`deployment` meets `deploy`."""
    starts = {name[:5] for name in names}
    return sum(term[:5] in starts for term in category) / (len(category) or 1)


def _cites(lesson: Lesson, mentions: set[str]) -> float:
    """Whether the file names what the lesson cites: the path, a folder above it, or a glob."""
    best = 0.0
    for path in (cited(citation).path for citation in lesson.header.citations):
        for mention in mentions:
            if path == mention or path.endswith(f"/{mention}"):
                return 1.0
            above = "/" in mention and path.startswith(f"{mention.rstrip('/*')}/")
            glob = "*" in mention and mention.strip("*/.") and mention.count("*") < 5
            if above or (glob and fnmatchcase(path, mention)):
                best = 0.7
    return best
