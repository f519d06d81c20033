"""Inserting many rows into SQLite."""

from __future__ import annotations

import sqlite3
from typing import Any

_ROWS_AT_ONCE = 50


def insert_rows(db: sqlite3.Connection, insert: str, width: int, fields: list[Any]) -> None:
    """`fields` is the rows end to end. Many rows to a statement take half the time of one each.

    Give blobs as bytearrays: for bytes, sqlite3 first searches for an adapter.
    """
    row, size = f"({','.join('?' * width)})", _ROWS_AT_ONCE * width
    whole = len(fields) - len(fields) % size
    for start, end, step in ((0, whole, size), (whole, len(fields), width)):
        if start < end:
            values = ",".join([row] * (step // width))
            lots = (fields[at : at + step] for at in range(start, end, step))
            db.executemany(f"{insert} VALUES {values}", lots)
