"""eventsourcing's SQLite recorder, narrowed to one gapless sequence."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from pathlib import Path
from weakref import finalize

from eventsourcing.persistence import IntegrityError
from eventsourcing.sqlite import (
    SQLiteApplicationRecorder,
    SQLiteCursor,
    SQLiteDatastore,
)

from dreamledger.adapters.store.inserting import insert_rows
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


class LedgerRecorder(SQLiteApplicationRecorder):
    """Holds one connection, so that a long transaction can read what it has written.

    The version is the row id, which spares an index and makes it the notification id as well.
    """

    def __init__(self, path: Path, options: str) -> None:
        uri = f"{path.as_uri()}?{options}"
        super().__init__(SQLiteDatastore(uri, originator_id_type="text"))
        # Tried first, since the pool leaves a connection open if its first statement fails.
        with closing(sqlite3.connect(uri, uri=True)) as trial, ExitStack() as stack:
            trial.execute("PRAGMA journal_mode").fetchall()
            stack.callback(self.datastore.close)
            self._connection = stack.enter_context(self.datastore.get_connection(commit=False))
            self.raw: sqlite3.Connection = self._connection.cursor().sqlite_cursor.connection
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

    def transaction(self) -> AbstractContextManager[SQLiteCursor]:
        return self._connection.transaction(commit=True)

    def insert(self, cursor: SQLiteCursor, rows: Sequence[Row]) -> None:
        # The recorder itself would accept a gap.
        first = (self._max_notification_id(cursor) or 0) + 1
        if [row[0] for row in rows] != list(range(first, first + len(rows))):
            raise IntegrityError(f"the next position is {first}, and none may be skipped")
        fields: list[object] = []
        for position, name, record in rows:
            fields += SEQUENCE, position, name, bytearray(record)
        insert_rows(self.raw, f"INSERT INTO {self.events_table_name}", 4, fields)
