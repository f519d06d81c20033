"""The one store of vectors, for memory and for trees. It holds no text.

Comparing a query with every vector is exact, and for most ledgers takes less time than loading
LanceDB would. A large store also gets an approximate index there, of its rows up to some number.
"""

from __future__ import annotations

import sqlite3
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING
from zlib import crc32

from dreamledger.adapters.search.sqlite_index import OF_MEMORIES, SqliteIndex, listed
from dreamledger.adapters.store.caches import CacheFolder
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.engine.ports import CacheLost
from dreamledger.features.memory.ports import Embedded, Scope
from dreamledger.projections.memory.backlog import Backlog
from dreamledger.projections.models import Vector
from dreamledger.replay.history import Checkpoint

if TYPE_CHECKING:
    from dreamledger.adapters.search.lance import Approximation
    from dreamledger.adapters.search.matrix import Matrix

_WORTH_AN_INDEX, _TOO_MANY_TO_COMPARE = 20_000, 200_000
_LOOSE_SHARE = 0.2
"""How far the store may outgrow its approximate index."""

# The edition changes whenever rows go, so that no copy of them is used again.
_SCHEMA = """
    CREATE TABLE vectors (number INTEGER PRIMARY KEY, id, event, project, vector, key,
        UNIQUE (id, event));
    CREATE INDEX by_key ON vectors (key);
    CREATE TABLE of_trees (key BLOB PRIMARY KEY, position, vector, crc);
    CREATE TABLE words (id INTEGER PRIMARY KEY, bits);
    CREATE TABLE edition AS SELECT hex(randomblob(8)) AS name, 0 AS indexed"""
_EDITION = "SELECT name, indexed, (SELECT coalesce(max(number), 0) FROM vectors) FROM edition"
_DROP = "DELETE FROM of_trees WHERE position IN (SELECT value FROM json_each(?))"
_ROWS = """SELECT number, id, event, project, vector FROM vectors
    WHERE number > ? AND number <= ? ORDER BY number"""


