"""How long `local` takes on memory files of growing size, with an empty verdict cache.

    python -m tools.bench.memory [ENTRIES ...]

The entries are the model-labelled claims under tools/data, which hold far more rewordings and
conflicts than a real memory does. Only time is measured: the model was trained on them.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from meditate.core import api
from meditate.core.events import Progress
from meditate.core.findings.base import Finding
from meditate.core.judge.choose import open_judge

CLAIMS = Path(__file__).parents[1] / "data" / "claims"
FIRST = ("memory.jsonl", "agent-notes.jsonl", "lessons.jsonl")
A_SECTION, A_FILE = 20, 100
HEADINGS = ("Lessons Learned", "Conventions", "Gotchas", "Decisions", "Next Priorities")


def claims() -> Iterator[str]:
    for path in sorted(CLAIMS.glob("*.jsonl"), key=lambda path: (path.name not in FIRST, path)):
        for line in path.read_text(encoding="utf-8").splitlines():
            yield from (" ".join(claim.split()) for claim in json.loads(line)["claims"])


def write_memory(root: Path, entries: int) -> None:
    """MEMORY.md and topic files, under headings that rule out no pair."""
    files: list[list[str]] = []
    for number, claim in enumerate(islice(claims(), entries)):
        if number % A_FILE == 0:
            files.append(["# Notes"])
        if number % A_SECTION == 0:
            files[-1] += ["", f"## {HEADINGS[number % A_FILE // A_SECTION]}"]
        files[-1].append(f"- {claim}")
    names = [f"topics/notes-{number}.md" for number in range(1, len(files))]
    files[0] += ["", "## Topic Files", *(f"- [Notes]({name})" for name in names)]
    (root / "memory" / "topics").mkdir(parents=True)
    for name, lines in zip(["MEMORY.md", *names], files, strict=True):
        (root / "memory" / name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def scan(root: Path) -> tuple[float, int, int]:
    """Seconds with the loading of the models, the pairs that they judged, and the findings."""
    start = time.perf_counter()
    judge = open_judge("local")
    try:
        events = list(api.scan(api.open_scope(root), judge))
    finally:
        judge.close()
    pairs = sum(isinstance(event, Progress) and event.stage == "judging" for event in events)
    return time.perf_counter() - start, pairs, sum(isinstance(e, Finding) for e in events)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entries", nargs="*", type=int, default=[200, 2000])
    print("entries  pairs  findings  seconds  ms an entry  cached")
    for entries in parser.parse_args().entries:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["MEDITATE_CACHE_DIR"] = f"{folder}/cache"
            root = Path(folder, "project")
            write_memory(root, entries)
            seconds, pairs, findings = scan(root)
            cached = scan(root)[0]
        print(
            f"{entries:7} {pairs:6} {findings:9} {seconds:8.1f} "
            f"{1000 * seconds / entries:12.0f} {cached:7.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
