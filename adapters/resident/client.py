"""Finding the resident process, asking it, and starting one. Every command loads this."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from dreamledger.adapters import config
from dreamledger.adapters.store.lock import Lock
from dreamledger.domain.ledger.record import Role
from dreamledger.projections.ledger import Check

if TYPE_CHECKING:
    from subprocess import Popen

NOTICE = "resident.json"
IDLE, IDLE_UNASKED = 1800, 20
"""Seconds with nothing to do before it ends; and the same if it was started only to index."""

_VARIABLES = ("DREAMLEDGER_EMBEDDING", "TZ")
_BETWEEN_STARTS = 10


class Notice(msgspec.Struct):
    """The process ends when this is removed, unless it is `hosted` by `serve`."""

    pid: int
    port: int
    token: str
    stamp: str
    hosted: bool = False


class Request(msgspec.Struct):
    token: str
    role: Role
    op: str
    arguments: Mapping[str, Any]
    deadline: float


def stamp_of(folder: Path) -> str:
    """Differs after an upgrade, and whenever the process would answer otherwise than the caller."""
    parts: list[object] = [__file__, *(os.environ.get(it) or "" for it in _VARIABLES)]
    for path in (Path(__file__), folder / config.FILE):
        with suppress(OSError):
            found = path.stat()
            parts += found.st_ino, found.st_size, found.st_mtime_ns
    return " ".join(map(ascii, parts))


def lock_of(folder: Path) -> Lock:
    return Lock(folder / "locks" / "resident.lock", 0)


def notice_in(folder: Path) -> Notice | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((folder / NOTICE).read_bytes(), type=Notice)
    return None


def running(folder: Path) -> Notice | None:
    """A notice outlives a killed process, and its port may be another program's by now."""
    notice = notice_in(folder)
    return notice if notice and lock_of(folder).is_anothers() else None


def dismiss(folder: Path) -> None:
    if (notice := notice_in(folder)) and not notice.hosted:
        with suppress(OSError):
            (folder / NOTICE).unlink()


def ask(
    folder: Path, role: Role, op: str, arguments: Mapping[str, Any], timeout: float
) -> bytes | None:
    """The result as JSON. None if there is none to be had, and the caller must do the work."""
    if (notice := running(folder)) is None or notice.stamp != stamp_of(folder):
        return None
    import socket

    request = Request(notice.token, role, op, arguments, time.time() + timeout)
    with suppress(OSError), socket.socket() as connection:
        connection.settimeout(timeout)
        connection.connect(("127.0.0.1", notice.port))
        connection.sendall(msgspec.json.encode(request) + b"\n")
        with connection.makefile("rb") as reply:
            return line if (line := reply.readline()).endswith(b"\n") else None
    return None


class Starter:
    """For a command, which leaves the process running when it ends."""

    is_here = False

    def __init__(self, folder: Path, settings: config.Config) -> None:
        self._folder, self._settings = folder, settings
        self.is_off = (
            not settings.background
            or os.environ.get("DREAMLEDGER_BACKGROUND", "").lower() in ("off", "false", "no", "0")
            or hasattr(sys, "frozen")  # Then there is no Python to start.
        )
        self._started: Popen[bytes] | None = None
        self._next_start = 0.0

    def start(self, idle: float = IDLE_UNASKED) -> None:
        if self.is_off or time.monotonic() < self._next_start or self._is_served():
            return
        if self._started and self._started.poll() is None:
            return
        import subprocess

        self._next_start = time.monotonic() + _BETWEEN_STARTS
        module = "dreamledger.adapters.resident.process"
        nowhere = subprocess.DEVNULL
        with suppress(OSError):
            self._started = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(self._folder), str(idle)],
                cwd=self._folder.anchor,
                env=os.environ | {"PYTHONPATH": _import_path(), "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                stdin=nowhere,
                stdout=nowhere,
                stderr=nowhere,
            )

    def warm(self, patience: float = 0) -> None:
        """For a session, if there is a model to keep warm. Waits so long for it to listen."""
        if config.embedding_of(self._settings.memory).model != "none":
            self.start(IDLE)
        until = time.monotonic() + patience
        while self._started and not self._started.poll() and time.monotonic() < until:
            if self._is_served():
                return
            time.sleep(0.01)

    def _is_served(self) -> bool:
        notice = running(self._folder)
        return bool(notice and (notice.hosted or notice.stamp == stamp_of(self._folder)))

    def is_awaited(self) -> bool:
        return True

    def check(self) -> Check:
        if notice := running(self._folder):
            ends = (
                "`serve`"
                if notice.hosted
                else f"which ends after {IDLE // 60} idle minutes at most"
            )
            detail = f"process {notice.pid}, {ends}, indexes and keeps the models warm"
        elif self.is_off:
            detail = "off, so a recall waits for the indexes, and reminders go by keyword"
        else:
            detail = "no process is running; a session or a backlog starts one"
        return Check("background", True, detail)

    def close(self) -> None:
        if self._started and self._started.poll() is None:
            self._started.returncode = 0  # It is meant to outlive us, so Popen need not warn.


class WhileOpen(Starter):
    """For a program, which leaves nothing behind it: it may be about to remove the folder."""

    def start(self, idle: float = IDLE_UNASKED) -> None:
        import atexit

        before = self._started
        super().start(idle)
        if self._started and not before:
            atexit.register(self.close)

    def close(self) -> None:
        if self._started:
            # All that it writes is in transactions. In a fork it is no child, and is left alone.
            self._started.kill()
            self._started.wait()


def _import_path() -> str:
    """As it was given, but whole, since the process starts in another folder."""
    given = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return os.pathsep.join(str(Path(it).absolute()) for it in given)
