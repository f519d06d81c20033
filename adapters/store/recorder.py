"""eventsourcing's SQLite recorder, narrowed to one gapless sequence."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from weakref import finalize

from eventsourcing.persistence import IntegrityError, StoredEvent
from eventsourcing.sqlite import (
    SQLiteAggregateRecorder,
    SQLiteConnection,
    SQLiteCursor,
    SQLiteDatastore,
)

from dreamledger.domain.ledger.chain import Row

SEQUENCE = "ledger"

# The triggers stop accidents, not attacks: whoever can write the file can drop them.
_SCHEMA = [
    """CREATE TABLE stored_events (
        originator_id TEXT, originator_version INTEGER PRIMARY KEY, topic TEXT, state BLOB)""",
    """CREATE TRIGGER never_delete BEFORE DELETE ON stored_events
        BEGIN SELECT raise(ABORT, 'events are never deleted'); END""",
    """CREATE TRIGGER only_erase BEFORE UPDATE ON stored_events
        WHEN NEW.originator_version IS NOT OLD.originator_version OR NEW.topic IS NOT OLD.topic
            OR NEW.state IS NOT substr(CAST(OLD.state AS BLOB), 1,
                65 + instr(substr(CAST(OLD.state AS BLOB), 66), x'0a'))
        BEGIN SELECT raise(ABORT, 'an event can lose its text, and nothing else'); END""",
]


class _Datastore(SQLiteDatastore):
    """Holds one connection, so that several inserts are one transaction that can read its own."""

    held: SQLiteConnection
    cursor: SQLiteCursor | None = None

    @contextmanager
    def transaction(self, *, commit: bool) -> Iterator[SQLiteCursor]:
        if self.cursor:
            yield self.cursor
            return
        try:
            with self.held.transaction(commit=commit) as self.cursor:
                yield self.cursor
        finally:
            self.cursor = None


class LedgerRecorder(SQLiteAggregateRecorder):
    """The version is the position and the row id, which spares an index."""

    def __init__(self, path: Path, options: str) -> None:
        uri = f"{path.as_uri()}?{options}"
        super().__init__(datastore := _Datastore(uri, originator_id_type="text"))
        # Tried first, since the pool leaves a connection open if its first statement fails.
        with closing(sqlite3.connect(uri, uri=True)) as trial, ExitStack() as stack:
            trial.execute("PRAGMA journal_mode").fetchall()
            stack.callback(datastore.close)
            datastore.held = stack.enter_context(datastore.get_connection(commit=False))
            self.raw: sqlite3.Connection = datastore.held.cursor().sqlite_cursor.connection
            self.raw.row_factory = None
            self.raw.execute("PRAGMA synchronous = FULL")
            self.raw.execute("PRAGMA fullfsync = ON")  # Without it, macOS only asks the drive.
            # A short log is soon written over, and a file that has not grown syncs faster.
            self.raw.execute("PRAGMA wal_autocheckpoint = 100")
            self.raw.execute("PRAGMA journal_size_limit = 16777216")
            # Also at exit, where the pool would otherwise be torn down before its connection.
            self.close = finalize(self, stack.pop_all().close)

    def construct_create_table_statements(self) -> list[str]:
        return _SCHEMA

    def append(self, rows: Sequence[Row]) -> None:
        # The recorder itself would accept a gap.
        [(last,)] = self.raw.execute("SELECT coalesce(max(rowid), 0) FROM stored_events")
        if [row[0] for row in rows] != list(range(last + 1, last + 1 + len(rows))):
            raise IntegrityError(f"the next position is {last + 1}, and none may be skipped")
        self.insert_events([StoredEvent(SEQUENCE, at, type, record) for at, type, record in rows])
