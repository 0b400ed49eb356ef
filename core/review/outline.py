"""A review as a tree of stores, files, sections and findings, and a cursor in it."""

from __future__ import annotations

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from meditate.core.findings.base import Finding
from meditate.core.review.marks import State
from meditate.core.review.query import Query
from meditate.core.review.state import Review
from meditate.core.store import Store

Level = Literal["root", "store", "file", "section", "finding"]
_ORDER = attrgetter("order")


@dataclass(slots=True, eq=False)
class Node:
    level: Level
    label: str
    order: tuple[int, str]
    parent: Node | None = None
    id: str = ""
    """The finding's; empty for a group."""
    state: State | None = None
    children: list[Node] = field(default_factory=list)
    groups: dict[str, Node] = field(default_factory=dict)
    folded: bool = False
    shown: int = 0
    """How many findings here pass the filter."""
    open: int = 0
    """How many of those are undecided."""

    def lineage(self) -> Iterator[Node]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def leaves(self) -> Iterator[Node]:
        """The findings here that pass the filter, folded away or not."""
        stack = [self]
        while stack:
            node = stack.pop()
            if node.shown and node.id:
                yield node
            elif node.shown:
                stack += reversed(node.children)


class Outline:
    def __init__(self, review: Review) -> None:
        self.review = review
        self.root = Node("root", "", (0, ""))
        self.cursor: Node | None = None
        self.query = Query()
        self.every_entry = False
        self.counts: Counter[State] = Counter()
        """Over the whole review, whatever the filter. Entries that are only listed are left out."""
        self._leaves: dict[str, Node] = {}
        self._counted: dict[str, State] = {}
        self._rows: list[Node] | None = None

    @property
    def rows(self) -> list[Node]:
        if self._rows is None:
            self._rows = rows = []
            stack = self.root.children[::-1]
            while stack:
                node = stack.pop()
                if node.shown:
                    rows.append(node)
                    if node.children and not node.folded:
                        stack += reversed(node.children)
        return self._rows

    @property
    def position(self) -> int:
        return self.rows.index(self.cursor) if self.cursor else 0

    @property
    def finding(self) -> Finding | None:
        return self.review.findings.get(self.cursor.id) if self.cursor else None

    def sync(self) -> None:
        """Follow the review. The cursor stays on its node for as long as that is shown."""
        changed = self.review.take_changed()
        position = self.position if changed and self._rows is not None else 0
        for id in changed:
            self._update(id)
        if self.cursor is None:  # the first to arrive
            self.select(
                next((n for id in changed if (n := self._leaves.get(id)) and n.shown), None)
            )
        elif not self.cursor.shown:
            self.select(self.rows[min(position, len(self.rows) - 1)] if self.rows else None)

    def filter(self, query: Query, every_entry: bool) -> None:
        """A finding that is decided later stays in view until the filter is set again."""
        self.sync()
        self.query, self.every_entry = query, every_entry
        self._recount(self.root)
        self._rows = None
        if not (self.cursor and self.cursor.shown):
            self.select(next(self.root.leaves(), None))

    # Moving

    def select(self, node: Node | None) -> None:
        self.cursor = node
        for above in node.parent.lineage() if node and node.parent else ():
            self.fold(above, False)

    def go_to(self, id: str) -> None:
        """Also to a finding that the filter hides."""
        if leaf := self._leaves.get(id):
            self._count(leaf, True)
            self.select(leaf)

    def move(self, rows: int) -> None:
        if self.rows:
            self.cursor = self.rows[max(0, min(self.position + rows, len(self.rows) - 1))]

    def fold(self, node: Node, folded: bool) -> None:
        if node.folded != folded and not node.id:
            node.folded = folded
            self._rows = None

    def seek(self, wanted: Callable[[Node], bool], backwards: bool = False) -> bool:
        """Go to the nearest other finding that is wanted, round the end if need be."""
        start = self.cursor or self.root
        found = next((leaf for leaf in _around(start, backwards) if wanted(leaf)), None)
        if found:
            self.select(found)
        return found is not None

    def next_file(self, backwards: bool = False) -> None:
        here = self.file
        if (
            self.seek(lambda leaf: all(node is not here for node in leaf.lineage()), backwards)
            and self.file
        ):
            leaves = list(self.file.leaves())
            self.select(next((leaf for leaf in leaves if leaf.open), leaves[0]))

    @property
    def file(self) -> Node | None:
        nodes = self.cursor.lineage() if self.cursor else ()
        return next((node for node in nodes if node.level == "file"), None)

    # Keeping the tree

    def _update(self, id: str) -> None:
        finding, leaf = self.review.findings.get(id), self._leaves.get(id)
        if id in self._counted:
            self.counts[self._counted.pop(id)] -= 1
        if finding is None:
            if leaf:
                self._detach(self._leaves.pop(id))
            return
        leaf = leaf or self._leaves.setdefault(id, Node("finding", "", (0, ""), id=id))
        was_shown = bool(leaf.shown)
        parent, order = self._home(finding)
        if leaf.parent is not parent or leaf.order != order:
            self._detach(leaf)
            leaf.parent, leaf.order = parent, order
            insort(parent.children, leaf, key=_ORDER)
        leaf.state = state = self.review.state(id)
        if not self.review.is_plain(id):
            self.counts[state] += 1
            self._counted[id] = state
        stays = was_shown and (leaf is self.cursor or not self.review.is_plain(id))
        self._count(leaf, stays or self._passes(id, state))
        if leaf is self.cursor:
            self.select(leaf)

    def _passes(self, id: str, state: State) -> bool:
        if self.review.is_plain(id) and not self.every_entry:
            return False
        return self.query.matches(self.review.findings[id], state)

    def _count(self, leaf: Node, shown: bool) -> None:
        more, opened = shown - leaf.shown, (shown and leaf.state is State.OPEN) - leaf.open
        if more or opened:
            for node in leaf.lineage():
                node.shown += more
                node.open += opened
        if more:
            self._rows = None

    def _recount(self, group: Node) -> None:
        group.shown = group.open = 0
        for node in group.children:
            if node.state:
                node.shown = int(self._passes(node.id, node.state))
                node.open = node.shown if node.state is State.OPEN else 0
            else:
                self._recount(node)
            group.shown += node.shown
            group.open += node.open

    def _detach(self, leaf: Node) -> None:
        if leaf.parent:
            self._count(leaf, False)
            leaf.parent.children.remove(leaf)

    def _home(self, finding: Finding) -> tuple[Node, tuple[int, str]]:
        """The group that a finding belongs in, and its rank there."""
        stores = self.review.ledger.stores
        if finding.escalated:
            node = _group(self.root, "store", "escalated", -1)
        else:
            node = _group(self.root, "store", finding.store, list(stores).index(finding.store))
        store = stores[finding.store]
        if _is_whole_file(store, finding):
            folder = finding.path.removeprefix(store.folder).rpartition("/")[0]
            return _group(node, "file", f"{folder}/", 0), (0, finding.path + finding.kind)
        node = _group(node, "file", _file_label(finding.path, store.folder), 0)
        if finding.heading:
            node = _group(node, "section", finding.heading, finding.line)
        return node, (finding.line, finding.kind)


