"""Topic files: where entries can go, and the pointers that lead there."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import TYPE_CHECKING

from meditate.core.errors import Refused, Unreadable
from meditate.core.memory.discovery import is_foreign, is_index, is_inside
from meditate.core.memory.document import MemoryDocument
from meditate.core.memory.entry import MemoryEntry
from meditate.core.memory.headings import SEPARATOR, base_title, plain_title
from meditate.core.memory.layout import find_section, with_entries
from meditate.core.memory.pointers import is_pointer_row, relative
from meditate.core.memory.render import defused
from meditate.core.operations import Target
from meditate.core.textfile import Splice, TextFile
from meditate.core.workspace import Workspace

if TYPE_CHECKING:
    from meditate.core.memory.store import MemoryStore

POINTER_SECTION = "Topic Files"
_NEW_NAME = re.compile(r"(?:\w[\w .-]*/)*\w[\w .-]*\.md")
_DEVICE = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d|memory|claude|agents|readme")


def index_of(store: MemoryStore, path: str) -> str | None:
    return path if is_index(path) else store.inventory.homes.get(path)


def topics_of(store: MemoryStore, index: str) -> list[str]:
    homes = store.inventory.homes
    paths = [p for p in store.paths() if homes.get(p) == index and not is_index(p)]
    return [path for path in paths if not store.scope.excludes(path)]


def new_topic(store: MemoryStore, index: str, title: str, taken: Container[str] = ()) -> str:
    """The path of a topic file for a heading, beside the others. It may exist."""
    folders = Counter(posixpath.dirname(path) for path in topics_of(store, index))
    home = posixpath.dirname(index)
    usual = posixpath.join(home, "topics")
    folder = home if folders[home] > folders[usual] else usual
    slug = re.sub(r"\W+", "-", base_title(title))[:50].strip("-") or "notes"
    slug += "-notes" if _DEVICE.fullmatch(slug) else ""
    names = (f"{slug}-{number}.md" if number > 1 else f"{slug}.md" for number in range(1, 10_000))
    return next(path for name in names if (path := posixpath.join(folder, name)) not in taken)


def title_of(document: MemoryDocument) -> str:
    first = next(iter(document.top.sections), None)
    if first and first.level == 1 and first.title:
        return first.title
    name = posixpath.splitext(posixpath.basename(document.path))[0]
    return re.sub(r"[-_]+", " ", name).strip().capitalize()


def link_to(path: str, title: str, source: str) -> str:
    return f"[{re.sub(r'[][]', '', title)}]({relative(path, source)})"


def pointer_section(index: MemoryDocument) -> str:
    """The section that lists topic files."""
    rows = (e for e in index.entries if e.shape == "item" and is_pointer_row(e.text))
    headings = Counter(row.key.heading for row in rows if not row.text.lower().startswith("see"))
    return headings.most_common(1)[0][0] if headings else POINTER_SECTION


def add_row(store: MemoryStore, work: Workspace, target: Target, text: str) -> None:
    row = [f"- {defused(text)}"]
    work.save(with_entries(store.document(target.path), target.section, [(None, row)]))


def start_topic(store: MemoryStore, work: Workspace, path: str, source: str, title: str) -> None:
    """Create a topic file, with the line ends of the file that it is split from."""
    ending = next(iter(store.document(source).file.endings), "\n") or "\n"
    work.save(TextFile(path, [""], [ending]).edited([Splice(0, 1, [f"# {title}"])]))


def open_topic(store: MemoryStore, work: Workspace, path: str, source: str) -> None:
    """Create the file if it is new, with a pointer, since an agent reads no other topic file."""
    if work.is_file(path):
        return
    title = title_of(store.document(path))
    start_topic(store, work, path, source, title)
    index = index_of(store, source)
    index = index if index and work.is_file(index) else source
    section = pointer_section(store.document(index))
    add_row(store, work, Target(index, section), link_to(path, title, index))


def destinations(store: MemoryStore, entry: MemoryEntry) -> Iterator[Target]:
    """The other sections of its file, then other files, then a new topic file."""
    path = entry.key.path
    documents = sorted(store.documents(), key=lambda document: document.path != path)
    for document in documents:
        headings = [section.heading for section in document.top.walk() if section.level]
        for heading in dict.fromkeys(headings or [""]):
            if entry.depth or (document.path, heading) != (path, entry.key.heading):
                yield Target(document.path, heading)
    if index := index_of(store, path):
        topic = new_topic(store, index, entry.key.heading.rpartition(SEPARATOR)[2])
        yield from [] if store.files.is_file(topic) else [Target(topic)]


def checked_target(store: MemoryStore, source: str, file: str, section: str) -> Target:
    """Raises Refused unless the file is a memory file, or can become a topic file."""
    path = store.inventory.primary(posixpath.normpath(file.replace("\\", "/")))
    home = posixpath.dirname(index_of(store, source) or source)
    known = store.paths()
    elsewhere = path.startswith(("/", ".")) or store.files.is_file(path)
    if path not in known and not is_inside(path, home) and not elsewhere:
        path = posixpath.join(home, path)  # as the index links to it
    try:
        real = store.files.canonical(path)
        document = store.document(path)
    except Unreadable as error:
        raise Refused(str(error)) from None
    if path not in known:
        inside = path.removeprefix(f"{home}/")
        if store.files.is_file(path) and not _is_new(store, path):
            raise Refused(f"{file} is not a memory file.")
        if is_foreign(real) or is_foreign(path) or not _NEW_NAME.fullmatch(inside):
            raise Refused(f"{file} cannot be a topic file: it must be a .md file of the memory.")
    section = plain_title(section).strip("# ")
    if section and not find_section(document, section):
        named = [s for s in document.top.walk() if base_title(s.title) == base_title(section)]
        if len({s.heading for s in named}) > 1:
            raise Refused(f"Several sections of {path} are called “{section}”.")
        section = named[0].heading if named else section
    return Target(path, section)


def _is_new(store: MemoryStore, path: str) -> bool:
    return isinstance(store.files, Workspace) and store.files.original(path) is None
