"""What the projections that live in one SQLite file share."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from dreamledger.adapters.faults import is_damage, storage_error
from dreamledger.adapters.store.caches import CacheFolder
from dreamledger.engine.ports import CacheLost
from dreamledger.replay.history import Checkpoint

_FILE = "index.db"


class SqliteFile:
    schema: ClassVar[str]

    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder
        self._db: sqlite3.Connection

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self._folder.held():
            try:
                self._db = self._folder.kept(_FILE)
                yield
            except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                if not is_damage(error) and not isinstance(error, FileExistsError):
                    raise storage_error(error, self._folder.path) from None
                self._folder.clear()
                raise CacheLost(f"the {self._folder.path.name} ({error})") from None

    def _start_anew(self, table: str) -> None:
        """Leaves the transaction open."""
        self._folder.clear()
        self._db = self._folder.kept(_FILE)
        self._db.executescript(f"BEGIN; CREATE TABLE {table}; {self.schema}")

    def discard(self) -> None:
        self._folder.discard()


class SqliteProjection(SqliteFile):
    def checkpoint(self, version: str) -> Checkpoint | None:
        if self._db.execute("SELECT 1 FROM sqlite_master").fetchall():
            sql = "SELECT position, hash FROM checkpoint WHERE version = ?"
            for found in self._db.execute(sql, (version,)).fetchall():
                return Checkpoint(*found)
        return None

    def restart(self, version: str) -> None:
        self._start_anew("checkpoint (version, position, hash)")
        self._db.execute("INSERT INTO checkpoint VALUES (?, ?, ?)", (version, *Checkpoint()))
        self._db.commit()

    def _commit(self, checkpoint: Checkpoint) -> None:
        self._db.execute("UPDATE checkpoint SET position = ?, hash = ?", checkpoint)
        self._db.commit()
