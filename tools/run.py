"""Run meditate from a checkout, setting up `.venv` first. Needs only Python 3.11 or later.

python3 tools/run.py test [PYTEST ARGUMENTS]
python3 tools/run.py ANY MEDITATE COMMAND
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def install(extra: str) -> None:
    wanted = (ROOT / "pyproject.toml").read_bytes()
    stamp = VENV / f"installed{extra}"
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {VENV}, once.", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(BIN / "python"), "-m", "pip", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "install", "--editable", f".{extra}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip says why above.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what finds out
        sys.exit("meditate needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("[dev]")
        pytest = [str(BIN / "python"), "-m", "pytest", "-q", "-n", "auto", "--maxprocesses", "4"]
        return subprocess.call([*pytest, *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([str(BIN / "meditate"), *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
