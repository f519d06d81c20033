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


SUMMARIES: Summaries = {
    events.LedgerCreated: lambda e: f"ledger {e.ledger}",
    events.LedgerForked: lambda e: f"from ledger {e.parent} at #{e.length}",
    events.TextErased: lambda e: f"text of {listed(e.positions)}",
    events.KeyUsed: lambda e: "nothing to change",
}
