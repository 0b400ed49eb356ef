"""Carrying out what was decided about entries: rewriting, removing and moving them."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from meditate.core.edits import Edits
from meditate.core.entry import EntryKey
from meditate.core.errors import Refused
from meditate.core.ledger import View
from meditate.core.memory.document import STORE, MemoryDocument, read_document
from meditate.core.memory.entry import MemoryEntry, memory_entry, row_cells, row_text, split_claim
from meditate.core.memory.headings import base_heading
from meditate.core.memory.layout import cuts, find_section, next_opening, with_entries
from meditate.core.memory.pointers import rebased
from meditate.core.memory.render import Renderer, fitted_cells, with_opening
from meditate.core.memory.topics import open_topic
from meditate.core.operations import Target
from meditate.core.resolve import Outcome
from meditate.core.text import normalise, shorten
from meditate.core.textfile import Splice, TextFile
from meditate.core.workspace import Workspace

if TYPE_CHECKING:
    from meditate.core.memory.store import MemoryStore

Outcomes = Mapping[EntryKey, Outcome]


def edited(document: MemoryDocument, outcomes: Outcomes) -> TextFile:
    """The file with its entries rewritten, and without those that are removed or moved."""
    renderer = Renderer(outcomes)
    splices, leaving = [], []
    for entry in (entry for section in document.top.walk() for entry in section.entries):
        if renderer.leaves(entry):
            leaving.append((entry.line - 1, entry.end))
        elif any(e.key in outcomes or renderer.leaves(e) for e in (entry, *entry.descendants())):
            splices.append(Splice(entry.line - 1, entry.end, renderer.lines(entry)))
    leaving += _emptied_tables(document, set(leaving))
    return document.file.edited([*splices, *cuts(document.file.lines, leaving)])


def _emptied_tables(
    document: MemoryDocument, leaving: set[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """The headers of tables that lose every row, where their heading has another table in use."""
    emptied, in_use = [], set()
    for section in document.top.walk():
        for table in (block for block in section.blocks if block.kind == "table"):
            rows = {(row.start, row.end) for row in table.children[1:]}
            if rows - leaving:
                in_use.add(base_heading(section.heading))
            elif rows:
                emptied.append((base_heading(section.heading), table.start))
    return ((start, start + 2) for heading, start in emptied if heading in in_use)


def previewed(view: View, path: str, tried: Iterable[EntryKey] = ()) -> MemoryDocument:
    """A file with a view's decisions in effect, and what the view tries on these entries."""
    document = cast("MemoryStore", view.store(STORE)).document(path)
    decided = {*tried, *(key for d in view.ledger.decisions.values() for key in d.entries())}
    outcomes = {e.key: view.outcome(e) for e in document.entries if e.key in decided}
    return read_document(edited(document, outcomes)) if outcomes else document


def revised(store: MemoryStore, outcome: Outcome) -> MemoryEntry:
    entry = memory_entry(outcome.entry)
    lines = Renderer({entry.key: outcome}).lines(entry)
    if outcome.move:
        path, heading = outcome.move.target
        lines = [rebased(line, entry.key.path, path) for line in lines]
        if entry.shape == "item":
            destination = store.document(path)
            opening = next_opening(destination, find_section(destination, heading))
            lines = with_opening(lines, opening)
    markdown = "\n".join(lines)
    text, nested = split_claim(markdown)
    if entry.shape == "row":
        text = row_text(fitted_cells(entry, outcome.text)) if not outcome.move else text
    elif not outcome.reworded and not outcome.move:
        text = outcome.text
    comments = next((n for n in range(len(lines)) if not _in_comment(lines, n)), 0)
    return replace(
        entry,
        markdown=markdown,
        text=text,
        noted=outcome.noted,
        own=(comments, len(lines) - len(nested)),
        end=entry.line + len(lines) - 1,
    )


def _in_comment(lines: list[str], number: int) -> bool:
    before = "".join(lines[:number])
    return lines[number].lstrip().startswith("<!--") or before.rfind("<!--") > before.rfind("-->")


def write_entries(store: MemoryStore, work: Workspace, edits: Edits) -> None:
    outcomes = {outcome.entry.key: outcome for outcome in edits.outcomes}
    by_path: dict[str, list[Outcome]] = defaultdict(list)
    arrivals: dict[Target, list[Outcome]] = defaultdict(list)
    for outcome in edits.outcomes:
        with edits.attempt(outcome):
            _vet(store, outcome, outcomes, edits)
            edits.release(_changed_on_purpose(store, outcome))
        by_path[outcome.entry.key.path].append(outcome)
        if outcome.move and not outcome.removed:
            arrivals[outcome.move.target].append(outcome)
    if edits.refused:
        return
    for path, own in by_path.items():
        with edits.attempt(*own):
            work.save(edited(store.document(path), outcomes))
    renderer = Renderer(outcomes)
    for (path, heading), moved in sorted(arrivals.items()):
        entries = [
            (entry, [rebased(line, entry.key.path, path) for line in renderer.lines(entry)])
            for entry in (memory_entry(outcome.entry) for outcome in moved)
        ]
        with edits.attempt(*moved):
            store.target(moved[0].entry, path, heading)
            open_topic(store, work, path, moved[0].entry.key.path)
            work.save(with_entries(store.document(path), heading, entries))


def _vet(store: MemoryStore, outcome: Outcome, outcomes: Outcomes, edits: Edits) -> None:
    entry = memory_entry(outcome.entry)
    name = f"“{shorten(entry.text)}”"
    if outcome.removed:
        for child in _staying(entry.children, outcomes) if not outcome.survivor else ():
            reason = f"{name} would be deleted with a nested item that another decision keeps."
            edits.refuse(outcomes[child.key], reason)
            raise Refused(reason)
        return
    if entry.shape == "row" and len(row_cells(outcome.text)) == 1 < len(row_cells(entry.text)):
        raise Refused(f"{name} is a table row, so its new text needs cells separated by “|”.")
    for other in map(memory_entry, outcome.absorbed):
        if other.holds(entry):
            raise Refused(f"{name} cannot absorb the item that it is nested in.")
        if other.has_attachments and entry.shape != "item":
            raise Refused(f"{name} is no list item, so it cannot take nested items or a comment.")
        if not store.inventory.readers(other.key.path) <= store.inventory.readers(_home(outcome)):
            raise Refused(
                f"An agent always loads {other.key.path} but may not load {_home(outcome)}, "
                "so the entry is not merged into it."
            )


def _home(outcome: Outcome) -> str:
    return outcome.move.target.path if outcome.move else outcome.entry.key.path


def _staying(children: Iterable[MemoryEntry], outcomes: Outcomes) -> Iterator[MemoryEntry]:
    """The nested items that a decision expects to find where they are."""
    for child in children:
        outcome = outcomes.get(child.key)
        if outcome is None:
            yield from _staying(child.children, outcomes)
        elif not outcome.removed and not outcome.move:
            yield child


def _changed_on_purpose(store: MemoryStore, outcome: Outcome) -> Iterator[str]:
    """Children that go with their parent, and texts that are escaped or relinked when written."""
    entry = memory_entry(outcome.entry)
    changes_folder = posixpath.dirname(_home(outcome)) != posixpath.dirname(entry.key.path)
    if outcome.removed or changes_folder:
        yield from (child.key.text for child in entry.descendants())
    if not outcome.removed and normalise(revised(store, outcome).text) != normalise(outcome.text):
        yield normalise(outcome.text)
