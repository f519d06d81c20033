"""Keeping projections current: each catches up when read, and starts again on any mismatch."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from dreamledger.domain.ledger.state import identity
from dreamledger.engine.context import Context
from dreamledger.engine.ports import ProjectionStore
from dreamledger.replay.history import Checkpoint, hash_at

R = TypeVar("R")

_BATCH = 20_000
_WORTH_A_CHECKPOINT = 32


def version_of(context: Context[Any], own_version: int) -> str:
    """An erasure makes a new version, so that its text is never served from a stale copy."""
    context.timeline  # noqa: B018  Brings the live state up to date.
    return f"{own_version}.{context.schema.version}.{identity(context.live.state).last_erasure}"


@contextmanager
def current(
    context: Context[Any],
    projection: ProjectionStore[R],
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
