"""A session's turns are memories too. Their words are stored once, in the session's events."""

from typing import TypeGuard

from dreamledger.domain.ledger.record import Event, Stamp
from dreamledger.domain.ledger.state import Evolve
from dreamledger.domain.memory.events import MemoryDerived, MemoryLearned, MemoryObserved
from dreamledger.domain.memory.state import MemoryState, answered, heard
from dreamledger.domain.sessions import events
from dreamledger.domain.sessions.events import Turn

_TURNS = events.Prompted, events.Replied, events.Noticed, events.ToolCalled, events.ToolReturned
TYPES = frozenset(it.wire for it in (MemoryObserved, MemoryDerived, MemoryLearned, *_TURNS))
"""The types of event that may make a memory."""


def makes_a_memory(event: Event) -> TypeGuard[MemoryObserved | MemoryDerived | Turn]:
    if isinstance(event, Turn):
        return event.remembered
    return isinstance(event, MemoryObserved | MemoryDerived)


def _heard(state: MemoryState, event: Turn, stamp: Stamp) -> None:
    if event.remembered:
        harness = (event.harness or "") if isinstance(event, events.Prompted) else ""
        heard(state, stamp, event.source, event.project, harness if event.typed else None)
        if isinstance(event, events.Replied) and not (event.agent or event.before):
            answered(state, stamp)


FOLLOWS: Evolve = dict.fromkeys(_TURNS, _heard)
