"""One line for each of the ledger's own events."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from dreamledger.domain.ledger import events
from dreamledger.domain.ledger.record import Event

Summaries = dict[type[Event], Callable[[Any], str]]


def listed(positions: Iterable[int]) -> str:
    marks = [f"#{position}" for position in positions]
    return ", ".join(marks[:5]) + (f" and {len(marks) - 5} more" if len(marks) > 5 else "")


def _loss(event: events.LossRecorded) -> str:
    kinds = {"lost": event.events, "lost the text of": event.texts, "unlinked": event.unlinked}
    found = [f"{kind} {listed(positions)}" for kind, positions in kinds.items() if positions]
    return "; ".join([f"the ledger had reached #{event.length}", *found])


SUMMARIES: Summaries = {
    events.LedgerCreated: lambda e: f"ledger {e.ledger}",
    events.LedgerForked: lambda e: f"from ledger {e.parent} at #{e.length}",
    events.TextErased: lambda e: f"text of {listed(e.positions)}",
    events.EventLost: lambda e: "the event that stood here could not be read",
    events.LossRecorded: _loss,
    events.KeyUsed: lambda e: "nothing to change",
}
