"""The daemon, in a process of its own, and a small client."""

import json
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from support.processes import COMMAND


class Daemon(NamedTuple):
    url: str
    tokens: dict
    process: subprocess.Popen | None = None

    def connect(self):
        return closing(HTTPConnection(self.url.removeprefix("http://"), timeout=60))

    def request(self, path, body=None, role="owner", method=None, **headers):
        """The status, and the reply's JSON."""
        headers = ({"Authorization": f"Bearer {self.tokens[role]}"} if role else {}) | headers
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        with self.connect() as connection:
            connection.request(
                method or ("GET" if body is None else "POST"), path, content, headers
            )
            reply = connection.getresponse()
            return reply.status, json.loads(reply.read())

    def call(self, name, role="owner", /, **arguments):
        status, reply = self.request(f"/api/v1/ops/{name}", arguments, role)
        assert status == 200, reply
        return reply["result"]

    @contextmanager
    def stream(self, query="", role="owner", **headers):
        """Gives an iterator of events."""
        with self.connect() as connection:
            headers["Authorization"] = f"Bearer {self.tokens[role]}"
            connection.request("GET", f"/api/v1/events{query}", headers=headers)
            with connection.getresponse() as reply:
                yield (json.loads(line[5:]) for line in reply if line.startswith(b"data:"))


@contextmanager
def serving(folder):
    command = [*COMMAND, "--ledger", folder, "--json", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            url = json.loads(process.stdout.readline())["url"]
            yield Daemon(url, json.loads((folder / "tokens.json").read_text()), process)
        finally:
            process.terminate()
