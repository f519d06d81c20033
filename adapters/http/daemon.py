"""Running the daemon: one for each ledger folder, on loopback, with the dream scheduler."""

from __future__ import annotations

import os
import secrets
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from threading import Event, Thread

import msgspec
import uvicorn

from dreamledger.adapters import disk
from dreamledger.adapters.bootstrap import open_engine
from dreamledger.adapters.faults import warn
from dreamledger.adapters.http.client import NOTICE, Notice, daemon_lock, running
from dreamledger.adapters.http.routes import application
from dreamledger.adapters.pool import Pool
from dreamledger.adapters.resident.process import Within, hosting
from dreamledger.domain.dream.limits import MINUTES_BETWEEN_DREAMS
from dreamledger.domain.ledger.errors import DreamledgerError, Refused, StorageError
from dreamledger.domain.ledger.record import Role

_FIRST_DREAM_AFTER, _GRACE = 60, 5


def serve(folder: Path, port: int, tokens: dict[Role, str], ready: Callable[[str], None]) -> None:
    """Returns on SIGINT or SIGTERM. `ready` is given the address once it can be called."""
    with ExitStack() as stack:
        stack.enter_context(_only_daemon(folder))
        listener = stack.enter_context(_listening(port))
        with closing(open_engine(folder)) as engine:
            engine.create()
        pool = stack.enter_context(closing(Pool(partial(open_engine, folder, background=Within))))
        stack.enter_context(hosting(folder, pool))
        passes = {role: secrets.token_urlsafe(32) for role in tokens}
        roles = {token: role for each in (tokens, passes) for role, token in each.items()}
        app = application(pool, roles, lambda: server.should_exit, folder.absolute())
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE,
        )
        server: uvicorn.Server = uvicorn.Server(config)
        for each in (signal.SIGINT, signal.SIGTERM):
            # uvicorn raises the signal again once it has stopped, which would end us uncleanly.
            signal.signal(each, lambda *_: setattr(server, "should_exit", True))
        notice = Notice(listener.getsockname()[1], os.getpid(), passes)
        with disk.replacing(folder / NOTICE) as draft:
            draft.write_bytes(msgspec.json.encode(notice))
        stack.callback((folder / NOTICE).unlink, missing_ok=True)
        stopped = Event()
        stack.callback(stopped.set)
        # A dream that is cut off leaves whole changes, so stopping need not wait for one.
        Thread(target=_tend, args=(pool, stopped), daemon=True).start()
        ready(f"http://127.0.0.1:{notice.port}")
        server.run([listener])


@contextmanager
def _only_daemon(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(stack.enter_context(closing(daemon_lock(folder, 0.5))).held())
        except StorageError as error:
            if error.code != "busy":
                raise
            where = f" on port {other.port}" if (other := running(folder)) else ""
            raise Refused("already_serving", f"This ledger has a daemon already{where}.") from None
        yield


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno else error
        raise Refused(
            "port_taken", f"Cannot use port {port}: {reason}. Give another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _tend(pool: Pool, stopped: Event) -> None:
    """Dreams what is due."""
    wait = _FIRST_DREAM_AFTER
    while not stopped.wait(wait):
        wait = MINUTES_BETWEEN_DREAMS * 60
        try:
            for problem in pool.answer("owner", "dream.run", {"due": True})["result"].problems:
                warn(problem)
        except DreamledgerError as error:
            warn(f"A scheduled dream failed: {error.message}")
