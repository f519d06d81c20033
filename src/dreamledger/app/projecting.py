"""Keeping projections current: each catches up when read, and starts again on any mismatch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from dreamledger.app.context import Context
from dreamledger.app.ports import KeywordIndex, Projection, SqlEngine
from dreamledger.domain.ledger.state import identity
from dreamledger.projections import relations, state
from dreamledger.projections.memory import keywords
from dreamledger.replay.history import Checkpoint, entries, hash_at
from dreamledger.replay.timeline import walk

R = TypeVar("R")

_BATCH = 20_000


@contextmanager
def keyword_index(context: Context) -> Iterator[KeywordIndex]:
    def rows(start: int, end: int) -> Iterable[tuple[int, list[str]]]:
        return keywords.documents(entries(context.ports.store, start, end))

    index = context.ports.keywords()
    with _current(context, index, "Indexing", keywords.VERSION, rows):
        yield index


@contextmanager
def sql_engine(context: Context) -> Iterator[SqlEngine]:
    def rows(start: int, end: int) -> Iterator[tuple[str, Mapping[str, Any]]]:
        events = entries(context.ports.store, start, end)
        for entry, turns in walk(context.timeline.state_at(start), events):
            yield from relations.rows(entry, {each: turn.after for each, turn in turns.items()})

    engine = context.ports.sql()
    with _current(context, engine, "Loading SQL tables", relations.VERSION, rows):
        yield engine


@contextmanager
def _current(
    context: Context,
    projection: Projection[R],
    label: str,
    own_version: int,
    rows: Callable[[int, int], Iterable[R]],
) -> Iterator[None]:
    target, store = context.position, context.timeline.history
    # An erasure makes a new version, so that its text is never served from a stale copy.
    version = f"{own_version}.{state.VERSION}.{identity(context.live.state).last_erasure}"
    with projection.opened():
        done = projection.checkpoint(version)
        if done is None or hash_at(store, done.position) != done.hash:
            projection.restart(version)
            done = Checkpoint()
        with context.ports.progress(label, target - done.position) as reached:
            for start in range(done.position, target, _BATCH):
                end = min(start + _BATCH, target)
                projection.extend(rows(start, end), Checkpoint(end, hash_at(store, end) or ""))
                reached(end - done.position)
        yield
