"""The resident process: it answers recalls and reminders, and between them it indexes."""

from __future__ import annotations

import os
import secrets
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import msgspec

from dreamledger.adapters import config, disk, priority
from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.pool import Pool
from dreamledger.adapters.resident import client
from dreamledger.adapters.resident.client import NOTICE, Notice, Request, Starter
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import DreamledgerError, StorageError
from dreamledger.engine.execute import Engine

_ANSWERED = ("memory.recall", "memory.remind")
_LOOK_EVERY, _BETWEEN_STEPS, _AFTER_A_FAULT = 0.25, 0.005, 30
_TAKING_OVER, _TO_FINISH, _TO_BE_HEARD = 30, 2, 0.1
_asker = threading.local()


class Within(Starter):
    """For the engines of the process itself."""

    is_here = True

    def start(self, idle: float = 0) -> None:
        """It has been started."""

    def is_awaited(self) -> bool:
        return time.time() + _TO_BE_HEARD < getattr(_asker, "deadline", float("inf"))


class Resident:
    def __init__(self, folder: Path, pool: Pool, listener: socket.socket, notice: Notice) -> None:
        self._folder, self._pool, self._listener, self.notice = folder, pool, listener, notice
        self.stopped = threading.Event()
        self._working = threading.Lock()
        self._busy_at, self._was_asked = time.monotonic(), False

    def listen(self) -> None:
        self._listener.settimeout(_LOOK_EVERY)
        while not self.stopped.is_set():
            with suppress(OSError):
                connection, _ = self._listener.accept()
                threading.Thread(target=self._answer, args=(connection,), daemon=True).start()

    def _answer(self, connection: socket.socket) -> None:
        """A refusal gets no answer. The caller then does the work, and meets it for itself."""
        with connection, suppress(OSError, ValueError, RecursionError, DreamledgerError):
            connection.settimeout(5)
            with connection.makefile("rb") as incoming:
                request = msgspec.json.decode(incoming.readline(limits.BODY_BYTES), type=Request)
            is_ours = secrets.compare_digest(request.token.encode(), self.notice.token.encode())
            if is_ours and request.op in _ANSWERED:
                self._busy_at, self._was_asked = time.monotonic(), True
                _asker.deadline = request.deadline
                reply = self._pool.answer(request.role, request.op, request.arguments)
                connection.sendall(msgspec.json.encode(reply["result"]) + b"\n")

    def index(self) -> None:
        from dreamledger.features.memory.indexes import index_a_little

        with suppress(DreamledgerError), closing(_open(self._folder)) as engine:
            self._warm()
            priority.lower()
            done, wait = None, 0.0
            while not self.stopped.wait(wait) and self.is_wanted():
                wait = _LOOK_EVERY
                try:
                    if (head := engine.read(lambda it: it.head())) != done and head.position:
                        with self._working:
                            more = engine.perform(index_a_little, None)
                            self._busy_at = time.monotonic()
                        # The pause is long enough for a search to take the lock.
                        done, wait = (None, _BETWEEN_STEPS) if more else (head, wait)
                except DreamledgerError:
                    wait = _AFTER_A_FAULT

    def is_idle(self, seconds: float) -> bool:
        """One that has been asked something serves a session, and waits longer."""
        seconds = client.IDLE if self._was_asked else seconds
        return not self._working.locked() and time.monotonic() - self._busy_at > seconds

    def _warm(self) -> None:
        """Twice, since a large store's approximate index is loaded by a second search."""
        with self._working, suppress(DreamledgerError):
            for prompt in ("Warm models?", "Warm indexes?"):
                self._pool.answer("owner", "memory.remind", {"prompt": prompt, "peek": True})

    def is_wanted(self) -> bool:
        """Not once its notice has gone, perhaps with the whole folder, or it is out of date."""
        return self.notice.hosted or (
            client.notice_in(self._folder) == self.notice
            and client.stamp_of(self._folder) == self.notice.stamp
        )


def _open(folder: Path) -> Engine:
    return open_engine(folder, background=Within)


def _takes_over(folder: Path, stack: ExitStack, stamp: str, hosted: bool) -> bool:
    """False if one that will do is there already."""
    lock = stack.enter_context(closing(client.lock_of(folder)))
    until = time.monotonic() + _TAKING_OVER
    while time.monotonic() < until and folder.is_dir():
        try:
            stack.enter_context(lock.held())
        except StorageError as error:
            other = client.notice_in(folder)
            if error.code != "busy" or (
                other and (other.hosted or (other.stamp == stamp and not hosted))
            ):
                return False
            if other:
                client.dismiss(folder)
            time.sleep(0.02)
        else:
            return True
    return False


@contextmanager
def hosting(folder: Path, pool: Pool, hosted: bool = True) -> Iterator[Resident | None]:
    """Makes this process the resident one, for so long."""
    with ExitStack() as stack:
        if not _takes_over(folder, stack, stamp := client.stamp_of(folder), hosted):
            yield None
            return
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        notice = Notice(os.getpid(), listener.getsockname()[1], secrets.token_hex(), stamp, hosted)
        with disk.replacing(folder / NOTICE) as draft:
            draft.write_bytes(msgspec.json.encode(notice))
        stack.callback((folder / NOTICE).unlink, missing_ok=True)
        resident = Resident(folder, pool, listener, notice)
        for work in (resident.listen, resident.index):
            (thread := threading.Thread(target=work, daemon=True)).start()
            stack.callback(thread.join, _TO_FINISH)
        stack.callback(resident.stopped.set)
        yield resident


def _fetch_the_quick_model(folder: Path) -> None:
    """For the next process: this one has loaded whichever file was there."""
    with suppress(DreamledgerError, ImportError):
        from dreamledger.adapters.search.local import fetch_the_quick_file

        fetch_the_quick_file(config.embedding_of(config.load(folder).memory))


def main(folder: Path, idle: float) -> None:
    with closing(Pool(partial(_open, folder))) as pool, hosting(folder, pool, False) as resident:
        threading.Thread(target=_fetch_the_quick_model, args=(folder,), daemon=True).start()
        while resident and resident.is_wanted() and not resident.is_idle(idle):
            time.sleep(_LOOK_EVERY)


if __name__ == "__main__":
    import signal

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with suppress(SystemExit):
        main(Path(sys.argv[1]), float(sys.argv[2]))
    os._exit(0)  # A model may be running, which Python's own way out would crash on.
