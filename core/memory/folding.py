"""Folding what only one version of a text says into the version that stays, without a model."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from meditate.core.memory.clauses import (
    ASIDE,
    FIGURE,
    STATES,
    WORD,
    Clause,
    Masked,
    all_clauses,
    clauses,
    gist,
    masked,
    without_figures,
)
from meditate.core.memory.summaries import Kind
from meditate.core.text import normalise, sentences

_ADDRESS_OR_LINK = re.compile(r"\b0x|\]\(")
_SERIES = re.compile(r"\d\W* (?:\w+ ){0,2}(?:daily|weekly|explainer|since)", re.IGNORECASE)
_MOST_RIVALS = 50
"""Only so many figures of a summary supersede reworded ones, so that no fold takes long."""


class Folded(NamedTuple):
    text: str
    exact: bool
    """Whether nothing but numbers and dates that the canonical text supersedes were dropped."""


def _ended(text: str) -> str:
    return text if text.rstrip("\"')`*_").endswith((".", "!", "?", "。")) else f"{text}."


def fold_summary(canonical: str, others: Sequence[str], heading: str, kind: Kind) -> Folded:
    """The canonical summary, with the items and sentences that only the others have."""
    folding = _Folding(canonical, heading, kind)
    for other in others:
        folding.take(other)
    return Folded(folding.text, folding.exact)


def fold_whole(canonical: str, others: Sequence[str]) -> str:
    """For independent entries: no figure of one supersedes a figure of another."""
    unique: dict[str, str] = {}
    for text in (canonical, *others):
        unique.setdefault(normalise(text), text)
    *first, last = unique.values()
    return " ".join([*map(_ended, first), last])


class _Known:
    """The clauses of the text so far, by label."""

    def __init__(self, text: str) -> None:
        self.lists: dict[str, dict[Masked, Clause]] = defaultdict(dict)
        self.ends: dict[tuple[str, bool], int] = {}
        """Where the last clause under a label ends, among those that open with a figure or not."""
        for clause in all_clauses(text):
            self.lists[clause.label][masked(clause.text)] = clause
            if not clause.is_label:
                self.ends[clause.label, _opens_with_a_figure(clause.text)] = clause.end
        self.masks = {mask for masks in self.lists.values() for mask in masks}
        self.tokens = {token for mask in self.masks for token in mask}
        self.phrases = {label: "\n".join(map(_phrase, own)) for label, own in self.lists.items()}
        self.figures = [c for own in self.lists.values() for m, c in own.items() if FIGURE in m]
        self.asides = {masked(c.text) for aside in ASIDE.findall(text) for c in clauses(aside)}


class _Folding:
    def __init__(self, text: str, heading: str, kind: Kind) -> None:
        self.text = text
        self.exact = True
        self._canonical = set(gist(f"{text} {heading}"))
        self._heading = set(gist(heading))
        self._whole = set(self._heading)
        """Words by which a label names the whole summary, and so sets nothing apart."""
        self._kind = kind
        self._counted = kind in (Kind.COUNTED, Kind.OTHER)
        self._known = _Known(text)
        self._opening = True
        """Whether the sentence at hand is the first of its block."""
        self._spent: set[Masked] = set()
        """The clauses that have superseded a figure of that block; each can do so once."""

    def take(self, block: str) -> None:
        self._spent.clear()
        for number, sentence in enumerate(sentences(block)):
            self._opening = not number
            if (text := self._with(sentence)) != self.text:
                self.text, self._known = text, _Known(text)

    def _with(self, sentence: str) -> str:
        parts = list(clauses(sentence))
        if self._counted and self._opening and parts[0].is_label and parts[1:]:
            # Whatever introduces the count by which the blocks compete names the same thing.
            self._whole |= set(gist(parts[0].text))
        new = [(clause, rest) for clause in parts if (rest := self._new_part(clause))]
        if not new:
            return self.text
        figures = any(FIGURE in masked(clause.text) for clause in parts)
        # Under another label, equal items and figures are about something else.
        renamed = any(clause.is_label for clause, _ in new) and not self._counted
        prose = not figures and not parts[-1].label
        if not (renamed or prose or [rest for _, rest in new] == [c.text for c in parts]):
            return self._with_clauses(new)
        for own in sentences(self.text) if self._kind is Kind.LESSONS else ():
            if re.match(rf"{re.escape(own.rstrip('.'))}[ ,:]", sentence):
                return self.text.replace(own, _ended(sentence) if own[-1] == "." else sentence, 1)
        outdated = self._opening and not self._counted and (figures or self._kind is Kind.TRACKER)
        return f"{_ended(self.text)} {'Earlier: ' * outdated}{sentence}"

    def _with_clauses(self, new: Sequence[tuple[Clause, str]]) -> str:
        joining: dict[int, list[str]] = defaultdict(list)
        loose: dict[str, list[str]] = defaultdict(list)
        for clause, rest in new:
            # "Open: X" must not join the open list of a text that has X as resolved.
            whole = rest == clause.text and masked(rest) not in self._known.masks
            if whole and not clause.is_label and (end := self._end_of_list(clause)):
                adds = _opens_with_a_figure(rest) and " + " in self.text[:end]
                joining[end].append(f"{' + ' if adds else ', '}{rest}")
            elif FIGURE in masked(clause.label):
                label = f"{without_figures(clause.label)} " if self._about(clause.label) else ""
                loose[label].append(rest)
            else:
                loose[clause.label].append(rest)
        text = self.text
        for end in sorted(joining, reverse=True):
            text = f"{text[:end]}{''.join(dict.fromkeys(joining[end]))}{text[end:]}"
        for label, rests in loose.items():
            addition = label + ", ".join(rests)
            if not any(other.startswith(addition) for other in loose):
                text = f"{_ended(text)} Earlier: {addition}."
        return text

    def _end_of_list(self, clause: Clause) -> int:
        """Where the list that a clause belongs in ends; 0 if the text has no such list."""
        counts, label = _opens_with_a_figure(clause.text), masked(clause.label)

        def is_its_label(own: str) -> bool:
            both_count = self._counted and FIGURE in label and FIGURE in masked(own)
            return masked(own) == label or (
                both_count and self._about(own) == self._about(clause.label)
            )

        ends = self._known.ends.items() if clause.label or counts else ()
        return max(
            (end for key, end in ends if key[1] == counts and is_its_label(key[0])), default=0
        )

    def _about(self, label: str) -> set[str]:
        return set(gist(label)) - self._whole

    def _new_part(self, clause: Clause) -> str:
        """What a clause says that the text lacks, without the figures that are superseded."""
        known, mask, about = self._known, masked(clause.text), self._about(clause.label)
        labels = {
            label
            for label in known.lists
            if about <= set(gist(label)) or not (label or self._counted)
        }
        if any(mask in known.lists[label] for label in labels):
            self._spent.update([mask] if FIGURE in mask else [])
            return ""
        if FIGURE not in mask:
            said = mask[1:] and any(_phrase(mask) in known.phrases[label] for label in labels)
            only_names = clause.is_label or bool(_ADDRESS_OR_LINK.search(clause.text))
            return "" if said or (only_names and self._names_no_more(clause.text)) else clause.text
        asides = ASIDE.findall(clause.text)
        if asides and FIGURE in masked(bare := ASIDE.sub("", clause.text)):
            rest = self._new_part(clause._replace(text=bare))
            more = ", ".join(filter(None, map(self._new_aside, asides)))
            state = next((word for word in masked(bare) if word in STATES), "")
            more = f"{state} ({more})" if state and more else more
            return clause.text if rest == bare else ", ".join(filter(None, [rest, more]))
        rivals = [own for own in known.figures[:_MOST_RIVALS] if own.label in labels]
        return self._without_superseded(clause.text, rivals)

    def _new_aside(self, aside: str) -> str:
        parts = [
            clause for clause in clauses(aside) if masked(clause.text) not in self._known.asides
        ]
        new = [(clause.label, rest) for clause in parts if (rest := self._new_part(clause))]
        return ", ".join(dict.fromkeys(label + rest for label, rest in new))

    def _names_no_more(self, text: str) -> bool:
        """Whether the canonical text and its heading have every word and id of this one."""
        ids = {token for token in masked(text) if re.search(r"\d", token)}
        return set(gist(text)) <= self._canonical and ids <= self._known.tokens

    def _without_superseded(self, text: str, rivals: Sequence[Clause]) -> str:
        mask = masked(text)
        said = [word for word in gist(text) if word not in self._heading]
        runs = []
        for rival in (rival for rival in rivals if masked(rival.text) not in self._spent):
            start, end = _shared_run(mask, masked(rival.text))
            theirs = iter(gist(rival.label + rival.text))
            if end and all(word in theirs for word in said):  # in this order
                self._spent.add(masked(rival.text))
                return ""
            runs.append((end - start, start, masked(rival.text)))
        size, start, best = max(runs, key=lambda run: run[0], default=(0, 0, ()))
        if not size or not self._counted:
            return text
        if not _SERIES.search(text) and _phrase(best) not in _phrase(mask):
            if self._spent:
                return text
            # "3 articles on Solana" may be no older version of "5 articles on AI".
            self.exact = False
        self._spent.add(best)
        words = WORD.findall(text)
        return " ".join(words[:start] + words[start + size :]).strip(",;: ")


def _opens_with_a_figure(text: str) -> bool:
    return FIGURE in masked(text)[:1]


def _phrase(mask: Masked) -> str:
    return f" {' '.join(mask)} "


def _shared_run(a: Masked, b: Masked) -> tuple[int, int]:
    """The longest stretch of `a` that `b` has too, and that holds a figure and a word."""
    blocks = SequenceMatcher(None, a, b).get_matching_blocks()
    runs = [(block.a, block.a + block.size) for block in blocks]
    runs = [run for run in runs if FIGURE in a[slice(*run)] and len(set(a[slice(*run)])) > 1]
    return max(runs, key=lambda run: run[1] - run[0], default=(0, 0))
