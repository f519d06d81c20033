"""The ledger in one SQLite file."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from eventsourcing.persistence import PersistenceError
from eventsourcing.sqlite import SQLiteCursor

from dreamledger.adapters import disk
from dreamledger.adapters.faults import is_damage, shown, sqlite_code, storage_error
from dreamledger.adapters.store.lock import Lock
from dreamledger.adapters.store.recorder import SEQUENCE, LedgerRecorder
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.chain import Anchor, Block, Row
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.ledger.schema import Schema
from dreamledger.replay.history import Checkpoint

FILE = "ledger.db"
_DAMAGED = ".damaged-at-"

_FAULTS = (sqlite3.Error, PersistenceError, OSError, UnicodeDecodeError)
_PAGE_ROWS = 500
_PAGE_BYTES = 4 << 20
_CHUNK_BYTES = 256 << 10
# The casts let a row be read, and so be reported, whatever type someone has stored in it.
_STATE = "coalesce(CAST(state AS BLOB), x'')"
_ROWS = f"SELECT rowid, coalesce(topic, ''), {_STATE} FROM stored_events WHERE"
_PAGE = f"{_ROWS} rowid > ? AND rowid <= ? ORDER BY rowid {{}} LIMIT {_PAGE_ROWS}"
_AT = f"{_ROWS} rowid IN (SELECT value FROM json_each(?)) ORDER BY rowid"
_FORWARDS, _BACKWARDS = _PAGE.format("ASC"), _PAGE.format("DESC")
_JOINED = """
    SELECT group_concat(topic, ?),
        CAST(group_concat(CASE WHEN length(state) <= 8192 THEN state END, ?) AS BLOB)
    FROM stored_events WHERE rowid > ? AND rowid <= ?"""
_HEAD = f"SELECT rowid, substr({_STATE}, 1, 64) FROM stored_events ORDER BY rowid DESC LIMIT 1"


class SqliteStore:
    out_of_reach = ""

    def __init__(
        self,
        folder: Path,
        lock_timeout: float,
        schema: Schema[Any],
        anchors: Callable[[], Sequence[Anchor]] = tuple,
    ) -> None:
        """`anchors` gives those that are kept for this folder."""
        self.schema, self._anchors = schema, anchors
        self.place = shown(folder)
        self.path = folder / FILE
        self._marker = folder / "erasure.pending"
        self._lock = Lock(folder / "ledger.lock", lock_timeout)
        self._lock_timeout = lock_timeout
        self._recorder: LedgerRecorder | None = None
        self._identity: int | None = None
        self._no_room: StorageError | None = None
        self._transaction: ExitStack | None = None
        self._cursor: SQLiteCursor | None = None
        self._pending: list[Row] = []
        self._pending_bytes = 0

    # Reading

    def head(self) -> Checkpoint:
        try:
            if self._recorder and not self._recorder.raw.in_transaction and self._stale():
                self._disconnect()
            for position, hash in self._select(_HEAD):
                return Checkpoint(position, hash.decode(errors="replace"))
        except _FAULTS as error:
            raise storage_error(error, self.path) from None
        return Checkpoint()

    def page(self, after: int, upto: int, *, reverse: bool = False) -> Sequence[Row]:
        rows: list[Row] = []
        room = _PAGE_BYTES
        try:
            for row in self._select(_BACKWARDS if reverse else _FORWARDS, after, upto):
                rows.append(row)
                room -= len(row[2])
                if room < 0:
                    break
        except _FAULTS as error:
            if not rows:  # Otherwise give what could be read; the next page will meet the fault.
                raise storage_error(error, self.path) from None
        return rows

    def rows_at(self, positions: Sequence[int]) -> Iterable[Row]:
        pending = self._pending
        if not positions or (pending and pending[0][0] <= min(positions)):
            # Reading what a batch has only just written must not break up its inserts.
            return [pending[at - pending[0][0]] for at in positions if at <= pending[-1][0]]
        with self._faults():
            return list(self._select(_AT, str(list(positions))))

    def block(self, after: int, size: int) -> Block | None:
        # SQLite joins rows faster than Python fetches them. No record can foresee the joint.
        mark = os.urandom(4).hex()
        joint = f"\n{mark}\n"
        try:
            found = list(self._select(_JOINED, joint, joint, after, after + size))
        except _FAULTS:
            return None  # Reading page by page will meet the fault, and say where it is.
        types, records = found[0] if found else (None, None)
        names, lines = (types or "").split(joint), (records or b"").split(b"\n")
        if (len(names), len(lines)) != (size, 4 * size - 1) or set(lines[3::4]) - {mark.encode()}:
            return None
        return Block(names, lines[::4], lines[1::4], lines[2::4])

    @contextmanager
    def still(self) -> Iterator[None]:
        with self._faults():
            recorder = self._connected()
        if recorder is None or recorder.raw.in_transaction:
            yield
            return
        recorder.raw.execute("BEGIN")
        try:
            yield
        finally:
            recorder.raw.rollback()

    def _select(self, sql: str, *parameters: int | str) -> Iterable[Any]:
        if self._pending:
            self._flush()
        recorder = self._recorder or self._connected()
        return recorder.raw.execute(sql, parameters) if recorder else ()

    # Writing

    def lock(self) -> AbstractContextManager[None]:
        return self._lock.held()

    @contextmanager
    def exclusive(self, name: str, wait: bool) -> Iterator[None]:
        lock = Lock(self.path.parent / "locks" / f"{name}.lock", self._lock_timeout * wait)
        with closing(lock), lock.held():
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        # It begins with the first row, so that a refused first write leaves no database.
        try:
            with ExitStack() as self._transaction:
                yield
                self._flush()
        except (sqlite3.Error, PersistenceError) as error:
            raise storage_error(error, self.path) from None
        finally:
            self._transaction = self._cursor = None
            self._pending, self._pending_bytes = [], 0
            if self._recorder and self._recorder.raw.in_transaction:
                self._disconnect()  # Its commit failed.

    def append(self, row: Row) -> None:
        self._pending.append(row)
        self._pending_bytes += len(row[2])
        if self._pending_bytes > _CHUNK_BYTES:
            self._flush()

    def _flush(self) -> None:
        if not self._pending:
            return
        assert self._transaction is not None
        rows, self._pending, self._pending_bytes = self._pending, [], 0
        try:
            recorder = self._recorder or self._connected() or self._create()
            if self._no_room:
                raise self._no_room
            self._cursor = self._cursor or self._transaction.enter_context(
                recorder.datastore.transaction(commit=True)
            )
            recorder.append(rows)
        except _FAULTS as error:
            raise storage_error(error, self.path) from None

    def drop_texts(self, positions: Iterable[int]) -> None:
        self._flush()
        assert self._cursor is not None
        with self._faults():
            # Before the commit, so that a crash cannot hide the need to scrub.
            self._marker.touch()
            disk.sync_folder(self._marker.parent)
            for position in positions:
                for _, _, record in self.page(position - 1, position):
                    update = "UPDATE stored_events SET state = ? WHERE rowid = ?"
                    self._cursor.execute(update, (chain.without_text(record), position))

    def scrub_due(self) -> bool:
        return os.access(self._marker, os.F_OK)

    def scrub(self, others: Callable[[], None]) -> None:
        others()
        with self._faults():
            # What a restore that was killed has left is a whole copy of a ledger.
            self._clear_incoming()
            if recorder := self._connected():
                # Pages keep stale copies of rows that moved. Only a rewrite leaves none.
                recorder.raw.execute("VACUUM")
                if recorder.raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                    raise StorageError("busy", "Another process is still reading the old pages.")
            self._marker.unlink(missing_ok=True)

    # Upkeep

    def copy_to(self, path: Path) -> None:
        with self._faults(path), disk.replacing(path) as draft:
            self._select("VACUUM INTO ?", str(draft))
            with closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = WAL")

    def fill(self, rows: Iterable[Row]) -> None:
        """Makes the database from rows as they are, with any gaps that damage has left."""
        with self._faults(), disk.replacing(self.path) as draft:
            with closing(LedgerRecorder(draft, "mode=rw")) as new:
                new.create_table()
            with closing(sqlite3.connect(draft)) as db, db:
                db.executemany(f"INSERT INTO stored_events VALUES ('{SEQUENCE}', ?, ?, ?)", rows)

    def replace_with(self, other: SqliteStore, aside: Path | None) -> None:
        """Call it with the lock. Other processes notice the new file before they next use it."""
        self._disconnect()
        logs = [self._beside("-wal"), self._beside("-shm")]
        if aside:
            with self._faults(aside):
                disk.make_folder(aside)
                disk.copy_apart([it for it in (logs[0], self.path) if it.exists()], aside)
        incoming = self._beside(".incoming") / FILE
        with self._faults():
            try:
                disk.make_folder(incoming.parent)
                other.copy_to(incoming)
                # A log that was left would be played over the new file, and undo the restoring.
                for path in (self.path, *logs):
                    path.unlink(missing_ok=True)
                incoming.replace(self.path)
            finally:
                self._clear_incoming()
            disk.sync_folder(self.path.parent)

    def _clear_incoming(self) -> None:
        if (folder := self._beside(".incoming")).exists():
            for file in folder.iterdir():
                file.unlink()
            folder.rmdir()

    def integrity(self) -> list[str]:
        with self._faults():
            return [said for (said,) in self._select("PRAGMA quick_check(3)") if said != "ok"]

    def close(self) -> None:
        self._disconnect()
        self._lock.close()

    # The connection

    def _connected(self) -> LedgerRecorder | None:
        if self._recorder is None and (identity := disk.identity(self.path)):
            if not self.path.stat().st_size:
                raise sqlite3.DatabaseError("the file is empty")
            self._identity, options = identity, "mode=rw"
            # SQLite cannot open a WAL database in a read-only folder, except by trusting it not to
            # change. No identity is kept then, so that each operation looks at the file afresh.
            if not os.access(self.path.parent, os.W_OK) and not self._beside("-wal").exists():
                self._identity, options = None, "immutable=1"
            self._no_room = None
            written = self._anchors()[-1:] if os.access(self._beside("-wal"), os.F_OK) else ()
            try:
                self._recorder = LedgerRecorder(self.path, options)
            except (sqlite3.Error, PersistenceError) as error:
                if sqlite_code(error) not in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL):
                    raise
                # A full disk has no room for the log's index, which a reader can keep in memory.
                self._identity, self._no_room = None, storage_error(error, self.path)
                self._recorder = LedgerRecorder(self.path, "mode=ro&readonly_shm=1")
            if (
                written
                and max((at for at, _ in self._select(_HEAD)), default=0) < written[0].length
            ):
                self._keep_the_log(written[0].length)
        return self._recorder

    def _keep_the_log(self, length: int) -> None:
        """SQLite ignores all that follows a bad byte in its log, and would soon delete it."""
        folder = self.path.parent.resolve()
        kept = folder.with_name(f"{folder.name}{_DAMAGED}{length}")
        with suppress(OSError):
            if self._beside("-wal").stat().st_size and not (kept / FILE).exists():
                disk.make_folder(kept)
                disk.copy_apart([self._beside("-wal"), self.path], kept)

    def kept_before_a_loss(self) -> Path | None:
        """Of the longest history that an anchor still tells of."""
        folder = self.path.parent.resolve()
        named = (folder.with_name(f"{folder.name}{_DAMAGED}{it.length}") for it in self._anchors())
        return next((it for it in named if os.access(it / FILE, os.F_OK)), None)

    def _stale(self) -> bool:
        """Writing to a file that has been deleted or replaced would lose what is acknowledged."""
        return self._identity is None or disk.identity(self.path) != self._identity

    def _create(self) -> LedgerRecorder:
        """Built aside, so that a reader never meets half a database."""
        for suffix in ("-wal", "-shm"):
            self._beside(suffix).unlink(missing_ok=True)
        with disk.replacing(self.path) as draft, closing(LedgerRecorder(draft, "mode=rw")) as new:
            new.create_table()
        recorder = self._connected()
        assert recorder is not None
        return recorder

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(FILE + suffix)

    def _disconnect(self) -> None:
        if self._recorder is not None:
            recorder, self._recorder = self._recorder, None
            recorder.close()

    @contextmanager
    def _faults(self, written: Path | None = None) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            path = self.path if written is None or is_damage(error) else written
            raise storage_error(error, path) from None
