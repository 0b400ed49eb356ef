"""From a lesson to a short rule, in each of the five strategies that the section allows."""

from __future__ import annotations

import re
from collections.abc import Sequence

from meditate.core.lessons.draft import Draft, Strategy
from meditate.core.lessons.guide import Guide, Rule, Section
from meditate.core.lessons.lesson import Lesson
from meditate.core.lessons.phrases import (
    PROHIBITS,
    as_command,
    bare,
    is_gerund,
    lower_first,
    narrates,
    timeless,
    upper_first,
    with_stop,
)
from meditate.core.lessons.style import Style, style_of
from meditate.core.markdown import cells
from meditate.core.operations import Target
from meditate.core.text import content_words, overlap, sentences, words
from meditate.core.wording import is_placeholder, missing_details

_RULE_WIDTH = 190
_ADVICE_WIDTH = 150
_EXPANDS_FROM = 0.4
_EXPANDS_ANYWAY_FROM = 0.65
_CODE_SPAN = re.compile(r"`([^`]+)`")
_POINTS_BACK = re.compile(r"(?:\S+ ){1,2}(?:it|them|this|that|these|those|one)\b")
_REFERENCE = re.compile(r"(?:See |https?://)")
_COLUMNS = {
    "wrong": r"don['’]?t|do not|avoid|wrong|bad|mistake|anti-?pattern|never|instead of|^not$",
    "why": r"why|reason|cause|rationale|because",
    "problem": r"problem|symptom|error|issue|situation|gotcha|pitfall|failure|^when$|^if",
    "correct": r"fix|^do$|solution|instead|correct|right|good|prefer|action|workaround|detail",
    "title": r"rule|principle|guideline|practice|convention|topic",
}


def drafts(
    lessons: Sequence[Lesson], guide: Guide, section: Section, extends: Rule | None = None
) -> list[Draft]:
    """The one that suits best comes first. `extends` is a rule that says part of the lesson."""
    writer = _Writer(lessons, guide, section)
    offers = [writer.rule(), writer.anti_pattern(), writer.example()]
    offers += [writer.expansion(extends), writer.row()]
    possible = [offer for offer in offers if offer]
    best = max(possible, key=lambda offer: offer[0])
    return [best[1], *(offer[1] for offer in possible if offer is not best)]


Offer = tuple[int, Draft] | None
"""A draft after how well it suits; a plain rule has 1."""


