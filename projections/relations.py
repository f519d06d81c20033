"""Events and state as the tables and views that `sql` offers. Times are UTC."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import Entry
from dreamledger.projections.changes import Subject, facts

VERSION = 1
"""Raise this when a table changes. The tables then rebuild."""

TABLES = {
    "events": """position BIGINT, id TEXT, type TEXT, version INTEGER, command TEXT, role TEXT,
        session TEXT, audience TEXT, causes BIGINT[], recorded TIMESTAMP, happened TIMESTAMP,
        data JSON, text TEXT, texts JSON, erased BOOLEAN, hash TEXT""",
    "memories": """position BIGINT, key TEXT, id TEXT, layer TEXT, status TEXT, source TEXT,
        session TEXT, project BIGINT, happened TIMESTAMP, recalls INTEGER""",
    "creatures": """position BIGINT, key TEXT, campaign TEXT, name TEXT, kind TEXT, hp INTEGER,
        max_hp INTEGER, temp_hp INTEGER, ac INTEGER, life TEXT, conditions TEXT[]""",
    "quests": """position BIGINT, key TEXT, id TEXT, opened TIMESTAMP, due TIMESTAMP,
        completed TIMESTAMP""",
    "profile": """position BIGINT, key TEXT, xp BIGINT, level INTEGER, rank TEXT, streak INTEGER,
        best_streak INTEGER, kept INTEGER, rescues INTEGER""",
    "achievements": "position BIGINT, key TEXT, id TEXT, unlocked TIMESTAMP",
}
"""Tables in the schema `stored`. Those of the state have a row for every change to every thing."""


def views(upto: int) -> dict[str, str]:
    """What queries are written against: the ledger as it stood at a position."""

    def history(table: str) -> str:
        return f"(FROM stored.{table} WHERE position <= {upto:d})"

    def latest(table: str) -> str:
        return f"(FROM {history(table)} QUALIFY position = max(position) OVER (PARTITION BY key))"

    return {
        "events": f"FROM {history('events')}",
        "memories": f"""
            SELECT e.position, m.id, e.text, e.texts ->> 'speaker' AS speaker, m.layer, m.status,
                m.source, m.session, p.text AS project, m.happened, m.recalls
            FROM {latest("memories")} m JOIN stored.events e ON e.position = m.key::BIGINT
            LEFT JOIN stored.events p ON p.position = m.project ORDER BY e.position""",
        "creatures": f"SELECT * EXCLUDE (position, key) FROM {latest('creatures')} ORDER BY key",
        "creature_history": f"SELECT * EXCLUDE (key) FROM {history('creatures')}",
        "quests": f"""
            SELECT e.position, q.id, e.text AS title, q.opened, q.due, q.completed
            FROM {latest("quests")} q JOIN stored.events e ON e.position = q.key::BIGINT
            ORDER BY e.position""",
        "profile": f"SELECT * EXCLUDE (position, key) FROM {latest('profile')}",
        "profile_history": f"SELECT * EXCLUDE (key) FROM {history('profile')}",
        "achievements": f"SELECT * EXCLUDE (key) FROM {history('achievements')}",
    }


def rows(entry: Entry, changed: Mapping[Subject, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """The rows that one event adds, by table. Fields without a column are ignored."""
    seal = entry.seal
    texts = chain.read_texts(seal, entry.text_part)
    yield (
        "events",
        msgspec.structs.asdict(seal)
        | {
            "id": seal.id,
            "text": next(iter(texts.values()), None),
            "texts": texts or None,
            "erased": seal.text is not None and not texts,
            "hash": entry.hash,
        },
    )
    for subject, value in changed.items():
        if subject.shelf in TABLES:
            yield subject.shelf, facts(value) | {"position": seal.position, "key": str(subject.key)}
