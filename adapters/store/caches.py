"""The folders in which projections live. Any of them may be deleted at any time."""

from __future__ import annotations

import os
import sqlite3
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.faults import storage_error
from dreamledger.adapters.store.lock import Lock

FOLDER = "projections"


class CacheFolder:
    """Its files are opened and discarded only while it is `held`."""

    def __init__(self, path: Path, lock_timeout: float) -> None:
        self.path = path
        self._lock = Lock(path.with_suffix(".lock"), lock_timeout)
        self._kept: tuple[sqlite3.Connection, int | None] | None = None

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock.held():
            try:
                yield
            except BaseException:
                self._let_go()
                raise
            if os.name == "nt":  # There an open file cannot be deleted, as an erasure must do.
                self._let_go()

    def kept(self, name: str) -> sqlite3.Connection:
        """A connection whose cached pages last from one holding to the next, if the file does."""
        if self._kept is None or self._kept[1] != disk.identity(self.path / name):
            self._let_go()
            self._kept = self.connect(name), disk.identity(self.path / name)
        return self._kept[0]

    def connect(self, name: str, timeout: float = 5) -> sqlite3.Connection:
        disk.make_folder(self.path)
        path = self.path / name
        return sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)

    def clear(self, keeping: str | None = None) -> None:
        """Files are unlinked, not emptied: whoever has one open goes on seeing all that it held."""
        import shutil

        self._let_go()
        try:
            if keeping:
                for inner in (it for it in self.path.glob("*/") if it.name != keeping):
                    shutil.rmtree(inner)
            elif self.path.is_dir():
                shutil.rmtree(self.path)
            else:
                self.path.unlink(missing_ok=True)
        except OSError as error:
            raise storage_error(error, self.path) from None

    def discard(self) -> None:
        if self.path.parent.is_dir():
            with self.held():
                self.clear()

    def close(self) -> None:
        self._let_go()
        self._lock.close()

    def _let_go(self) -> None:
        if self._kept is not None:
            self._kept[0].close()
            self._kept = None


class Caches:
    def __init__(self, ledger_folder: Path, lock_timeout: float) -> None:
        self._root = ledger_folder / FOLDER
        self._lock_timeout = lock_timeout
        self._folders: dict[str, CacheFolder] = {}
        self.are_passing = ledger_folder.is_dir() and not os.access(ledger_folder, os.W_OK)
        if self.are_passing:
            # A read-only ledger can still be searched, from projections that last for this run.
            import shutil
            import tempfile

            self._root = Path(tempfile.mkdtemp(prefix="dreamledger-"))
            weakref.finalize(self, shutil.rmtree, self._root, ignore_errors=True)

    def folder(self, name: str) -> CacheFolder:
        if name not in self._folders:
            self._folders[name] = CacheFolder(self._root / name, self._lock_timeout)
        return self._folders[name]

    def close(self) -> None:
        for folder in self._folders.values():
            folder.close()
