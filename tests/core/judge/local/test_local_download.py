"""Downloading, against a stand-in for the hub on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from meditate.core.errors import JudgeError
from meditate.core.judge.local import models
from meditate.core.judge.local.comparer import LocalComparer
from meditate.core.judge.protocols import Question

SMALL = models.EMBEDDER_TOKENIZER


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.asked.add(self.path)
        if self.server.status is None:
            return
        self.send_response(self.server.status)
        self.send_header("X-Repo-Commit", SMALL.revision)
        self.send_header("ETag", hashlib.sha256(self.server.body).hexdigest())
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(real_models, tmp_path, monkeypatch):
    """A cache that lacks only the smallest file, and a hub that has it."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.status, server.body, server.asked = 200, SMALL.path.read_bytes(), set()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    for file in set(models.FILES) - {SMALL}:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        with file.path.open("wb") as hollow:
            hollow.truncate(file.size)
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("cut_short", [False, True])
def test_only_what_is_missing_is_fetched_by_its_revision(hub, cut_short):
    if cut_short:
        SMALL.path.write_bytes(hub.body[:100])
    assert not models.is_downloaded()
    seen = []
    models.download(lambda done, total: seen.append((done, total)))
    assert models.is_downloaded() and SMALL.path.read_bytes() == hub.body
    assert {path for path in hub.asked if "/resolve/" in path} == {
        f"/{SMALL.model}/resolve/{SMALL.revision}/{SMALL.name}"
    }
    total = sum(file.size for file in models.FILES)
    assert seen == sorted(seen)
    assert (seen[0], seen[-1]) == ((total - SMALL.size, total), (total, total))


@pytest.mark.parametrize(
    ("trouble", "cause"),
    [
        ({"status": None}, "cannot be reached"),
        ({"status": 403}, "answered with status 403"),
        ({"body": b"a login page"}, "arrived with the wrong size"),
    ],
)
def test_a_failed_download_names_its_cause(hub, trouble, cause):
    vars(hub).update(trouble)
    with pytest.raises(JudgeError, match=rf"^The .* cannot be downloaded: .*{cause}\.$"):
        models.download(lambda done, total: None)
    assert not models.is_downloaded()


def test_offline_mode_is_respected(hub, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(JudgeError, match="HF_HUB_OFFLINE is set"):
        models.download(lambda done, total: None)
    assert not hub.asked


def test_judging_never_downloads(hub):
    with pytest.raises(JudgeError, match="not downloaded"):
        list(LocalComparer().compare([Question("a", "b")]))
    assert not hub.asked


def test_damaged_models_are_a_plain_error(hub):
    SMALL.path.write_bytes(hub.body)
    with pytest.raises(JudgeError, match=r"^The local judge failed: [^\n]+\.$"):
        list(LocalComparer().compare([Question("a", "b")]))
