"""The files port, on this machine's disk."""

from __future__ import annotations

import os
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from dreamledger.adapters import config
from dreamledger.adapters.disk import user_path
from dreamledger.adapters.faults import shown, storage_error
from dreamledger.adapters.files import exports, replacement
from dreamledger.adapters.store import caches
from dreamledger.adapters.store.remains import remains
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.domain.ledger.chain import Anchor, Row
from dreamledger.domain.ledger.errors import InvalidInput, Refused, StorageError
from dreamledger.projections.ledger import Check, Progress

_SPOOL_IN_MEMORY = 8 << 20
_PROJECTIONS = {
    "keywords": "keyword index",
    "vectors": "vectors",
    "nearest": "vectors",
    "sql": "SQL tables",
    "sessions": "index of sessions",
    "snapshots": "snapshots",
}


class LocalFiles:
    def __init__(self, store: SqliteStore, progress: Progress) -> None:
        self._store = store
        self._folder = store.path.parent
        self._progress = progress

    def read_anchors(self, file: str) -> list[Anchor]:
        return exports.read_anchors(file, self._progress)

    def write_export(self, file: str, rows: Iterable[Row], anchor: Callable[[], Anchor]) -> None:
        exports.write_export(file, rows, anchor)

    def read_export(self, file: str) -> Iterator[Row | Anchor]:
        return exports.read_export(file, self._progress)

    def back_up(self, folder: str) -> None:
        target = user_path(folder)
        with (
            closing(
                SqliteStore(target, config.load(target).lock_timeout, self._store.schema)
            ) as copy,
            copy.lock(),
        ):
            if copy.path.exists():
                raise Refused(
                    "exists", f"There is already a ledger in {copy.place}. Name a new folder."
                )
            self._store.copy_to(copy.path)
            # After the ledger, for a key is on disk before any event commits to it.
            self.copy_companions(folder)

    def copy_companions(self, folder: str) -> None:
        replacement.copy_companions(self._folder, user_path(folder))

    def remains(self, scratch: str) -> AbstractContextManager[Callable[[], Iterable[Row]]]:
        if not self._store.path.exists():
            raise InvalidInput("no_ledger", f"There is no ledger in {self._store.place}.")
        return remains(self._store.path, user_path(scratch), self._store.kept_before_a_loss())

    def kept_before_a_loss(self) -> str | None:
        return shown(kept) if (kept := self._store.kept_before_a_loss()) else None

    def replace_with(self, folder: str, aside: str | None) -> str | None:
        source = user_path(folder)
        if source.resolve() == self._folder.resolve() or config.load(source).store:
            raise Refused("not_a_backup", f"{shown(source)} is a ledger in use. Name a backup.")
        kept = replacement.place_aside(self._folder, aside) if self._store.path.exists() else None
        if kept:
            replacement.copy_companions(self._folder, kept)
        replacement.copy_companions(source, self._folder)
        with closing(SqliteStore(source, 0, self._store.schema)) as backup:
            self._store.replace_with(backup, kept)
        return str(kept) if kept else None

    @contextmanager
    def spool(self, batches: Iterable[bytes]) -> Iterator[Iterable[bytes]]:
        sizes = []
        with tempfile.SpooledTemporaryFile(_SPOOL_IN_MEMORY, buffering=0) as file:
            for batch in batches:
                try:
                    rest = memoryview(batch)
                    while rest:
                        rest = rest[file.write(rest) :]
                except OSError as error:
                    raise storage_error(error, Path(tempfile.gettempdir())) from None
                sizes.append(len(batch))
            yield _Spool(file, sizes)

    def sizes(self) -> dict[str, int]:
        root, sizes = self._folder / caches.FOLDER, Counter[str]()
        for path in root.glob("*/**/*"):
            name = path.relative_to(root).parts[0].partition("-")[0]
            with suppress(OSError):  # Another process may be replacing it.
                sizes[_PROJECTIONS.get(name, "other projections")] += path.stat().st_size
        return sizes

    def checks(self) -> Iterator[Check]:
        writable = os.access(self._folder, os.W_OK) and os.access(self._store.path, os.W_OK)
        yield Check(
            "folder",
            writable,
            f"{shown(self._folder)} is {'writable' if writable else 'read-only'}",
        )
        size, free = self._store.path.stat().st_size, shutil.disk_usage(self._folder).free
        detail = f"{size / 1e6:,.1f} MB used, {free / 1e6:,.0f} MB free"
        enough = free > 2 * size
        yield Check(
            "space", enough, detail if enough else f"{detail}. An erasure needs twice the size."
        )
        with closing(sqlite3.connect(":memory:")) as db:
            has_fts = ("ENABLE_FTS5",) in db.execute("PRAGMA compile_options").fetchall()
        version = f"{sqlite3.sqlite_version}, with{'' if has_fts else 'out'} FTS5"
        yield Check("sqlite", has_fts, version)
        try:
            faults = self._store.integrity()
        except StorageError as error:
            faults = [error.message]
        yield Check("database", not faults, "; ".join(faults) or "its pages are sound")


class _Spool:
    def __init__(self, file: IO[bytes], sizes: list[int]) -> None:
        self._file = file
        self._sizes = sizes

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        return (self._file.read(size) for size in self._sizes)