class _Writer:
    def __init__(self, lessons: Sequence[Lesson], guide: Guide, section: Section) -> None:
        self.lessons, self.guide, self.section = lessons, guide, section
        self.style = style_of(guide, section)
        self.target = Target(guide.file.path, section.name)
        lesson = max(lessons, key=_completeness)
        self.body = body = lesson.body
        self.context = "\n".join([*(x.story for x in lessons), guide.text_of(section)])
        self.title = upper_first(lesson.title)
        advice = " ".join(map(as_command, sentences(self._advice())))
        self.correct = upper_first(timeless(advice, _ADVICE_WIDTH) or advice)
        for other in lessons:  # what only another lesson of the group knows must not be lost
            for sentence in sentences(timeless(other.body.correct.lead, _ADVICE_WIDTH)):
                if missing_details(sentence, [self.title, self.correct]):
                    self.correct = f"{with_stop(self.correct)} {sentence}".lstrip(". ")
        self.wrong = bare(as_command("".join(sentences(body.wrong.lead)[:1])))
        why = re.sub(r"^[Bb]ecause ", "", timeless(body.why.lead, 0))
        self.why = "" if is_placeholder(why) or _REFERENCE.match(why) else upper_first(why)

    def rule(self) -> Offer:
        if self.section.negative and self._mistake():
            return None  # advice under "Anti-patterns" would read as its opposite
        return 1, Draft(self.target, Strategy.RULE, self._finished(self._statement(self.style)))

    def anti_pattern(self) -> Offer:
        mistake = self._mistake()
        if not mistake:
            return None
        listed = [section for section in self.guide.sections if section.negative]
        section = self.section if self.section.negative or not listed else listed[-1]
        style = style_of(self.guide, section)
        prohibits = bool(PROHIBITS.match(self.title)) and section.negative
        suits = 5 if self.section.negative else 2 * (prohibits or not self.correct)
        if section is not self.section:
            row = _Writer(self.lessons, self.guide, section).row()
            if row and row[0]:  # the file keeps its anti-patterns in a table
                return suits, row[1]
        if PROHIBITS.match(mistake) or (section.negative and not style.prohibition):
            lead = upper_first(mistake)
        elif PROHIBITS.match(self.title) and not narrates(self.title):
            lead = self.title
        else:
            lead = f"Avoid {self._lower(mistake)}"
        remedy = self.correct or self.why
        text = style.led(lead, remedy, self.context) if remedy else style.alone(lead)
        target = Target(self.target.path, section.name)
        return suits, Draft(target, Strategy.ANTI_PATTERN, style.sign + style.finished(text))

    def example(self) -> Offer:
        blocks = self.body.advice.code
        lead = self.correct if self._stands_alone() else self._titled(None)
        if blocks:
            code = blocks[0]
        elif snippets := [s for s in _CODE_SPAN.findall(self.correct) if re.search(r"[ (=]", s)]:
            code, lead = ["```", max(snippets, key=len), "```"], self.title
        else:
            return None
        text = "\n".join([f"{bare(lead)}:", "", *code])
        return 4 * bool(blocks), Draft(self.target, Strategy.EXAMPLE, text)

    def expansion(self, extends: Rule | None) -> Offer:
        rules = [r for r in self.section.rules if not r.negative and not r.text.endswith(":")]
        if not rules:
            return None
        addition = self.correct or self.title

        def closeness(rule: Rule) -> float:
            if extends and rule.key == extends.key:
                return 1.0
            return max(overlap(rule.text, self.title), overlap(rule.text, addition))

        rule = max(rules, key=closeness)
        # Shared nouns alone are chance; an expansion goes on with what the rule tells one to do.
        same_verb = words(rule.text)[:1] in (words(self.title)[:1], words(addition)[:1])
        close = closeness(rule) >= (_EXPANDS_FROM if same_verb else _EXPANDS_ANYWAY_FROM)
        close = close and rule.shape != "row" and (same_verb or not PROHIBITS.match(rule.text))
        if not close and not self._stands_alone():
            addition = self._titled(None)
        new = [s for s in sentences(addition) if not content_words(s) <= rule.words]
        addition = " ".join(new) or addition
        text = self._reasoned(addition, _RULE_WIDTH - len(rule.text))
        text = with_stop(text) if rule.text.endswith(".") else bare(text)
        return 3 * close, Draft(self.target, Strategy.EXPAND, text, rule.key.text)

    def row(self) -> Offer:
        table = self.section.table
        if table is None:
            return None
        header, *rows = (cells(self.guide.file.lines[row.start]) for row in table.children)
        columns = [[row[n].strip() for row in rows if n < len(row)] for n in range(len(header))]
        roles = [_role(name, column) for name, column in zip(header, columns, strict=True)]
        problem = timeless(self.body.problem.lead, 0)
        spans = _CODE_SPAN.findall(f"{self.correct} {self.title}")
        known = {
            "title": self.title if "correct" in roles else self.correct or self.title,
            "wrong": self.wrong,
            "why": self.why,
            "problem": problem if 0 < len(problem) <= _ADVICE_WIDTH / 2 else self.title,
            "correct": self.correct or ("" if "title" in roles else self.title),
            "code": f"`{spans[0]}`" if spans else "",
        }
        values = [known.pop(role, "") for role in roles]
        spare = [text for text in (self.title, self.correct, self.why) if text not in values]
        named = all(v or role in ("", "why") for v, role in zip(values, roles, strict=True))
        for number, role in enumerate(roles):
            if not values[number] and spare and (not role or not number):
                values[number] = spare.pop(0)
        if self.correct and "code" not in roles and self.correct not in values:
            values[-1] = f"{with_stop(values[-1])} {self.correct}".lstrip(". ")
        stops = [2 * sum(c.endswith(".") for c in column) > len(column) for column in columns]
        for number, column in enumerate(columns):
            if column and all(cell[:1].islower() or cell[:1] == "`" for cell in column):
                values[number] = self._lower(values[number])
        written = [
            re.sub(r"(?<!\\)\|", r"\\|", with_stop(value) if stop and value else bare(value))
            for value, stop in zip(values, stops, strict=True)
        ]
        suits = 2 * (named and any(roles) and not self.style.last)
        suits += 4 * bool(suits and self.section.negative)
        return suits, Draft(self.target, Strategy.ROW, f"| {' | '.join(written)} |")

    def _advice(self) -> str:
        """The first paragraph of the correct approach, or its list as one sentence."""
        paragraphs = [paragraph for paragraph in self.body.correct.paragraphs if paragraph.text]
        steps = [p for p in paragraphs if p.listed]
        lead = paragraphs[0].text if paragraphs and paragraphs[0] not in steps else ""
        if not steps or (lead and not lead.endswith(":")):
            return lead
        return f"{lead} {'; '.join(self._lower(bare(step.text)) for step in steps)}".strip()

    def _statement(self, style: Style) -> str:
        if not self.correct or (style.bold and words(self.correct) == words(self.title)):
            return style.alone(self._reasoned(self.title, _RULE_WIDTH))
        if style.bold and not narrates(self.title):
            return self._reasoned(style.led(self.title, self.correct, self.context), _RULE_WIDTH)
        text = self.correct if self._stands_alone() else self._titled(style)
        return self._reasoned(text, _RULE_WIDTH)

    def _titled(self, style: Style | None) -> str:
        if not self.correct:
            return self.title
        if style:
            return style.led(self.title, self.correct, self.context)
        return f"{with_stop(self.title)} {self.correct}"

    def _stands_alone(self) -> bool:
        """Whether the correct approach says what it is about, without the title."""
        if not self.correct or narrates(self.title):
            return bool(self.correct)
        if _CODE_SPAN.fullmatch(bare(self.correct)):
            return False
        title = content_words(self.title)
        shared = len(title & content_words(self.correct))
        if shared and len(self.correct) + len(self.why) <= _RULE_WIDTH:
            shared = len(title & content_words(f"{self.correct} {self.why}"))
        return 2 * shared >= min(len(title), 4) and not _POINTS_BACK.match(self.correct)

    def _reasoned(self, text: str, width: int) -> str:
        """With the reason, if there is room for it."""
        if not self.why or len(text) + len(self.why) > width:
            return text
        why = self.why
        if len(sentences(text)) > 1 or any(joint in text for joint in (": ", " — ", "; ", ":**")):
            if self.style.stop:
                return f"{with_stop(text)} {why}"
            return f"{bare(text)} ({self._lower(bare(why))})"
        return f"{bare(text)}{self.style.joint}{self._lower(why)}"

    def _mistake(self) -> str:
        """The wrong approach as something that one can be told to avoid."""
        if is_gerund(self.wrong) or self.wrong.startswith("`"):
            return self.wrong
        if self.wrong and not narrates(self.wrong):
            determined = re.match(r"(?:An?|The|One|Plain|Bare) ", self.wrong)
            return self.wrong if determined else f"Do not {self._lower(self.wrong)}"
        return self.title if PROHIBITS.match(self.title) else ""

    def _finished(self, text: str) -> str:
        return self.style.sign + self.style.finished(text)

    def _lower(self, text: str) -> str:
        return lower_first(text, self.context)


def _completeness(lesson: Lesson) -> tuple[bool, int, int]:
    body = lesson.body
    parts = sum(bool(part.lead) for part in (body.wrong, body.why)) + bool(body.correct.code)
    return bool(body.correct.lead), parts, len(body.correct.lead)


def lists_symptoms(guide: Guide, section: Section) -> bool:
    header = cells(guide.file.lines[section.table.start]) if section.table else []
    return {"problem", "correct"} <= {_role(name, ()) for name in header}


def _role(name: str, column: Sequence[str]) -> str:
    """Which part of a lesson belongs in a column; empty if its name does not tell."""
    name = name.strip(" *_`❌✅").lower()
    if role := next((role for role, names in _COLUMNS.items() if re.search(names, name)), ""):
        return role
    code = sum(bool(_CODE_SPAN.fullmatch(cell)) for cell in column)
    return "code" if 2 * code > len(column) else ""
