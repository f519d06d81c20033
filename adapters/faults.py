"""Failures of the disk and of SQLite, in plain words."""

from __future__ import annotations

import errno
import os
import sqlite3
from pathlib import Path

from dreamledger.domain.ledger.errors import REMEDY, StorageError

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def shown(path: Path | str) -> str:
    return repr(str(path))


def sqlite_code(error: BaseException | None) -> int | None:
    """SQLite's primary result code, also where eventsourcing has wrapped the error."""
    while error is not None and not isinstance(error, sqlite3.Error):
        error = error.__cause__
    return (
        None if error is None else getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    )


def is_damage(error: BaseException) -> bool:
    # A damaged schema can put any bytes into SQLite's own message, which Python then cannot decode.
    return sqlite_code(error) in _DAMAGE or isinstance(error, UnicodeDecodeError)


def storage_error(error: BaseException, path: Path) -> StorageError:
    code, number = sqlite_code(error), getattr(error, "errno", None)
    if is_damage(error):
        return StorageError("damaged", f"{shown(path)} is damaged ({error}). {REMEDY}")
    if code == sqlite3.SQLITE_FULL or number in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return StorageError(
            "disk_full", f"There is no room to write {shown(path)}. Free some space and try again."
        )
    if code == sqlite3.SQLITE_IOERR:
        return StorageError(
            "storage", f"The disk failed on {shown(path)}; it may be full. Check it and try again."
        )
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return StorageError("busy", f"Another program is holding {shown(path)}. Try again.")
    if (
        code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM)
        or number in (errno.EROFS, errno.EACCES, errno.EPERM)
        or (code == sqlite3.SQLITE_CANTOPEN and not os.access(path.parent, os.W_OK))
    ):
        return StorageError(
            "read_only", f"{shown(path)} is read-only, or not yours. Check its permissions."
        )
    reason = error.strerror if isinstance(error, OSError) and error.strerror else error
    return StorageError("storage", f"Cannot use {shown(path)}: {reason}.")


def warn(message: str) -> None:
    import logging  # Most runs have nothing to say.

    logging.getLogger("dreamledger").warning(message)