def _file_label(path: str, folder: str) -> str:
    """In a store that mirrors the project, `src/auth.py.md` goes by `src/auth.py`."""
    if not (folder and path.startswith(folder)):
        return path
    stem = path.removeprefix(folder).removesuffix(".md")
    return stem if "." in stem.rpartition("/")[2] else path.removeprefix(folder)


def _is_whole_file(store: Store, finding: Finding) -> bool:
    """An entry that is known by its file alone, such as a lesson, is listed under its folder."""
    key = finding.entries[0].key if finding.entries else None
    return bool(key and key.path == finding.path and key.heading not in store.describe(key))


def _group(parent: Node, level: Level, label: str, rank: int) -> Node:
    if label not in parent.groups:
        parent.groups[label] = node = Node(level, label, (rank, label), parent)
        insort(parent.children, node, key=_ORDER)
    return parent.groups[label]


def _around(start: Node, backwards: bool) -> Iterator[Node]:
    """The other findings in the order of the tree, from a node round to it again."""
    ahead: list[Node] = []
    behind: list[Node] = []
    for node in start.lineage():
        if node.parent:
            siblings = node.parent.children
            index = siblings.index(node)
            ahead += siblings[index + 1 :]
            behind[:0] = siblings[:index]
    nodes = [*start.children, *ahead, *behind]
    for node in reversed(nodes) if backwards else nodes:
        yield from reversed(list(node.leaves())) if backwards else node.leaves()
