"""Events and state as the tables and views that `sql` offers. Times are UTC."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any
from zlib import crc32

import msgspec

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.record import Entry
from dreamledger.projections.changes import Subject, facts
from dreamledger.projections.dream import inspection as dream
from dreamledger.projections.memory import inspection as memory
from dreamledger.projections.progress import inspection as progress
from dreamledger.projections.sagas import inspection as sagas
from dreamledger.projections.table import inspection as table
from dreamledger.projections.trees import inspection as trees

TABLES = {
    "events": """position BIGINT, id TEXT, type TEXT, version INTEGER, command TEXT, role TEXT,
        session TEXT, audience TEXT, causes BIGINT[], recorded TIMESTAMP, happened TIMESTAMP,
        data JSON, text TEXT, texts JSON, erased BOOLEAN, hash TEXT""",
    **memory.TABLES,
    **table.TABLES,
    **progress.TABLES,
    **trees.TABLES,
    **dream.TABLES,
    **sagas.TABLES,
}
"""Tables in the schema `stored`. One named for a shelf has a row for every change to it."""

VIEWS = {
    "events": "FROM {history[events]}",
    **memory.VIEWS,
    **table.VIEWS,
    **progress.VIEWS,
    **trees.VIEWS,
    **dream.VIEWS,
    **sagas.VIEWS,
}
"""`{history[name]}` is a table up to a position; `{latest[name]}` its last row for each key."""

VERSION = crc32(repr(TABLES).encode())
"""The tables rebuild when their columns change."""


def views(upto: int) -> dict[str, str]:
    """What queries are written against: the ledger as it stood at a position."""
    history = {name: f"(FROM stored.{name} WHERE position <= {upto:d})" for name in TABLES}
    latest = {
        name: f"(FROM {rows} QUALIFY position = max(position) OVER (PARTITION BY key))"
        for name, rows in history.items()
    }
    return {name: view.format(history=history, latest=latest) for name, view in VIEWS.items()}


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
