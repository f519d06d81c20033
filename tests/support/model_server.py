"""A model server on loopback that answers from a script, or from a function of the request."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic


@dataclass
class Request:
    path: str
    headers: Message
    body: dict
    time: float

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def question(self):
        return self.body["messages"][-1]["content"]

    @property
    def schema(self):
        return self.body["response_format"]["json_schema"]["schema"]


@dataclass
class Reply:
    body: object = b""
    """Bytes as they are, or anything else as JSON."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    """Seconds before anything is sent."""
    drip: float = 0
    """Seconds between bytes, from `drip_from`: "head" or "body"."""
    drip_from: str = "body"
    cut: int | None = None
    """Hang up after this many bytes of the whole reply; negative counts from the end."""


def answer(content, finish_reason="stop", **options):
    """A chat completion whose message is this text, or this value as JSON."""
    text = content if content is None or isinstance(content, str) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return Reply({"choices": [choice]}, **options)


class ModelServer:
    """Use in `with`. Each step is a `Reply`, content for `answer`, or a function from a `Request`
    to either. The last step repeats."""

    def __init__(self, *script):
        self.requests = []
        self._script = script
        self._lock = threading.Lock()
        self._closing = threading.Event()
        serve = self._serve

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                serve(self)

            do_GET = do_POST

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.daemon_threads = False
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _serve(self, handler):
        content = handler.rfile.read(int(handler.headers.get("Content-Length", 0)))
        request = Request(handler.path, handler.headers, json.loads(content or "{}"), monotonic())
        with self._lock:
            step = self._script[min(len(self.requests), len(self._script) - 1)]
            self.requests.append(request)
        step = step(request) if callable(step) else step
        with suppress(OSError):  # The client may have given up.
            self._send(step if isinstance(step, Reply) else answer(step), handler.wfile)

    def _send(self, reply, stream):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(body), **reply.headers}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        head = f"HTTP/1.0 {reply.status} Scripted\r\n{lines}\r\n".encode()
        whole = (head + body)[: reply.cut]
        at_once = {"head": 0, "body": len(head)}[reply.drip_from] if reply.drip else len(whole)
        self._closing.wait(reply.delay)
        stream.write(whole[:at_once])
        for index in range(at_once, len(whole)):
            if self._closing.wait(reply.drip):
                return
            stream.write(whole[index : index + 1])
