"""What changed between two points."""

from __future__ import annotations

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.state import State
from dreamledger.projections.changes import Change, change, touched
from dreamledger.projections.ledger import Reached
from dreamledger.replay.history import entries, texts_at
from dreamledger.replay.timeline import Timeline


class Difference(Struct, frozen=True):
    """`changes` holds the first few of each kind; `counts` is of all of them, by kind."""

    start: int
    end: int
    counts: dict[str, int]
    changes: list[Change]


def diff(
    timeline: Timeline[State], start: int, end: int, limit: int, reached: Reached
) -> Difference:
    before = timeline.state_at(start)
    after = before.overlay()
    for entry in entries(timeline.history, start, end, reached=reached):
        after.evolve(entry.event, entry.seal)
    counts: dict[str, int] = {}
    changes = []
    for subject, new in touched(after):
        position = subject.key if isinstance(subject.key, int) else 0
        old = None if position > start else subject.value_in(before)
        if old == new:
            continue
        count = counts[subject.kind] = counts.get(subject.kind, 0) + 1
        if count <= limit:
            texts = texts_at(timeline.history, position) if position else {}
            changes.append(
                replace(change(subject, old, new), text=next(iter(texts.values()), None))
            )
    return Difference(start, end, counts, changes)
