"""The vectors of names, notes and summaries. It holds no text."""

from __future__ import annotations

import sqlite3
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from zlib import crc32

from dreamledger.adapters.faults import is_damage
from dreamledger.adapters.store.caches import CacheFolder
from dreamledger.domain.ledger.errors import StorageError

_FILE, _AT_ONCE = "vectors.db", 500
_FAULTS = (sqlite3.Error, OSError, UnicodeDecodeError)
_SCHEMA = """PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, position, vector, crc)"""


class SqliteVectors:
    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with self._folder.held():
            try:
                with closing(self._folder.connect(_FILE)) as db:
                    db.executescript(_SCHEMA)
                    yield db
            except _FAULTS as error:
                if is_damage(error) or isinstance(error, FileExistsError):
                    self._folder.clear()
                raise

    def find(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]:
        found = {}
        with suppress(*_FAULTS, StorageError), self._opened() as db:
            for start in range(0, len(keys), _AT_ONCE):
                some = keys[start : start + _AT_ONCE]
                sql = f"SELECT key, vector, crc FROM vectors WHERE key IN ({_marks(some)})"
                for key, vector, crc in db.execute(sql, some).fetchall():
                    if isinstance(vector, bytes) and crc32(vector) == crc:
                        found[key] = vector
        return found

    def keep(self, rows: Iterable[tuple[bytes, int, bytes]]) -> None:
        if checked := [(*row, crc32(row[2])) for row in rows]:
            with suppress(*_FAULTS, StorageError), self._opened() as db:
                db.execute("BEGIN")
                db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", checked)
                db.commit()

    def purge(self, erased: Container[int] | None) -> None:
        if erased is not None and self._folder.path.exists():
            with suppress(*_FAULTS), self._opened() as db:
                db.create_function("is_erased", 1, lambda position: position in erased)
                db.execute("DELETE FROM vectors WHERE is_erased(position)")
                db.execute("VACUUM")  # Even if no row went: the last purge may have been killed.
                return
        self._folder.discard()


def _marks(values: Sequence[object]) -> str:
    return ", ".join("?" * len(values))
