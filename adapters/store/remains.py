"""All that can still be read of a damaged database, gathered without opening the original."""

from __future__ import annotations

import itertools
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.faults import is_damage, storage_error
from dreamledger.adapters.store.pages import carved_rows
from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.chain import Row
from dreamledger.domain.ledger.errors import StorageError

_UNSOUND, _SEALED, _WHOLE, _TEXTLESS = range(4)
"""How good a copy of a record is. Where one has been erased, no older copy may bring it back."""
_KEEP = """INSERT INTO found VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET type = excluded.type, record = excluded.record, grade = excluded.grade
    WHERE excluded.grade >= grade"""
_SETTLED = _TEXTLESS + 1
"""What SQLite itself gives whole is the committed version."""
_STORED = (
    "SELECT rowid, CAST(topic AS BLOB), CAST(state AS BLOB) FROM stored_events WHERE rowid > 0"
)


@contextmanager
def remains(
    database: Path, scratch: Path, earlier: Path | None
) -> Iterator[Callable[[], Iterator[Row]]]:
    """Gives the rows in order, as often as it is called. The work is done in `scratch`.

    `earlier` is a folder with the files as they were before SQLite dropped a damaged log.
    """
    try:
        disk.make_folder(scratch)
        with tempfile.TemporaryDirectory(".partial", ".", scratch) as name:
            log = database.with_name(f"{database.name}-wal")
            disk.copy_apart([it for it in (log, database) if it.exists()], Path(name))
            with closing(sqlite3.connect(Path(name, "found.db"))) as found:
                _gather(found, Path(name, database.name), Path(name, log.name), earlier)
                yield lambda: found.execute("SELECT position, type, record FROM found ORDER BY 1")
    except (OSError, sqlite3.Error) as error:
        raise storage_error(error, scratch) from None


def _gather(found: sqlite3.Connection, database: Path, log: Path, earlier: Path | None) -> None:
    found.executescript(
        """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
        CREATE TABLE found (position INTEGER PRIMARY KEY, type, record, grade)"""
    )
    # First, because opening the database folds its log in, and drops what follows a bad byte.
    before = carved_rows(earlier / database.name, earlier / log.name) if earlier else ()
    for row in itertools.chain(before, carved_rows(database, log)):
        if grade := _grade(row):
            found.execute(_KEEP, (*row, grade))
    last: Row | None = None
    try:
        with closing(sqlite3.connect(database)) as db:
            for position, type, record in db.execute(_STORED):
                row = position, (type or b"").decode(errors="replace"), record or b""
                grade = _grade(row)
                found.execute(_KEEP, (*row, _SETTLED if grade >= _WHOLE else grade))
                last = row if grade else last
    except (sqlite3.Error, UnicodeDecodeError) as error:
        if not is_damage(error):
            raise
    if last and (end := chain.peek(last[2])):
        # Freed pages can hold the end of a history that was cut off and has since been replaced.
        after = found.execute("SELECT position, record FROM found WHERE position > ?", last[:1])
        stale = [(at,) for at, it in after if (s := chain.peek(it)) and s.recorded < end.recorded]
        found.executemany("DELETE FROM found WHERE position = ?", stale)


def _grade(row: Row) -> int:
    grade = _UNSOUND
    with suppress(StorageError):
        seal, _, text_part = chain.unseal(row[0], row[2])
        grade = _SEALED
        if not text_part:
            return _TEXTLESS
        if chain.text_hash(text_part) == seal.text:
            return _WHOLE
    return grade
