"""Queries run in a process of their own, which can be stopped whatever DuckDB is doing.

DuckDB counts only some of its memory against its limit, and looks for an interrupt only between
chunks. One call of one function can pass both.
"""

from __future__ import annotations

import atexit
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

import psutil

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import Refused, StorageError
from dreamledger.projections.relations import Rows

_MB = 1 << 20
_WATCHED_EVERY, _GRACE = 0.005, 2
_HEADROOM_MB = 128
"""What a query can take between two looks."""
_KEPT_BELOW_MB = 300
_idle: list[Worker] = []


def too_slow(timeout: float) -> Refused:
    return Refused(
        "timeout",
        f"The query was stopped after {timeout:g} s."
        " Narrow it, or raise sql_timeout in config.toml.",
    )


def too_large() -> Refused:
    return Refused(
        "too_large", f"The query needs more than {limits.SQL_MEMORY_MB:,} MB of memory. Narrow it."
    )


class Worker:
    def __init__(self) -> None:
        self._owner = os.getpid()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "dreamledger.adapters.sql.sandbox"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._watched: list[psutil.Process] = []
        self._stopped_for: Refused | None = None

    @staticmethod
    def start() -> None:
        """Ahead of a query, so that it loads DuckDB while this process does."""
        if not _idle:
            _idle.append(Worker())

    @staticmethod
    def take() -> Worker:
        with suppress(IndexError):
            while (worker := _idle.pop())._owner != os.getpid() or worker._process.poll():
                worker.close()
            return worker
        return Worker()

    def run(
        self,
        path: Path,
        ledger: Path,
        sql: str,
        views: Mapping[str, str],
        limit: int,
        timeout: float,
    ) -> Rows:
        process, done = self._process, Event()
        assert process.stdin and process.stdout
        watcher = Thread(target=self._watch, args=(done, timeout), daemon=True)
        answer: Rows | Exception | None = None
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError, psutil.Error):
                # On Windows, a virtual environment's Python starts the real one as its child.
                own = psutil.Process(process.pid)
                self._watched = [own, *(own.children() if os.name == "nt" else ())]
                watcher.start()
                pickle.dump((path, ledger, sql, views, limit, timeout), process.stdin)
                process.stdin.flush()
                answer = pickle.load(process.stdout)
        finally:
            done.set()
            if watcher.is_alive():
                watcher.join()
            if answer is None or self._stopped_for or self._megabytes() > _KEPT_BELOW_MB:
                self.close()
            else:
                _idle.append(self)
        if isinstance(answer, Rows):
            return answer
        raise answer or self._stopped_for or StorageError("storage", "DuckDB crashed on the query.")

    def _watch(self, done: Event, timeout: float) -> None:
        deadline = time.monotonic() + timeout + _GRACE
        while not self._stopped_for and not done.wait(_WATCHED_EVERY):
            if self._megabytes() > limits.SQL_MEMORY_MB - _HEADROOM_MB:
                self._stopped_for = too_large()
            elif time.monotonic() > deadline:
                self._stopped_for = too_slow(timeout)
        if self._stopped_for:
            self._process.kill()

    def _megabytes(self) -> float:
        with suppress(psutil.Error):
            return float(sum(each.memory_info().rss for each in self._watched) / _MB)
        return 0

    def close(self) -> None:
        if self._owner == os.getpid():
            with suppress(OSError), self._process:
                self._process.kill()


@atexit.register
def _close_the_idle() -> None:
    while _idle:
        _idle.pop().close()
