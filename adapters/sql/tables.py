"""The DuckDB copy of events and state. One process at a time may open it, so it is kept short."""

from __future__ import annotations

import glob
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from dreamledger.adapters import disk
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.store.caches import CacheFolder
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.engine.ports import CacheLost
from dreamledger.projections.relations import Rows
from dreamledger.replay.history import Checkpoint

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

NO_EXTENSIONS = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}


class DuckTables:
    """DuckDB is imported on opening, so that an erasure can discard this without loading it."""

    def __init__(
        self, folder: CacheFolder, ledger: Path, tables: Mapping[str, str], timeout: float
    ) -> None:
        self._folder, self._ledger, self._tables = folder, ledger, tables
        self._path = folder.path / "tables.duckdb"
        self._timeout = timeout
        self._writer: DuckDBPyConnection | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        from dreamledger.adapters.sql.worker import Worker

        Worker.start()
        import duckdb

        with self._folder.held():
            try:
                try:
                    yield
                finally:
                    self._disconnect()
            except (duckdb.Error, UnicodeDecodeError, FileExistsError) as error:
                self._folder.clear()
                if "No space left" in str(error):
                    message = f"There is no room to write {shown(self._path)}. Free some space."
                    raise StorageError("disk_full", message) from None
                raise CacheLost(f"the SQL tables ({error})") from None
            except OSError as error:
                raise storage_error(error, self._folder.path) from None

    def checkpoint(self, version: str) -> Checkpoint | None:
        if not self._path.exists():
            return None
        sql = "SELECT position, hash FROM stored.checkpoint WHERE version = ?"
        found = self._db().execute(sql, [version]).fetchone()
        return None if found is None else Checkpoint(*found)

    def restart(self, version: str) -> None:
        self._disconnect()
        self._folder.clear()
        disk.make_folder(self._folder.path)
        db = self._db().begin().execute("CREATE SCHEMA stored")
        for name, columns in self._tables.items():
            db.execute(f"CREATE TABLE stored.{name} ({columns})")
        db.execute("CREATE TABLE stored.checkpoint (version TEXT, position BIGINT, hash TEXT)")
        db.execute("INSERT INTO stored.checkpoint VALUES (?, ?, ?)", [version, *Checkpoint()])
        db.commit()

    def extend(self, rows: Iterable[tuple[str, Mapping[str, Any]]], checkpoint: Checkpoint) -> None:
        # DuckDB loads a file hundreds of times as fast as it takes rows one by one.
        staged = {name: self._folder.path / f"{name}.jsonl" for name in self._tables}
        encode = msgspec.json.Encoder().encode
        with ExitStack() as stack:
            files = {name: stack.enter_context(path.open("wb")) for name, path in staged.items()}
            for name, row in rows:
                files[name].write(encode(row) + b"\n")
        db = self._db().begin()
        for name, path in staged.items():
            if path.stat().st_size:
                # Read as a plain TIMESTAMP, a time would lose its offset.
                columns = {
                    column: "TIMESTAMPTZ" if type == "TIMESTAMP" else type
                    for column, type, *_ in db.execute(f"DESCRIBE stored.{name}").fetchall()
                }
                # DuckDB takes buffers of several times the size that it is told to allow for.
                longest = min(path.stat().st_size, limits.LINE_CHARS)
                db.execute(
                    f"""INSERT INTO stored.{name} FROM read_json(?, columns = ?, format = 'nd',
                        hive_partitioning = false, maximum_object_size = {longest})""",
                    [glob.escape(str(path)), columns],
                )
            path.unlink()
        db.execute("UPDATE stored.checkpoint SET position = ?, hash = ?", list(checkpoint)).commit()

    def query(self, sql: str, views: Mapping[str, str], limit: int) -> Rows:
        from dreamledger.adapters.sql.worker import Worker

        self._disconnect()
        return Worker.take().run(self._path, self._ledger, sql, views, limit, self._timeout)

    def discard(self) -> None:
        self._folder.discard()

    def _db(self) -> DuckDBPyConnection:
        import duckdb

        if self._writer is None:
            self._writer = duckdb.connect(self._path, config={**NO_EXTENSIONS})
            self._writer.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        return self._writer

    def _disconnect(self) -> None:
        if self._writer is not None:
            writer, self._writer = self._writer, None
            writer.close()
