"""Time and memory of scanning and writing, through the installed command.

    python -m tools.bench.engine [--shadow PROJECT --checker shadow-viewer.py] [--only NAME]

With a real shadow and ShadowFrog's checker, the two are timed in turns.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from meditate.core import api
from meditate.core.judge.judge import Judge
from meditate.core.judge.protocols import DISTINCT, Question, Verdict

MEDITATE = shutil.which("meditate", path=str(Path(sys.executable).parent)) or "meditate"
SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
METADATA = "  _(verified, source: exploration)_"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: str | Path, cwd: Path | None = None) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def claims(seed: int) -> Iterator[str]:
    """Sentences of about 18 words, from a vocabulary in which few words are common."""
    chance = random.Random(seed)
    vocabulary = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(20_000)]
    while True:
        words = [vocabulary[int(len(vocabulary) * chance.random() ** 4)] for _ in range(14)]
        words[3:3] = ["when", "the", f"`{words[0]}_{words[1]}`", str(chance.randrange(500))]
        yield f"{' '.join(words).capitalize()}."


def write_shadow(root: Path, files: int, symbols: int, entries: int, copies: int) -> Path:
    """The first `copies` symbols of each file repeat an entry, in place of their last."""
    texts = claims(files)
    for number in range(files):
        lines = [f"# Shadow: src/{number // 50}/{number}.py"]
        for symbol in range(symbols):
            own = [next(texts) for _ in range(entries)]
            own[-1] = own[0] if symbol < copies else own[-1]
            lines += ["", f"## `f{symbol}`", "", *(f"- {text}\n{METADATA}" for text in own)]
        path = root / ".shadow" / "src" / str(number // 50) / f"{number}.py.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return root


def beside_the_checker(shadow: Path, checker: Path) -> None:
    commands = {
        "checker": (sys.executable, checker.resolve(), "--check-invariants"),
        "rules": (MEDITATE, "scan", "--judge", "rules"),
        "local, cached": (MEDITATE, "scan", "--judge", "local"),
    }
    rounds = [[measure(*command, cwd=shadow) for command in commands.values()] for _ in range(16)]
    medians = [
        statistics.median(c.seconds for c in costs) for costs in zip(*rounds[1:], strict=True)
    ]
    for name, seconds in zip(commands, medians, strict=True):
        print(f"{name}: {seconds:.3f} s, {seconds / medians[0]:.2f}× the checker (median of 15)")


def growth(folder: Path) -> None:
    small, large = (write_shadow(folder / str(n), n // 20, 5, 4, 1) for n in (10_000, 100_000))
    costs = [
        min(measure(MEDITATE, "scan", root, "--judge", "rules") for _ in range(2))
        for root in (small, large)
    ]
    for count, cost in zip(("10,000", "100,000"), costs, strict=True):
        print(f"rules on {count} discoveries: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")
    print(f"ten times the discoveries: {costs[1].seconds / costs[0].seconds:.1f}× the time")


class Counting:
    """A comparer that only counts what it is asked."""

    version = "counting"
    asked = 0

    def accepts(self, text: str) -> bool:
        return True

    def compare(self, questions: Sequence[Question]) -> Iterator[tuple[int, Verdict]]:
        self.asked += len(questions)
        return ((index, DISTINCT) for index in range(len(questions)))

    def close(self) -> None:
        pass


def pairs(folder: Path) -> None:
    for count in (250, 500, 1000, 2000):
        comparer = Counting()
        comparer.version += str(count)
        scope = api.open_scope(write_shadow(folder / f"one-{count}", 1, 1, count, 0))
        api.scan(scope, Judge("counting", comparer=comparer)).findings()
        print(f"{count:,} entries under one symbol: {comparer.asked:,} pairs for the model")


def writing(folder: Path) -> None:
    for files in (1, 100, 1000):
        root = write_shadow(folder / f"write-{files}", files, 1000 // files, 4, 1000)
        scan = [MEDITATE, "scan", str(root), "--judge", "rules", "--format", "jsonl"]
        lines = subprocess.run(scan, capture_output=True).stdout
        assert sum(json.loads(line)["safe"] for line in lines.splitlines()) == 1000
        (folder / "lines").write_bytes(lines)
        cost = measure(MEDITATE, "apply", root, "--findings", folder / "lines")
        assert not subprocess.run(scan, capture_output=True).stdout
        print(f"writing 1,000 decisions in {files:,} files: {cost.seconds:.2f} s")


def main() -> None:
    parts = {"growth": growth, "pairs": pairs, "writing": writing}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shadow", type=Path)
    parser.add_argument("--checker", type=Path)
    parser.add_argument("--only", choices=["checker", *parts])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MEDITATE_CACHE_DIR"] = folder
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed wheel has its bytecode
        if options.shadow and options.checker:
            beside_the_checker(options.shadow, options.checker)
        for name, part in parts.items():
            if options.only in (None, name):
                part(Path(folder))


if __name__ == "__main__":
    main()
