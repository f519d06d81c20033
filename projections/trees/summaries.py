"""One line for each event of trees."""

from dreamledger.domain.trees import events
from dreamledger.projections.ledger.summaries import Summaries

SUMMARIES: Summaries = {
    events.NodeAdded: lambda e: f"under #{e.parent}" if e.parent else "a new tree",
    events.NodeRenamed: lambda e: f"#{e.node}",
    events.NodeMoved: lambda e: f"#{e.node} to #{e.parent}: {e.reason} ({e.confidence:.2f})",
    events.NodeDeleted: lambda e: f"#{e.node}" + f", merged into #{e.into}" * bool(e.into),
    events.NodeRestored: lambda e: f"#{e.node} under #{e.parent}",
    events.NotePlaced: lambda e: f"#{e.note} in #{e.node}: {e.reason} ({e.confidence:.2f})",
    events.NoteDismissed: lambda e: f"#{e.note}",
    events.IdeaHeld: lambda e: f"#{e.note} waits on #{e.tree}, from {e.source}",
    events.IdeaEscalated: lambda e: f"#{e.note} after {e.attempts} attempts",
    events.IdeaReturned: lambda e: f"#{e.note}" + ", to be tried again" * e.retry,
    events.ItemPinned: lambda e: f"#{e.item} {'pinned' if e.pinned else 'unpinned'}",
    events.PerspectiveNamed: lambda e: f"on #{e.tree}",
    events.NodeUnderstood: lambda e: f"#{e.node}, for {e.energy} energy",
    events.TreeScheduled: lambda e: f"#{e.tree}: {e.dream_time or 'never'} {e.timezone or ''}",
    events.ModelAssigned: lambda e: f"#{e.tree}: {e.model or 'no model'} for {e.stage}",
    events.EnergyCapped: lambda e: f"#{e.tree}: {'no cap' if e.energy is None else e.energy}",
}
