"""The open quests that an observation speaks of."""

from __future__ import annotations

import re
from itertools import islice
from weakref import WeakKeyDictionary

from dreamledger.app.context import Context
from dreamledger.domain.ledger.record import Draft, Occasion, position_in
from dreamledger.domain.memory.events import MemoryObserved
from dreamledger.domain.progress import commands, limits
from dreamledger.domain.progress.state import Agenda, agenda
from dreamledger.projections.state import State
from dreamledger.replay.history import texts_of

_ID = r"\b[0-9]{1,18}-[0-9a-f]{10}\b"
_STALE = 100
"""Titles that may linger in the index after their quests have left the agenda."""


class _Watch:
    """Keeps an index of titles in step with one state's agenda. Titles are text, and not in it."""

    def __init__(self) -> None:
        # Only once there is a quest to mention, for it brings in the stemmer.
        from dreamledger.projections.progress.titles import Titles

        self.titles = Titles()
        self.agenda: Agenda = ()
        self._latest = 0

    def follow(self, context: Context, quests: Agenda) -> None:
        titles, room = self.titles, len(quests) + _STALE - len(self.titles.terms)
        new = []
        if self._latest and room > 0:
            new = [at for at, _ in islice(context.state.quests.scan(self._latest + 1), room)]
        if not self._latest or len(new) >= room:
            wanted = {at for _, at in quests}
            for at in titles.terms.keys() - wanted:
                titles.remove(at)
            new = sorted(wanted - titles.terms.keys())
        for at, texts in texts_of(context.ports.store, new):
            titles.add(at, texts.get("title", ""))
        self.agenda, self._latest = quests, max([self._latest, *new])


_watches: WeakKeyDictionary[State, _Watch] = WeakKeyDictionary()


def with_mentions(context: Context, drafts: list[Draft], occasion: Occasion) -> list[Draft]:
    """The drafts, which end with an observation, and the healing of each quest that it mentions.

    A tool's output or an echo of the brief names quests without anyone having attended to them.
    """
    state = context.state
    quests = agenda(state)
    if not quests or quests[-1][0] <= occasion.now:
        return drafts
    said, texts = drafts[-1].event, drafts[-1].texts
    if not isinstance(said, MemoryObserved) or not texts or said.source == "tool" or said.echo:
        return drafts
    watch = _watches.get(state) or _watches.setdefault(state, _Watch())
    if watch.agenda is not quests:
        watch.follow(context, quests)
    text = texts["text"][: limits.MENTION_CHARS]
    likely, ids = watch.titles.likely(text), re.findall(_ID, text) if "-" in text else ()
    if not likely and not ids:
        return drafts
    running = {at for due, at in quests if due > occasion.now}
    named = {
        at
        for id in ids
        if (at := position_in(id) or 0) in running and (it := state.quests.find(at)) and it.id == id
    }
    found = watch.titles.mentioned(text, likely & running, named)
    kept = [at for at in found if not state.erased.find(at)]
    return drafts + commands.mention(state, kept, occasion.now, occasion.position + len(drafts) - 1)
