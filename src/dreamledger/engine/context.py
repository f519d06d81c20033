"""What a handler is given: who is calling, when, and the ledger as it stands for them."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, NamedTuple, Self, TypeVar

from dreamledger.domain.ledger.chain import key_hash
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.record import Role, Texts
from dreamledger.domain.ledger.schema import S_co, Schema
from dreamledger.engine.live import Live
from dreamledger.engine.ports import Ports
from dreamledger.replay.history import position_at, texts_at
from dreamledger.replay.timeline import Timeline

T = TypeVar("T")


class Confined(NamedTuple):
    """A caller that may use only this project, and read what is global. With none, the global."""

    project: str | None


class Context(Generic[S_co]):
    """Nothing is loaded until it is asked for, so `verify` and `log` work where a fold cannot."""

    def __init__(
        self,
        ports: Ports,
        live: Live[S_co],
        role: Role,
        time: datetime | None = None,
        at: int | datetime | None = None,
        confined: Confined | None = None,
    ) -> None:
        self.ports, self.live, self.role, self.confined = ports, live, role, confined
        self.schema: Schema[S_co] = ports.store.schema
        self.port = ports.adapter
        """Gives the adapter of a port, so that a handler names all that it needs."""
        self._time, self._at = time, at
        self._memos: dict[object, Any] = {}

    def at_the_head(self, role: Role | None = None) -> Self:
        """Another context, so that this one stays where it stands."""
        return type(self)(self.ports, self.live, role or self.role)

    def of_another(self, ports: Ports) -> Self:
        """For the ledger in another folder."""
        return type(self)(ports, Live(ports), self.role)

    @property
    def in_the_past(self) -> bool:
        return self._at is not None

    @cached_property
    def now(self) -> datetime:
        return self._time or self.ports.clock()

    def require_ledger(self) -> int:
        """The ledger's length now."""
        store = self.ports.store
        if length := store.head().position:
            return length
        raise InvalidInput(
            "no_ledger", f"There is no ledger in {store.place}. The first write creates one."
        )

    @cached_property
    def position(self) -> int:
        length = self.require_ledger()
        if self._at is None:
            return length
        return position_at(self.ports.store, self._at, length, self.ports.clock)

    @cached_property
    def timeline(self) -> Timeline[S_co]:
        self.live.refresh()  # Checks the snapshots against the ledger, and makes missing ones.
        return self.live.timeline

    @cached_property
    def state(self) -> S_co:
        position, live = self.position, self.live
        live.refresh(position)
        return live.state if position == live.position else live.timeline.state_at(position)

    def memo(self, make: Callable[[Self], T]) -> T:
        """What `make` gives, worked out once for as long as the context stands where it is."""
        if make not in self._memos:
            self._memos[make] = make(self)
        found: T = self._memos[make]
        return found

    def has_used(self, key: str | None) -> bool:
        """Whether a command with this key is a retry."""
        return bool(key and self.state.keys.find(key_hash(key)))

    def texts_at(self, position: int) -> Texts:
        return texts_at(self.ports.store, position)

    def stand_at(self, position: int) -> None:
        """A writer moves the context along with the events."""
        live = self.live
        self.position = position
        self.state = live.state if position == live.position else live.timeline.state_at(position)
        self._memos.clear()
