"""Time `meditate scan --judge openai` against a server that takes a second a request.

Run `python -m tools.bench.agents` from the checkout. It exits 1 if a target is missed.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.core.judge.agents.model_server import ModelServer, Request, verdicts

FILES = 100
TARGET_SECONDS = 5.0
CLAIMS = Path(__file__).parents[1] / "data" / "claims"


class Run(NamedTuple):
    seconds: float
    requests: int
    pairs: int


def write_shadow(root: Path) -> int:
    """One group of the training claims a file. Returns the number of entries."""
    groups = [
        json.loads(line)["claims"]
        for path in sorted(CLAIMS.glob("*.jsonl"))
        for line in path.read_text(encoding="utf-8").split("\n")
        if line
    ]
    chosen = random.Random(0).sample(groups, FILES)
    (root / ".shadow").mkdir(parents=True)
    for number, claims in enumerate(chosen):
        entries = "".join(
            f"- {' '.join(claim.split())}\n  _(verified, source: exploration)_\n"
            for claim in claims
        )
        text = f"# Shadow: module{number}.py\n\n## `run`\n\n{entries}"
        (root / ".shadow" / f"module{number}.py.md").write_text(text, encoding="utf-8")
    return sum(map(len, chosen))


def slowly(request: Request) -> str:
    time.sleep(1)
    if "pairs" in request.data:
        return verdicts(request)
    return json.dumps({"text": " ".join(request.data["notes"])})


def scan(folder: Path, server: ModelServer) -> Run:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MEDITATE_")} | {
        "MEDITATE_OPENAI_URL": server.url,
        "MEDITATE_CACHE_DIR": str(folder / "cache"),
        "MEDITATE_CONFIG": str(folder / "config.toml"),
    }
    command = [sys.executable, "-c", "from meditate.tui.cli import main; main()", "scan"]
    server.requests.clear()
    start = time.perf_counter()
    done = subprocess.run(
        [*command, str(folder / "project"), "--judge", "openai"],
        env=environment,
        capture_output=True,
    )
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode(errors="replace"))
    pairs = sum(len(request.data.get("pairs", ())) for request in server.requests)
    return Run(seconds, len(server.requests), pairs)


def main() -> int:
    with tempfile.TemporaryDirectory() as name, ModelServer(slowly) as server:
        entries = write_shadow(Path(name, "project"))
        first, again = scan(Path(name), server), scan(Path(name), server)
    print(f"{FILES} files, {entries} entries")
    rows = [
        ("scan", first, f"at most {TARGET_SECONDS:g} s", first.seconds <= TARGET_SECONDS),
        ("rescan", again, "no request", first.requests > 0 and again.requests == 0),
    ]
    for label, run, target, met in rows:
        print(
            f"{label:<7}{run.seconds:5.2f} s, {run.requests} requests, {run.pairs} pairs; "
            f"{target}: {'met' if met else 'MISSED'}"
        )
    return 0 if all(met for *_, met in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
