"""eventsourcing's PostgreSQL recorder, narrowed to one gapless sequence on one connection."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any
from weakref import finalize

import psycopg
from eventsourcing.persistence import IntegrityError, StoredEvent
from eventsourcing.postgres import PostgresAggregateRecorder, PostgresDatastore
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import tuple_row

from dreamledger.adapters.store.recorder import SEQUENCE
from dreamledger.domain.ledger.chain import Row

SCHEMA = "dreamledger"
EVENTS = f"{SCHEMA}.stored_events"
OWN = f"FROM {EVENTS} WHERE originator_id = '{SEQUENCE}'"
LOCK_KEY = f"hashtext('{SCHEMA}'), hashtext(%s)"

# Statistics would keep samples of erased text, and compression would hide it from a scan.
_ADDITIONS = f"""
    ALTER TABLE {EVENTS} ALTER state SET STATISTICS 0, ALTER state SET STORAGE EXTERNAL;
    CREATE INDEX erasures ON {EVENTS} (originator_version) WHERE topic = 'ledger.erased';
    CREATE FUNCTION {SCHEMA}.only_erase() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP = 'UPDATE'
            AND (NEW.originator_version, NEW.topic) = (OLD.originator_version, OLD.topic)
            AND NEW.state = substr(OLD.state, 1,
                65 + position('\\x0a'::bytea IN substr(OLD.state, 66)))
        THEN RETURN NEW; END IF;
        RAISE 'an event can lose its text, and nothing else';
    END $$;
    CREATE TRIGGER only_erase BEFORE UPDATE OR DELETE ON {EVENTS}
        FOR EACH ROW EXECUTE FUNCTION {SCHEMA}.only_erase();
    CREATE TRIGGER never_truncate BEFORE TRUNCATE ON {EVENTS}
        EXECUTE FUNCTION {SCHEMA}.only_erase();
    CREATE TABLE {SCHEMA}.dice_keys (commitment text PRIMARY KEY, key bytea NOT NULL)"""


class _Datastore(PostgresDatastore):
    """Keeps to one connection, which has the locks and the transaction."""

    held: psycopg.Connection[Any] | None = None

    @contextmanager
    def get_connection(self) -> Iterator[psycopg.Connection[Any]]:
        with nullcontext(self.held) if self.held else super().get_connection() as connection:
            yield connection


class LedgerRecorder(PostgresAggregateRecorder):
    """The version is the position. Notification ids are not used, because they have gaps."""

    def __init__(self, url: str) -> None:
        # The server then notices a machine that has vanished, and frees its locks.
        settings: dict[str, Any] = {"connect_timeout": 10, "keepalives_idle": 30}
        settings |= conninfo_to_dict(url)
        # Made first and directly, since the pool would hide the reason for a failure.
        with psycopg.connect(**settings, autocommit=True) as first, ExitStack() as stack:
            datastore = _Datastore("", "", "", "", "", schema=SCHEMA, originator_id_type="text")
            stack.callback(datastore.close)
            assert isinstance(datastore.pool.kwargs, dict)
            datastore.pool.kwargs = {
                "row_factory": datastore.pool.kwargs["row_factory"],
                **settings,
            }
            super().__init__(datastore)
            if not _is_set_up(first):
                with first.transaction():
                    first.execute(f"SELECT pg_advisory_xact_lock({LOCK_KEY})", ["set-up"])
                    if not _is_set_up(first):
                        first.execute(f"CREATE SCHEMA IF NOT EXISTS {SCHEMA}")
                        for statement in self.sql_create_statements:
                            first.execute(statement)
                        first.execute(_ADDITIONS)
            datastore.register_type_adapters()
            self.connection = datastore.held = stack.enter_context(datastore.get_connection())
            self.connection.execute("SET tcp_keepalives_idle = 30")
            # Also at exit, where the pool would otherwise be torn down before its connection.
            self.close = finalize(self, stack.pop_all().close)

    def select(self, sql: str, *parameters: object) -> list[Any]:
        cursor = self.connection.cursor(row_factory=tuple_row, binary=True)
        cursor.execute(sql, parameters or None)
        return cursor.fetchall() if cursor.description else []

    def insert(self, rows: Sequence[Row]) -> None:
        [(first,)] = self.select(f"SELECT coalesce(max(originator_version), 0) + 1 {OWN}")
        if [row[0] for row in rows] != list(range(first, first + len(rows))):
            raise IntegrityError(f"the next position is {first}, and none may be skipped")
        events = [StoredEvent(SEQUENCE, *row) for row in rows]
        self.insert_events(events)


def _is_set_up(connection: psycopg.Connection[Any]) -> bool:
    found = "SELECT 1 FROM pg_tables WHERE schemaname = %s AND tablename = 'dice_keys'"
    return bool(connection.execute(found, [SCHEMA]).fetchall())
