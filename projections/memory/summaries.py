"""One line for each event of memory."""

from __future__ import annotations

from dreamledger.domain.memory import events
from dreamledger.projections.ledger.summaries import Summaries, listed

SUMMARIES: Summaries = {
    events.ProjectNamed: lambda e: "",
    events.MemoryObserved: lambda e: "" if e.layer == "episodic" else e.layer,
    events.MemoriesRecalled: lambda e: f"gave {listed(e.memories)}",
    events.MemoryErased: lambda e: f"#{e.memory}",
}
