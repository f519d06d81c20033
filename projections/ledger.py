"""How the ledger's own events, its health and its long work are shown."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from msgspec import Struct

from dreamledger.domain.ledger import events
from dreamledger.domain.ledger.declaration import Summaries, Views

Reached = Callable[[int], None]
"""Told from time to time which position long work has reached."""
Progress = Callable[[str, int], AbstractContextManager[Reached]]
"""Given a label and a total, watches long work."""


class Check(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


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
VIEWS = Views(summaries=SUMMARIES, tables={})
