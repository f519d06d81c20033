"""Methods that take their arguments and their result from the operation table."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar, cast

from dreamledger.adapters.faults import warn
from dreamledger.adapters.replies import masking_notice
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.execute import Engine
from dreamledger.engine.operations import Operation, P, R


class Caller:
    def __init__(self, engine: Engine, role: Role) -> None:
        self._engine = engine
        self._role = role

    def _execute(self, name: str, given: Mapping[str, Any]) -> Any:
        reply = self._engine.execute(self._role, name, given)
        if reply.masked and not hasattr(reply.result, "masked"):
            warn(f"{name}: {masking_notice(reply.masked)}")
        return reply.result


class Method(Generic[P, R]):
    """Type checkers see the signature of the operation's arguments, and so does `help`."""

    def __init__(self, operation: Operation[P, R]) -> None:
        self.operation = operation

    def __get__(self, caller: Caller, owner: type | None = None) -> Callable[P, R]:
        operation = self.operation

        def method(*values: P.args, **named: P.kwargs) -> R:
            names = operation.arguments.__match_args__
            if len(values) > len(names):
                raise TypeError(f"{operation.name} takes only ({', '.join(names)}) by position.")
            given = dict(zip(names, values, strict=False), **named)
            if len(given) < len(values) + len(named):
                twice = next(name for name in names if name in named)
                raise TypeError(f"{operation.name} was given {twice} twice.")
            result: R = caller._execute(operation.name, given)
            return result

        method.__name__, method.__doc__ = operation.name, operation.summary
        vars(method)["__wrapped__"] = operation.arguments
        return method


C = TypeVar("C", bound=Caller)


class Group(Generic[C]):
    """The methods that share the first half of their name, as in `ledger.memory.observe`."""

    def __init__(self, methods: type[C]) -> None:
        self._methods = methods

    def __get__(self, caller: Caller | None, owner: type | None = None) -> C:
        if caller is None:  # On the class, as `help` and mocks look it up.
            return cast(C, self._methods)
        return self._methods(caller._engine, caller._role)
