"""Several connections to one ledger, so that a slow request does not hold up the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from threading import Lock
from typing import Any

from dreamledger.adapters.replies import answer
from dreamledger.domain.ledger.record import Role
from dreamledger.engine.context import Confined, Context
from dreamledger.engine.execute import Engine, G
from dreamledger.engine.operations import OperationTable

_KEPT = 4


class Pool:
    """The engine that was used last is used next: its caches are the warm ones."""

    def __init__(self, open: Callable[[], Engine]) -> None:
        self._open = open
        self._idle: list[Engine] | None = []
        self._lock = Lock()

    def answer(
        self, role: Role, name: str, given: Mapping[str, Any], confined: Confined | None = None
    ) -> dict[str, Any]:
        with self._engine() as engine:
            return answer(engine, role, name, given, confined)

    def perform(self, role: Role, work: Callable[[Context[Any], G], None], given: G) -> None:
        with self._engine() as engine:
            engine.perform(work, given, role)

    @cached_property
    def operations(self) -> OperationTable:
        with self._engine() as engine:
            return engine.operations

    @contextmanager
    def _engine(self) -> Iterator[Engine]:
        with self._lock:
            engine = self._idle.pop() if self._idle else None
        engine = engine or self._open()
        try:
            yield engine
        finally:
            with self._lock:
                if self._idle is not None and len(self._idle) < _KEPT:
                    self._idle.append(engine)
                else:
                    engine.close()

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle or [], None
        for engine in idle:
            engine.close()
