"""Keyword search with SQLite's FTS5. The index holds terms only; the text stays in the ledger."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from dreamledger.adapters.faults import is_damage, storage_error
from dreamledger.adapters.store.caches import CacheFolder
from dreamledger.app.ports import CacheLost
from dreamledger.replay.history import Checkpoint

_FILE = "index.db"
# Terms arrive already split, so the tokenizer is told to keep every character that they may hold.
_TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* S* Co' tokenchars '#'"
_SCHEMA = f"""
    CREATE VIRTUAL TABLE memories USING fts5(terms, content='', tokenize="{_TOKENIZER}");
    CREATE TABLE checkpoint (version TEXT, position INTEGER, hash TEXT)"""
_MATCH = """SELECT rowid, -rank FROM memories WHERE memories MATCH ? AND rowid <= ?
    ORDER BY -rank DESC, rowid DESC LIMIT ? OFFSET ?"""


class FtsIndex:
    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder
        self._db: sqlite3.Connection

    @contextmanager
    def opened(self) -> Iterator[None]:
        with self._folder.held():
            try:
                self._db = self._folder.connect(_FILE)
                try:
                    yield
                finally:
                    self._db.close()
            except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
                if not is_damage(error) and not isinstance(error, FileExistsError):
                    raise storage_error(error, self._folder.path) from None
                self._folder.clear()
                raise CacheLost(f"the keyword index ({error})") from None

    def checkpoint(self, version: str) -> Checkpoint | None:
        if self._db.execute("SELECT 1 FROM sqlite_master").fetchall():
            sql = "SELECT position, hash FROM checkpoint WHERE version = ?"
            for found in self._db.execute(sql, (version,)).fetchall():
                return Checkpoint(*found)
        return None

    def restart(self, version: str) -> None:
        self._db.close()
        self._folder.clear()
        self._db = self._folder.connect(_FILE)
        self._db.executescript(f"BEGIN; {_SCHEMA}")
        self._db.execute("INSERT INTO checkpoint VALUES (?, ?, ?)", (version, *Checkpoint()))
        self._db.commit()

    def extend(self, rows: Iterable[tuple[int, list[str]]], checkpoint: Checkpoint) -> None:
        self._db.execute("BEGIN")
        self._db.executemany(
            "INSERT INTO memories (rowid, terms) VALUES (?, ?)",
            ((position, " ".join(terms)) for position, terms in rows),
        )
        self._db.execute("UPDATE checkpoint SET position = ?, hash = ?", checkpoint)
        self._db.commit()

    def matches(self, terms: Sequence[str], upto: int) -> Iterator[tuple[int, float]]:
        # Each term is a quoted string, so nothing that a user types is FTS5 syntax.
        query = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
        offset, size = 0, 200
        while query:
            page = self._db.execute(_MATCH, (query, upto, size, offset)).fetchall()
            yield from page
            if len(page) < size:
                return
            offset, size = offset + size, size * 20

    def discard(self) -> None:
        self._folder.discard()
