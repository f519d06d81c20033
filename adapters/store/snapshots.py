"""Snapshots of the state, each stored as the values that changed since the one before.

A value as of a snapshot is its latest row up to that position: one index seek, however long the
history and however large the state. Rows are only ever added.
"""

from __future__ import annotations

import itertools
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from operator import itemgetter
from typing import Any
from zlib import crc32

import msgspec

from dreamledger.adapters import disk
from dreamledger.adapters.faults import is_damage, sqlite_code
from dreamledger.adapters.store.caches import CacheFolder
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.ledger.schema import Schema
from dreamledger.engine.ports import CacheLost
from dreamledger.projections.changes import Subject
from dreamledger.replay.history import END, Checkpoint

_FILE = "state.db"
_FAULTS = (sqlite3.Error, OSError, StorageError, UnicodeDecodeError)
_SHELF = """CREATE TABLE shelf_{} (key, position INTEGER, value BLOB, crc INTEGER,
    PRIMARY KEY (key, position)) WITHOUT ROWID;"""
_SCHEMA = """
    PRAGMA journal_mode = WAL;
    BEGIN;
    CREATE TABLE snapshots (position INTEGER PRIMARY KEY, hash TEXT);
    {}
    PRAGMA user_version = {};
    COMMIT"""
_AS_OF = "FROM shelf_{} WHERE position <= ? AND key"
_FIND = f"SELECT value, crc {_AS_OF} = ? ORDER BY position DESC LIMIT 1"
_FIND_ALL = """WITH given AS (SELECT ? AS upto)
    SELECT it.key, it.value, crc FROM given, json_each(?) AS wanted CROSS JOIN shelf_{0} AS it
    ON it.key = +wanted.value AND position = (
        SELECT max(position) FROM shelf_{0} WHERE key = +wanted.value AND position <= upto)"""
_SEEK = {
    False: [f"SELECT key {_AS_OF} {sign} ? ORDER BY key LIMIT 1" for sign in (">=", ">")],
    True: [f"SELECT key {_AS_OF} {sign} ? ORDER BY key DESC LIMIT 1" for sign in ("<=", "<")],
}
_PAGE = {
    False: f"SELECT key, value, crc {_AS_OF} > ? ORDER BY key, position LIMIT 256",
    True: f"SELECT key, value, crc {_AS_OF} < ? ORDER BY key DESC, position DESC LIMIT 256",
}
_SEEKS_BEFORE_PAGING = 64
_REMEMBERED = 4096

_encode = msgspec.msgpack.Encoder().encode


class SqliteSnapshots:
    """A snapshot is a cache: when it cannot be read or written, work goes on without it."""

    def __init__(self, folder: CacheFolder, schema: Schema[Any]) -> None:
        self._folder, self.schema = folder, schema
        self._path = folder.path / _FILE
        self._connection: sqlite3.Connection | None = None
        self._identity: int | None = None
        self._may_read = self._may_write = True

    def nearest(self, position: int) -> Checkpoint:
        sql = "SELECT * FROM snapshots WHERE position <= ? ORDER BY position DESC LIMIT 1"
        for found in self.select(sql, position):
            return Checkpoint(*found)
        return Checkpoint()

    def shelf(self, name: str, snapshot: int) -> _StoredShelf:
        return _StoredShelf(self, name, snapshot)

    def holding_changes(self, subject: Subject, upto: int) -> Sequence[int]:
        sql = f"SELECT position {_AS_OF} = ? ORDER BY position".format(subject.shelf)
        return [position for (position,) in self.select(sql, upto, subject.key)]

    def replaced(self) -> bool:
        if self._connection and disk.identity(self._path) != self._identity:
            self.close()
            return True
        return False

    def save(
        self, snapshot: Checkpoint, base: Checkpoint, changes: Mapping[str, Mapping[Any, Any]]
    ) -> bool:
        if self.nearest(snapshot.position) == snapshot:
            return True
        if not self._may_write:
            return False
        try:
            connection = self._connection or self._connect()
            if not connection.in_transaction:
                connection.execute("BEGIN IMMEDIATE")
            if (
                self.nearest(END).position >= snapshot.position
                or self.nearest(base.position) != base
            ):
                return self.nearest(snapshot.position) == snapshot
            for name, shelf in filter(itemgetter(1), changes.items()):
                stored = zip(shelf, map(_encode, shelf.values()), strict=True)
                connection.executemany(
                    f"INSERT OR REPLACE INTO shelf_{name} VALUES (?, ?, ?, ?)",
                    [(key, snapshot.position, it, crc32(it)) for key, it in stored],
                )
            connection.execute("INSERT INTO snapshots VALUES (?, ?)", snapshot)
        except _FAULTS as error:
            if sqlite_code(error) == sqlite3.SQLITE_BUSY:
                return False  # Someone else is at it.
            raise self.lost(error, writing=True) from None
        return True

    def commit(self) -> bool:
        try:
            if self._connection and self._connection.in_transaction:
                self._connection.commit()
        except _FAULTS as error:
            self.lost(error, writing=True)
            return False
        return True

    def rollback(self) -> None:
        if self._connection and self._connection.in_transaction:
            self.close()

    def discard(self) -> None:
        self.close()
        try:
            self._folder.discard()
        except StorageError:
            self._may_read = self._may_write = False

    def close(self) -> None:
        if self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None

    def select(self, sql: str, *parameters: Any) -> list[Any]:
        try:
            if self._connection is None and not (self._may_read and self._path.exists()):
                return []
            return (self._connection or self._connect()).execute(sql, parameters).fetchall()
        except _FAULTS as error:
            raise self.lost(error) from None

    def lost(self, error: BaseException | None, writing: bool = False) -> CacheLost:
        """Damage is mended by starting again. After any other fault, this run does without."""
        if error is None or is_damage(error):
            self.discard()
        else:
            self.close()
            self._may_write, self._may_read = False, writing
        return CacheLost(f"snapshots ({error or 'a value fails its checksum'})")

    def _connect(self) -> sqlite3.Connection:
        with self._folder.held():
            self._connection = self._folder.connect(_FILE, timeout=0.25)
            if self._connection.execute("PRAGMA user_version").fetchone() != (self.schema.version,):
                self.close()
                self._folder.clear()
                self._connection = self._folder.connect(_FILE, timeout=0.25)
                self._connection.executescript(
                    _SCHEMA.format(
                        "".join(map(_SHELF.format, self.schema.shelves)), self.schema.version
                    )
                )
            self._connection.executescript(
                """PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32768;
                PRAGMA journal_size_limit = 16777216"""
            )
            self._identity = disk.identity(self._path)
        return self._connection


