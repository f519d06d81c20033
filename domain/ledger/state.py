"""The state that every domain extends, with the ledger's own bookkeeping."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.events import (
    EventLost,
    KeyUsed,
    LedgerCreated,
    LedgerForked,
    LossRecorded,
    TextErased,
)
from dreamledger.domain.ledger.record import Event, Stamp
from dreamledger.domain.ledger.shelf import Holds, Index, Overlay, Shelf

Evolution = Callable[[Any, Any, Stamp], None]
Evolve = Mapping[type[Event], Evolution]
"""For each event of a domain, how it changes the state. These functions never raise."""

ONLY = "only"
"""The key on a shelf that holds a single value."""


class Identity(Struct, frozen=True, gc=False):
    id: str = ""
    parent: str | None = None
    last_erasure: int = 0


class State:
    """Shelves under their names. A domain's state extends this, and annotates its own shelves.

    A `Schema` joins the states of all the domains into one class, and fills in these two.
    """

    SHELVES: ClassVar[Mapping[str, Holds]]
    EVOLVE: ClassVar[Evolve]

    identity: Index[str, Identity]
    erased: Index[int, int]
    """From the position of an erased text to the position of its erasure."""
    keys: Index[str, int]
    """From the hash of an idempotency key to the end of its command."""

    def __init__(self, shelf: Callable[[str], Shelf[Any, Any]] = lambda _: Shelf()) -> None:
        self.shelves = {name: shelf(name) for name in self.SHELVES}
        vars(self).update(self.shelves)

    def evolve(self, event: Event, stamp: Stamp) -> None:
        if evolve := self.EVOLVE.get(type(event)):
            evolve(self, event, stamp)

    def overlay(self) -> Self:
        """A state that reads through to this one and keeps its own changes apart."""
        return type(self)(lambda name: Overlay(self.shelves[name]))


def identity(state: State) -> Identity:
    return state.identity.find(ONLY) or Identity()


def _created(state: State, event: LedgerCreated, stamp: Stamp) -> None:
    state.identity[ONLY] = Identity(event.ledger)


def _forked(state: State, event: LedgerForked, stamp: Stamp) -> None:
    state.identity[ONLY] = replace(identity(state), id=event.ledger, parent=event.parent)


def _erased(state: State, event: TextErased, stamp: Stamp) -> None:
    state.identity[ONLY] = replace(identity(state), last_erasure=stamp.position)
    for position in event.positions:
        state.erased[position] = stamp.position


def _key_used(state: State, event: KeyUsed, stamp: Stamp) -> None:
    """The key is in the seal, where the writer notes it as it does for any command."""


def _noted(state: State, event: Event, stamp: Stamp) -> None:
    """It is there for whoever reads the history."""


EVOLVE: Evolve = {
    LedgerCreated: _created,
    LedgerForked: _forked,
    TextErased: _erased,
    KeyUsed: _key_used,
    EventLost: _noted,
    LossRecorded: _noted,
}
