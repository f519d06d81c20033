"""One line for each event of dreams."""

from dreamledger.domain.dream import events
from dreamledger.projections.ledger.summaries import Summaries, listed

SUMMARIES: Summaries = {
    events.DreamStarted: lambda e: e.subject,
    events.ChangeMade: lambda e: f"{e.kind} {listed(e.subjects)}: {e.reason}",
    events.DreamFinished: lambda e: (
        f"#{e.dream}, having read to #{e.scanned}" + f", for {e.energy} energy" * bool(e.energy)
    ),
    events.ChangeUndone: lambda e: f"#{e.change}",
}
