"""The four commands. Each reads its prompt on stdin, so no stored text is ever an argument."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path

from meditate.core.errors import JudgeError
from meditate.core.judge.agents.channel import TOO_LONG, Blame, Failure, Schema
from meditate.core.judge.agents.runner import Finished, Runner, read_output
from meditate.core.programs import child_environment, find_program

_MODEL_NAME = re.compile(r"\w[\w.:/@+ -]*")
_NEEDS_THE_USER = re.compile(
    r"(unknown|unexpected|unrecognized|no such) (option|argument|model)|not logged in|/login"
    r"|no authentication|unauthorized|no key found|(invalid|incorrect) api key",
    re.IGNORECASE,
)
_WITHHELD = ("MEDITATE_OPENAI_KEY", "MEDITATE_OPENAI_URL", "COPILOT_ALLOW_ALL", "OLDPWD")


class Command:
    name: str
    model_variable = ""

    def __init__(self, runner: Runner, chosen_model: str) -> None:
        self._runner = runner
        self._chosen_model = chosen_model
        self.model = chosen_model or os.environ.get(self.model_variable, "")
        self.destination = f"{self.model or 'the default model'} through your {self.name} command"
        self.jobs = 4
        self.secrets: tuple[str, ...] = ()

    def arguments(self, schema_file: Path) -> list[str]:
        raise NotImplementedError

    def reply(self, finished: Finished, scratch: Path) -> str:
        self._check(finished.status != 0, finished.stderr.strip() or finished.stdout)
        return finished.stdout

    def ask(self, prompt: str, schema: Schema, timeout: float) -> str:
        try:
            with self._runner.scratch() as scratch:
                schema_file = scratch / "schema.json"
                schema_file.write_text(json.dumps(schema), encoding="utf-8")
                finished = self._runner.run(self.arguments(schema_file), prompt, scratch, timeout)
                return self.reply(finished, scratch)
        except OSError as error:
            raise Failure("could not be run", Blame.SETUP, error.strerror or "") from None

    def close(self) -> None:
        self._runner.close()

    def _check(self, failed: bool, output: str) -> None:
        if not failed:
            return
        # The cause comes last, after banners and an echo of the prompt, but before any usage.
        lines = [line for line in output.split("\n") if line.strip()]
        errors = [line for line in lines if re.match(r"\W*error\b", line, re.IGNORECASE)]
        said = (errors or lines or [""])[-1]
        if _NEEDS_THE_USER.search(said):
            raise Failure("failed", Blame.SETUP, said)
        raise Failure("failed", Blame.LENGTH if TOO_LONG.search(said) else Blame.SERVICE, said)


class Claude(Command):
    name = "claude"
    model_variable = "ANTHROPIC_MODEL"

    def arguments(self, schema_file: Path) -> list[str]:
        return [
            *("-p", "Do the task that is given on standard input."),
            *("--output-format", "json", "--json-schema", schema_file.read_text(encoding="utf-8")),
            *("--tools", "", "--disallowedTools", "mcp__*"),
            *("--safe-mode", "--no-session-persistence"),
        ]

    def reply(self, finished: Finished, scratch: Path) -> str:
        try:
            result = json.loads(finished.stdout)
        except (ValueError, RecursionError):
            result = None
        if isinstance(result, list) and result:
            result = result[-1]  # with the verbose setting, every message is listed
        if not isinstance(result, dict):
            return super().reply(finished, scratch)
        text = str(result.get("result") or result.get("subtype") or "")
        self._check(bool(finished.status or result.get("is_error")), text)
        structured = result.get("structured_output")
        return json.dumps(structured) if structured else str(result.get("result") or "")


class Codex(Command):
    name = "codex"
    # It has no one switch for all tools. Unlike flags, settings that it does not know are ignored.
    _SETTINGS = (
        "features.shell_tool=false",
        "features.unified_exec=false",
        "features.multi_agent=false",
        "features.apps=false",
        "features.plugins=false",
        "features.memories=false",
        "tools.view_image=false",
        "web_search=disabled",
        "project_doc_max_bytes=0",
    )

    def arguments(self, schema_file: Path) -> list[str]:
        return [
            *("exec", "--sandbox", "read-only", "--skip-git-repo-check", "--ephemeral"),
            "--ignore-user-config",  # the only way to leave out the user's MCP servers
            *(word for setting in self._SETTINGS for word in ("-c", setting)),
            *("--output-schema", str(schema_file), "-o", str(schema_file.with_name("reply")), "-"),
        ]

    def reply(self, finished: Finished, scratch: Path) -> str:
        super().reply(finished, scratch)
        return read_output(scratch / "reply")


class Copilot(Command):
    name = "copilot"
    model_variable = "COPILOT_MODEL"

    def arguments(self, schema_file: Path) -> list[str]:
        return [
            *("-s", "--no-ask-user", "--no-custom-instructions", "--disable-builtin-mcps"),
            "--available-tools=none",  # no tool has this name; an empty list would allow all
            "--deny-tool=shell,write,read,url,memory",
        ]


class Llm(Command):
    name = "llm"
    model_variable = "LLM_MODEL"
    _takes_schema = True

    def arguments(self, schema_file: Path) -> list[str]:
        model = ["-m", self._chosen_model] if self._chosen_model else []
        schema = ["--schema", str(schema_file)] if self._takes_schema else []
        return ["prompt", *model, *schema, "--no-stream", "--no-log"]

    def ask(self, prompt: str, schema: Schema, timeout: float) -> str:
        try:
            return super().ask(prompt, schema, timeout)
        except Failure as failure:
            if "does not support schemas" not in failure.quote:
                raise
        self._takes_schema = False
        return super().ask(prompt, schema, timeout)


_COMMANDS = {command.name: command for command in (Claude, Codex, Copilot, Llm)}


def open_command(judge: str, project: Path) -> Command:
    name, colon, model = judge.partition(":")
    if colon and not _MODEL_NAME.fullmatch(model):
        raise JudgeError(f"{judge!r} names no model: write llm:MODEL, as `llm models` lists it.")
    program = find_program(name, project)
    if program is None:
        raise JudgeError(f"The {name} judge needs a {name} command on PATH, outside the project.")
    environment = child_environment(project) | {"NO_COLOR": "1", "PYTHONUTF8": "1"}
    for variable in _WITHHELD:
        environment.pop(variable, None)
    return _COMMANDS[name](Runner(program, environment), model)
