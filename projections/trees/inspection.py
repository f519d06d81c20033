"""How the log, SQL and the debugger show trees."""

from dreamledger.domain.ledger.declaration import Summaries, Views
from dreamledger.domain.trees import events

_SUMMARIES: Summaries = {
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
    events.NotesMerged: lambda e: f"#{e.note} into #{e.into}",
    events.FolderLinked: lambda e: f"#{e.tree}",
    events.FileSeen: lambda e: f"#{e.node}, a {'folder' if e.pieces is None else 'file'}",
    events.FileGone: lambda e: f"#{e.node}",
    events.ChangeProposed: lambda e: f"{e.kind} in #{e.tree}: {e.reason} ({e.confidence:.2f})",
    events.ProposalAnswered: lambda e: f"#{e.proposal} {'accepted' if e.accepted else 'rejected'}",
}


_TABLES = {
    "nodes": """position BIGINT, key TEXT, id TEXT, tree BIGINT, parent BIGINT, named BIGINT,
        generated BOOLEAN, pinned BOOLEAN, deleted BOOLEAN""",
    "notes": """position BIGINT, key TEXT, id TEXT, tree BIGINT, parent BIGINT, status TEXT,
        reason TEXT, confidence DOUBLE, pinned BOOLEAN, source TEXT, attempts INTEGER""",
}

_SQL = {
    "tree_nodes": """
        SELECT n.key::BIGINT AS position, n.id, text_of(e.words) AS name, n.tree, n.parent,
            n.generated, n.pinned
        FROM {latest[nodes]} n JOIN stored.events e ON e.position = n.named
        WHERE NOT n.deleted ORDER BY 1""",
    "tree_notes": """
        SELECT e.position, n.id, text_of(e.words) AS text, n.tree, n.parent AS node, n.status,
            n.reason, n.confidence, n.pinned, n.source, n.attempts
        FROM {latest[notes]} n JOIN stored.events e ON e.position = n.key::BIGINT ORDER BY 1""",
}


VIEWS = Views(summaries=_SUMMARIES, tables=_TABLES, sql=_SQL)
