"""A real PostgreSQL server, started by the tests on a socket of its own."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import psycopg

from support.needs import needed


def _programs():
    places = [os.environ.get("PG_BIN"), *sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1]]
    found = shutil.which(
        "initdb", path=os.pathsep.join([*map(str, filter(None, places)), os.environ["PATH"]])
    )
    return Path(needed(found, "PostgreSQL's initdb (set PG_BIN to its folder)")).resolve().parent


class Server:
    def __init__(self, home):
        self.home, self._programs, self._numbers = home, _programs(), count()
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}  # It refuses to run as root.
        if self._user:
            shutil.chown(home, "nobody")
        self._run("initdb", "--auth=trust", "--username=test", "--no-sync", "--encoding=UTF8")

    def _run(self, program, *words):
        command = [self._programs / program, "--pgdata", self.home / "data", *words]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=self.home, **self._user)

    def control(self, *words):
        options = f"-c listen_addresses= -c unix_socket_directories={self.home}"
        self._run("pg_ctl", "--wait", "--log", self.home / "log", "--options", options, *words)

    def url(self, database):
        return f"postgresql://test@/{database}?host={self.home}"

    def new_database(self):
        name = f"ledger_{next(self._numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


@contextmanager
def running_server():
    with tempfile.TemporaryDirectory(prefix="pg-") as home:
        server = Server(Path(home))
        server.control("start")
        try:
            yield server
        finally:
            server.control("stop", "--mode=immediate")
