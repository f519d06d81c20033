"""Time travel: the nearest snapshot, then the few events after it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, Protocol

from dreamledger.domain.ledger.record import Entry
from dreamledger.domain.ledger.schema import S_co, Schema
from dreamledger.domain.ledger.shelf import Overlay, Source
from dreamledger.domain.ledger.state import State
from dreamledger.projections.changes import Subject, touched
from dreamledger.projections.ledger import Reached
from dreamledger.replay.history import Checkpoint, History, entries, unwatched


class Snapshots(Protocol):
    def nearest(self, position: int) -> Checkpoint:
        """The last snapshot at or before a position; the origin if there is none."""

    def shelf(self, name: str, snapshot: int) -> Source[Any, Any]:
        """A shelf as a snapshot holds it. Values are loaded as they are asked for."""

    def holding_changes(self, subject: Subject, upto: int) -> Sequence[int]:
        """The snapshots that may hold a new value of the subject, oldest first."""


class Turn(NamedTuple):
    """An event that changed something, with that thing's value on either side."""

    entry: Entry
    before: Any
    after: Any


class Timeline(Generic[S_co]):
    def __init__(self, history: History, snapshots: Snapshots) -> None:
        self.history = history
        self.snapshots = snapshots
        self.schema: Schema[S_co] = history.schema

    def state_of(self, snapshot: Checkpoint) -> S_co:
        return self.schema.state(
            lambda name: Overlay(self.snapshots.shelf(name, snapshot.position))
        )

    def state_at(self, position: int) -> S_co:
        snapshot = self.snapshots.nearest(position)
        state = self.state_of(snapshot)
        for entry in entries(self.history, snapshot.position, position, snapshot.hash):
            state.evolve(entry.event, entry.seal)
        return state

    def life_of(self, subject: Subject, upto: int, reached: Reached = unwatched) -> Iterator[Turn]:
        """Every change to one thing. Stretches in which no snapshot saw it change are skipped."""
        ends = self.snapshots.holding_changes(subject, upto)
        for end in dict.fromkeys((*ends, upto)):
            snapshot = self.snapshots.nearest(end - 1)
            state = self.state_of(snapshot)
            before, changes = subject.value_in(state), state.shelves[subject.shelf]
            for entry in entries(self.history, snapshot.position, end, snapshot.hash):
                state.evolve(entry.event, entry.seal)
                after = changes.get(subject.key, before)
                if after is not before:
                    yield Turn(entry, before, after)
                    before = after
            reached(end)


def walk(state: State, events: Iterable[Entry]) -> Iterator[tuple[Entry, dict[Subject, Turn]]]:
    """Evolves `state` one event at a time, telling what each event touched."""
    overlay = state.overlay()
    for entry in events:
        overlay.evolve(entry.event, entry.seal)
        turns = {each: Turn(entry, each.value_in(state), new) for each, new in touched(overlay)}
        for name, shelf in overlay.shelves.items():
            if shelf:
                state.shelves[name].update(shelf)
                shelf.clear()
        yield entry, turns
