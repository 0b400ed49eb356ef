"""Quality, time and memory of the offline judges on the labelled pairs, and the time of a rescan.

Run `python -m tools.bench.judges` from the checkout. It exits 1 if `local` misses a target.
"""

from __future__ import annotations

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from meditate.core.judge.local import models
from meditate.core.judge.local.comparer import LocalComparer
from meditate.core.judge.local.embedder import LocalEmbedder
from meditate.core.judge.protocols import DISTINCT, Question, Relation, Verdict
from meditate.core.judge.rules import by_rules, swaps_a_name
from tools.bench import baselines, stock
from tools.bench.quality import Quality, calibration, quality
from tools.train import claims

SAME = Verdict(Relation.SAME, 1.0)
STOCK, TUNED = "stock entailment", "stock, on our graph"


def word_overlap(questions: list[Question]) -> list[Verdict]:
    shares = (baselines.overlap(q.a, q.b) for q in questions)
    return [SAME if share >= baselines.OVERLAP else DISTINCT for share in shares]


def cosine(questions: list[Question]) -> list[Verdict]:
    return [SAME if c >= baselines.COSINE else DISTINCT for c in baselines.cosines(questions)]


def entailment(load: Callable[[], stock.Model], questions: list[Question]) -> list[Verdict]:
    return [verdict for _, verdict in baselines.StockComparer(load).compare(questions)]


def rules(questions: list[Question]) -> list[Verdict]:
    return [by_rules(q.a, q.b) or DISTINCT for q in questions]


def local(questions: list[Question]) -> list[Verdict]:
    """As a scan judges two entries under one heading."""
    verdicts = [by_rules(q.a, q.b) for q in questions]
    near = [c >= LocalEmbedder.near for c in baselines.cosines(questions)]
    asked = [i for i, verdict in enumerate(verdicts) if verdict is None and near[i]]
    for number, answer in LocalComparer().compare([questions[i] for i in asked]):
        assert isinstance(answer, Verdict)
        if not (answer.merges and swaps_a_name(*questions[asked[number]][:2])):
            verdicts[asked[number]] = answer
    return [verdict or DISTINCT for verdict in verdicts]


JUDGES: dict[str, Callable[[list[Question]], list[Verdict]]] = {
    "word overlap": word_overlap,
    "embedding cosine": cosine,
    STOCK: partial(entailment, stock.on_the_library_graph),
    TUNED: partial(entailment, stock.on_our_graph),
    "rules": rules,
    "local": local,
}


class Run(NamedTuple):
    output: str
    seconds: float
    megabytes: float
    """The peak of all its processes' resident memory together."""
    loaded_a_model: bool


def measured(arguments: list[str], **environment: str) -> Run:
    with tempfile.TemporaryFile() as output:
        start, peak, workers = time.monotonic(), 0, False
        command = [sys.executable, *arguments]
        process = psutil.Popen(command, stdout=output, env=os.environ | environment)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                workers |= any("local.worker" in " ".join(m.cmdline()) for m in family[1:])
            time.sleep(0.05)
        seconds = time.monotonic() - start
        output.seek(0)
        text = output.read().decode()
    if process.returncode not in (0, 1) or not text:
        sys.exit(f"{' '.join(command)} failed with status {process.returncode}.")
    return Run(text, seconds, peak / 1e6, workers)


