"""Time the real reviewer through a pseudo-terminal: first paint, keys and quitting.

Run `python -m tools.bench.reviewer` from the checkout, on Linux or macOS. It exits 1 if a target
is missed. The rows about `local` are left out unless its models are downloaded.
"""

from __future__ import annotations

import fcntl
import json
import os
import pty
import random
import re
import select
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from meditate.core.judge.local import models

FINDINGS = 10_000
PER_FILE = 10
KEYS = 300
PAINTS = 15
SIZE = (40, 140)
CLAIMS = Path(__file__).parents[1] / "data" / "claims" / "python.jsonl"
MEDITATE = [sys.executable, "-c", "from meditate.tui.cli import main; main()"]
EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("meditate")
Empty().run()
"""
TICKET = re.compile(rb"T\d{5}")
"""Ends each generated entry, so it reaches the screen only when that finding is shown."""


class Terminal:
    def __init__(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", *SIZE, 0, 0))
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
        )
        os.close(theirs)

    def read(self, seconds: float) -> bytes:
        """What comes within that time, as soon as anything does."""
        with suppress(OSError):
            if select.select([self._ours], [], [], seconds)[0]:
                return os.read(self._ours, 1 << 20)
        return b""

    def wait_for(self, pattern: bytes, unlike: set[bytes] | None = None) -> set[bytes]:
        seen, deadline = b"", time.monotonic() + 900
        while not (found := set(re.findall(pattern, seen)) - (unlike or set())):
            if time.monotonic() > deadline or self.process.poll() is not None:
                raise SystemExit(f"The screen never showed {pattern!r}: {seen[-2000:]!r}")
            seen = seen[-4096:] + self.read(1)
        return found

    def drain(self, seconds: float) -> bytes:
        seen, deadline = b"", time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            seen += self.read(left)
        return seen

    def press(self, keys: str) -> None:
        os.write(self._ours, keys.encode())

    def quit(self, keys: str = "q") -> float:
        start = time.perf_counter()
        self.press(keys)
        while self.process.poll() is None and time.perf_counter() - start < 60:
            self.read(0.005)
        return time.perf_counter() - start

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._ours)


@contextmanager
def running(command: Sequence[str], **variables: str) -> Iterator[Terminal]:
    """With empty folders for the verdicts and the unwritten decisions."""
    with tempfile.TemporaryDirectory() as home:
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MEDITATE_")}
        environment |= {f"MEDITATE_{name}": f"{home}/{name}" for name in ("STATE_DIR", "CACHE_DIR")}
        environment |= {"MEDITATE_CONFIG": f"{home}/config.toml", "TERM": "xterm-256color"}
        terminal = Terminal(command, environment | {"COLORTERM": "truecolor"} | variables)
        try:
            yield terminal
        finally:
            terminal.close()


def write_shadow(root: Path) -> None:
    """10,000 repeated entries for the rules to find, and real claims to keep a model busy."""
    groups = [json.loads(line)["claims"] for line in CLAIMS.read_text("utf-8").splitlines()]
    words = sorted({w for g in groups for claim in g for w in re.findall(r"\b[a-z]{4,}\b", claim)})
    chance = random.Random(0)
    (root / ".shadow").mkdir(parents=True)

    def write(name: str, sections: Sequence[Sequence[str]]) -> None:
        text = f"# Shadow: {name}\n"
        for number, claims in enumerate(sections):
            text += f"\n## `step_{number}`\n\n"
            text += "".join(f"- {c}\n  _(verified, source: exploration)_\n" for c in claims)
        (root / ".shadow" / f"{name}.md").write_text(text, "utf-8")

    def claim(ticket: int) -> str:
        a, b, c = (" ".join(chance.sample(words, 4)) for _ in range(3))
        return f"It is the {a} of the {b} when it has {c} in T{ticket:05}."

    for first in range(0, FINDINGS, PER_FILE):
        write(f"module{first:05}.py", [[claim(first + n)] * 2 for n in range(PER_FILE)])
    for number, claims in enumerate(groups):
        write(f"real{number}.py", [[" ".join(text.split()) for text in claims]])


def first_paint(command: Sequence[str]) -> float:
    with running(command) as terminal:
        terminal.wait_for(rb"meditate")
        return time.perf_counter() - terminal.started


def key_times(terminal: Terminal) -> list[float]:
    """From writing a key until the text of the finding that it leads to has been read back."""
    chance, times = random.Random(0), []
    terminal.press("gn")
    shown = set(TICKET.findall(terminal.drain(2)))
    for key in chance.choices("aaaarsnn]", k=KEYS):
        start = time.perf_counter()
        terminal.press(key)
        shown = terminal.wait_for(TICKET.pattern, unlike=shown)
        times.append(time.perf_counter() - start)
        shown |= set(TICKET.findall(terminal.drain(chance.uniform(0.1, 0.2))))
    return times


def quit_mid_download(review: Sequence[str], folder: Path) -> float:
    """The hub is a socket on loopback that accepts the request and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        address = f"http://127.0.0.1:{hub.getsockname()[1]}"
        variables = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(folder), "HF_HUB_OFFLINE": "0"}
        with running([*review, "local"], NO_PROXY="127.0.0.1", **variables) as terminal:
            terminal.wait_for(rb"downloading")
            deadline = time.monotonic() + 120
            while not select.select([hub], [], [], 0)[0]:
                terminal.read(0.05)
                if time.monotonic() > deadline:
                    raise SystemExit("The download never began.")
            return terminal.quit()


def measure(folder: Path) -> Iterator[tuple[str, float, float, str]]:
    """Each row's name, figure, target and detail."""

    def keys(name: str, times: list[float], target: float) -> tuple[str, float, float, str]:
        detail = f"median {statistics.median(times) * 1000:.0f}, worst {max(times) * 1000:.0f}"
        return name, statistics.quantiles(times, n=20)[-1] * 1000, target, detail

    write_shadow(folder / "project")
    review = [*MEDITATE, "review", str(folder / "project"), "--judge"]
    commands = [sys.executable, "-c", EMPTY_APP], [*review, "rules"]
    # Both run from bytecode, as installed programs do; the first round writes it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    paints = [[first_paint(command) for command in commands] for _ in range(PAINTS + 1)][1:]
    empty, ours = map(statistics.median, zip(*paints, strict=True))
    yield "first paint, times an empty app's", ours / empty, 2, f"{ours:.2f} s and {empty:.2f} s"

    with running([*review, "rules"]) as terminal:
        terminal.wait_for(rb"judge: rules")
        yield keys("key to screen, 95th percentile, ms", key_times(terminal), 50)
    with running([*review, "rules"]) as terminal:
        terminal.wait_for(TICKET.pattern)
        yield "quit mid-scan, s", terminal.quit(), 1, ""
    yield "quit mid-download, s", quit_mid_download(review, folder / "hub"), 1, ""

    if models.is_downloaded():
        with running([*review, "local"]) as terminal:
            terminal.wait_for(rb"judging")
            times = key_times(terminal)
            terminal.wait_for(rb"judging")  # still at it, so every key was pressed meanwhile
            yield keys("the same while local judges, ms", times, 100)
            yield "quit while local judges, s", terminal.quit("qq"), 1, "keeping the decisions"


def main() -> int:
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        for name, figure, target, detail in measure(Path(folder)):
            verdict = "ok" if figure <= target else "MISSED"
            print(f"{name:<36}{figure:>7.2f}  target {target:<4}{verdict:<7}{detail}", flush=True)
            missed += figure > target
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
