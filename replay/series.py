"""One thing's numbers over time, at a cost that does not grow with the history."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.state import State
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.strength import retention
from dreamledger.domain.sagas.animus import relaxed
from dreamledger.domain.table.characters.sheets import max_hp
from dreamledger.projections.changes import Subject
from dreamledger.projections.memory.weights import freshness
from dreamledger.replay.history import entries, seal_at
from dreamledger.replay.timeline import Timeline

T = TypeVar("T")
Measure = Callable[[Any, datetime], dict[str, float]]

_EXACT_STRETCHES = 3
_FADING = ("memories", "animi")
_LAST_TIME = datetime.fromisoformat("9999-01-01T00:00Z")


class Point(Struct, frozen=True):
    position: int
    time: datetime
    values: dict[str, float]


class Series(Struct, frozen=True):
    """If `sampled`, some earlier changes are left out.

    What fades has points between its changes too, and on to `days` ahead.
    """

    kind: str
    sampled: bool
    points: list[Point]


class _Held(NamedTuple):
    position: int
    time: datetime
    value: Any


def _measure(subject: Subject, policy: Policy) -> Measure:
    measures: dict[str, Measure] = {
        "creatures": lambda it, _: {"hp": it.vitals.hp, "max_hp": max_hp(it.sheet, it.vitals)},
        "memories": lambda it, time: {
            "retention": retention(it.strength, time),
            "freshness": freshness(it, policy, time),
        },
        "animi": lambda it, time: dict(
            zip(("resistance", "magnetism"), relaxed(it, time), strict=True)
        ),
        "profile": lambda it, _: {"xp": it.xp, "level": it.level},
    }
    if subject.shelf not in measures:
        advice = "Give a creature, a memory, an agent or profile."
        raise Refused("no_series", f"A {subject.kind} has no numbers to follow. {advice}")
    return measures[subject.shelf]


def series(
    timeline: Timeline[State],
    subject: Subject,
    upto: int,
    policy: Policy,
    now: datetime,
    days: int,
    most: int,
) -> Series:
    measure = _measure(subject, policy)
    ends = list(dict.fromkeys((*timeline.snapshots.holding_changes(subject, upto), upto)))
    earlier = ends[:-_EXACT_STRETCHES]
    held = [_as_saved(timeline, subject, end) for end in _spread(earlier, most // 2)]
    exact = [it for end in ends[-_EXACT_STRETCHES:] for it in _changes(timeline, subject, end)]
    kept = _spread(exact, most - len(held))
    held += kept
    if held and subject.shelf in _FADING:
        held = list(_fading(held, min(now, _LAST_TIME - timedelta(days)) + timedelta(days), most))
    points = [
        Point(at, time, {name: round(it, 4) for name, it in measure(value, time).items()})
        for at, time, value in held
    ]
    return Series(subject.kind, bool(earlier) or len(kept) < len(exact), points)


def _spread(items: Sequence[T], most: int) -> list[T]:
    """Evenly, with the last among them."""
    if len(items) <= most:
        return list(items)
    return [items[-1 - (len(items) - 1) * n // max(most - 1, 1)] for n in reversed(range(most))]


def _as_saved(timeline: Timeline[State], subject: Subject, snapshot: int) -> _Held:
    value = timeline.snapshots.shelf(subject.shelf, snapshot).find(subject.key)
    return _Held(snapshot, seal_at(timeline.history, snapshot).happened, value)


def _changes(timeline: Timeline[State], subject: Subject, end: int) -> Iterator[_Held]:
    """Those between a position and the snapshot before it."""
    snapshot = timeline.snapshots.nearest(end - 1)
    state = timeline.state_of(snapshot)
    last, written = None, state.shelves[subject.shelf]
    for entry in entries(timeline.history, snapshot.position, end, snapshot.hash):
        state.evolve(entry.event, entry.seal)
        if (value := written.get(subject.key)) is not last:
            yield _Held(entry.seal.position, entry.seal.happened, last := value)


def _fading(held: list[_Held], until: datetime, steps: int) -> Iterator[_Held]:
    """Each value lasts until the next. A backdated change counts from the one before it."""
    time = held[0].time
    step = max((until - time) / steps, timedelta(minutes=1))
    for it, end in zip(held, [*(each.time for each in held[1:]), until], strict=True):
        end = min(end, until)
        yield it._replace(time=time)
        while time < end:
            time += min(step, end - time)
            yield it._replace(time=time)
