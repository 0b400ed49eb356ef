"""Building a dream archive, and putting it through the checks and repairs."""

import json

from meditate.core.edits import Edits
from meditate.core.project import Project
from meditate.core.scope import Scope
from meditate.core.shadow.dreams.checks import check_dreams
from meditate.core.shadow.dreams.repairs import repair_dreams
from meditate.core.workspace import Workspace

HEADER = (
    "# Dream Experiment Archive\n\n"
    "| dream_id | category | verdict | title | branch | parent | tip_commit |\n"
    "|----------|----------|---------|-------|--------|--------|------------|\n"
)
FIRST, SECOND = "20260301-101500Z-retry-budget", "20260302-090000Z-full-queue"


def row(id, category="bug hunting", verdict="useful", title="A real title", parent="main"):
    return f"| {id} | {category} | {verdict} | {title} | dream/app/{id} | {parent} | 1a2b3c4 |\n"


class Dreams:
    def __init__(self, root):
        self.root = root
        self.folder = root / ".shadow/_dreams"
        self.folder.mkdir(parents=True)
        self.index = self.folder / "_index.md"
        self.scope = Scope(root, ("shadow",))

    def add(self, id, body="# A real title\n", manifest=None, **frontmatter):
        (self.folder / id).mkdir(exist_ok=True)
        keys = "".join(f"{k}: {v}\n" for k, v in ({"dream_id": f'"{id}"'} | frontmatter).items())
        (self.folder / id / "report.md").write_bytes(f"---\n{keys}---\n\n{body}".encode())
        if manifest is not None:
            (self.folder / id / "manifest.json").write_text(json.dumps(manifest))

    def list(self, *rows):
        self.index.write_bytes((HEADER + "".join(rows)).encode())

    def rows(self):
        return self.index.read_bytes().decode().removeprefix(HEADER)

    def check(self):
        return list(check_dreams(Project(self.root), self.scope))

    def repair(self, findings, work=None):
        """Write those findings' repairs; returns the reasons of the refused."""
        work = work or Workspace(self.root)
        edits = Edits(repairs={op: {f.id} for f in findings for op in f.operations})
        repair_dreams(work, self.scope, edits)
        for path, _, after in work.changes():
            assert path.startswith(".shadow/_dreams/_index.md")
            (self.root / path).write_bytes(after)
        return list(edits.refused.values())

    def apply(self):
        """Write what is safe, which must leave nothing safe; returns what is left."""
        safe = [finding for finding in self.check() if finding.safe]
        assert self.repair(safe) == []
        left = self.check()
        assert not any(finding.safe for finding in left)
        return left