def scans(groups: list[claims.Group]) -> tuple[Run, Run]:
    """The real command on a shadow of the groups: with an empty cache, and again."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "project")
        (root / ".shadow").mkdir(parents=True)
        for group in groups:
            entries = [f"- {c}\n  _(verified, source: exploration)_\n" for c in group["claims"]]
            text = f"# Shadow: {group['id']}.py\n\n## `{group['symbol']}`\n\n{''.join(entries)}"
            (root / ".shadow" / f"{group['id']}.py.md").write_text(text, encoding="utf-8")
        command = ["-c", "from meditate.tui.cli import main; main()", "scan", str(root)]
        command += ["--judge", "local", "--format", "jsonl"]
        cache = str(Path(folder, "cache"))
        first, again = (measured(command, MEDITATE_CACHE_DIR=cache) for _ in range(2))
        return first, again


def missed(name: str, found: Quality) -> list[str]:
    targets = {
        "merge F1 ≥ 0.82": found.merge.f1 >= 0.82,
        "merge precision ≥ 0.85": found.merge.precision >= 0.85,
        "conflict F1 ≥ 0.68": found.conflict.f1 >= 0.68,
        "conflict precision ≥ 0.65": found.conflict.precision >= 0.65,
        "conflicts merged ≤ 3%": found.conflicts_merged <= 0.03,
    }
    return [f"{target} on {name}" for target, met in targets.items() if not met]


def report(sets: dict[str, list[claims.Pair]]) -> list[str]:
    """Print the tables, and return the targets that were missed."""
    stock.weights()  # a download must not count as the stock model's time
    runs = {name: measured(["-m", __spec__.name, "--only", name, *sets]) for name in JUDGES}
    verdicts = {
        name: [Verdict(Relation(r), confidence) for r, confidence in json.loads(run.output)]
        for name, run in runs.items()
    }
    everything = [pair for pairs in sets.values() for pair in pairs]
    misses, start = [], 0
    print("| Set | Judge | Merge F1 (P, R) | Conflict F1 (P, R) | Conflicts merged |")
    print("|---|---|---|---|---|")
    for split, pairs in sets.items():
        for name in JUDGES:
            found = quality(pairs, verdicts[name][start : start + len(pairs)])
            cells = f"{found.merge} | {found.conflict} | {found.conflicts_merged:.1%}"
            print(f"| {split}, {len(pairs)} pairs | {name} | {cells} |")
            misses += missed(split, found) if name == "local" else []
        start += len(pairs)
    print("\n| Judge | Seconds | Pairs a second | Peak MB |\n|---|---|---|---|")
    for name, run in runs.items():
        rate = len(everything) / run.seconds
        print(f"| {name} | {run.seconds:.1f} | {rate:.0f} | {run.megabytes:.0f} |")
    print("\n| Confidence of `local` | Findings | Mean confidence | Right |\n|---|---|---|---|")
    for band, count, said, right in calibration(everything, verdicts["local"]):
        print(f"| {band} | {count} | {said:.2f} | {right:.2f} |")
    ratio, tuned = (runs["local"].seconds / runs[name].seconds for name in (STOCK, TUNED))
    first, again = scans(claims.groups("apart"))
    print(f"\nlocal takes {ratio:.2f} of the stock model's time ({tuned:.2f} on our graph).")
    print(f"Scan of the set kept apart: {first.seconds:.1f} s, {first.megabytes:.0f} MB.")
    print(f"Rescan: {again.seconds:.1f} s, {'a' if again.loaded_a_model else 'no'} model loaded.")
    targets = {
        "time ≤ 0.4 of the stock model's": ratio <= 0.4,
        "memory ≤ 1500 MB": max(first.megabytes, runs["local"].megabytes) <= 1500,
        "rescan ≤ 2 s": again.seconds <= 2,
        "no model in a rescan": first.loaded_a_model and not again.loaded_a_model,
    }
    return misses + [target for target, met in targets.items() if not met]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["test", "apart"], help="dev, test or apart")
    parser.add_argument("--only", choices=JUDGES, help="print one judge's verdicts as JSON")
    arguments = parser.parse_args()
    sets = {split: claims.pairs(claims.groups(split)) for split in arguments.sets}
    if not all(sets.values()):
        parser.error("the sets are dev, test and apart")
    models.download(lambda done, total: None)
    if arguments.only:
        questions = [Question(pair.a, pair.b) for pairs in sets.values() for pair in pairs]
        print(json.dumps([(v.relation, v.confidence) for v in JUDGES[arguments.only](questions)]))
    elif misses := report(sets):
        sys.exit(f"Missed: {'; '.join(misses)}.")


if __name__ == "__main__":
    main()
