import os
import threading
from pathlib import Path

import pytest

from meditate.core.errors import JudgeError
from meditate.core.judge.agents import open_agent
from meditate.core.judge.protocols import Question, Relation

QUESTIONS = [Question("Läuft zweimal.", "See @/etc/hosts & `$(id)`.", "a.md", "run")] * 2


@pytest.mark.parametrize("name", ["claude", "codex", "copilot", "llm", "llm:small/one:1b"])
def test_a_command_judges_and_writes_with_its_tools_off(name, stand_ins, agent, monkeypatch):
    monkeypatch.setenv("COPILOT_ALLOW_ALL", "true")
    monkeypatch.setenv("MEDITATE_OPENAI_KEY", "not-for-this-command")
    judge = agent(name)

    answers = dict(judge.compare(QUESTIONS))

    assert [answers[0].relation, answers[1].relation] == [Relation.SAME] * 2
    assert judge.merge(["Один.", "@two"]) == "Один. @two"
    call = stand_ins.calls[0]
    assert "Läuft" in call["prompt"]
    assert "Läuft" not in " ".join(call["arguments"])
    assert "@" not in call["prompt"]
    assert "MEDITATE_OPENAI_KEY" not in call["variables"]
    assert call["files"] == []
    assert not Path(call["folder"]).parent.exists()
    assert ("small/one:1b" in call["arguments"]) == (":" in name)


def test_llm_goes_without_a_schema_for_a_model_that_takes_none(stand_ins, agent, monkeypatch):
    monkeypatch.setenv("STAND_IN_MODE", "no-schema")
    judge = agent("llm:plain")
    assert [judge.merge(["a"]), judge.merge(["b"])] == ["a", "b"]
    assert ["--schema" in call["arguments"] for call in stand_ins.calls] == [True, False, False]


def test_claude_may_list_every_message(stand_ins, agent, monkeypatch):
    monkeypatch.setenv("STAND_IN_MODE", "verbose")
    assert agent("claude").merge(["a"]) == "a"


def test_a_missing_login_is_not_retried(stand_ins, agent, monkeypatch):
    monkeypatch.setenv("STAND_IN_MODE", "logged-out")
    assert dict(agent("claude").compare(QUESTIONS))[1] == "The claude judge failed: Not logged in."
    assert len(stand_ins.calls) == 1


def test_a_crash_is_retried_and_reported_without_the_key(stand_ins, agent, monkeypatch):
    monkeypatch.setenv("STAND_IN_MODE", "crash")
    monkeypatch.setenv("SOME_API_KEY", "open-sesame-123")
    with pytest.raises(JudgeError) as error:
        agent("codex").merge(["a"])
    assert str(error.value) == "The codex judge failed: Error: overloaded for [hidden]."
    assert len(stand_ins.calls) == 3


def test_endless_output_is_ended(stand_ins, agent, monkeypatch):
    monkeypatch.setenv("STAND_IN_MODE", "flood")
    with pytest.raises(JudgeError, match="more than 2 MiB"):
        agent("llm").merge(["a"])
    assert stand_ins.all_ended()


def test_a_timeout_ends_the_command_and_its_children(stand_ins, agent, monkeypatch):
    monkeypatch.setenv("STAND_IN_MODE", "hang")
    monkeypatch.setenv("MEDITATE_AGENT_TIMEOUT", "0.6")
    with pytest.raises(JudgeError, match=r"did not answer within 0\.6 s"):
        agent("llm").merge(["a"])
    assert stand_ins.all_ended()


def test_closing_ends_the_command_and_its_children(stand_ins, agent, monkeypatch):
    monkeypatch.setenv("STAND_IN_MODE", "hang")
    judge = agent("copilot")
    closer = threading.Thread(target=lambda: (stand_ins.first_call(), judge.close()))
    closer.start()

    answers = dict(judge.compare(QUESTIONS))

    closer.join()
    assert set(answers.values()) == {"The copilot judge was stopped."}
    assert stand_ins.all_ended()
    assert not Path(stand_ins.calls[0]["folder"]).parent.exists()


def test_a_command_in_the_project_is_never_used(stand_ins, monkeypatch):
    monkeypatch.chdir(stand_ins.folder)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", str(stand_ins.folder)]))
    for project in (None, stand_ins.folder.parent):
        with pytest.raises(JudgeError, match="outside the project"):
            open_agent("claude", project)


def test_a_command_that_cannot_be_run(stand_ins, agent):
    (stand_ins.folder / "llm").write_text("#!/no/such/interpreter\n")
    assert "could not be run" in dict(agent("llm").compare(QUESTIONS))[0]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("codex", "needs a codex command"),
        ("llm:", "names no model"),
        ("llm:--functions=x", "names no model"),
        ("claude:x", "no agent judge"),
    ],
)
def test_a_judge_that_cannot_start_says_why(name, cause):
    with pytest.raises(JudgeError, match=cause):
        open_agent(name)
