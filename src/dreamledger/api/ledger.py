"""An open ledger, as Python programs use it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import Any, Self, get_args

import msgspec

from dreamledger.adapters.bootstrap import open_engine
from dreamledger.api.calling import Method
from dreamledger.api.dream import DreamMethods
from dreamledger.api.memory import MemoryMethods
from dreamledger.api.progress import ProgressMethods
from dreamledger.api.sagas import SagasMethods
from dreamledger.api.table import TableMethods
from dreamledger.api.trees import TreesMethods
from dreamledger.domain.ledger.errors import InvalidInput, quoted
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.bulk import Appended, Request
from dreamledger.features.history import operations as history
from dreamledger.features.upkeep import operations as upkeep


class Ledger(
    MemoryMethods, TableMethods, ProgressMethods, TreesMethods, DreamMethods, SagasMethods
):
    """An open ledger, from `dreamledger.open`. Threads and other processes may use it at once."""

    log = Method(history.LOG)
    show = Method(history.SHOW)
    browse = Method(history.BROWSE)
    step = Method(history.STEP)
    timeline = Method(history.TIMELINE)
    series = Method(history.SERIES)
    replay = Method(history.REPLAY)
    diff = Method(history.DIFF)
    why = Method(history.WHY)
    bisect = Method(history.BISECT)
    sql = Method(history.SQL)
    verify = Method(upkeep.VERIFY)
    anchor = Method(upkeep.ANCHOR)
    fork = Method(upkeep.FORK)
    export = Method(upkeep.EXPORT)
    import_ = Method(upkeep.IMPORT)
    backup = Method(upkeep.BACKUP)
    restore = Method(upkeep.RESTORE)
    salvage = Method(upkeep.SALVAGE)
    reanchor = Method(upkeep.REANCHOR)
    rebuild = Method(upkeep.REBUILD)
    doctor = Method(upkeep.DOCTOR)
    erase = Method(upkeep.ERASE)

    def call(self, name: str, /, **arguments: Any) -> dict[str, Any]:
        """Runs an operation by name, and gives its result as JSON would hold it."""
        result = self._execute(name, arguments)
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(result))
        return plain

    def append(self, operations: Iterable[Mapping[str, Any]] | str | PathLike[str]) -> Appended:
        """Applies write operations, given as `{"op": name, ...}` or as a file: all, or none."""
        requests: Iterable[Request]
        if isinstance(operations, str | PathLike):
            from dreamledger.adapters.files.jsonl import read_values

            requests = read_values(fspath(operations), self._engine.ports.progress)
        else:
            requests = ((f"operation {n}", each) for n, each in enumerate(operations, 1))
        return self._engine.append(self._role, requests)

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open(
    path: str | PathLike[str] | None = None, *, role: Role = "owner", create: bool = False
) -> Ledger:
    """Opens the ledger in a folder: `path`, else `DREAMLEDGER_DIR`, else the user's data folder.

    The first write creates the ledger, and reading before that is an error. With `create` it is
    made at once, for a program that begins by reading.
    """
    if role not in get_args(Role):
        raise InvalidInput(
            "invalid_argument", f"role is owner, agent or player, not {quoted(role)}."
        )
    engine = open_engine(path)
    if create:
        engine.create()
    return Ledger(engine, role)
