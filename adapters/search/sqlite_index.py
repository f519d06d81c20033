"""What the keyword index and the vectors share: a backlog, and erasure in place."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from dreamledger.adapters.search.sqlite_projection import SqliteFile
from dreamledger.projections.memory.backlog import Backlog
from dreamledger.projections.memory.passages import PART_BITS

OF_MEMORIES = f"""(SELECT value << {PART_BITS} AS first FROM json_each(?)) CROSS JOIN {{}}
    ON id >= first AND id < first + (1 << {PART_BITS})"""
"""A table's rows for the passages of some memories."""

_decode = msgspec.json.Decoder(Backlog).decode


def listed(values: object) -> str:
    return msgspec.json.encode(values).decode()


class SqliteIndex(SqliteFile, ABC):
    def exists(self) -> bool:
        return self._folder.path.exists()

    def backlog(self) -> Backlog | None:
        if self._db.execute("SELECT 1 FROM sqlite_master WHERE name = 'backlog'").fetchall():
            with suppress(ValueError, TypeError):
                [(stored,)] = self._db.execute("SELECT * FROM backlog").fetchall()
                return _decode(stored)
        return None

    def restart(self, backlog: Backlog) -> None:
        self._start_anew("backlog AS SELECT '' AS json")
        self._commit(backlog)

    def purge(self, memories: Sequence[int], erasure: int) -> Backlog:
        """It is marked as done last, so that one that is cut off is done again."""
        before = self.backlog()
        assert before is not None
        self._db.execute("BEGIN")
        self._remove(memories)
        self._db.commit()
        self._db.execute("VACUUM")
        self._commit(backlog := replace(before, erasure=erasure))
        return backlog

    @abstractmethod
    def _remove(self, memories: Sequence[int]) -> None: ...

    def _commit(self, backlog: Backlog) -> None:
        self._db.execute("UPDATE backlog SET json = ?", [listed(backlog)])
        self._db.commit()
