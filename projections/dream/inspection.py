"""How the log, SQL and the debugger show dreams."""

from dreamledger.domain.dream import events
from dreamledger.domain.ledger.declaration import Summaries, Views
from dreamledger.projections.ledger import listed

_SUMMARIES: Summaries = {
    events.DreamStarted: lambda e: e.subject,
    events.ChangeMade: lambda e: f"{e.kind} {listed(e.subjects)}: {e.reason}",
    events.DreamFinished: lambda e: (
        f"#{e.dream}, having read to #{e.scanned}" + f", for {e.energy} energy" * bool(e.energy)
    ),
    events.ModelsAsked: lambda e: f"{e.calls:,} calls and {e.tokens:,} tokens",
    events.ChangeUndone: lambda e: f"#{e.change}",
}


_TABLES = {
    "dreams": """position BIGINT, key TEXT, id TEXT, subject TEXT, time TIMESTAMP,
        finished BOOLEAN, changes INTEGER, undone INTEGER, energy INTEGER""",
    "changes": """position BIGINT, key TEXT, id TEXT, dream BIGINT, kind TEXT, reason TEXT,
        subjects BIGINT[], model TEXT, undone BOOLEAN""",
}

_SQL = {
    "dreams": "SELECT key::BIGINT AS position, * EXCLUDE (position, key) FROM {latest[dreams]}",
    "dream_changes": "SELECT * EXCLUDE (position, key) FROM {latest[changes]} ORDER BY key::BIGINT",
}


VIEWS = Views(summaries=_SUMMARIES, tables=_TABLES, sql=_SQL)
