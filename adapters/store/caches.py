"""The folders in which projections live. Any of them may be deleted at any time."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from dreamledger.adapters import disk
from dreamledger.adapters.faults import storage_error
from dreamledger.adapters.store.lock import Lock

FOLDER = "projections"


class CacheFolder:
    """Its files are opened and discarded only while it is `held`."""

    def __init__(self, path: Path, lock_timeout: float) -> None:
        self.path = path
        self._lock_timeout = lock_timeout

    @contextmanager
    def held(self) -> Iterator[None]:
        lock = Lock(self.path.with_suffix(".lock"), self._lock_timeout)
        with closing(lock), lock.held():
            yield

    def connect(self, name: str, timeout: float = 5) -> sqlite3.Connection:
        disk.make_folder(self.path)
        path = self.path / name
        return sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)

    def clear(self) -> None:
        """Files are unlinked, not emptied: whoever has one open goes on seeing all that it held."""
        import shutil

        try:
            if self.path.is_dir():
                shutil.rmtree(self.path)
            else:
                self.path.unlink(missing_ok=True)
        except OSError as error:
            raise storage_error(error, self.path) from None

    def discard(self) -> None:
        if self.path.parent.is_dir():
            with self.held():
                self.clear()


class Caches:
    def __init__(self, ledger_folder: Path, lock_timeout: float) -> None:
        self._root = ledger_folder / FOLDER
        self._lock_timeout = lock_timeout
        if ledger_folder.is_dir() and not os.access(ledger_folder, os.W_OK):
            # A read-only ledger can still be searched, from projections that last for this run.
            import shutil
            import tempfile
            import weakref

            self._root = Path(tempfile.mkdtemp(prefix="dreamledger-"))
            weakref.finalize(self, shutil.rmtree, self._root, ignore_errors=True)

    def folder(self, name: str) -> CacheFolder:
        return CacheFolder(self._root / name, self._lock_timeout)
