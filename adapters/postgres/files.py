"""Backups and health checks, where the ledger is in PostgreSQL."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from dreamledger.adapters.config import load, user_path
from dreamledger.adapters.files.local import LocalFiles
from dreamledger.adapters.postgres.store import PostgresStore
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.adapters.table.keys import KeyFile
from dreamledger.adapters.table.libraries import LibraryFiles
from dreamledger.app.ports import Check, Progress
from dreamledger.domain.ledger.errors import Refused
from dreamledger.replay.history import rows


class PostgresFiles(LocalFiles):
    def __init__(self, store: PostgresStore, folder: Path, progress: Progress) -> None:
        super().__init__(SqliteStore(folder, 0), progress)
        self._server = store

    def back_up(self, folder: str) -> None:
        """A backup is an ordinary folder, which opens with no server and so has no settings."""
        target = user_path(folder)
        with closing(SqliteStore(target, 10)) as copy, copy.lock():
            if copy.path.exists() or load(target).store:
                raise Refused("exists", f"There is already a ledger in {copy.place}.")
            with self._server.still(), copy.transaction():
                for row in rows(self._server):
                    copy.append(row)
                for commitment, key in self._server.dice_keys():
                    KeyFile(target).keep(commitment, key)
        LibraryFiles(self._folder).copy_to(folder)

    def checks(self) -> Iterator[Check]:
        yield Check("database", True, f"{self._server.place}, version {self._server.version()}")
