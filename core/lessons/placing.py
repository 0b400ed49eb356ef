"""Drafts and corrected rules as line edits of a skill or instruction file."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from meditate.core.errors import Refused
from meditate.core.lessons.draft import Draft, Strategy, attribution
from meditate.core.lessons.guide import COMMENT, Guide, Rule, Section
from meditate.core.lessons.phrases import with_stop
from meditate.core.lessons.style import Style, style_of, wrapped
from meditate.core.markdown import cells, with_cell
from meditate.core.text import UNRESOLVED_NOTE, counted, shorten
from meditate.core.textfile import Splice, TextFile

Batch = Mapping[Draft, Sequence[str]]
"""Drafts for one file, each with the ids of its lessons, in the order of writing."""

_NUMBER = re.compile(r"\d+")
_TAIL = re.compile(r"(?:\s*<!--(?:(?!-->).)*-->|\s*\(conflict unresolved[^)]*\))*\s*$")


def placed(guide: Guide, batch: Batch) -> TextFile:
    """The file with every draft in it. Raises Refused if one has no place."""
    additions: dict[str, list[Draft]] = defaultdict(list)
    expansions: dict[Rule, list[Draft]] = defaultdict(list)
    for draft in batch:
        if draft.anchor:
            expansions[anchor_of(guide, draft)].append(draft)
        else:
            additions[draft.target.section].append(draft)
    splices = [
        _expanded(guide, rule, drafts, batch)
        for rule, drafts in expansions.items()
        if not rule.locked
    ]
    for name, drafts in additions.items():
        splices += _added(guide, guide.section(name), drafts, batch)
    return guide.file.edited(splices)


def anchor_of(guide: Guide, draft: Draft) -> Rule:
    rules = [*guide.entries, *(guide.locked if draft.strategy is Strategy.EXISTING else ())]
    for rule in rules:
        if rule.key.text == draft.anchor and rule.key.heading == draft.target.section:
            return rule
    rule_text = shorten(draft.anchor)
    raise Refused(f"It is stale: “{rule_text}” has changed or is gone from {guide.file.path}.")


def rewritten(rule: Rule, text: str, noted: bool) -> list[str]:
    """A rule's lines with another text. Its comments stay."""
    tail = [*([UNRESOLVED_NOTE] if noted else []), *COMMENT.findall(rule.markdown)]
    if rule.shape == "row":
        return [_row(" ".join([text, *tail]), rule.markdown, ())]
    if text == rule.text and not rule.noted:
        return _with_tail(rule, "", tail[:noted], before_comments=True)
    if text == rule.text and f" {UNRESOLVED_NOTE}" in rule.markdown and not noted:
        return rule.markdown.replace(f" {UNRESOLVED_NOTE}", "").split("\n")
    return " ".join([rule.prefix + text, *tail]).split("\n")


def removed(file: TextFile, rule: Rule) -> Splice:
    if rule.end < rule.block.end:
        raise Refused(f"“{shorten(rule.text)}” has more under it; correct it instead.")
    start = rule.line - 1
    alone = not "".join(file.lines[rule.end : rule.end + 1]).strip()
    return Splice(start - (alone and start > 0 and not file.lines[start - 1].strip()), rule.end)


def _expanded(guide: Guide, rule: Rule, drafts: Sequence[Draft], batch: Batch) -> Splice:
    texts = [draft.text for draft in drafts if draft.strategy is Strategy.EXPAND]
    addition = " ".join([*map(with_stop, texts[:-1]), *texts[-1:]])
    comments = [attribution([id]) for draft in drafts for id in batch[draft]]
    comments = [comment for comment in comments if comment not in rule.markdown]
    width = style_of(guide, guide.section(rule.key.heading)).width
    return Splice(rule.line - 1, rule.end, _with_tail(rule, addition, comments, width=width))


