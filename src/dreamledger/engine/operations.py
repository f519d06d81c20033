"""One row of the operation table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import takewhile
from typing import Any, Generic, Literal, ParamSpec, TypeVar

import msgspec

from dreamledger.domain.ledger.arguments import Arguments
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry, Role
from dreamledger.engine.context import Context

P = ParamSpec("P")
A = TypeVar("A", bound=Arguments)
R = TypeVar("R")

Effect = Literal["read", "write", "destructive"]

OWNER: tuple[Role, ...] = ("owner",)
OWNER_AND_AGENT: tuple[Role, ...] = ("owner", "agent")
EVERYONE: tuple[Role, ...] = ("owner", "agent", "player")


class Decision(Generic[A, R]):
    """A write that is nothing but a decision, and so can be part of a bulk append.

    `reply` sees only the recorded events and the state just after them. That is how a retry gets
    the first reply without any reply being stored.
    """

    def __init__(
        self,
        decide: Callable[[Context, A, CommandContext], list[Draft]],
        reply: Callable[[Context, Sequence[Entry]], R],
    ) -> None:
        self.decide = decide
        self.reply = reply

    @staticmethod
    def unanswered(
        decide: Callable[[Context, A, CommandContext], list[Draft]],
    ) -> Decision[A, None]:
        """One step of a longer operation."""
        return Decision(decide, lambda *_: None)


class Operation(Generic[P, R]):
    """`P` and `R` carry the arguments and the result into the typed Python API."""

    def __init__(
        self,
        name: str,
        summary: str,
        arguments: Callable[P, A],
        result: type[R],
        handler: Callable[[Context, A], R] | Decision[A, R],
        effect: Effect,
        roles: tuple[Role, ...],
        *,
        takes_at: bool | None = None,
        long: bool = False,
    ) -> None:
        """A `long` one runs on a connection of its own, so that other threads need not wait."""
        assert isinstance(arguments, type) and issubclass(arguments, Arguments)
        self.name = name
        self.summary = summary
        self.arguments: type[Arguments] = arguments
        self.fields = frozenset(arguments.__struct_fields__)
        self.result = result
        self.handler: Callable[[Context, Any], R] | Decision[Any, R] = handler
        self.effect = effect
        self.roles = roles
        self.long = long
        self.takes_at = effect == "read" if takes_at is None else takes_at

    @cached_property
    def positional(self) -> tuple[str, ...]:
        """The required arguments that lead the list, which callers may give without a name."""
        leading = takewhile(lambda field: field.required, msgspec.structs.fields(self.arguments))
        return tuple(field.name for field in leading)
