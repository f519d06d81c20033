"""A lock between processes."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.faults import is_damage, shown, sqlite_code, storage_error, warn
from dreamledger.domain.ledger.errors import StorageError

_POLL = 0.002
_SAY_SO_AFTER = 5.0


class Lock:
    """An open write transaction on an empty SQLite file.

    SQLite already locks files rightly on every platform and between threads, and the system lets
    go when a process dies. Its own wait backs off until a busy rival starves it, so this polls.
    """

    def __init__(self, path: Path, timeout: float) -> None:
        self._path = path
        self._timeout = timeout
        self._connection: sqlite3.Connection | None = None
        self._identity: int | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        started, said = time.monotonic(), False
        while (connection := self._try()) is None:
            waited = time.monotonic() - started
            if waited > self._timeout:
                raise StorageError(
                    "busy",
                    f"Another process has held {shown(self._path)} for over {self._timeout:g} s."
                    " Try again, or raise lock_timeout in config.toml.",
                )
            if waited > _SAY_SO_AFTER and not said:
                warn("Waiting for another process to finish with the ledger.")
                said = True
            time.sleep(_POLL)
        try:
            yield
        finally:
            connection.rollback()

    def is_anothers(self) -> bool:
        """Looks once, and keeps nothing open."""
        with suppress(StorageError), closing(self):
            return self._try() is None
        return False

    def _try(self) -> sqlite3.Connection | None:
        try:
            try:
                connection = self._connection or self._connect()
                connection.execute("BEGIN IMMEDIATE")
                if disk.identity(self._path) == self._identity:
                    return connection
            except sqlite3.Error as error:
                if sqlite_code(error) == sqlite3.SQLITE_BUSY:
                    return None
                if not is_damage(error):
                    raise
                self._path.write_bytes(b"")  # It holds nothing, and nobody can hold it as it is.
        except (sqlite3.Error, OSError) as error:
            raise storage_error(error, self._path.parent) from None
        self.close()
        return None

    def _connect(self) -> sqlite3.Connection:
        disk.make_folder(self._path.parent)
        connection = sqlite3.connect(
            self._path, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            self._identity = disk.identity(self._path)
            connection.execute("PRAGMA journal_mode = MEMORY")
        except BaseException:
            connection.close()
            raise
        self._connection = connection
        return connection

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
