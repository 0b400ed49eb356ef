"""Carrying out outcomes and repairs on a shadow's files."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from itertools import groupby

from meditate.core.edits import Edits
from meditate.core.entry import EntryKey
from meditate.core.errors import Refused
from meditate.core.operations import Repair
from meditate.core.resolve import Outcome
from meditate.core.shadow import bullets, counts, formats, layout, links
from meditate.core.shadow.crossfile import claim_lines, new_cross
from meditate.core.shadow.discovery import Discovery, discovery, merged
from meditate.core.shadow.metadata import Metadata
from meditate.core.shadow.reader import ShadowReader
from meditate.core.shadow.sections import with_items, without_items
from meditate.core.shadow.shadowfile import ShadowFile
from meditate.core.text import normalise, shorten
from meditate.core.textfile import Splice, TextFile
from meditate.core.workspace import Workspace


def revised(outcome: Outcome) -> Discovery:
    entry = merged(outcome)
    move = outcome.move
    if move and layout.is_cross(move.target.path):
        category = move.options[0] if move.options else "behavior"
        lines = new_cross(entry, layout.slug_of(move.target.path), category)
    elif entry.is_cross:
        lines = bullets.fresh(entry) if move else claim_lines(entry)
    else:
        lines = bullets.rewritten(entry)
    return replace(entry, markdown="\n".join(lines))


def edit_entries(store: ShadowReader, work: Workspace, edits: Edits) -> None:
    for path, group in groupby(edits.outcomes, lambda outcome: outcome.entry.key.path):
        outcomes = list(group)
        with edits.attempt(*outcomes):
            if not layout.is_cross(path):
                work.save(_edited(store, path, outcomes))
            elif outcomes[0].removed or outcomes[0].move:
                work.write(path, None)
            else:
                work.save(store.cross(path).rewritten(merged(outcomes[0])))
    arrivals: dict[str, list[Outcome]] = defaultdict(list)
    for outcome in edits.outcomes:
        if outcome.move and not outcome.removed:
            arrivals[outcome.move.target.path].append(outcome)
    for path, outcomes in arrivals.items():
        with edits.attempt(*outcomes):
            _receive(store, work, path, outcomes)


def _edited(store: ShadowReader, path: str, outcomes: list[Outcome]) -> TextFile:
    shadow = store.shadow(path)
    leaving = {outcome.entry.line - 1 for outcome in outcomes if outcome.removed or outcome.move}
    rewritten = [
        Splice(outcome.entry.line - 1, outcome.entry.end, revised(outcome).markdown.split("\n"))
        for outcome in outcomes
        if outcome.entry.line - 1 not in leaving
    ]
    return shadow.file.edited([*rewritten, *without_items(shadow, leaving)])


def _receive(store: ShadowReader, work: Workspace, path: str, outcomes: list[Outcome]) -> None:
    additions: dict[str, list[list[str]]] = defaultdict(list)
    for outcome in outcomes:
        assert outcome.move
        additions[outcome.move.target.section].append(revised(outcome).markdown.split("\n"))
    if not layout.is_cross(path):
        work.save(with_items(_existing(store, path), additions))
    elif len(outcomes) > 1 or work.is_file(path):
        raise Refused(f"Another cross entry has the slug “{layout.slug_of(path)}”.")
    else:
        # A new file takes the line ends of the one that its entry comes from.
        endings = store.document(outcomes[0].entry.key.path).file.endings
        lines = next(iter(additions.values()))[0]
        work.save(TextFile(path, lines, [(endings or ["\n"])[0] or "\n"] * len(lines)))


def _existing(store: ShadowReader, path: str) -> ShadowFile:
    if not layout.holds_entries(path) or layout.is_cross(path) or not store.files.is_file(path):
        raise Refused(f"{path} is not a shadow file.")
    return store.shadow(path)


def add_entries(store: ShadowReader, work: Workspace, edits: Edits) -> None:
    for add in edits.adds:
        with edits.attempt(add):
            parts = bullets.take_apart(add.text.split("\n"))
            status = "" if add.target.path == layout.PREFS else "uncertain"
            lines = [f"- {parts.text}", f"  {Metadata(status, 'interaction')}"]
            work.save(with_items(_existing(store, add.target.path), {add.target.section: [lines]}))


def make_repairs(store: ShadowReader, work: Workspace, edits: Edits) -> None:
    """Entries first, as their keys are the ones that the decisions saw; the counts come last."""
    outcomes = {outcome.entry.key: outcome for outcome in edits.outcomes}
    retouches: dict[str, dict[EntryKey, list[Repair]]] = defaultdict(lambda: defaultdict(list))
    by_file: dict[tuple[str, str], list[Repair]] = defaultdict(list)
    for repair in edits.repairs:
        if repair.name not in (formats.METADATA, formats.DREAM_LINK):
            by_file[repair.name, repair.path].append(repair)
            continue
        with edits.attempt(repair):
            if key := _entry_now(store, repair, outcomes):
                retouches[key.path][key].append(repair)
    for path, wanted in retouches.items():
        with edits.attempt(*(repair for repairs in wanted.values() for repair in repairs)):
            work.save(_retouched(store, path, wanted))
    for (name, path), repairs in sorted(by_file.items()):
        named = {option for repair in repairs for option in repair.options}
        with edits.attempt(*repairs):
            if name == links.REPAIR:
                links.mend_links(store, work, path, named)
            elif name == formats.HEADING:
                work.save(_with_quoted_headings(store.shadow(path), named))
            elif (name, path) == (counts.REPAIR, layout.INDEX):
                counts.Counts(store).write_index(work)
            elif name == counts.REPAIR:
                counts.write_state(store, work)


def _entry_now(
    store: ShadowReader, repair: Repair, outcomes: dict[EntryKey, Outcome]
) -> EntryKey | None:
    """What the entry of a repair is called after this write's edits; None if it is gone."""
    heading, parent, text, occurrence, dream = repair.options
    key = EntryKey(store.name, repair.path, heading, parent, text, occurrence=int(occurrence))
    outcome = outcomes.get(key)
    if outcome:
        outcome = outcomes[outcome.survivor] if outcome.survivor else outcome
        if outcome.removed:
            return None
        path = outcome.move.target.path if outcome.move else outcome.entry.key.path
        text = normalise(outcome.text)
        return next((e.key for e in store.document(path).entries if e.key.text == text), None)
    if dream and store.files.is_dir(f"{layout.DREAMS}/{dream}"):
        raise Refused(f"It is stale: the dream {dream} is there now.")
    for earlier in range(key.occurrence, -1, -1):  # this write may have removed a copy before it
        if store.find(key._replace(occurrence=earlier)):
            return key._replace(occurrence=earlier)
    raise Refused(f"It is stale: “{shorten(text)}” has changed or is gone from {repair.path}.")


def _retouched(store: ShadowReader, path: str, wanted: dict[EntryKey, list[Repair]]) -> TextFile:
    splices = []
    for key, repairs in wanted.items():
        found = store.find(key)
        assert found
        entry = discovery(found)
        for repair in repairs:
            entry = formats.retouched(entry, repair.name, repair.options[-1])
        tidying = any(repair.name == formats.METADATA for repair in repairs)
        if entry.is_cross:
            return store.cross(path).rewritten(entry, tidying)
        splices.append(Splice(entry.line - 1, entry.end, bullets.rewritten(entry, tidying)))
    return store.shadow(path).file.edited(splices)


def _with_quoted_headings(shadow: ShadowFile, headings: set[str]) -> TextFile:
    return shadow.file.edited(
        Splice(section.title.start, section.title.end, [formats.quoted_heading(shadow, section)])
        for section in shadow.sections
        if section.title and section.heading in headings and section.lacks_backticks
    )
