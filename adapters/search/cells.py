"""For each cell of the sparse codes, the latest memories that have it."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import msgspec

from dreamledger.adapters.search.sqlite_projection import SqliteProjection
from dreamledger.domain.dream import codes
from dreamledger.domain.dream.codes import Code
from dreamledger.replay.history import Checkpoint

_DIGITS = 9
_ADD = f"""INSERT INTO cells VALUES (?, ?) ON CONFLICT
    DO UPDATE SET members = substr(excluded.members || members, 1, {codes.CROWD * _DIGITS})"""


class SqliteCells(SqliteProjection):
    schema = "CREATE TABLE cells (cell INTEGER PRIMARY KEY, members TEXT)"

    def extend(self, rows: Iterable[tuple[int, Code]], checkpoint: Checkpoint) -> None:
        cells: dict[int, str] = {}
        for memory, code in rows:
            written = f"{memory:0{_DIGITS}x}"
            for cell in code:
                cells[cell] = written + cells.get(cell, "")[: (codes.CROWD - 1) * _DIGITS]
        self._db.execute("BEGIN")
        self._db.executemany(_ADD, sorted(cells.items()))
        self._commit(checkpoint)

    def members(self, cells: Collection[int]) -> dict[int, tuple[int, ...]]:
        found = self._db.execute(
            "SELECT * FROM cells WHERE cell IN (SELECT value FROM json_each(?))",
            (msgspec.json.encode(list(cells)).decode(),),
        )
        return {
            cell: tuple(int(it[at : at + _DIGITS], 16) for at in range(0, len(it), _DIGITS))
            for cell, it in found
        }
