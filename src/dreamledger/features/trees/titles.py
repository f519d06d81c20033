"""The titles of every tree's notes, for recall. They are kept until a tree changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec

from dreamledger.domain.ledger.record import first_of
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.trees.commands import living
from dreamledger.features.domains import Context
from dreamledger.features.trees.ports import TitleStash
from dreamledger.projections.memory.terms import VERSION
from dreamledger.projections.trees.outline import Outline
from dreamledger.projections.trees.titles import Title, matching, titles_in
from dreamledger.replay.history import hash_at, texts_of

_AT_ONCE, _FAINT = 500, 0.1


def titles(context: Context) -> list[Title]:
    state, store = context.state, context.ports.store
    trees = {at: it for at, it in state.trees.scan() if living(state, at)}
    if not trees:
        return []
    last_change = next(state.changes.scan(reverse=True), (0,))[0]
    edited = max(last_change, identity(state).last_erasure, *(it.edited for it in trees.values()))
    edition, stash = f"{VERSION} {[*trees]} {hash_at(store, edited)}", context.port(TitleStash)
    with suppress(ValueError):
        kept, found = msgspec.msgpack.decode(stash.load() or b"", type=tuple[str, list[Title]])
        if kept == edition:
            return found
    found = [it for root in trees for it in _read(context, Outline(state, root))]
    if not context.in_the_past:
        stash.save(msgspec.msgpack.encode((edition, found)))
        if store.head().position != context.position:
            stash.discard()  # No lock is held, so an erasure may have come and gone meanwhile.
    return found


def _read(context: Context, outline: Outline) -> list[Title]:
    wanted = [it.named for it in outline.nodes.values()]
    wanted += [at for n, it in outline.nodes.items() if it.heading == 0 for at in outline.filed[n]]
    texts = {
        at: first_of(it)
        for start in range(0, len(wanted), _AT_ONCE)
        for at, it in texts_of(context.ports.store, wanted[start : start + _AT_ONCE])
    }
    return list(titles_in(outline, texts))


def with_titles(
    context: Context, query: str, scores: Mapping[int, float], allowed: Callable[[Memory], bool]
) -> dict[int, float]:
    """A recall's scores, best first. A note whose title is the query gains the best of them."""
    fits = {at: it for at, it in matching(titles(context), query).items() if it >= _FAINT}
    if not fits:
        return dict(scores)
    best, raised = max([1, *scores.values()]), dict(scores)
    for at, memory in context.state.memories.find_all(sorted(fits)).items():
        if allowed(memory):
            raised[at] = round(scores.get(at, 0) + 1.01 * best * fits[at], 6)
    return dict(sorted(raised.items(), key=lambda it: -it[1]))
