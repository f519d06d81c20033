"""What a handler is given: who is calling, when, and the ledger as it stands for them."""

from __future__ import annotations

from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from dreamledger.domain.ledger.chain import key_hash
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.record import Role, Texts
from dreamledger.domain.memory.projects import Place, Projects
from dreamledger.engine.live import Live
from dreamledger.engine.ports import Ports
from dreamledger.projections.state import State
from dreamledger.replay.history import position_at, texts_at
from dreamledger.replay.timeline import Timeline


class Confined(NamedTuple):
    """A caller that may use only this project, and read what is global. With none, the global."""

    project: str | None


class Context:
    """Nothing is loaded until it is asked for, so `verify` and `log` work where a fold cannot."""

    def __init__(
        self,
        ports: Ports,
        live: Live,
        role: Role,
        time: datetime | None = None,
        at: int | datetime | None = None,
        confined: Confined | None = None,
    ) -> None:
        self.ports = ports
        self.live = live
        self.role = role
        self.confined = confined
        self._places: dict[tuple[str, bool], Place] = {}
        self._time = time
        self._at = at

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
    def timeline(self) -> Timeline:
        self.live.refresh()  # Checks the snapshots against the ledger, and makes missing ones.
        return self.live.timeline

    @cached_property
    def state(self) -> State:
        position, live = self.position, self.live
        live.refresh(position)
        return live.state if position == live.position else live.timeline.state_at(position)

    @cached_property
    def projects(self) -> Projects:
        """Names and places are text, so the state cannot hold them."""
        named, projects = self.state.projects.scan(), Projects()
        for at, project in sorted((at, first) for first, it in named for at in (first, *it.seen)):
            projects.add(project, self.texts_at(at))
        return projects

    def locate(self, name: str, mark: bool = False) -> Place:
        if (name, mark) not in self._places:
            self._places[name, False] = self._places[name, mark] = self.ports.locate(name, mark)
        return self._places[name, mark]

    def has_used(self, key: str | None) -> bool:
        """Whether a command with this key is a retry."""
        return bool(key and self.state.keys.find(key_hash(key)))

    def texts_at(self, position: int) -> Texts:
        return texts_at(self.ports.store, position)

    def stand_at(self, position: int, state: State) -> None:
        """A writer moves the context along with the events."""
        self.position, self.state = position, state
        vars(self).pop("projects", None)
