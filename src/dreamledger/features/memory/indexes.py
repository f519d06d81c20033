"""The keyword and vector indexes. A search takes in a small backlog, and leaves a large one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from msgspec.structs import replace

from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.memory.events import MemoryMoved
from dreamledger.features.domains import Context
from dreamledger.features.memory import lanes
from dreamledger.features.memory.lanes import Lane, Lot
from dreamledger.features.memory.ports import Background, Embedded, Index, KeywordIndex, VectorIndex
from dreamledger.projections.memory import passages
from dreamledger.projections.memory.backlog import Backlog
from dreamledger.projections.memory.passages import Embeddable
from dreamledger.projections.memory.turns import makes_a_memory
from dreamledger.projections.models import Embedder, ModelUnavailable, SearchModels, key_of
from dreamledger.replay.history import Checkpoint, entries, hash_at

_KEYWORDS = f"{passages.VERSION} 3"
"""Raise the number when the keyword index alone must be rebuilt."""
_ON_THE_SPOT, _A_LITTLE, _A_STEP = 450_000, 25_000, 1_000_000
"""Efforts, as `lanes` reckons them. Each index is saved after each."""
_BEHIND_KEYWORDS, _BEHIND_VECTORS = 40_000, 300_000
"""Steps in the background. The keyword index is locked meanwhile, and the vectors are not."""
_WORTH_SAVING = 32

Step = Callable[[float | None], int]
"""Indexes with so much effort, or with None what a search may wait for. Gives what is left."""


def _sound(context: Context, index: Index[Any]) -> Backlog | None:
    """That of an open index, once it holds nothing erased. None if it is of another history."""
    backlog = index.backlog()
    if backlog is None or hash_at(context.ports.store, backlog.position) != backlog.hash:
        return None
    if backlog.erasure < (last := _last_erasure(context)):
        erased = context.live.state.erased.scan()
        backlog = index.purge([at for at, by in erased if by > backlog.erasure], last)
    return backlog


def _last_erasure(context: Context) -> int:
    context.timeline  # noqa: B018  Brings the live state up to date.
    return identity(context.live.state).last_erasure


def _current(context: Context, index: Index[Any], version: str, count: int) -> Backlog:
    backlog = _sound(context, index)
    if backlog and not backlog.version:  # Trees were the first to use it.
        index.extend((), backlog := replace(backlog, version=version))
    if backlog is None or backlog.version != version:
        index.restart(backlog := Backlog(version, _last_erasure(context), *Checkpoint()))
    if (head := context.position) > backlog.position:
        return backlog.grown(head, hash_at(context.ports.store, head) or "", count)
    return backlog


def _lot(context: Context, backlog: Backlog, order: Sequence[Lane], effort: float | None) -> Lot:
    store = context.ports.store
    lot = lanes.next_lot(store, backlog, order, effort or _ON_THE_SPOT, hurried=not effort)
    if not effort and context.port(Background).is_here and backlog.without(lot.done).gaps:
        return lanes.next_lot(store, backlog, order, _A_LITTLE, hurried=True)
    return lot


def _is_worth_saving(lot: Lot, left: Backlog) -> bool:
    """A few events that add nothing are cheaper to read again than to record."""
    return bool(lot.entries or left.gaps) or any(
        it.upto - it.after > _WORTH_SAVING for it in lot.done
    )


def _index_words(context: Context, effort: float | None) -> int:
    with (index := context.port(KeywordIndex)).opened():
        backlog = _current(context, index, _KEYWORDS, len(lanes.KEYWORDS))
        lot = _lot(context, backlog, lanes.KEYWORDS, effort)
        backlog = backlog.without(lot.done)
        if _is_worth_saving(lot, backlog):
            index.extend(passages.documents(lot.entries), backlog)
    return backlog.waiting


def _embed(context: Context, embedder: Embedder, effort: float | None) -> int:
    index, version = context.port(VectorIndex), f"{passages.SPANS_VERSION} {embedder.name}"
    with index.opened():
        before = _current(context, index, version, len(lanes.VECTORS))
    lot = _lot(context, before, lanes.VECTORS, effort)
    if not _is_worth_saving(lot, before.without(lot.done)):
        return 0
    wanted = [it for entry in lot.entries for it in _embeddables(context, entry)]
    made = zip(wanted, embedder.encode([it.text for it in wanted]) if wanted else (), strict=True)
    rows = [
        Embedded(it.id, it.event, it.project, key_of(embedder, it.text), *encoded)
        for it, encoded in made
    ]
    with index.opened():
        backlog = _current(context, index, version, len(lanes.VECTORS))
        if backlog.erasure == before.erasure:  # Or else some of these may be of erased words.
            index.extend(rows, backlog := backlog.without(lot.done))
    return backlog.waiting


def _embeddables(context: Context, entry: Entry) -> Iterator[Embeddable]:
    event, at = entry.event, entry.seal.position
    if makes_a_memory(event):
        yield from passages.embeddables(entry, at, event.project)
    elif isinstance(event, MemoryMoved):
        # It stays under its old project too, for recall from the past.
        [made] = entries(context.ports.store, event.memory - 1, event.memory)
        if getattr(made.event, "project", None) != event.project:
            yield from passages.embeddables(made, at, event.project)


def _to_the_end(context: Context, label: str, step: Step) -> int:
    total = left = step(_A_STEP)
    if left:
        with context.ports.progress(label, total) as reached:
            while left:
                reached(total - (left := step(_A_STEP)))
    return 0


def _for_a_search(context: Context, label: str, step: Step) -> int:
    return _to_the_end(context, label, step) if context.port(Background).is_off else step(None)


def ready_words(context: Context) -> int:
    """Readies the keyword index for a search. Gives how much it has yet to take in."""
    return _for_a_search(context, "Indexing", partial(_index_words, context))


def ready_vectors(context: Context, embedder: Embedder) -> int:
    left = _for_a_search(context, "Embedding", partial(_embed, context, embedder))
    if context.port(Background).is_off:
        context.port(VectorIndex).tidy()
    return left


@contextmanager
def keyword_index(context: Context, whole: bool = True) -> Iterator[KeywordIndex]:
    if whole:
        _to_the_end(context, "Indexing", partial(_index_words, context))
    with (index := context.port(KeywordIndex)).opened():
        yield index


def index_everything(context: Context) -> bool:
    """In the foreground. False if there is no model, and so no vectors."""

    def embed(embedder: Embedder) -> int:
        return _to_the_end(context, "Embedding", partial(_embed, context, embedder))

    _to_the_end(context, "Indexing", partial(_index_words, context))
    return _with_a_model(context, embed) is not None


def index_a_little(context: Context, _: None) -> bool:
    """One step in the background. True if there is more to do."""
    left = _index_words(context, _BEHIND_KEYWORDS)
    effort = _BEHIND_KEYWORDS if left else _BEHIND_VECTORS
    return bool(_with_a_model(context, lambda it: _embed(context, it, effort)) or left)


def _with_a_model(context: Context, embed: Callable[[Embedder], int]) -> int | None:
    models = context.port(SearchModels)
    if (embedder := models.embedder()) is None:
        return None
    try:
        if not (left := embed(embedder)):
            context.port(VectorIndex).tidy()
    except ModelUnavailable as error:
        models.give_up(error)
        return None
    return left


def purge(context: Context) -> None:
    """Clears both of what has been erased, and keeps the rest."""
    for index in (context.port(KeywordIndex), context.port(VectorIndex)):
        if index.exists():
            with index.opened():
                is_sound = _sound(context, index) is not None
            if not is_sound:
                index.discard()
    context.port(VectorIndex).untidy()
