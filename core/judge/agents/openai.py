"""Any server that speaks OpenAI's chat completions."""

from __future__ import annotations

import base64
import json
import os
import re
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from meditate.core.errors import JudgeError
from meditate.core.judge.agents.channel import (
    MAX_REPLY_BYTES,
    TOO_LONG,
    Blame,
    Failure,
    Schema,
    oversized,
    stopped,
    timed_out,
)

if TYPE_CHECKING:
    import httpx

_LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1")
# Fields that some models refuse, and the words with which their servers say so.
_OPTIONAL = {"temperature": "temperature", "response_format": "response_format|json_schema"}


class Response(NamedTuple):
    status: int
    body: str
    retry_after: str


class OpenAIChannel:
    name = "openai"
    jobs = 10

    def __init__(self) -> None:
        url = _read_url()
        key = os.environ.get("MEDITATE_OPENAI_KEY", "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise JudgeError("MEDITATE_OPENAI_KEY holds a space or a character that is not ASCII.")
        self._model = os.environ.get("MEDITATE_OPENAI_MODEL", "").strip()
        base = url.path.rstrip("/").removesuffix("/chat/completions")
        self._url = url._replace(path=f"{base}/chat/completions", fragment="").geturl()
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._local = bool(_LOOPBACK.fullmatch(url.hostname or ""))
        self._refused: set[str] = set()
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()
        self._closed: Future[Response] = Future()

        self._host = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"
        self.destination = f"{self._model} at {self._host}" if self._model else self._host
        self.model = f"{self._host}{base} {self._model}"
        self.secrets = (key, *_secrets_in(url))

    def ask(self, prompt: str, schema: Schema, timeout: float) -> str:
        shape = {"name": "answer", "strict": True, "schema": schema}
        request: dict[str, Any] = {
            **({"model": self._model} if self._model else {}),
            "messages": [{"role": "user", "content": prompt}],
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": shape},
        }
        while True:
            request = {name: value for name, value in request.items() if name not in self._refused}
            response = self._post_in_background(request, timeout)
            refused = _refused_fields(response) & request.keys()
            if not refused:
                break
            self._refused |= refused
        if response.status != 200:
            raise self._failure(response)
        return _content(response.body)

    def close(self) -> None:
        with self._lock:
            if not self._closed.done():
                self._closed.set_exception(stopped())
            if self._client:
                self._client.close()

    def _post_in_background(self, request: dict[str, Any], timeout: float) -> Response:
        """A blocked read cannot be interrupted, so a daemon thread does it and may be left."""
        result: Future[Response] = Future()

        def post() -> None:
            try:
                result.set_result(self._post(request, timeout))
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=post, name="agent request", daemon=True).start()
        wait([result, self._closed], timeout, FIRST_COMPLETED)
        if self._closed.done():
            raise stopped()
        if not result.done():
            raise timed_out(timeout)
        return result.result()

    def _post(self, request: dict[str, Any], timeout: float) -> Response:
        import httpx

        deadline = time.monotonic() + timeout
        limits = httpx.Timeout(timeout, connect=min(timeout, 10))
        body = bytearray()
        try:
            with self._connect().stream("POST", self._url, json=request, timeout=limits) as reply:
                for chunk in reply.iter_bytes():
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise oversized()
                    if time.monotonic() > deadline:
                        raise timed_out(timeout)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise Failure(f"could not reach {self._host}", Blame.SERVICE, str(error)) from None
        except httpx.TimeoutException:
            raise timed_out(timeout) from None
        except httpx.HTTPError as error:
            raise Failure("lost its connection", Blame.SERVICE, str(error)) from None
        except (httpx.InvalidURL, ImportError, OSError, ValueError) as error:
            what = "cannot use its URL, proxy or certificates"
            raise Failure(what, Blame.SETUP, str(error)) from None
        text = body.decode("utf-8-sig", "replace")
        return Response(reply.status_code, text, reply.headers.get("Retry-After", ""))

    def _connect(self) -> httpx.Client:
        import httpx

        with self._lock:
            if self._closed.done():
                raise stopped()
            if self._client is None:
                # What is meant for this machine must not leave it through a proxy.
                self._client = httpx.Client(headers=self._headers, trust_env=not self._local)
            return self._client

    def _failure(self, response: Response) -> Failure:
        what, said = f"got HTTP {response.status} from {self._host}", _error_text(response.body)
        if response.status in (401, 403):
            # Not quoted: servers repeat parts of the key here.
            return Failure(f"{what}, so check MEDITATE_OPENAI_KEY", Blame.SETUP)
        if response.status in (408, 409, 429) or response.status >= 500:
            return Failure(what, Blame.SERVICE, said, _seconds(response.retry_after))
        if response.status == 413 or (response.status in (400, 422) and TOO_LONG.search(said)):
            return Failure(what, Blame.LENGTH, said)
        if response.status == 204 or (response.status == 400 and "filter" in said):
            return Failure(what, Blame.REPLY, said)
        advice = "so check MEDITATE_OPENAI_URL (it ends in /v1) and MEDITATE_OPENAI_MODEL"
        return Failure(f"{what}, {advice}", Blame.SETUP, said)


def _read_url() -> SplitResult:
    text = os.environ.get("MEDITATE_OPENAI_URL", "").strip()
    example = "such as http://localhost:8080/v1"
    if not text:
        raise JudgeError(f"The openai judge needs MEDITATE_OPENAI_URL, {example}.")
    try:
        url = urlsplit(text)
        usable = url.scheme in ("http", "https") and url.hostname and url.port != 0
    except ValueError:
        usable = False
    if not usable or " " in text or not text.isprintable():
        # The value is not repeated: it may hold a password, or be the key by mistake.
        raise JudgeError(f"MEDITATE_OPENAI_URL is not an http or https address {example}.")
    return url


def _secrets_in(url: SplitResult) -> list[str]:
    secrets = [value for name, value in parse_qsl(url.query) if "version" not in name]
    if url.username or url.password:
        user, password = unquote(url.username or ""), unquote(url.password or "")
        secrets += [password or user, base64.b64encode(f"{user}:{password}".encode()).decode()]
    return secrets


def _refused_fields(response: Response) -> set[str]:
    if response.status not in (400, 422):
        return set()
    said = _error_text(response.body)
    return {field for field, words in _OPTIONAL.items() if re.search(words, said)}


def _content(body: str) -> str:
    if not body.strip():
        return ""
    try:
        content = json.loads(body)["choices"][0]["message"]["content"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Failure("sent a malformed reply", Blame.REPLY, _error_text(body)) from None
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def _error_text(body: str) -> str:
    try:
        said = json.loads(body)
    except (ValueError, RecursionError):
        return body
    for field in ("error", "message"):
        said = said.get(field, said) if isinstance(said, dict) else said
    return str(said)


def _seconds(retry_after: str) -> float:
    """The header is a number of seconds or a date."""
    if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
