"""The one way to run an operation, whichever door the caller came in by."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import replace

from dreamledger.domain.ledger.errors import InvalidInput, StorageError
from dreamledger.domain.ledger.record import Role
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.ledger.times import parse_time, parse_when
from dreamledger.engine import bulk
from dreamledger.engine.context import Confined, Context
from dreamledger.engine.live import Live
from dreamledger.engine.operations import OperationTable, Write
from dreamledger.engine.ports import CacheLost, Ports
from dreamledger.engine.results import Created
from dreamledger.engine.validation import validate
from dreamledger.engine.writer import commit, writing
from dreamledger.replay.history import History

G = TypeVar("G")
T = TypeVar("T")

_ATTEMPTS = 4


class Reply(NamedTuple):
    position: int
    result: Any
    masked: int = 0
    """The secrets and private spans that were masked in the arguments."""


class Engine:
    """One open ledger. Threads may share it; their calls take turns."""

    def __init__(
        self,
        ports: Ports,
        operations: OperationTable,
        finish_erasure: Callable[[Context[Any]], object],
    ) -> None:
        self.ports, self.operations, self._finish_erasure = ports, operations, finish_erasure
        self._live: Live[Any] = Live(ports)
        self._turn = RLock()
        self._closed = False
        self._cleared: int | None = None

    def execute(
        self, role: Role, name: str, given: Mapping[str, Any], confined: Confined | None = None
    ) -> Reply:
        """`role` and `confined` come from the transport, never from what the caller sent."""
        zone = self.ports.zone
        operation = self.operations.named(name)
        arguments, masked = validate(operation, given, role, zone)
        time = None if arguments.time is None else parse_time("time", arguments.time, zone)
        at = None if arguments.at is None else parse_when("at", arguments.at, zone)

        def run(engine: Engine) -> Reply:
            context, handler = (
                Context(engine.ports, engine._live, role, time, at, confined),
                operation.handler,
            )
            if isinstance(handler, Write):
                engine._before_writing(context)
                result = commit(context, name, handler, arguments)
            else:
                result = handler(context, arguments)
            if masked and isinstance(result, Created):
                result = replace(result, masked=masked)
            return Reply(context.position, result, masked)

        if not operation.long:
            return self._in_turn(lambda: run(self))
        with closing(
            Engine(self._in_turn(self.ports.again), self.operations, self._finish_erasure)
        ) as apart:
            return apart._in_turn(lambda: run(apart))

    def append(self, role: Role, requests: Iterable[bulk.Request]) -> bulk.Appended:
        """Applies write operations, all or none. They are validated before the lock is taken."""
        with bulk.spooled(self.ports, self.operations, role, requests) as batch:

            def run() -> bulk.Appended:
                context = Context(self.ports, self._live, role)
                self._before_writing(context)
                return bulk.apply(context, self.operations, batch)

            return self._in_turn(run)

    def perform(self, work: Callable[[Context[Any], G], T], given: G, role: Role = "owner") -> T:
        """For an adapter whose work is no operation of its own."""

        def run() -> T:
            self._before_writing(context := Context(self.ports, self._live, role))
            return work(context, given)

        return self._in_turn(run)

    def read(self, work: Callable[[History], T]) -> T:
        return self._in_turn(lambda: work(self.ports.store))

    def create(self) -> None:
        """Makes sure that there is a ledger."""

        def run() -> None:
            if not self.ports.store.head().position:
                with writing(Context(self.ports, self._live, "owner")) as writer:
                    writer.create()

        self._in_turn(run)

    def close(self) -> None:
        with self._turn:
            self._closed = True
            self.ports.close()

    def _before_writing(self, context: Context[Any]) -> None:
        # If it cannot finish now, trying before every write would only slow them. So it is tried
        # once, and again after each erasure, which may have been another machine's.
        last = identity(self._live.state).last_erasure
        if self._cleared != last:
            self._cleared = last
            if self.ports.store.scrub_due():
                self._finish_erasure(context)

    def _in_turn(self, run: Callable[[], T]) -> T:
        with self._turn:
            if self._closed:
                raise InvalidInput("closed", "This ledger has been closed. Open it again.")
            for _ in range(_ATTEMPTS):
                try:
                    return run()
                except CacheLost as lost:
                    self._live.forget()
                    cause = lost
            raise StorageError("storage", f"A projection cannot be rebuilt: {cause}.")
