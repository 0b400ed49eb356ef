"""Pointers that lead nowhere, and topic files that nothing leads to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from meditate.core.findings.base import Finding, JsonLine, entry_pane, finding_id, located
from meditate.core.findings.card import Card, Choice, Field, Note, Pane, Tweaks
from meditate.core.findings.gardening import rewrite
from meditate.core.ledger import View
from meditate.core.markdown import frontmatter_end
from meditate.core.memory import topics
from meditate.core.memory.discovery import is_foreign, is_index, is_project_doc
from meditate.core.memory.document import STORE, MemoryDocument
from meditate.core.memory.entry import MemoryEntry, memory_entry
from meditate.core.memory.pointers import Pointer, is_pointer_row, pointers, relative, resolve
from meditate.core.operations import Add, Remove, Target
from meditate.core.text import shorten

if TYPE_CHECKING:
    from meditate.core.memory.store import MemoryStore

_MENTION = re.compile(r"(?<![\w.-])([\w.-]+)\.md\b|\[\[(?:[^\[\]|#]*/)?([^\[\]|#/]+)")
_DESCRIPTION = re.compile(r"""description: *["']?([^>|\s].*?)["']?\s*""")
_MISSPELT = 0.85
_BARE_POINTER_WORDS = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class DeadPointer(Finding):
    dead: Mapping[str, str]
    """Each missing file, as written, with the link to the file that it probably means, if any."""

    def present(self, view: View, tweaks: Tweaks) -> Card:
        store = view.store(self.store)
        entry = view.current(self.entries[0])
        if entry is None or view.outcome(self.entries[0]).removed:
            return Card(self.reason, moot="Another decision removes this entry.")
        mended = self._mended(entry.text)
        if mended == entry.text:
            return Card(self.reason, moot="Another decision has corrected this pointer.")
        typed = store.claim(tweaks.texts.get("text", ""))
        text = typed or mended
        operations = [rewrite(view, entry, text)]
        result = view.after(operations).current(entry) or entry
        relinks = any(self.dead.values())
        label = "edit" if typed else "relink" if relinks else "unlink"
        choices = [
            Choice("accept", label, "Rewrites the entry as shown.", operations),
            Choice("delete", "delete", "Deletes the entry.", [Remove(entry.key)]),
        ]
        deletes = not typed and not relinks and self._only_points(memory_entry(entry))
        after = Pane("After", "(deleted)" if deletes else result.markdown, "result", entry.markdown)
        return Card(
            self.reason,
            [entry_pane(view, "Entry", entry, "remove" if deletes else "claim", text), after],
            choices[deletes:],
            "delete" if deletes else "accept",
            [Note(caution) for caution in store.cautions(entry)],
            [Field("text", "Entry", entry.text if deletes else text)],
            reject="leave as it is",
            dated=[("It", self.entries[0])],
        )

    def _mended(self, text: str) -> str:
        for pointer in reversed(pointers(text)):
            if link := self.dead.get(pointer.file):
                start, end = pointer.file_span
                text = text[:start] + link + text[end:]
            elif link is not None:
                start, end = pointer.span
                name = pointer.label if pointer.label != pointer.file else _stem(pointer.file)
                text = text[:start] + (name or _stem(pointer.file)) + text[end:]
        return text

    def _only_points(self, entry: MemoryEntry) -> bool:
        """Whether the entry is no more than a pointer and a short description."""
        found = pointers(entry.text)
        short = len(entry.text[found[0].span[1] :].split()) <= _BARE_POINTER_WORDS
        all_dead = all(pointer.file in self.dead for pointer in found)
        return is_pointer_row(entry.text) and short and all_dead and not entry.has_attachments

    def actions(self, view: View) -> Iterable[JsonLine]:
        card = self.present(view, Tweaks())
        after = "" if card.recommended == "delete" else card.panes[-1].text
        yield {"action": "repair", "before": self.entries[0].markdown, "after": after}


@dataclass(frozen=True, kw_only=True, eq=False)
class Unindexed(Finding):
    index: Target
    row: str
    excerpt: str

    def present(self, view: View, tweaks: Tweaks) -> Card:
        row = view.store(self.store).claim(tweaks.texts.get("row", "")) or self.row
        place = " › ".join(self.index)
        add = Add(STORE, self.index, row)
        return Card(
            self.reason,
            [Pane(self.path, self.excerpt), Pane("New pointer", f"- {row}", "result", place=place)],
            [Choice("accept", "add pointer", f"Adds the pointer to {place}.", [add])],
            "accept",
            fields=[Field("row", "Pointer", row)],
            reject="leave as it is",
        )

    def actions(self, view: View) -> Iterable[JsonLine]:
        yield {"action": "repair", "before": "", "after": f"- {self.row}"}


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def dead_pointers(store: MemoryStore, document: MemoryDocument) -> Iterator[Finding]:
    for entry in document.entries:
        dead = {}
        for pointer in filter(_is_meant_to_lead_somewhere, pointers(entry.text)):
            target = resolve(store.files, document.path, pointer)
            if target and not store.files.is_file(target) and not store.files.is_dir(target):
                meant = _probably_meant(target, [p for p in store.paths() if p != document.path])
                dead[pointer.file] = meant and relative(meant, document.path)
        if dead:
            verb = "do not" if len(dead) > 1 else "does not"
            yield DeadPointer(
                id=finding_id("dead-pointer", str(entry.key.occurrence), entry),
                kind="dead-pointer",
                reason=f"It points to {', '.join(dead)}, which {verb} exist.",
                entries=(entry,),
                dead=dead,
                **located(entry),
            )


def _is_meant_to_lead_somewhere(pointer: Pointer) -> bool:
    """A path in backticks may be an example or a file to come, unless it is in the memory."""
    in_memory = pointer.file.removeprefix("./").startswith(("topics/", "memory/"))
    pattern = re.search(r"YYYY|[<{*$]", pointer.file) or is_foreign(pointer.file)
    return (pointer.kind != "mention" or in_memory) and not pattern


def _probably_meant(missing: str, paths: Sequence[str]) -> str:
    """The file that it was moved or renamed to. Names with other digits are other records."""
    name = _stem(missing).casefold()
    digits = re.findall(r"\d+", name)
    names = {_stem(p).casefold(): p for p in paths if re.findall(r"\d+", _stem(p)) == digits}
    return next((names[close] for close in get_close_matches(name, names, 1, _MISSPELT)), "")


def unindexed(store: MemoryStore, documents: Sequence[MemoryDocument]) -> Iterator[Finding]:
    by_path = {document.path: document for document in documents}
    homes = store.inventory.homes
    reached: set[tuple[str | None, str]] = set()
    for document in documents:
        names = {a or b for a, b in _MENTION.findall(document.file.text)}
        names |= {_stem(p.file) for entry in document.entries for p in pointers(entry.text)}
        names = {name.removesuffix(".md").casefold() for name in names}
        reached |= {
            (homes.get(document.path), n) for n in names - {_stem(document.path).casefold()}
        }
    for path, document in by_path.items():
        index = by_path.get(homes.get(path, ""))
        names = {_stem(name).casefold() for name in (path, *store.inventory.aliases[path])}
        if index is None or is_index(path) or is_project_doc(path) or not document.entries:
            continue
        if reached.isdisjoint((home, name) for home in (index.path, None) for name in names):
            yield _unindexed(document, index)


def _unindexed(document: MemoryDocument, index: MemoryDocument) -> Finding:
    lines = document.file.lines
    head = frontmatter_end(lines)
    described = (match[1] for line in lines[:head] if (match := _DESCRIPTION.fullmatch(line)))
    sections = [section.title for section in document.top.walk() if section.level == 2]
    about = next(described, ", ".join(sections[:4]))
    title = topics.title_of(document)
    link = topics.link_to(document.path, title, index.path)
    return Unindexed(
        id=finding_id("unindexed", document.path),
        store=STORE,
        kind="unindexed",
        path=document.path,
        title=title,
        reason=f"Nothing points to it, so an agent that reads {index.path} will not find it.",
        index=Target(index.path, topics.pointer_section(index)),
        row=f"{link} — {shorten(about, 120)}" if about else link,
        excerpt="\n".join(lines[head : head + 12]).strip(),
    )
