"""How the log, SQL and the debugger show memory."""

from __future__ import annotations

from dreamledger.domain.ledger.declaration import Summaries, Views
from dreamledger.domain.memory import events
from dreamledger.projections.ledger import listed

_SUMMARIES: Summaries = {
    events.ProjectNamed: lambda e: "",
    events.ProjectSeen: lambda e: f"#{e.project} {'has moved' if e.moved else 'is also here'}",
    events.MemoryObserved: lambda e: "" if e.layer == "episodic" else e.layer,
    events.MemoryDerived: lambda e: f"{e.layer}, from {listed(e.sources)}",
    events.MemoryLearned: lambda e: f"a {e.kind}, from {listed(e.sources)}, by {e.by}",
    events.TurnsReviewed: lambda e: f"{listed(e.memories)}, by {e.by}",
    events.RulesAnnounced: lambda e: listed(e.memories),
    events.MemoryFollowed: lambda e: f"#{e.memory} by #{e.by}{'' if e.followed else ' no longer'}",
    events.MemoryRefiled: lambda e: f"#{e.memory}",
    events.MemoriesRecalled: lambda e: f"gave {listed(e.memories)}",
    events.MemoriesShown: lambda e: f"{e.form} of {listed(e.memories)}",
    events.MemoryMoved: lambda e: (
        f"#{e.memory} to {e.layer}, {f'project #{e.project}' if e.project else 'global'}"
    ),
    events.MemoryPinned: lambda e: f"#{e.memory}{'' if e.pinned else ' no longer'}",
    events.RuleProposed: lambda e: f"#{e.memory} {'as a rule' if e.proposed else 'no longer'}",
    events.MemoryArchived: lambda e: f"#{e.memory}, {e.reason.replace('_', ' ')}",
    events.MemorySuperseded: lambda e: f"#{e.memory} by #{e.by}",
    events.MemoriesMerged: lambda e: f"{listed(e.memories)} into #{e.into}",
    events.MemoriesDisputed: lambda e: (
        f"#{e.memory} and #{e.rival}{'' if e.disputed else ' no longer'}"
    ),
    events.MemoryRestored: lambda e: f"#{e.memory}",
    events.MemoryErased: lambda e: f"#{e.memory}",
    events.SessionErased: lambda e: "",
    events.IncognitoSet: lambda e: "on" if e.on else "off",
}


_TABLES = {
    "projects": "position BIGINT, key TEXT, renamed BIGINT",
    "memories": """position BIGINT, key TEXT, id TEXT, layer TEXT, status TEXT, source TEXT,
        session TEXT, project BIGINT, happened TIMESTAMP, recalls INTEGER, pinned BOOLEAN,
        spread INTEGER, successor BIGINT""",
}

_SQL = {
    "memories": """
        SELECT position, id, text_of(words) AS text, texts_of(words) ->> 'speaker' AS speaker,
            * EXCLUDE (position, id, words)
        FROM (
            SELECT e.position, m.id, e.words, m.layer, m.status, m.source, m.session,
                text_of(p.words) AS project, m.happened, m.recalls, m.pinned, m.spread, m.successor
            FROM {latest[memories]} m JOIN stored.events e ON e.position = m.key::BIGINT
            LEFT JOIN {latest[projects]} r ON r.key::BIGINT = m.project
            LEFT JOIN stored.events p ON p.position = coalesce(r.renamed, m.project)
            ORDER BY e.position)"""
}


VIEWS = Views(summaries=_SUMMARIES, tables=_TABLES, sql=_SQL)
