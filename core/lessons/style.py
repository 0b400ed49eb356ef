"""How the author of a section writes, so that a new rule can pass for one of theirs."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from meditate.core.lessons.guide import COMMENT, Guide, Rule, Section
from meditate.core.lessons.phrases import PROHIBITS, bare, lower_first, with_stop

_BOLD_LEAD = re.compile(r"\*\*[^*]+?([.:]?)\*\*(\s*(?:[—–:]|-(?= ))?\s*)(\S)")
_SIGN = re.compile(r"[❌✅✗✓⛔🚫⚠]\ufe0f? ")
_JOINTS = (": ", " — ")
_CODE_SPAN = re.compile(r"`[^`]+`")
_OPENS_A_BLOCK = re.compile(r" (?=[-+*>#=|~<]|\d+[.)]|```)")
_NARROWEST = 60


@dataclass(frozen=True, slots=True)
class Style:
    last: Rule | None
    """The item that ends the list which a rule would join; None if there is no such list."""
    loose: bool
    """Blank lines stand between the items."""
    stop: bool
    joint: str
    """What stands between two clauses."""
    bold: tuple[str, str, bool] | None
    """For a bold lead-in: its closing mark, what follows it, and whether a capital does."""
    sign: str
    prohibition: str
    """The word that opens the items of a list of things not to do, such as `Never`."""
    width: int
    """Where lines are wrapped; 0 if they are not."""

    def finished(self, text: str) -> str:
        return with_stop(text) if self.stop else bare(text)

    def alone(self, text: str) -> str:
        """A text that is its own lead-in."""
        return f"**{self.finished(text)}**" if self.bold and "**" not in text else text

    def led(self, lead: str, text: str, context: str) -> str:
        """A text after its lead-in, which is bold where the author's are."""
        if not self.bold:
            joint = " — " if ": " in text else self.joint
            return f"{bare(lead)}{joint}{lower_first(text, context)}"
        mark, joint, capital = self.bold
        return f"**{bare(lead)}{mark}**{joint}{text if capital else lower_first(text, context)}"


def style_of(guide: Guide, section: Section) -> Style:
    items = _list_to_join(section)
    peers = items or [rule for rule in section.rules if rule.shape == "paragraph"]
    fallback = [] if section.rules else [r for r in guide.entries if r.shape == "item"]
    texts = [rule.text for rule in peers or fallback]
    leads = [m for text in texts if (m := _BOLD_LEAD.match(_SIGN.sub("", text, 1)))]
    signs = [m[0] for text in texts if (m := _SIGN.match(text))]
    openers = [m[0].strip("*_ ") for text in texts if (m := PROHIBITS.match(_SIGN.sub("", text)))]
    prose = _CODE_SPAN.sub("", " ".join(r.text for r in guide.entries if r.shape != "row"))
    own = _CODE_SPAN.sub("", " ".join(texts))
    joints = _JOINTS[::-1] if section.negative else _JOINTS
    stops = sum(text.rstrip("*_)").endswith((".", "!", "?", "。")) for text in texts)
    bold = None
    if 2 * len(leads) > len(texts):
        bold = Counter((m[1], m[2], not m[3].islower()) for m in leads).most_common(1)[0][0]
    return Style(
        last=items[-1] if items else None,
        loose=len(items) > 1 and items[-2].block.end < items[-1].block.start,
        stop=not items or 2 * stops >= len(texts),
        joint=max(joints, key=lambda joint: (own.count(joint), prose.count(joint))),
        bold=bold,
        sign=signs[-1] if len(signs) == len(texts) and len(set(signs)) == 1 else "",
        prohibition=openers[-1] if 2 * len(openers) > len(texts) else "",
        width=_width(guide.entries),
    )


def _list_to_join(section: Section) -> list[Rule]:
    """The last list of rules: bullets before numbered steps, and not a list of don'ts."""
    rules = {rule.block.start: rule for rule in section.rules if rule.shape == "item"}
    lists: list[list[Rule]] = [[]]
    for block in section.blocks:
        rule = rules.get(block.start)
        if rule is None or (lists[-1] and _is_step(rule) != _is_step(lists[-1][-1])):
            lists.append([])
        lists[-1] += [rule] if rule else []
    fitting = [items for items in lists if items and items[0].negative == section.negative]
    return max(reversed(fitting), key=lambda items: not _is_step(items[0]), default=[])


def _is_step(rule: Rule) -> bool:
    return rule.prefix.strip()[:1].isdigit()


def _width(rules: Sequence[Rule]) -> int:
    blocks = [COMMENT.sub("", r.markdown).split("\n") for r in rules if r.shape != "row"]
    full = [len(line.rstrip()) for lines in blocks for line in lines[:-1]]
    if not full or max(full) < _NARROWEST:
        return 0
    overlong = sum(len(lines[-1].rstrip()) > max(full) + 20 for lines in blocks)
    return 0 if overlong > len(full) else -(-max(full) // 4) * 4


def wrapped(text: str, prefix: str, width: int) -> list[str]:
    """No line break falls in a code span, or before a word that would open a block."""
    if not width:
        return [prefix + text]
    text = _CODE_SPAN.sub(lambda span: span[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(
        _OPENS_A_BLOCK.sub("\0", text),
        width,
        initial_indent=prefix,
        subsequent_indent=indent_of(prefix),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]


def indent_of(prefix: str) -> str:
    """What stands before the further lines of an item."""
    return re.sub(r"\S", " ", re.sub(r"\[.\] +$", "", prefix))
