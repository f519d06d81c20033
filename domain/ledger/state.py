"""The ledger's own bookkeeping."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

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
from dreamledger.domain.ledger.shelf import Shelf

Evolve = Mapping[type[Event], Callable[[Any, Any, Stamp], None]]
"""For each event of a domain, how it changes the state. These functions never raise."""

ONLY = "only"
"""The key on a shelf that holds a single value."""


class Identity(Struct, frozen=True, gc=False):
    id: str = ""
    parent: str | None = None
    last_erasure: int = 0


class LedgerState:
    identity: Shelf[str, Identity]
    erased: Shelf[int, int]
    """From the position of an erased text to the position of its erasure."""
    keys: Shelf[str, int]
    """From the hash of an idempotency key to the end of its command."""


def identity(state: LedgerState) -> Identity:
    return state.identity.find(ONLY) or Identity()


def _created(state: LedgerState, event: LedgerCreated, stamp: Stamp) -> None:
    state.identity[ONLY] = Identity(event.ledger)


def _forked(state: LedgerState, event: LedgerForked, stamp: Stamp) -> None:
    state.identity[ONLY] = replace(identity(state), id=event.ledger, parent=event.parent)


def _erased(state: LedgerState, event: TextErased, stamp: Stamp) -> None:
    state.identity[ONLY] = replace(identity(state), last_erasure=stamp.position)
    for position in event.positions:
        state.erased[position] = stamp.position


def _key_used(state: LedgerState, event: KeyUsed, stamp: Stamp) -> None:
    """The key is in the seal, where the writer notes it as it does for any command."""


def _noted(state: LedgerState, event: Event, stamp: Stamp) -> None:
    """It is there for whoever reads the history."""


EVOLVE: Evolve = {
    LedgerCreated: _created,
    LedgerForked: _forked,
    TextErased: _erased,
    KeyUsed: _key_used,
    EventLost: _noted,
    LossRecorded: _noted,
}