class VectorStore(SqliteIndex):
    schema = _SCHEMA

    def __init__(self, folder: CacheFolder, approximate: CacheFolder, former: CacheFolder) -> None:
        """`former` is where 0.1.0 kept the vectors of trees, which an erasure must still reach."""
        super().__init__(folder)
        if former.path.exists():
            former.discard()
        self._approximate = approximate
        self._loaded: tuple[str, int, Approximation | None, Matrix] | None = None
        self._cannot_build = False

    @contextmanager
    def _unless_busy(self) -> Iterator[None]:
        try:
            with self._approximate.held():
                yield
        except StorageError as error:
            if error.code != "busy":
                raise

    def extend(self, rows: Iterable[Embedded], backlog: Backlog) -> None:
        from dreamledger.adapters.search.matrix import packed

        self._db.execute("BEGIN")
        for id, event, project, key, vector, words in rows:
            row = id, event, project, packed(vector), key
            self._db.execute("INSERT OR IGNORE INTO vectors VALUES (NULL, ?, ?, ?, ?, ?)", row)
            if words:
                self._db.execute("INSERT OR IGNORE INTO words VALUES (?, ?)", (id, words))
        self._commit(backlog)

    def _remove(self, memories: Sequence[int]) -> None:
        for table in ("vectors", "words"):
            gone = f"SELECT id FROM {OF_MEMORIES.format(table)}"
            self._db.execute(f"DELETE FROM {table} WHERE id IN ({gone})", [listed(memories)])
        self._db.execute(_DROP, [listed(memories)])
        self._db.execute("UPDATE edition SET name = hex(randomblob(8)), indexed = 0")
        self._loaded = None

    def words(self, ids: Collection[int]) -> dict[int, bytes]:
        sql = (
            "SELECT id, CAST(bits AS BLOB) FROM words WHERE id IN (SELECT value FROM json_each(?))"
        )
        return dict(self._db.execute(sql, [listed(list(ids))]))

    def nearest(self, vector: Vector, scope: Scope, limit: int) -> dict[int, float]:
        from dreamledger.adapters.search.lance import Approximation, Unusable
        from dreamledger.adapters.search.matrix import Matrix

        [(edition, indexed, last)] = self._db.execute(_EDITION)
        if not (self._loaded or "lancedb" in sys.modules or last > _TOO_MANY_TO_COMPARE):
            indexed = 0  # This may be the one search of a short command.
        if self._loaded is None or self._loaded[:2] != (edition, indexed):
            path = self._approximate.path / f"{edition}-{indexed}"
            self._loaded = (
                edition,
                indexed,
                Approximation(path) if indexed else None,
                Matrix(indexed),
            )
        *_, approximation, rest = self._loaded
        try:
            found = approximation.nearest(vector, scope, limit) if approximation else []
        except Unusable:
            self._db.execute("UPDATE edition SET indexed = 0")
            return self.nearest(vector, scope, limit)
        try:
            if rest.upto < last:
                rest.extend(self._db.execute(_ROWS, (rest.upto, last)))
            found += rest.nearest(vector, scope, limit)
        except (ValueError, TypeError) as error:
            self._loaded = None
            raise sqlite3.DatabaseError(error) from None
        return dict(sorted(found, key=lambda it: (-it[1], -it[0]))[:limit])

    # For trees, which do without it if they must.

    def find(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]:
        from dreamledger.adapters.search.matrix import widened

        found: dict[bytes, bytes] = {}
        with suppress(StorageError, CacheLost, TypeError, ValueError), self.opened():
            for key in keys if self.backlog() else ():
                own = self._db.execute("SELECT vector, crc FROM of_trees WHERE key = ?", [key])
                found.update((key, vector) for vector, crc in own if crc32(vector) == crc)
                if key not in found:
                    shared = self._db.execute("SELECT vector FROM vectors WHERE key = ?", [key])
                    found.update((key, widened(vector)) for (vector,) in shared)
        return found

    def keep(self, rows: Iterable[tuple[bytes, int, bytes]]) -> None:
        if checked := [(*row, crc32(row[2])) for row in rows]:
            with suppress(StorageError, CacheLost), self.opened():
                if self.backlog() is None:
                    self.restart(Backlog("", 0, *Checkpoint()))
                self._db.execute("BEGIN")
                self._db.executemany("INSERT OR REPLACE INTO of_trees VALUES (?, ?, ?, ?)", checked)
                self._db.commit()

    def drop(self, positions: Sequence[int]) -> None:
        with suppress(CacheLost), self.opened():
            self._db.execute(_DROP, [listed(positions)])
            self._db.execute("VACUUM")

    # The approximate index.

    def tidy(self) -> None:
        """The index is built beside the store, which is locked only while some rows are read."""
        if not self._cannot_build and self._due():
            with self._unless_busy():
                if due := self._due():
                    self._build(*due)

    def _due(self) -> tuple[str, int] | None:
        with self.opened():
            if self.backlog() is None:
                return None
            [(edition, indexed, last)] = self._db.execute(_EDITION)
        return (
            (edition, last) if last >= max(_WORTH_AN_INDEX, indexed * (1 + _LOOSE_SHARE)) else None
        )

    def _build(self, edition: str, last: int) -> None:
        from dreamledger.adapters.search.lance import Unusable, build
        from dreamledger.adapters.search.matrix import LOT, Columns, columns

        def lots() -> Iterator[Columns]:
            for after in range(0, last, LOT):
                with self.opened():
                    rows = self._db.execute(_ROWS, (after, min(after + LOT, last))).fetchall()
                if rows:
                    yield columns(rows)

        try:
            build(self._approximate.path / f"{edition}-{last}", lots())
        except Unusable:
            self._cannot_build = True
            self._approximate.clear()  # Searches stay exact, and slower.
            return
        with self.opened():
            self._db.execute("UPDATE edition SET indexed = ? WHERE name = ?", (last, edition))
            [(edition, indexed, _)] = self._db.execute(_EDITION)
            self._approximate.clear(keeping=f"{edition}-{indexed}")

    def untidy(self) -> None:
        if self._approximate.path.exists() or self.exists():
            self._approximate.discard()

    def discard(self) -> None:
        self._loaded = None
        super().discard()
        self._approximate.discard()
