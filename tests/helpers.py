"""Projects to test on, and a judge that answers from a script."""

from pathlib import Path

from meditate.core import api
from meditate.core.findings.card import Tweaks
from meditate.core.findings.gardening import tending
from meditate.core.judge.judge import Judge
from meditate.core.judge.protocols import DISTINCT, Relation, Verdict

VERIFIED = "_(verified, source: exploration)_"


class Folder:
    def __init__(self, root):
        self.root = Path(root)

    def __str__(self):
        return str(self.root)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def has(self, path):
        return (self.root / path).exists()

    def files(self):
        """Every file's bytes, but for the journal and git's own."""
        paths = {
            p.relative_to(self.root).as_posix(): p for p in self.root.rglob("*") if p.is_file()
        }
        own = (".meditate/journal/", ".git/")
        return {name: path.read_bytes() for name, path in paths.items() if not name.startswith(own)}

    def scope(self, **options):
        return api.open_scope(self.root, **options)

    def scan(self, judge=None, **options):
        return Session(self.scope(**options), judge or Judge())


class Session:
    """A finished scan, and the decisions taken on it so far."""

    def __init__(self, scope, judge):
        self.scope = scope
        self.scan = api.scan(scope, judge)
        self.findings = self.scan.findings()
        self.decisions = []

    @property
    def kinds(self):
        return sorted(finding.kind for finding in self.findings)

    def only(self, kind):
        (finding,) = [finding for finding in self.findings if finding.kind == kind]
        return finding

    def entry(self, text):
        """The finding that reaches the first entry with this text in it."""
        entries = (entry for store in self.scan.stores.values() for entry in store.entries())
        return tending(next(entry for entry in entries if text in entry.text))

    def card(self, finding, **tweaks):
        return finding.present(self.scan.view, Tweaks(**tweaks))

    def decide(self, finding, choice=None, confirmed=False, **tweaks):
        finding = self.only(finding) if isinstance(finding, str) else finding
        self.decisions.append(
            api.decide(
                self.scan,
                finding,
                choice,
                Tweaks(**tweaks),
                earlier=self.decisions,
                confirmed=confirmed,
            )
        )
        return self

    def accept_all(self):
        self.decisions += api.recommended(self.scan, self.findings)
        return self

    def write(self, **options):
        return api.write(self.scope, self.decisions, known=self.findings, **options)


def bullet(text, metadata=VERIFIED, *more):
    return "".join([f"- {text}\n", *(f"  {line}\n" for line in (metadata, *more) if line)])


def shadow(source, sections, links="_No cross-cutting discoveries yet._\n"):
    """A per-file shadow. `sections` maps a symbol to bullets, or to their texts alone."""
    parts = [f"# Shadow: {source}\n"]
    for symbol, entries in sections.items():
        body = "".join(entry if entry.endswith("\n") else bullet(entry) for entry in entries)
        parts += [f"## `{symbol}`\n", body or "_No discoveries yet._\n"]
    return "\n".join([*parts, "## Cross-References\n", links])


class ScriptedComparer:
    version = "scripted"

    def __init__(self, script):
        self.script = script
        self.asked = []

    def accepts(self, text):
        return True

    def compare(self, questions):
        for index, question in enumerate(questions):
            self.asked.append(question[:2])
            yield index, self._answer(question.a, question.b)

    def _answer(self, a, b):
        for first, relation, second in self.script:
            verdict = Verdict(Relation(relation), 0.95)
            if first in a and second in b:
                return verdict
            if first in b and second in a:
                return verdict.flipped()
        return DISTINCT

    def close(self):
        pass


def scripted_judge(*script):
    """Each line is (part of A, relation, part of B), e.g. ("x", "a_contains_b", "y")."""
    comparer = ScriptedComparer(script)
    comparer.version = repr(script)
    return Judge("scripted", comparer=comparer)
