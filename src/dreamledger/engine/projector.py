"""Keeping projections current: each catches up when read, and starts again on any mismatch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from dreamledger.domain.ledger.state import identity
from dreamledger.engine.context import Context
from dreamledger.engine.ports import Projection, SqlEngine
from dreamledger.projections import relations, state
from dreamledger.replay.history import Checkpoint, entries, hash_at
from dreamledger.replay.timeline import walk

R = TypeVar("R")

_BATCH = 20_000
_WORTH_A_CHECKPOINT = 32


@contextmanager
def sql_engine(context: Context) -> Iterator[SqlEngine]:
    def rows(start: int, end: int) -> Iterator[tuple[str, Mapping[str, Any]]]:
        events = entries(context.ports.store, start, end)
        for entry, turns in walk(context.timeline.state_at(start), events):
            yield from relations.rows(entry, {each: turn.after for each, turn in turns.items()})

    engine = context.ports.sql()
    with current(context, engine, "Loading SQL", version_of(context, relations.VERSION), rows):
        yield engine


def version_of(context: Context, own_version: int) -> str:
    """An erasure makes a new version, so that its text is never served from a stale copy."""
    context.timeline  # noqa: B018  Brings the live state up to date.
    return f"{own_version}.{state.VERSION}.{identity(context.live.state).last_erasure}"


@contextmanager
def current(
    context: Context,
    projection: Projection[R],
    label: str,
    version: str,
    rows: Callable[[int, int], Iterable[R]],
    batch: int = _BATCH,
    upto: int | None = None,
) -> Iterator[None]:
    target, store = context.position if upto is None else upto, context.ports.store
    with projection.opened():
        done = projection.checkpoint(version)
        if done is None or hash_at(store, done.position) != done.hash:
            projection.restart(version)
            done = Checkpoint()
        with context.ports.progress(label, target - done.position) as reached:
            for start in range(done.position, target, batch):
                end = min(start + batch, target)
                coming = iter(rows(start, end))
                first = list(islice(coming, 1))
                # A few events that add nothing are cheaper to read again than to record.
                if first or end - start > _WORTH_A_CHECKPOINT:
                    checkpoint = Checkpoint(end, hash_at(store, end) or "")
                    projection.extend(chain(first, coming), checkpoint)
                reached(end - done.position)
        yield
