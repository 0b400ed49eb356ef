import json
import threading
import time
from email.utils import formatdate

import pytest

from meditate.core.errors import JudgeError
from meditate.core.judge.agents import batches
from meditate.core.judge.protocols import Question, Relation, Verdict
from tests.core.judge.agents.model_server import ModelServer, Raw, verdicts

KEY = "open-sesame-123"


def questions(files, each=1):
    return [
        Question(f"a{f}.{n}", f"b{f}.{n}", f"{f}.md") for n in range(each) for f in range(files)
    ]


def judged(judge, asked):
    answers = list(judge.compare(asked))
    assert sorted(index for index, _ in answers) == list(range(len(asked)))
    return [answer for _, answer in sorted(answers)]


def all_verdicts(answers):
    return all(isinstance(answer, Verdict) for answer in answers)


def once(first, server):
    return lambda request: first(request) if len(server.requests) == 1 else verdicts(request)


def test_the_request(server, agent, monkeypatch):
    monkeypatch.setenv("MEDITATE_OPENAI_URL", f"{server.url}/?api-version=1")
    monkeypatch.setenv("MEDITATE_OPENAI_MODEL", "small")
    monkeypatch.setenv("MEDITATE_OPENAI_KEY", KEY + "\n")
    judge = agent()
    assert not server.requests

    assert judged(judge, questions(1)) == [Verdict(Relation.DISTINCT, 0.97, "So they read.")]

    (request,) = server.requests
    assert request.path == "/v1/chat/completions?api-version=1"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.body["model"] == "small"
    schema = request.body["response_format"]["json_schema"]["schema"]
    fields = list(schema["properties"]["verdicts"]["items"]["properties"])
    assert fields.index("reason") < fields.index("verdict")
    assert f"small at {server.url.removesuffix('/v1')}" in judge.disclosure


def test_ten_files_a_request_and_all_at_once(server, agent):
    together = threading.Barrier(4, timeout=20)

    def respond(request):
        together.wait()
        return verdicts(request, lambda a, b: "conflict" if a == "a17.1" else "distinct")

    server.respond = respond
    answers = judged(agent(), questions(35, each=2))
    assert [n for n, one in enumerate(answers) if one.relation is Relation.CONFLICT] == [35 + 17]
    files = [{pair["about"] for pair in request.data["pairs"]} for request in server.requests]
    assert sorted(map(len, files)) == [5, 10, 10, 10]


def test_a_merge_comes_with_its_wording(server, agent):
    decide = {"a0.0": "same", "a1.0": "conflict"}
    server.respond = lambda request: verdicts(request, lambda a, b: decide[a], " Both. ")
    assert [answer.wording for answer in judged(agent(), questions(2))] == ["Both.", ""]


def test_a_request_is_bounded(server, agent):
    long = [Question("a" * 20_000, str(n), "0.md") for n in range(5)]
    answers = judged(agent(), [*questions(1, each=250), *long, Question("a" * 300_000, "b")])
    assert all_verdicts(answers[:-1])
    assert "200,000 characters" in answers[-1]
    for request in server.requests:
        assert len(request.data["pairs"]) <= batches.MAX_PAIRS
        assert len(request.prompt) < batches.MAX_CHARACTERS + 10_000


FAILURES = {
    "HTTP 429": Raw(429, '{"error": {"message": "Slow down"}}'),
    "HTTP 500": Raw(500, "<html>"),
    "HTTP 503": Raw(503, headers={"Retry-After": "soon"}),
    "lost its connection": None,
    "lost its connection:": Raw(body="{", headers={"Content-Length": 99}),
    "empty reply": "",
    "empty reply.": Raw(),
    "an empty reply": Raw(body='{"choices": [{"message": {"content": null}}]}'),
    "cut off": '{"verdicts": [{"id": 1, "reason": "Both',
    "malformed reply: I cannot": "I cannot",
    "malformed reply: <html>": Raw(body="<html>"),
    "malformed reply": '{"verdicts": [{"id": 99, "verdict": "same"}, {"id": 1, "verdict": []}]}',
    "more than 2 MiB": "x" * 2_200_000,
}


@pytest.mark.parametrize("cause", FAILURES)
def test_a_failure_is_retried_and_then_reported(server, agent, cause):
    judge = agent()
    server.respond = once(lambda request: FAILURES[cause], server)
    assert all_verdicts(judged(judge, questions(1)))

    server.requests.clear()
    server.respond = lambda request: FAILURES[cause]
    assert cause in judged(judge, questions(1))[0]
    assert len(server.requests) == 3


def test_a_timeout(server, agent, monkeypatch):
    monkeypatch.setenv("MEDITATE_AGENT_TIMEOUT", "0.2")
    server.respond = server.hang
    assert "did not answer within 0.2 s" in judged(agent(), questions(1))[0]


def test_nothing_listens(agent, monkeypatch):
    with ModelServer() as gone:
        monkeypatch.setenv("MEDITATE_OPENAI_URL", gone.url)
    assert "could not reach http://127.0.0.1" in judged(agent(), questions(1))[0]


