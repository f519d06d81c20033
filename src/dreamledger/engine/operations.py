"""Operations. One definition gives the Python method, the command, the tool and the route."""

from __future__ import annotations

from collections.abc import Callable, Coroutine, Iterator, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from itertools import takewhile
from typing import (
    Any,
    ClassVar,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    TypeVar,
    get_type_hints,
    overload,
)

import msgspec

from dreamledger.domain.ledger.arguments import Arguments
from dreamledger.domain.ledger.declaration import Deferred, Domain
from dreamledger.domain.ledger.errors import InvalidInput, did_you_mean, quoted
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry, Role
from dreamledger.engine.context import Context
from dreamledger.engine.results import Created

P = ParamSpec("P")
A = TypeVar("A", bound=Arguments)
R = TypeVar("R")

Effect = Literal["read", "write", "destructive"]
Drafting = Callable[[Context[Any], A, CommandContext], list[Draft]]
Replying = Callable[[Context[Any], Sequence[Entry]], R]

OWNER: tuple[Role, ...] = ("owner",)
OWNER_AND_AGENT: tuple[Role, ...] = ("owner", "agent")
OWNER_AND_PLAYER: tuple[Role, ...] = ("owner", "player")
EVERYONE: tuple[Role, ...] = ("owner", "agent", "player")


class Write(Generic[A, R]):
    """A write that is one command, and so can be part of a bulk append.

    `draft` runs under the lock. It looks up what a domain's decision needs, and calls it.
    `reply` sees only the recorded events and the state just after them. That is how a retry gets
    the first reply without any reply being stored.
    `prepare` may do slow work, such as asking a model, before the lock is taken, and gives the
    `draft` to use. A bulk append holds the lock throughout, and goes without it.
    An `unguarded` write is recorded whatever the domains would admit.
    `afterwards` runs once the write has been committed.
    `comment` may add to the reply by slow work, once the lock has been let go.
    """

    def __init__(
        self,
        draft: Drafting[A],
        reply: Replying[R],
        *,
        prepare: Callable[[Context[Any], A], Drafting[A]] | None = None,
        unguarded: bool = False,
        afterwards: Callable[[Context[Any]], None] | None = None,
        comment: Callable[[Context[Any], Sequence[Entry], R], R] | None = None,
    ) -> None:
        self.draft, self.reply, self.prepare = draft, reply, prepare
        self.unguarded, self.afterwards, self.comment = unguarded, afterwards, comment


def step(draft: Drafting[A], *, unguarded: bool = False) -> Write[A, Sequence[Entry]]:
    """One command of a longer operation. Its reply is its events."""
    return Write(draft, lambda _, entries: entries, unguarded=unguarded)


def deciding(
    decide: Callable[[Any, A, CommandContext], list[Draft]], reply: Replying[R]
) -> Write[A, R]:
    """A write that is nothing but a pure decision, on the state and the command."""
    return Write(lambda context, command, call: decide(context.state, command, call), reply)


def created(context: Context[Any], entries: Sequence[Entry]) -> Created:
    """Replies with the id of the first event, which is empty if there was nothing to change."""
    return Created(entries[0].seal.id if entries else "")


class Caller(Protocol):
    def _execute(self, name: str, given: Mapping[str, Any]) -> Any: ...


class Awaiting:
    """Marks a caller whose methods give coroutines."""


class Operations:
    """A subclass holds operations as attributes. An instance offers them as methods."""

    _group: ClassVar[str]

    def __init_subclass__(cls, group: str | None = None) -> None:
        """`group` is the first half of their names."""
        if group is not None:
            cls._group = group
            for name, it in vars(cls).items():
                if isinstance(it, Operation):
                    it.name, it.module = f"{group}.{name.removesuffix('_')}", cls.__module__

    def __init__(self, ledger: Caller) -> None:
        self._ledger = ledger

    def _execute(self, name: str, given: Mapping[str, Any]) -> Any:
        return self._ledger._execute(name, given)


