"""A chat completions server on loopback, whose replies a test or a benchmark decides."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def data(self):
        return json.loads(self.prompt.rsplit("\n", 1)[1])


@dataclass
class Raw:
    """A whole HTTP response, where a string would be only what the model says."""

    status: int = 200
    body: str = ""
    headers: dict = field(default_factory=dict)


def verdicts(request, decide=lambda a, b: "distinct", merged=""):
    listed = [
        {
            "id": pair["id"],
            "reason": "So they read.",
            "verdict": decide(pair["a"], pair["b"]),
            "confidence": "certain",
            "merged": merged,
        }
        for pair in request.data["pairs"]
    ]
    return json.dumps({"verdicts": listed})


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, respond=verdicts):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.requests = []
        self.stopping = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def hang(self, request):
        self.stopping.wait(60)

    def __exit__(self, *error):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, dict(self.headers), body)
        self.server.requests.append(request)
        reply = self.server.respond(request)
        if reply is None:
            return  # hang up
        if isinstance(reply, str):
            reply = Raw(body=json.dumps({"choices": [{"message": {"content": reply}}]}))
        content = reply.body.encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(content)} | reply.headers).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *message):
        pass
