"""SQL over the events and the state, brought up to date."""

from collections.abc import Iterator, Mapping
from typing import Protocol

from msgspec.structs import asdict

from dreamledger.engine.ports import ProjectionStore
from dreamledger.engine.projector import current, version_of
from dreamledger.features.domains import Context
from dreamledger.features.sessions.reader import session_index
from dreamledger.projections.relations import Relations, Rows, TableRow
from dreamledger.replay.history import entries
from dreamledger.replay.timeline import walk


class SqlEngine(ProjectionStore[TableRow], Protocol):
    def query(self, sql: str, views: Mapping[str, str], limit: int) -> Rows: ...


def query(context: Context, sql: str, limit: int) -> Rows:
    relations, engine = context.port(Relations), context.port(SqlEngine)

    def rows(start: int, end: int) -> Iterator[TableRow]:
        state = context.timeline.state_at(start)
        for entry, turns in walk(state, entries(context.ports.store, start, end)):
            yield from relations.rows(entry, {it: turn.after for it, turn in turns.items()}, state)
        with session_index(context) as index:
            yield from (("steps", asdict(it)) for it in index.touched(start, end))

    with current(context, engine, "Loading SQL", version_of(context, relations.version), rows):
        return engine.query(sql, relations.views(context.position), limit)
