"""Backups and health checks, where the ledger is in PostgreSQL."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dreamledger.adapters.config import load
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown
from dreamledger.adapters.files.local import LocalFiles
from dreamledger.adapters.files.replacement import place_aside
from dreamledger.adapters.postgres.store import PostgresStore
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.adapters.table.keys import KeyFile
from dreamledger.adapters.table.libraries import LibraryFiles
from dreamledger.domain.ledger.chain import Row
from dreamledger.domain.ledger.errors import Refused
from dreamledger.projections.ledger import Check, Progress
from dreamledger.replay.history import rows


class PostgresFiles(LocalFiles):
    def __init__(self, store: PostgresStore, folder: Path, progress: Progress) -> None:
        super().__init__(SqliteStore(folder, 0, store.schema), progress)
        self._server = store

    def back_up(self, folder: str) -> None:
        """A backup is an ordinary folder, which opens with no server and so has no settings."""
        target = user_path(folder)
        with closing(SqliteStore(target, 10, self._store.schema)) as copy, copy.lock():
            if copy.path.exists() or load(target).store:
                raise Refused("exists", f"There is already a ledger in {copy.place}.")
            with self._server.still():
                copy.fill(rows(self._server))
                self.copy_companions(folder)

    def copy_companions(self, folder: str) -> None:
        for commitment, key in self._server.dice_keys():
            KeyFile(user_path(folder)).keep(commitment, key)
        LibraryFiles(self._folder).copy_to(folder)

    @contextmanager
    def remains(self, scratch: str) -> Iterator[Callable[[], Iterable[Row]]]:
        with self._server.still():
            yield lambda: rows(self._server)

    def replace_with(self, folder: str, aside: str | None) -> str | None:
        source, kept = user_path(folder), None
        if load(source).store:
            raise Refused("not_a_backup", f"{shown(source)} is a ledger in use. Name a backup.")
        if self._server.head().position:
            kept = str(place_aside(self._folder, aside))
            self.back_up(kept)
        for commitment, key in KeyFile(source).all():
            self._server.keep(commitment, key)
        LibraryFiles(source).copy_to(str(self._folder))
        with closing(SqliteStore(source, 0, self._store.schema)) as backup, backup.still():
            self._server.replace_all(rows(backup))
        return kept

    def checks(self) -> Iterator[Check]:
        yield Check("database", True, f"{self._server.place}, version {self._server.version()}")
