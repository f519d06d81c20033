"""The events behind one thing."""

from __future__ import annotations

from collections import deque

from msgspec import Struct

from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.ledger.state import State
from dreamledger.domain.memory.events import MemoriesRecalled, MemoriesShown
from dreamledger.projections.changes import Facts, facts
from dreamledger.projections.ledger import Reached
from dreamledger.replay.fold import Step, step
from dreamledger.replay.history import History, entries, position_named, seal_at
from dreamledger.replay.subjects import subject_named, unknown
from dreamledger.replay.timeline import Timeline, Turn, walk


class Explanation(Struct, frozen=True):
    """`steps` are the last few of `count` changes, with their causes, in ledger order.

    `now` is null for a badge that is still locked, and for a plain event.
    """

    kind: str
    id: str
    now: Facts | None
    count: int
    steps: list[Step]


def why(
    timeline: Timeline[State], state: State, upto: int, name: str, limit: int, reached: Reached
) -> Explanation:
    history = timeline.history
    subject = subject_named(timeline.schema, state, name)
    if subject is None:
        if position_in(f"{name.removeprefix('#')}-") is None:
            raise unknown(timeline.schema, state, name)
        seal = seal_at(history, position_named(history, name, upto))
        subject = subject_named(timeline.schema, state, seal.id)
        if subject is None:
            behind = sorted({seal.position, *_with_causes(history, list(seal.causes))})
            return Explanation("event", seal.id, None, 1, [step(history, at, ()) for at in behind])

    count, latest = 0, deque[Turn](maxlen=limit)
    for turn in timeline.life_of(subject, upto, reached):
        if turn.before != turn.after:
            count += 1
            latest.append(turn)
    turns = {turn.entry.seal.position: [(subject, turn)] for turn in latest}
    steps = [step(history, at, turns.get(at, ())) for at in _with_causes(history, list(turns))]
    value = subject.value_in(state)
    now = None if value is None else facts(value)
    return Explanation(subject.kind, subject.id_given(value), now, count, steps)


def effect_of(timeline: Timeline[State], position: int) -> Step:
    """One event, with all that it changed."""
    event = entries(timeline.history, position - 1, position)
    [(_, turns)] = walk(timeline.state_at(position - 1), event)
    return step(timeline.history, position, turns.items())


def _with_causes(history: History, waiting: list[int]) -> list[int]:
    found: set[int] = set()
    while waiting:
        position = waiting.pop()
        if position not in found:
            found.add(position)
            seal = seal_at(history, position)
            # A recall is caused by all its hits, but they are no reason for one another.
            if seal.type not in (MemoriesRecalled.wire, MemoriesShown.wire):
                waiting.extend(seal.causes)
    return sorted(found)
