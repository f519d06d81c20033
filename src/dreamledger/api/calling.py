"""Methods that take their arguments and their result from the operation table."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, TypeVar

from dreamledger.app.execute import Engine
from dreamledger.app.operation import Operation, P, R
from dreamledger.domain.ledger.record import Role


class Caller:
    def __init__(self, engine: Engine, role: Role) -> None:
        self._engine = engine
        self._role = role


class Method(Generic[P, R]):
    """Type checkers see the operation's own signature. Optional arguments go by keyword."""

    def __init__(self, operation: Operation[P, R]) -> None:
        self.operation = operation

    def __get__(self, caller: Caller, owner: type | None = None) -> Callable[P, R]:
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


C = TypeVar("C", bound=Caller)


class Group(Generic[C]):
    """The methods that share the first half of their name, as in `ledger.memory.observe`."""

    def __init__(self, methods: type[C]) -> None:
        self._methods = methods

    def __get__(self, caller: Caller, owner: type | None = None) -> C:
        return self._methods(caller._engine, caller._role)
