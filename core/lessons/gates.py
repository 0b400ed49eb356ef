"""The four checks that a graduation must pass before it is written."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from meditate.core.errors import Refused, Unreadable
from meditate.core.judge.protocols import Relation
from meditate.core.judge.rules import by_rules, swaps_a_name
from meditate.core.lessons.body import is_fence
from meditate.core.lessons.draft import Draft, Strategy, attribution
from meditate.core.lessons.guide import (
    MANAGED_END,
    MANAGED_START,
    Guide,
    Rule,
    plain,
    read_guide,
    row_text,
)
from meditate.core.lessons.header import read_header
from meditate.core.lessons.lesson import archived, trace
from meditate.core.lessons.phrases import plainly
from meditate.core.lessons.placing import Batch, anchor_of, placed
from meditate.core.markdown import Block, cells, read_blocks
from meditate.core.text import content_words, normalise, shorten, unwrap
from meditate.core.textfile import TextFile
from meditate.core.wording import missing_details

_WORTH_COMPARING = 0.6
_ALL_BUT_EQUAL = 0.9
_CODE_SPAN = re.compile(r"(`+)(?:(?!\1).)+\1")


class Gate(NamedTuple):
    passed: bool
    text: str

    def enforce(self) -> None:
        if not self.passed:
            raise Refused(self.text)


def prose_of(draft: Draft) -> str:
    """A draft as `Rule.text` will have it."""
    if draft.strategy is Strategy.ROW:
        return row_text(draft.text)
    lead = draft.text.partition("\n\n")[0]
    return "" if is_fence(lead) else plain(lead)


def relation(text: str, words: frozenset[str], other: str, theirs: frozenset[str]) -> Relation:
    """How a new text stands to a rule: SAME if it would only repeat it."""
    shared = len(words & theirs)
    if not shared or shared < _WORTH_COMPARING * min(len(words), len(theirs)):
        return Relation.DISTINCT
    if verdict := by_rules(plainly(text), plainly(other)):
        if verdict.relation is Relation.A_CONTAINS_B and 2 * len(theirs) < len(words):
            return Relation.DISTINCT  # it quotes a short rule and says much more
        return Relation.SAME if verdict.merges else verdict.relation
    alike = 2 * shared >= _ALL_BUT_EQUAL * (len(words) + len(theirs))
    alike = alike and not missing_details(text, [other]) and not swaps_a_name(text, other)
    return Relation.SAME if alike and words <= theirs else Relation.DISTINCT


def rival(draft: Draft, rules: Iterable[Rule]) -> tuple[Rule, Relation] | None:
    """The first rule that the draft repeats or contradicts."""
    text = prose_of(draft)
    words = frozenset(content_words(text))
    for rule in rules:
        found = relation(text, words, rule.text, rule.words)
        if found is Relation.SAME and draft.strategy is Strategy.EXAMPLE:
            if rule.text.endswith(":"):  # an example may show a rule, but not be there twice
                return rule, found
        elif found is not Relation.DISTINCT:
            return rule, found
    return None


def no_duplicate(draft: Draft, rules: Iterable[Rule], earlier: Iterable[Draft] = ()) -> Gate:
    """`earlier` are the other drafts of the same write."""
    if draft.strategy is Strategy.EXISTING:
        return Gate(True, "No second rule is added.")
    if found := rival(draft, rules):
        rule, verb = found[0], "already says" if found[1] is Relation.SAME else "contradicts"
        place = f"{rule.key.path}:{rule.line}"
        return Gate(False, f"A rule {verb} it, at {place}: “{shorten(rule.text, 100)}”.")
    text = normalise(draft.text).casefold()
    for other in earlier:
        if other != draft and normalise(other.text).casefold() == text:
            return Gate(False, f"Another decision writes the same rule to {other.target.path}.")
    return Gate(True, "No skill or instruction file has this rule yet.")


def traceable(lessons: Iterable[TextFile], into: str, today: date) -> Gate:
    for lesson in lessons:
        try:
            header = read_header(archived(lesson, into, today))
        except Unreadable:
            return Gate(False, f"The frontmatter of {lesson.path} cannot be edited by line.")
        named = header.archived and header.text("mergedInto") == into
        if not named or header.file.lines[-1] != trace(into, today):
            return Gate(False, f"{lesson.path} would not name its target and the date.")
    return Gate(True, "The archived lesson names the target and the date.")


def applied(guide: Guide, batch: Batch) -> tuple[Guide, list[Gate]]:
    """The file with the drafts in it, and the two gates that look at it. Raises Refused."""
    file = placed(guide, batch)
    try:
        after = read_guide(file, generated=not guide.sections)
    except Unreadable as error:
        raise Refused(str(error)) from None
    fault = next(_faults(guide, after, batch), "")
    sound = Gate(not fault, f"It would break {file.path}: {fault}.")
    if not fault:
        sound = Gate(True, "The target's markdown stays sound.")
    return after, [sound, _findable(guide, after, batch)]


def _faults(before: Guide, after: Guide, batch: Batch) -> Iterator[str]:
    for draft in (draft for draft in batch if draft.strategy is not Strategy.EXISTING):
        prose = _CODE_SPAN.sub("", draft.text.partition("\n\n")[0])
        if MANAGED_START in draft.text or MANAGED_END in draft.text:
            yield "the rule holds a marker of OpenCastle's"
        if "<!--" in prose or "-->" in prose:
            yield "the rule holds a comment"
        if "`" in prose and not is_fence(draft.text):
            yield "a backtick in the rule is not closed"
        if draft.strategy is Strategy.EXAMPLE and not _is_one_example(draft.text):
            yield "an example must end with its one closed code block"
    if [s.trail for s in before.sections] != [s.trail for s in after.sections]:
        yield "its headings would change"
    expanded = {draft.anchor for draft in batch if draft.strategy is Strategy.EXPAND}
    kept = Counter(rule.key.text for rule in [*after.entries, *after.locked])
    lost = Counter(rule.key.text for rule in [*before.entries, *before.locked]) - kept
    for text in lost.keys() - expanded:
        yield f"“{shorten(text)}” would be swallowed"
    if _ragged_rows(after) > _ragged_rows(before):
        yield "a table row would have the wrong number of cells"
    for draft in batch:
        if not draft.anchor and (text := prose_of(draft)) and not kept[normalise(text)]:
            yield f"“{shorten(text)}” would not read as one rule"


def _is_one_example(text: str) -> bool:
    lines = text.split("\n")
    blocks = read_blocks(TextFile("", [*lines, "", "after"]))
    kinds = [block.kind for block in blocks]
    return kinds in (["paragraph", "code", "paragraph"], ["code", "paragraph"]) and (
        blocks[-1].start > len(lines)
    )


def _ragged_rows(guide: Guide) -> int:
    def widths(table: Block) -> Sequence[int]:
        return [len(cells(guide.file.lines[row.start])) for row in table.children]

    tables = [widths(b) for s in guide.sections for b in s.blocks if b.kind == "table"]
    return sum(width != table[0] for table in tables for width in table)


def _findable(before: Guide, after: Guide, batch: Batch) -> Gate:
    sections = {section.name: unwrap(after.text_of(section)) for section in after.sections}
    keywords: list[str] = []
    for draft, ids in batch.items():
        if draft.anchor and anchor_of(before, draft).locked:
            return Gate(True, "The rule is there; the file is generated, so it gets no comment.")
        keywords = sorted(re.findall(r"\w{3,}", draft.text) or draft.text.split(), key=len)[::-1]
        if not any(character.isalnum() for character in draft.text):
            return Gate(False, "The rule is empty.")
        for sought in [*keywords, *(attribution([id]) for id in ids)]:
            if sought not in sections.get(draft.target.section, ""):
                return Gate(False, f"A search of {after.file.path} would not find “{sought}”.")
    return Gate(True, f"A search of the target finds “{keywords[0]}” and the attribution.")
