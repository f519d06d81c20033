"""The journal of dreams."""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.dream.events import (
    ChangeMade,
    ChangeUndone,
    DreamFinished,
    DreamStarted,
    ModelsAsked,
)
from dreamledger.domain.ledger.record import Stamp, event_id
from dreamledger.domain.ledger.shelf import Index, Shelf
from dreamledger.domain.ledger.state import Evolve, State

MEMORY = "memory"
"""The subject of a dream that tidies memory."""
EDITION = 1
"""Raise this when a dream should look again at what earlier ones made."""


class Dream(Struct, frozen=True, gc=False):
    id: str
    subject: str
    time: datetime
    finished: bool = False
    changes: int = 0
    undone: int = 0
    energy: int = 0


class Change(Struct, frozen=True, gc=False, array_like=True):
    id: str
    made: ChangeMade
    undone: bool = False


class Sleeper(Struct, frozen=True, gc=False):
    """A subject's last finished dream: when it `began`, the `time` it went by, how far it read."""

    began: datetime
    time: datetime
    scanned: int
    more: bool = False
    edition: int = 0


class DreamState(State):
    dreams: Shelf[int, Dream]
    changes: Shelf[int, Change]
    starts: Index[int, datetime]
    sleepers: Index[str, Sleeper]
    marks: Index[str, int]
    spending: Index[str, tuple[int, int]]
    """The calls and the tokens of each day."""


def changes_of(state: DreamState, position: int, dream: Dream) -> Iterator[tuple[int, Change]]:
    own = (pair for pair in state.changes.scan(position) if pair[1].made.dream == position)
    return islice(own, dream.changes)


def _started(state: DreamState, event: DreamStarted, stamp: Stamp) -> None:
    id = event_id(stamp.position, stamp.command)
    state.dreams[stamp.position] = Dream(id, event.subject, stamp.happened)
    state.starts[stamp.position] = event.began


def _changed(state: DreamState, event: ChangeMade, stamp: Stamp) -> None:
    state.changes[stamp.position] = Change(event_id(stamp.position, stamp.command), event)
    for mark in event.marks:
        state.marks[mark] = stamp.position
    if dream := state.dreams.find(event.dream):
        state.dreams[event.dream] = replace(dream, changes=dream.changes + 1)


def _finished(state: DreamState, event: DreamFinished, stamp: Stamp) -> None:
    if (dream := state.dreams.find(event.dream)) and (began := state.starts.find(event.dream)):
        state.dreams[event.dream] = replace(dream, finished=True, energy=event.energy)
        state.sleepers[dream.subject] = Sleeper(
            began, dream.time, event.scanned, event.more, event.edition
        )


def _spent(state: DreamState, event: ModelsAsked, stamp: Stamp) -> None:
    calls, tokens = state.spending.find(event.day) or (0, 0)
    state.spending[event.day] = calls + event.calls, tokens + event.tokens


def _undone(state: DreamState, event: ChangeUndone, stamp: Stamp) -> None:
    if change := state.changes.find(event.change):
        state.changes[event.change] = replace(change, undone=True)
        if dream := state.dreams.find(change.made.dream):
            state.dreams[change.made.dream] = replace(dream, undone=dream.undone + 1)


EVOLVE: Evolve = {
    DreamStarted: _started,
    ChangeMade: _changed,
    DreamFinished: _finished,
    ModelsAsked: _spent,
    ChangeUndone: _undone,
}
