"""What happens to the ledger itself."""

from __future__ import annotations

from dreamledger.domain.ledger.record import Event


class LedgerCreated(Event, frozen=True):
    wire = "ledger.created"
    ledger: str


class LedgerForked(Event, frozen=True):
    """The events before this one are the parent's. `length` and `head` are its anchor then."""

    wire = "ledger.forked"
    ledger: str
    parent: str
    length: int
    head: str


class TextErased(Event, frozen=True):
    wire = "ledger.erased"
    positions: tuple[int, ...]


class EventLost(Event, frozen=True):
    """Stands where a salvage could not read the event, so that the others keep their positions."""

    wire = "ledger.lost"


class LossRecorded(Event, frozen=True):
    """The ledger once reached `length` and `head`, and the history before this event differs.

    A salvage names the `events` and `texts` that it lost, and the events that were `unlinked` from
    the one before.
    """

    wire = "ledger.loss_recorded"
    length: int
    head: str
    events: tuple[int, ...] = ()
    texts: tuple[int, ...] = ()
    unlinked: tuple[int, ...] = ()


class KeyUsed(Event, frozen=True):
    """A keyed command changed nothing. Its retries must change nothing either."""

    wire = "ledger.key_used"