class Operation(Generic[P, R]):
    """`P` and `R` carry the arguments and the result into the typed Python method."""

    name: str
    module: str

    def __init__(
        self,
        arguments: Callable[P, A],
        handler: Callable[[Context[Any], A], R] | Write[A, R],
        summary: str,
        roles: tuple[Role, ...] = OWNER_AND_AGENT,
        *,
        effect: Effect = "write",
        takes_at: bool = False,
        long: bool = False,
    ) -> None:
        """A `long` one runs on a connection of its own, so that other threads need not wait."""
        assert isinstance(arguments, type) and issubclass(arguments, Arguments)
        self.arguments: type[Arguments] = arguments
        self.fields = frozenset(arguments.__struct_encode_fields__)
        self.handler: Callable[[Context[Any], Any], R] | Write[Any, R] = handler
        self.summary, self.roles, self.effect = summary, roles, effect
        self.takes_at, self.long = takes_at, long

    @overload
    def __get__(
        self, caller: Awaiting, owner: type | None = None
    ) -> Callable[P, Coroutine[Any, Any, R]]: ...
    @overload
    def __get__(self, caller: Operations, owner: type | None = None) -> Callable[P, R]: ...
    def __get__(self, caller: Any, owner: type | None = None) -> Callable[P, Any]:
        def method(*values: P.args, **named: P.kwargs) -> R:
            names = self.arguments.__match_args__
            if len(values) > len(names):
                raise TypeError(f"{self.name} takes only ({', '.join(names)}) by position.")
            given = dict(zip(names, values, strict=False), **named)
            if len(given) < len(values) + len(named):
                twice = next(name for name in names if name in named)
                raise TypeError(f"{self.name} was given {twice} twice.")
            result: R = caller._execute(self.name, {self._outside(k): v for k, v in given.items()})
            return result

        method.__name__, method.__doc__ = self.name, self.summary
        vars(method)["__wrapped__"] = self.arguments  # So that `help` shows its signature.
        return method

    def _outside(self, name: str) -> str:
        """Python spells an argument that is one of its keywords with an underscore, as `with_`."""
        return (
            name[:-1] if name.endswith("_") and name in self.arguments.__struct_fields__ else name
        )

    @cached_property
    def result(self) -> Any:
        """The type that its handler is annotated to return."""
        replying = self.handler.reply if isinstance(self.handler, Write) else self.handler
        return get_type_hints(replying).get("return", Any)

    @cached_property
    def positional(self) -> tuple[str, ...]:
        """The required arguments that lead the list, which callers may give without a name."""
        leading = takewhile(lambda field: field.required, msgspec.structs.fields(self.arguments))
        return tuple(field.encode_name for field in leading)


writes = Operation


def reads(
    arguments: Callable[P, A],
    handler: Callable[[Context[Any], A], R],
    summary: str,
    roles: tuple[Role, ...] = OWNER_AND_AGENT,
    *,
    takes_at: bool = True,
) -> Operation[P, R]:
    return Operation(arguments, handler, summary, roles, effect="read", takes_at=takes_at)


class OperationTable(Mapping[str, Operation[..., Any]]):
    """The operations of some domains, by name. It loads no more than it takes to find one."""

    def __init__(self, domains: Sequence[Domain]) -> None:
        self.groups: dict[str, list[Any]] = {}
        self._found: dict[str, Operation[..., Any]] = {}
        for operations in (it for domain in domains for it in domain.operations):
            group = (
                operations.group if isinstance(operations, Deferred) else vars(operations)["_group"]
            )
            self.groups.setdefault(group, []).append(operations)

    def classes(self, group: str) -> Iterator[type[Operations]]:
        for it in self.groups.get(group, ()):
            if isinstance(it, Deferred):
                module, _, name = it.place.partition(":")
                it = getattr(import_module(module), name)
            yield it

    def of_group(self, group: str) -> Iterator[Operation[..., Any]]:
        for operations in self.classes(group):
            yield from (it for it in vars(operations).values() if isinstance(it, Operation))

    def __getitem__(self, name: str) -> Operation[..., Any]:
        if name not in self._found:
            for operation in self.of_group(name.partition(".")[0]):
                if operation.name == name:
                    return self._found.setdefault(name, operation)
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return (operation.name for group in self.groups for operation in self.of_group(group))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def about(self, group: str) -> str:
        return str(next(self.classes(group)).__doc__ or "")

    def named(self, name: str) -> Operation[..., Any]:
        try:
            return self[name]
        except KeyError:
            hint = did_you_mean(name, self) or " `dreamledger --help` lists them."
            raise InvalidInput(
                "unknown_operation", f"There is no operation {quoted(name)}.{hint}"
            ) from None

    def asked_by(self, request: Any) -> tuple[Operation[..., Any], dict[str, Any]]:
        """The operation that a request names, and the arguments it gives."""
        if not isinstance(request, dict | Mapping):
            raise InvalidInput(
                "malformed", 'An operation is an object, such as {"op": "quest.list"}.'
            )
        given = dict(request)
        name = given.pop("op", None)
        if not isinstance(name, str):
            raise InvalidInput("malformed", 'It needs "op": the name of an operation, as a string.')
        return self.named(name), given
