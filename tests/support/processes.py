"""The command line, in this process or in one of its own."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from dreamledger.adapters.cli.main import cli
from dreamledger.adapters.cli.session import run

COMMAND = [sys.executable, "-m", "dreamledger"]


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run_here(*words, stdin=b""):
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    given = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    with redirect_stdout(out), redirect_stderr(err), patch("sys.stdin", given):
        status = run(cli, [str(word) for word in words])
    return Ran(status, out.buffer.getvalue().decode(), err.buffer.getvalue().decode())


def run_apart(*words, stdin="", command=COMMAND, **options):
    done = subprocess.run(
        [*map(str, command), *map(str, words)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        **options,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return Ran(done.returncode, done.stdout, done.stderr)


def as_lines(*operations):
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in operations)
