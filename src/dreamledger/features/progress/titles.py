"""Keeping the index of titles in step with the agenda. Titles are text, so no state holds them."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import msgspec

from dreamledger.domain.progress.state import Agenda
from dreamledger.features.domains import Context
from dreamledger.features.progress.ports import Stash
from dreamledger.projections.memory.terms import VERSION, query_terms
from dreamledger.projections.progress.titles import Terms, Titles
from dreamledger.replay.history import hash_at, texts_of

_STALE = 100
"""Titles that may linger in the index after their quests have left the agenda."""
WORTH_STASHING = 25
"""With fewer to read than this, a new process reads them from the ledger."""

_Stashed = tuple[int, int, str, dict[int, Terms]]
"""The version of the terms, a checkpoint, and titles from before it."""


class Watch:
    """For one state, as it moves forward. It is used only under the write lock."""

    def __init__(self) -> None:
        self.titles = Titles()
        self.agenda: Agenda = ()
        self._latest = 0

    def follow(self, context: Context, quests: Agenda) -> None:
        titles = self.titles
        if not self._latest:
            new = _from_the_start(context, {at for _, at in quests})
        else:
            room = max(len(quests) + _STALE - len(titles.terms), 0)
            opened = [at for at, _ in islice(context.state.quests.scan(self._latest + 1), room)]
            if len(opened) == room:
                wanted = {at for _, at in quests}
                for at in titles.terms.keys() - wanted:
                    titles.remove(at)
                opened = list(wanted - titles.terms.keys())
            new = _read(context, opened)
        titles.add(new)
        self.agenda, self._latest = quests, max([self._latest, *new])


def _read(context: Context, quests: Iterable[int]) -> dict[int, Terms]:
    return {
        at: frozenset(query_terms(texts.get("title", "")))
        for at, texts in texts_of(context.ports.store, sorted(quests))
    }


def _from_the_start(context: Context, wanted: set[int]) -> dict[int, Terms]:
    if len(wanted) < WORTH_STASHING:
        return _read(context, wanted)
    stash, known = context.port(Stash), {}
    with suppress(ValueError):
        version, position, hash, titles = msgspec.msgpack.decode(stash.load() or b"", type=_Stashed)
        if version == VERSION and hash_at(context.ports.store, position) == hash:
            known = {at: titles[at] for at in wanted & titles.keys()}
    missing = _read(context, wanted - known.keys())
    known |= missing
    live = context.live
    # Not from inside a batch, which may yet fail and must then leave no word behind.
    if len(missing) >= WORTH_STASHING and live.position == context.position:
        stash.save(msgspec.msgpack.encode((VERSION, live.position, live.hash, known)))
    return known
