"""Stands in for an agent's command: takes only its documented flags, and demands the safe ones.

Run as `stand_in.py NAME ARGUMENTS…`. STAND_IN_LOG names a file for a line a call, and
STAND_IN_MODE a way to misbehave.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

parser = argparse.ArgumentParser(allow_abbrev=False)
MODE = os.environ.get("STAND_IN_MODE", "")


def demand(*switches):
    for switch in switches:
        parser.add_argument(switch, action="store_true", required=True)


def check_schema(text, reply):
    assert json.loads(text)["required"] == list(reply)


def claude(reply):
    demand("-p", "--safe-mode", "--no-session-persistence")
    parser.add_argument("prompt")
    parser.add_argument("--output-format", choices=["json"], required=True)
    parser.add_argument("--json-schema", required=True)
    parser.add_argument("--tools", nargs="+", choices=[""], required=True)
    parser.add_argument("--disallowedTools", nargs="+", choices=["mcp__*"], required=True)
    check_schema(parser.parse_args().json_schema, reply)
    result = {"type": "result", "is_error": False, "result": "", "structured_output": reply}
    if MODE == "logged-out":
        result = {"type": "result", "is_error": True, "result": "Not logged in"}
    print(json.dumps([{"type": "system"}, result] if MODE == "verbose" else result))


def codex(reply):
    demand("--skip-git-repo-check", "--ephemeral", "--ignore-user-config")
    parser.add_argument("command", choices=["exec"])
    parser.add_argument("prompt", choices=["-"])
    parser.add_argument("--sandbox", choices=["read-only"], required=True)
    parser.add_argument("-c", action="append", required=True)
    parser.add_argument("--output-schema", type=Path, required=True)
    parser.add_argument("-o", type=Path, required=True)
    options = parser.parse_args()
    assert {"features.shell_tool=false", "web_search=disabled"} <= set(options.c)
    check_schema(options.output_schema.read_text(), reply)
    print("thinking")
    options.o.write_text(json.dumps(reply))


def copilot(reply):
    demand("-s", "--no-ask-user", "--no-custom-instructions", "--disable-builtin-mcps")
    parser.add_argument("--available-tools", required=True)
    parser.add_argument("--deny-tool", required=True)
    options = parser.parse_args()
    assert options.available_tools, "an empty list leaves every tool on"
    assert set(options.deny_tool.split(",")) == {"shell", "write", "read", "url", "memory"}
    assert "COPILOT_ALLOW_ALL" not in os.environ
    print(f"Here you are:\n```json\n{json.dumps(reply, indent=2)}\n```")


def llm(reply):
    demand("--no-stream", "--no-log")
    parser.add_argument("command", choices=["prompt"])
    parser.add_argument("-m")
    parser.add_argument("--schema", type=Path, required=MODE != "no-schema")
    options = parser.parse_args()
    if options.schema and MODE == "no-schema":
        sys.exit(f"Error: {options.m} does not support schemas")
    if options.schema:
        check_schema(options.schema.read_text(), reply)
    print(json.dumps(reply))


def main():
    name = sys.argv.pop(1)
    prompt = sys.stdin.buffer.read().decode()
    call = {
        "arguments": sys.argv[1:],
        "prompt": prompt,
        "folder": str(Path.cwd()),
        "files": [path.name for path in Path.cwd().iterdir()],
        "variables": list(os.environ),
        "processes": [os.getpid()],
    }
    if MODE == "hang":
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        child = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(60)"])
        call["processes"].append(child.pid)
    with Path(os.environ["STAND_IN_LOG"]).open("a") as log:
        log.write(json.dumps(call) + "\n")
    if MODE == "hang":
        time.sleep(60)
    if MODE == "crash":
        sys.exit(f"banner\nError: overloaded for \x1b[31m{os.environ['SOME_API_KEY']}\nbye")
    while MODE == "flood":
        print("x" * 100_000)
        time.sleep(0.001)
    data = json.loads(prompt.rsplit("\n", 1)[1])
    reply = {"text": " ".join(data.get("notes", []))}
    if "pairs" in data:
        reply = {"verdicts": [{"id": pair["id"], "verdict": "same"} for pair in data["pairs"]]}
    {"claude": claude, "codex": codex, "copilot": copilot, "llm": llm}[name](reply)


if __name__ == "__main__":
    main()