def _with_tail(
    rule: Rule, addition: str, tail: Sequence[str], before_comments: bool = False, width: int = 0
) -> list[str]:
    """The rule's lines with words after its last sentence, and `tail` after its comments."""
    *lines, last = rule.markdown.split("\n")
    old = cells(last)[-1].strip() if rule.shape == "row" else last
    ending = _TAIL.search(old)
    text, comments = (old[: ending.start()], ending[0].strip()) if ending else (old, "")
    text = f"{with_stop(text)} {addition}" if addition else text
    end = [*tail, comments] if before_comments else [comments, *tail]
    if rule.shape == "row":
        text = re.sub(r"(?<!\\)\|", r"\\|", text)
        return [with_cell(last, len(cells(last)) - 1, " ".join(filter(None, [text, *end])))]
    prefix = text.removesuffix(text.lstrip()) if lines else rule.prefix
    lines += wrapped(text.removeprefix(prefix), prefix, width if addition else 0)
    return [*lines[:-1], " ".join(filter(None, [lines[-1], *end]))]


def _added(
    guide: Guide, section: Section, drafts: Sequence[Draft], batch: Batch
) -> Iterator[Splice]:
    style = style_of(guide, section)
    lines = guide.file.lines
    rows = [draft for draft in drafts if draft.strategy is Strategy.ROW]
    examples = [draft for draft in drafts if draft.strategy is Strategy.EXAMPLE]
    rules = [draft for draft in drafts if draft not in rows and draft not in examples]
    if rows:
        if section.table is None:
            raise Refused(f"“{section.name}” in {guide.file.path} has no table to add a row to.")
        table = lines[section.table.start : section.table.end]
        new = [_row(draft.text, table[0], table, attribution(batch[draft])) for draft in rows]
        yield Splice(section.table.end, section.table.end, new)
    blocks: list[list[str]] = []
    if style.last:
        items = _items(rules, batch, style, style.last.prefix, _counts_up(guide, style.last))
        yield Splice(style.last.block.end, style.last.block.end, items)
    elif rules and _is_prose(section):
        blocks += [_block(draft.text, "", style, batch[draft]) for draft in rules]
    elif rules:
        bullets = [r.prefix[:2] for r in guide.entries if r.prefix[:2] in ("- ", "* ", "+ ")]
        blocks.append(_items(rules, batch, style, bullets[0] if bullets else "- ", False))
    for draft in examples:
        lead, _, code = draft.text.partition("\n\n")
        if draft.text.startswith(("```", "~~~")):
            blocks += [[attribution(batch[draft])], draft.text.split("\n")]
        else:
            blocks += [_block(lead, "", style, batch[draft]), code.split("\n")]
    if blocks:
        new = [line for block in blocks for line in ("", *block)][not section.end :]
        crowded = section.end < len(lines) and lines[section.end].strip()
        yield Splice(section.end, section.end, [*new, ""] if crowded else new)


def _is_prose(section: Section) -> bool:
    return any(r.shape == "paragraph" and not r.text.endswith(":") for r in section.rules)


def _counts_up(guide: Guide, last: Rule) -> bool:
    """Some authors number every item 1."""
    peers = [r for r in guide.entries if r.key.heading == last.key.heading and r is not last]
    return not any(rule.prefix == last.prefix for rule in peers[-1:])


def _items(
    drafts: Sequence[Draft], batch: Batch, style: Style, prefix: str, counting: bool
) -> list[str]:
    prefix = re.sub(r"\[[xX]\]", "[ ]", prefix)
    lines: list[str] = []
    for draft in drafts:
        prefix = _NUMBER.sub(lambda number: str(int(number[0]) + counting), prefix)
        lines += [*[""] * style.loose, *_block(draft.text, prefix, style, batch[draft])]
    return lines


def _block(text: str, prefix: str, style: Style, ids: Sequence[str]) -> list[str]:
    *lines, last = wrapped(text, prefix, style.width) or [prefix]
    return [*lines, f"{last} {attribution(ids)}"]


def _row(text: str, model: str, table: Sequence[str], comment: str = "") -> str:
    """A row like the table's. The comment is inside the last cell, where it adds no column."""
    values = [cell.strip() for cell in cells(text)]
    widths = [len(cell) - 2 for cell in cells(model)]
    if len(values) != len(widths):
        raise Refused(f"The row has {counted(len(values), 'cell')}, and the table {len(widths)}.")
    values[-1] = f"{values[-1]} {comment}".strip()
    aligned = len(table) > 2 and [len(cell) - 2 for cell in cells(table[2])] == widths
    if aligned:
        values = [value.ljust(width) for value, width in zip(values, widths, strict=True)]
    row = " | ".join(values)
    return f"{model[: model.index('|')]}| {row} |" if model.lstrip().startswith("|") else row
