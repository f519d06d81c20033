"""The Python API. Each method takes its arguments and its result from the operation table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from os import PathLike, fspath
from typing import Any, Generic, Self, get_args

import msgspec

from dreamledger.adapters.bootstrap import open_engine
from dreamledger.app.bulk import Appended, Request
from dreamledger.app.execute import Engine
from dreamledger.app.operation import Operation, P, R
from dreamledger.app.operations import history, memory, progress, table, upkeep
from dreamledger.domain.ledger.errors import InvalidInput, quoted
from dreamledger.domain.ledger.record import Role


class _Caller:
    def __init__(self, engine: Engine, role: Role) -> None:
        self._engine = engine
        self._role = role


class _Method(Generic[P, R]):
    """Type checkers see the operation's own signature. Optional arguments go by keyword."""

    def __init__(self, operation: Operation[P, R]) -> None:
        self.operation = operation

    def __get__(self, caller: _Caller, owner: type | None = None) -> Callable[P, R]:
        operation = self.operation

        def method(*values: P.args, **named: P.kwargs) -> R:
            required = operation.positional
            if len(values) > len(required) or not named.keys().isdisjoint(required[: len(values)]):
                raise TypeError(f"{operation.name} takes only ({', '.join(required)}) by position.")
            given = dict(zip(required, values, strict=False), **named)
            result: R = caller._engine.execute(caller._role, operation.name, given).result
            return result

        method.__name__, method.__doc__ = operation.name, operation.summary
        return method


class _Memory(_Caller):
    observe = _Method(memory.OBSERVE)
    recall = _Method(memory.RECALL)
    list = _Method(memory.LIST)


class _Table(_Caller):
    open = _Method(table.OPEN)
    close = _Method(table.CLOSE)
    add = _Method(table.ADD)
    damage = _Method(table.DAMAGE)
    heal = _Method(table.HEAL)
    temp_hp = _Method(table.TEMP_HP)
    state = _Method(table.STATE)


class _Quest(_Caller):
    open = _Method(progress.OPEN_QUEST)
    complete = _Method(progress.COMPLETE_QUEST)
    list = _Method(progress.LIST_QUESTS)


class _Progress(_Caller):
    record = _Method(progress.RECORD)
    profile = _Method(progress.PROFILE)


class Ledger(_Caller):
    """An open ledger, from `dreamledger.open`. Threads and other processes may use it at once."""

    log = _Method(history.LOG)
    show = _Method(history.SHOW)
    replay = _Method(history.REPLAY)
    diff = _Method(history.DIFF)
    why = _Method(history.WHY)
    bisect = _Method(history.BISECT)
    sql = _Method(history.SQL)
    verify = _Method(upkeep.VERIFY)
    anchor = _Method(upkeep.ANCHOR)
    fork = _Method(upkeep.FORK)
    export = _Method(upkeep.EXPORT)
    import_ = _Method(upkeep.IMPORT)
    backup = _Method(upkeep.BACKUP)
    rebuild = _Method(upkeep.REBUILD)
    doctor = _Method(upkeep.DOCTOR)
    erase = _Method(upkeep.ERASE)

    def __init__(self, engine: Engine, role: Role) -> None:
        super().__init__(engine, role)
        self.memory = _Memory(engine, role)
        self.table = _Table(engine, role)
        self.quest = _Quest(engine, role)
        self.progress = _Progress(engine, role)

    def call(self, name: str, /, **arguments: Any) -> dict[str, Any]:
        """Runs an operation by name, and gives its result as JSON would hold it."""
        result = self._engine.execute(self._role, name, arguments).result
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
