"""A real death, with no clean-up, just before or just after one of the writes to disk."""

import os
import traceback
from contextlib import contextmanager, suppress
from functools import wraps
from pathlib import Path

from dreamledger import DreamledgerError
from dreamledger.adapters import disk
from dreamledger.adapters.search.sqlite_index import SqliteIndex
from dreamledger.adapters.search.sqlite_projection import SqliteProjection
from dreamledger.adapters.store.caches import CacheFolder
from dreamledger.adapters.store.recorder import LedgerRecorder
from dreamledger.adapters.store.snapshots import SqliteSnapshots
from dreamledger.adapters.store.sqlite import SqliteStore
from dreamledger.adapters.table.keys import KeyFile

CALLS = [
    (LedgerRecorder, "append"),
    (SqliteStore, "drop_texts"),
    (SqliteStore, "scrub"),
    (SqliteSnapshots, "save"),
    (SqliteProjection, "_commit"),
    (SqliteIndex, "_commit"),
    (CacheFolder, "clear"),
    (KeyFile, "keep"),
    (disk, "sync_folder"),
    (Path, "rename"),
    (Path, "replace"),
    (Path, "unlink"),
]
DIED = 9


def crash_during(work, boundary):
    """Runs `work` in a child that dies at its nth boundary. False if it had fewer."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, DIED), "the child failed"
        return status == DIED
    try:
        _arm(boundary)
        with suppress(DreamledgerError):
            work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _arm(left):
    def cross():
        nonlocal left
        left -= 1
        if not left:
            os._exit(DIED)

    def guarded(function):
        @wraps(function)
        def call(*arguments, **named):
            cross()
            result = function(*arguments, **named)
            cross()
            return result

        return call

    transaction = SqliteStore.transaction

    @contextmanager
    def committing(store):
        with transaction(store):
            yield
        cross()

    SqliteStore.transaction = committing
    for owner, name in CALLS:
        setattr(owner, name, guarded(getattr(owner, name)))
