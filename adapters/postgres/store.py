"""The store port, on PostgreSQL. Projections stay in the ledger's folder on each machine."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import psycopg
from eventsourcing.persistence import PersistenceError

from dreamledger.adapters import disk
from dreamledger.adapters.faults import storage_error
from dreamledger.adapters.postgres.recorder import EVENTS, LOCK_KEY, OWN, SCHEMA, LedgerRecorder
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.chain import Block, Row
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.domain.ledger.schema import Schema
from dreamledger.replay.history import Checkpoint

_FAULTS = (psycopg.Error, PersistenceError)
_CHUNK_BYTES = 1 << 20
_PAGE = f"""
    SELECT originator_version, coalesce(topic, ''), coalesce(state, '') FROM (
        SELECT *, sum(length(state)) OVER (ORDER BY originator_version {{0}}
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
        FROM (SELECT * {OWN} AND originator_version > %s AND originator_version <= %s
            ORDER BY originator_version {{0}} LIMIT 500) AS few
    ) AS counted WHERE coalesce(bytes_before, 0) < {4 << 20} ORDER BY originator_version {{0}}"""
_AT = f"""SELECT originator_version, coalesce(topic, ''), coalesce(state, '') {OWN}
    AND originator_version = ANY(%s) ORDER BY originator_version"""
_HEAD = f"""SELECT originator_version, substr(coalesce(state, ''), 1, 64) {OWN}
    ORDER BY originator_version DESC LIMIT 1"""
_LAST_ERASURE = f"SELECT max(originator_version) FROM {EVENTS} WHERE topic = 'ledger.erased'"
# The table's comment names the last erasure that its file is clear of, for every machine to see.
_NOT_REWRITTEN_SINCE = f"""
    SELECT xid, note FROM (
        SELECT xmin::text, 'Rewritten after erasure ' || md5(state) FROM {EVENTS}
        WHERE topic = 'ledger.erased' ORDER BY originator_version DESC LIMIT 1
    ) AS last (xid, note)
    WHERE note IS DISTINCT FROM obj_description('{EVENTS}'::regclass, 'pg_class')"""
_OWNER = f"""SELECT relowner::regrole::text, pg_has_role(relowner, 'USAGE') FROM pg_class
    WHERE oid = '{EVENTS}'::regclass"""
_OLDER_THAN = """
    SELECT holder FROM (
        SELECT 'the transaction of process ' || pid, age(backend_xid) FROM pg_stat_activity
        UNION ALL SELECT 'the snapshot of process ' || pid, age(backend_xmin) FROM pg_stat_activity
            WHERE pid <> pg_backend_pid() AND (datname = current_database() OR datname IS NULL)
        UNION ALL SELECT 'replication slot ' || slot_name, age(xmin) FROM pg_replication_slots
        UNION ALL SELECT 'prepared transaction ' || gid, age(transaction) FROM pg_prepared_xacts
    ) AS held (holder, age)
    WHERE age >= age(%s::text::xid)"""
_READERS_WAIT = 0.5


class PostgresStore:
    """Locks belong to the connection that writes, so nothing is written once one is lost."""

    out_of_reach = (
        " On the server: its write-ahead log, replicas and backups. Other machines clear their"
        " projections when they next write."
    )

    def __init__(self, url: str, folder: Path, lock_timeout: float, schema: Schema[Any]) -> None:
        self.schema = schema
        # A password may be in the query or before the host, and either may hold the other's sign.
        self.place = re.sub(r"(?<=://).*@", "", re.sub(r"\?\w+=.*", "", url))
        self._url, self._lock_timeout = url, lock_timeout
        self._marker, self._cleared = folder / "erasure.pending", folder / "erasure.cleared"
        self._recorder: LedgerRecorder | None = None
        self._pinned = 0
        """The locks and transactions that rely on this very connection."""
        self._pending: list[Row] = []
        self._pending_bytes = 0

    def head(self) -> Checkpoint:
        for position, hash in self._select(_HEAD):
            return Checkpoint(position, hash.decode(errors="replace"))
        return Checkpoint()

    def page(self, after: int, upto: int, *, reverse: bool = False) -> Sequence[Row]:
        return self._select(_PAGE.format("DESC" if reverse else "ASC"), after, upto)

    def rows_at(self, positions: Sequence[int]) -> Iterable[Row]:
        return self._select(_AT, list(positions)) if positions else ()

    def block(self, after: int, size: int) -> Block | None:
        rows = self.page(after, after + size)
        lines = [record.split(b"\n") for _, _, record in rows]
        if len(rows) != size or set(map(len, lines)) != {3}:
            return None
        return Block([name for _, name, _ in rows], *map(list, zip(*lines, strict=True)))

    def still(self) -> AbstractContextManager[None]:
        idle = self._recorder is None or not self._recorder.connection.info.transaction_status
        return self._within("BEGIN ISOLATION LEVEL REPEATABLE READ") if idle else nullcontext()

    def lock(self) -> AbstractContextManager[None]:
        return self.exclusive("write", wait=True)

    @contextmanager
    def exclusive(self, name: str, wait: bool) -> Iterator[None]:
        milliseconds = max(round(1000 * self._lock_timeout * wait), 1)
        self._select(
            f"SELECT set_config('lock_timeout', %s, true), pg_advisory_lock({LOCK_KEY}) IS NULL",
            str(milliseconds),
            name,
        )
        with self._pinning(lambda: self._select(f"SELECT pg_advisory_unlock({LOCK_KEY})", name)):
            yield

    def transaction(self) -> AbstractContextManager[None]:
        return self._within("BEGIN")

    @contextmanager
    def _within(self, begin: str) -> Iterator[None]:
        def abandon() -> None:
            self._pending, self._pending_bytes = [], 0
            if self._recorder and self._recorder.connection.info.transaction_status:
                self._select("ROLLBACK")

        self._select(begin)
        with self._pinning(abandon):
            yield
            self._select("COMMIT")

    @contextmanager
    def _pinning(self, release: Callable[[], object]) -> Iterator[None]:
        self._pinned += 1
        try:
            yield
        finally:
            with suppress(StorageError):  # A lost connection has released everything.
                release()
            self._pinned -= 1

    def append(self, row: Row) -> None:
        self._pending.append(row)
        self._pending_bytes += len(row[2])
        if self._pending_bytes > _CHUNK_BYTES:
            self.head()

    def drop_texts(self, positions: Iterable[int]) -> None:
        self._note(self._marker, "")
        update = f"UPDATE {EVENTS} SET state = %s WHERE originator_id = 'ledger'"
        for position in positions:
            for _, _, record in self.page(position - 1, position):
                self._select(
                    f"{update} AND originator_version = %s", chain.without_text(record), position
                )

    def scrub_due(self) -> bool:
        """Also after an erasure on another machine, since this one's projections hold the text."""
        return self._projections_are_due() or bool(self._select(_NOT_REWRITTEN_SINCE))

    def _projections_are_due(self) -> bool:
        [(last,)] = self._select(_LAST_ERASURE)
        with suppress(OSError):
            return self._marker.exists() or self._cleared.read_text() != str(last)
        return last is not None

    def scrub(self, others: Callable[[], None]) -> None:
        if self._projections_are_due():
            [(last,)] = self._select(_LAST_ERASURE)
            others()
            self._note(self._cleared, str(last))
            self._marker.unlink(missing_ok=True)
        for xid, note in self._select(_NOT_REWRITTEN_SINCE):
            self._require_a_clean_rewrite(xid)
            self._select(f"SET lock_timeout = {max(round(1000 * self._lock_timeout), 1):d}")
            self._select(f"VACUUM FULL {EVENTS}")
            self._select(f"COMMENT ON TABLE {EVENTS} IS '{note}'")

    def _require_a_clean_rewrite(self, xid: str) -> None:
        """VACUUM only warns if it may not run, and copies every row that someone could see."""
        [(owner, may)] = self._select(_OWNER)
        if not may:
            raise StorageError(
                "storage",
                f"Only {owner}, who owns {EVENTS}, may rewrite the table's file."
                " Run `dreamledger doctor` as that role.",
            )
        deadline = time.monotonic() + _READERS_WAIT
        while holders := self._select(_OLDER_THAN, xid):
            if time.monotonic() > deadline:
                raise StorageError(
                    "busy",
                    f"On {self.place}, {holders[0][0]} is older than the erasure, and the table's"
                    " file keeps the text until it ends.",
                )
            time.sleep(0.05)

    def replace_all(self, rows: Iterable[Row]) -> None:
        """In one transaction. Only the table's owner may."""
        with self.transaction():
            self._select(f"ALTER TABLE {EVENTS} DISABLE TRIGGER never_truncate")
            self._select(f"TRUNCATE {EVENTS}")
            self._select(f"ALTER TABLE {EVENTS} ENABLE TRIGGER never_truncate")
            for row in rows:
                self.append(row)

    def keep(self, commitment: str, key: bytes) -> None:
        """A dice key commits with the event that names it."""
        self._select(
            f"INSERT INTO {SCHEMA}.dice_keys VALUES (%s, %s) ON CONFLICT DO NOTHING",
            commitment,
            key,
        )

    def find(self, commitment: str) -> bytes | None:
        found = self._select(
            f"SELECT key FROM {SCHEMA}.dice_keys WHERE commitment = %s", commitment
        )
        return bytes(found[0][0]) if found else None

    def dice_keys(self) -> list[tuple[str, bytes]]:
        return self._select(f"SELECT commitment, key FROM {SCHEMA}.dice_keys")

    def version(self) -> str:
        return str(self._select("SELECT current_setting('server_version')")[0][0])

    def close(self) -> None:
        if self._recorder is not None:
            recorder, self._recorder = self._recorder, None
            with suppress(*_FAULTS):
                recorder.close()

    def _select(self, sql: str, *parameters: object) -> list[Any]:
        """A connection that died while idle is replaced, once."""
        may_retry = self._recorder is not None and not self._pinned
        try:
            self._recorder = self._recorder or LedgerRecorder(self._url)
            if self._pending:
                pending, self._pending, self._pending_bytes = self._pending, [], 0
                self._recorder.insert(pending)
            return self._recorder.select(sql, *parameters)
        except _FAULTS as error:
            lost = self._recorder is None or self._recorder.connection.closed
            if lost and not self._pinned:
                self.close()
            if lost and may_retry:
                return self._select(sql, *parameters)
            raise self._explained(error, lost, committing=sql == "COMMIT") from None

    def _explained(self, error: Exception, lost: bool, committing: bool) -> StorageError:
        reason = str(error).strip().partition("\n")[0].replace(self._url, self.place)
        if isinstance(error, psycopg.ProgrammingError) and not error.sqlstate:
            return StorageError("bad_config", "store, in config.toml, is not a PostgreSQL URL.")
        if isinstance(error, psycopg.errors.LockNotAvailable):
            return StorageError("busy", f"Another process is holding {self.place}. Try again.")
        if lost:
            outcome = (
                "It may have been stored: retry with the same key." if committing else "Try again."
            )
            return StorageError("unavailable", f"Cannot reach {self.place} ({reason}). {outcome}")
        return StorageError("storage", f"Cannot use {self.place}: {reason}.")

    def _note(self, path: Path, text: str) -> None:
        try:
            disk.make_folder(path.parent)
            with disk.replacing(path) as draft:
                draft.write_text(text)
        except OSError as error:
            raise storage_error(error, path) from None
