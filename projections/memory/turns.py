"""A session's turns are memories too. Their words are stored once, in the session's events."""

from typing import TypeGuard

from dreamledger.domain.ledger.record import Entry, Event, Stamp
from dreamledger.domain.ledger.state import Evolve
from dreamledger.domain.memory.events import MemoryDerived, MemoryLearned, MemoryObserved
from dreamledger.domain.memory.state import FILE_SESSION, MemoryState, answered, heard
from dreamledger.domain.sessions import events
from dreamledger.domain.sessions.events import Turn

_TURNS = events.Prompted, events.Replied, events.Noticed, events.ToolCalled, events.ToolReturned
TYPES = frozenset(it.wire for it in (MemoryObserved, MemoryDerived, MemoryLearned, *_TURNS))
"""The types of event that may make a memory."""


def makes_a_memory(event: Event) -> TypeGuard[MemoryObserved | MemoryDerived | Turn]:
    if isinstance(event, Turn):
        return event.remembered
    return isinstance(event, MemoryObserved | MemoryDerived)


def is_printed(entry: Entry) -> bool:
    """Whether it is what a session's tool was given or gave back, and not a document or a note."""
    event, session = entry.event, entry.seal.session
    is_raw = makes_a_memory(event) and (event.source, event.layer) == ("tool", "episodic")
    is_in_a_session = session is not None and not session.startswith(FILE_SESSION)
    return is_raw and (is_in_a_session or isinstance(event, Turn))


def _heard(state: MemoryState, event: Turn, stamp: Stamp) -> None:
    if event.remembered:
        harness = (event.harness or "") if isinstance(event, events.Prompted) else ""
        heard(state, stamp, event.source, event.project, harness if event.typed else None)
        if isinstance(event, events.Replied) and not (event.agent or event.before):
            answered(state, stamp)


FOLLOWS: Evolve = dict.fromkeys(_TURNS, _heard)
