"""A session's turns are memories too. Their words are stored once, in the session's events."""

from typing import TypeGuard

from dreamledger.domain.ledger.record import Event, Stamp
from dreamledger.domain.ledger.state import Evolve
from dreamledger.domain.memory.events import MemoryDerived, MemoryObserved
from dreamledger.domain.memory.state import MemoryState, heard
from dreamledger.domain.sessions import events
from dreamledger.domain.sessions.events import Turn

_TURNS = events.Prompted, events.Replied, events.Noticed, events.ToolCalled, events.ToolReturned
TYPES = frozenset(it.wire for it in (MemoryObserved, MemoryDerived, *_TURNS))
"""The types of event that may make a memory."""


def makes_a_memory(event: Event) -> TypeGuard[MemoryObserved | MemoryDerived | Turn]:
    if isinstance(event, Turn):
        return event.remembered
    return isinstance(event, MemoryObserved | MemoryDerived)


def _heard(state: MemoryState, event: Turn, stamp: Stamp) -> None:
    if event.remembered:
        heard(state, stamp, event.source, event.project, not event.typed)


FOLLOWS: Evolve = dict.fromkeys(_TURNS, _heard)
