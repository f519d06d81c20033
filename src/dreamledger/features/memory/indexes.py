"""The keyword and vector indexes, brought up to date."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice

from dreamledger.domain.memory.events import MemoryMoved
from dreamledger.engine.projector import current, version_of
from dreamledger.features.domains import Context
from dreamledger.features.memory.ports import Embedded, KeywordIndex, VectorIndex
from dreamledger.projections.memory import passages
from dreamledger.projections.memory.passages import Document, Embeddable
from dreamledger.projections.memory.turns import makes_a_memory
from dreamledger.projections.models import Embedder
from dreamledger.replay.history import entries

_KEYWORDS = 1
"""Raise this when the keyword index alone must be rebuilt."""
_INDEXED_AT_ONCE, _EMBEDDED_AT_ONCE = 2000, 512
"""Events between checkpoints, so that an interruption loses little."""


@contextmanager
def keyword_index(context: Context) -> Iterator[KeywordIndex]:
    def rows(start: int, end: int) -> Iterable[Document]:
        return passages.documents(entries(context.ports.store, start, end))

    index = context.port(KeywordIndex)
    version = version_of(context, passages.VERSION + _KEYWORDS)
    with current(context, index, "Indexing", version, rows, _INDEXED_AT_ONCE):
        yield index


@contextmanager
def vector_index(context: Context, embedder: Embedder) -> Iterator[VectorIndex]:
    """An erasure purges this index instead of discarding it, which would mean embedding anew."""

    def rows(start: int, end: int) -> Iterator[Embedded]:
        waiting = _embeddables(context, start, end)
        while some := list(islice(waiting, _EMBEDDED_AT_ONCE)):
            vectors = embedder.passages([each.text for each in some])
            for each, vector in zip(some, vectors, strict=True):
                yield Embedded(each.id, each.event, each.project, vector)

    index, version = context.port(VectorIndex), f"{passages.SPANS_VERSION} {embedder.name}"
    with current(context, index, "Embedding", version, rows, _EMBEDDED_AT_ONCE):
        yield index


def _embeddables(context: Context, start: int, end: int) -> Iterator[Embeddable]:
    store = context.ports.store
    for entry in entries(store, start, end):
        event, at = entry.event, entry.seal.position
        if makes_a_memory(event):
            yield from passages.embeddables(entry, at, event.project)
        elif isinstance(event, MemoryMoved):
            # It stays under its old project too, for recall from the past.
            [made] = entries(store, event.memory - 1, event.memory)
            if getattr(made.event, "project", None) != event.project:
                yield from passages.embeddables(made, at, event.project)