def test_a_cut_off_reply_keeps_its_verdicts_and_only_the_rest_is_asked_again(server, agent):
    server.respond = once(lambda request: verdicts(request).partition('"id": 5')[0], server)
    assert all_verdicts(judged(agent(), questions(6)))
    assert [pair["a"] for pair in server.requests[1].data["pairs"]] == ["a4.0", "a5.0"]


def test_one_bad_verdict_costs_one_pair(server, agent):
    server.respond = lambda request: verdicts(request, lambda a, b: "?" if a == "a2.0" else "same")
    answers = judged(agent(), questions(6))
    assert "malformed" in answers.pop(2)
    assert all_verdicts(answers)


def test_a_small_window_gets_smaller_requests(server, agent):
    full = Raw(400, '{"error": {"message": "the request exceeds the available context size"}}')
    server.respond = lambda request: full if len(request.data["pairs"]) > 5 else verdicts(request)
    assert all_verdicts(judged(agent(), questions(1, each=100)))


def test_retry_after_is_honoured(server, agent):
    times = []
    respond = once(lambda request: Raw(429, headers={"Retry-After": "0.4"}), server)
    server.respond = lambda request: times.append(time.monotonic()) or respond(request)
    assert all_verdicts(judged(agent(), questions(1)))
    assert times[1] - times[0] >= 0.4


@pytest.mark.parametrize("wait", ["86400", formatdate(time.time() + 86400, usegmt=True)], ids="nd")
def test_a_long_retry_after_is_reported_instead(server, agent, wait):
    server.respond = lambda request: Raw(429, headers={"Retry-After": wait})
    assert "asked for a wait of" in judged(agent(), questions(1))[0]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "most"), [(Raw(503), 15), ("", 50), (Raw(404), 2), (Raw(401), 2)]
)
def test_a_service_that_is_down_is_left_alone(server, agent, monkeypatch, reply, most):
    monkeypatch.setenv("MEDITATE_AGENT_JOBS", "2")
    server.respond = lambda request: reply
    assert all(isinstance(answer, str) for answer in judged(agent(), questions(1000)))
    assert len(server.requests) <= most


def test_a_redirect_is_not_followed(server, agent):
    with ModelServer() as other:
        server.respond = lambda request: Raw(307, headers={"Location": other.url})
        assert "HTTP 307" in judged(agent(), questions(1))[0]
        assert not other.requests


def test_loopback_goes_through_no_proxy(server, agent, monkeypatch):
    with ModelServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        assert all_verdicts(judged(agent(), questions(1)))
        assert not proxy.requests


def test_fields_that_the_model_refuses_are_dropped(server, agent):
    def respond(request):
        for name in {"temperature", "response_format"} & request.body.keys():
            return Raw(400, json.dumps({"error": {"message": f"Unsupported: '{name}'"}}))
        return verdicts(request)

    server.respond = respond
    judge = agent()
    assert all_verdicts(judged(judge, questions(1)) + judged(judge, questions(1)))
    assert len(server.requests) == 4


def test_closing_does_not_wait_for_the_server(server, agent):
    judge = agent()
    server.respond = lambda request: judge.close() or server.hang(request)
    assert set(judged(judge, questions(30))) == {"The openai judge was stopped."}
    with pytest.raises(JudgeError, match="was stopped"):
        judge.merge(["a"])


@pytest.mark.parametrize("status", [200, 400, 401, 500])
@pytest.mark.parametrize("in_url", [False, True])
def test_no_key_is_repeated(server, agent, monkeypatch, status, in_url):
    if in_url:
        monkeypatch.setenv("MEDITATE_OPENAI_URL", server.url.replace("//", f"//me:{KEY}@"))
    else:
        monkeypatch.setenv("MEDITATE_OPENAI_KEY", KEY)

    def echo(request):
        said = f"{KEY} {request.headers['Authorization']}"
        if status == 200:
            return verdicts(request, lambda a, b: "same", said).replace("So they read.", said)
        return Raw(status, said)

    server.respond = echo
    judge = agent()
    shown = f"{judged(judge, questions(1))} {judge.disclosure} {judge.version}"
    assert KEY not in shown
    assert server.requests[0].headers["Authorization"].split()[1] not in shown


def test_the_version_follows_the_model_but_not_the_key(server, agent, monkeypatch):
    first = agent().version
    monkeypatch.setenv("MEDITATE_OPENAI_KEY", KEY)
    assert agent().version == first
    monkeypatch.setenv("MEDITATE_OPENAI_MODEL", "other")
    assert agent().version != first


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("MEDITATE_OPENAI_URL", ""),
        ("MEDITATE_OPENAI_URL", KEY),
        ("MEDITATE_OPENAI_URL", "localhost:8080/v1"),
        ("MEDITATE_OPENAI_URL", f"http://127.0.0.1:{KEY}/v1"),
        ("MEDITATE_OPENAI_URL", "http://[::1/v1"),
        ("MEDITATE_OPENAI_KEY", f"{KEY}\nX: y"),
        ("MEDITATE_AGENT_JOBS", "0"),
        ("MEDITATE_AGENT_TIMEOUT", "nan"),
    ],
)
def test_a_bad_setting_is_named_and_not_repeated(server, agent, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(JudgeError, match=variable) as error:
        agent()
    assert KEY not in str(error.value)