class _StoredShelf:
    def __init__(self, snapshots: SqliteSnapshots, name: str, position: int) -> None:
        self._snapshots = snapshots
        self._name = name
        self._position = position
        self._remembered: dict[tuple[str, object], Any] = {}

    def find(self, key: int | str, /) -> Any:
        return self._first(_FIND, key)

    def _first(self, sql: str, key: object) -> Any:
        """The value or the key that a query finds. A snapshot never changes, so it can be kept."""
        if (sql, key) not in self._remembered:
            if len(self._remembered) > _REMEMBERED:
                self._remembered.clear()
            rows = self._select(sql, key)
            found = None if not rows else self._decoded(*rows[0]) if sql is _FIND else rows[0][0]
            self._remembered[sql, key] = found
        return self._remembered[sql, key]

    def find_all(self, keys: Sequence[int | str]) -> Mapping[Any, Any]:
        rows = self._select(_FIND_ALL, msgspec.json.encode(keys).decode()) if keys else ()
        return {key: self._decoded(stored, crc) for key, stored, crc in rows}

    def scan(
        self, start: int | str | None = None, *, reverse: bool = False
    ) -> Iterator[tuple[Any, Any]]:
        # One seek for each key, so that the cost does not grow with the versions it has had.
        seek_first, seek_next = _SEEK[reverse]
        # SQLite sorts numbers before text, and text before blobs.
        key = self._first(seek_first, start if start is not None else b"" if reverse else -1)
        for count in itertools.count(1):
            if key is None:
                return
            value = self.find(key)
            if value is None:
                raise self._snapshots.lost(None)
            yield key, value
            if count >= _SEEKS_BEFORE_PAGING:
                rows = self._select(_PAGE[reverse], key)
                # The page may end among the versions of its last key, which is left to a seek.
                pages = [list(versions) for _, versions in itertools.groupby(rows, itemgetter(0))]
                for versions in pages[:-1]:
                    key, stored, crc = versions[0 if reverse else -1]
                    yield key, self._decoded(stored, crc)
            key = self._first(seek_next, key)

    def _select(self, sql: str, key: object) -> list[Any]:
        return (
            self._snapshots.select(sql.format(self._name), self._position, key)
            if self._position
            else []
        )

    def _decoded(self, stored: object, crc: object) -> Any:
        if isinstance(stored, bytes) and crc32(stored) == crc:
            with suppress(ValueError):
                return _decoder(self._snapshots.schema.shelves[self._name].type)(stored)
        raise self._snapshots.lost(None)


@cache
def _decoder(holds: Any) -> Callable[[bytes], Any]:
    return msgspec.msgpack.Decoder(holds).decode
