"""How use strengthens a memory: SM-2 sets its stability, and Ebbinghaus's curve its retention."""

from __future__ import annotations

from datetime import datetime
from math import exp

from msgspec import Struct

_LONGEST = 36_500.0


class Strength(Struct, frozen=True, gc=False, array_like=True):
    """`stability` is SM-2's interval, in days."""

    reviewed: datetime
    reviews: int = 1
    stability: float = 1.0
    ease: float = 2.5


def days(start: datetime, end: datetime) -> float:
    return max((end - start).total_seconds(), 0) / 86_400


def reviewed(was: Strength | None, now: datetime, rank: int) -> Strength:
    """A recall is a review, graded by rank. One before it is due counts for nothing."""
    if was is None:
        return Strength(now)
    if days(was.reviewed, now) < was.stability:
        return was
    short = 0 if rank == 0 else 1 if rank < 3 else 2  # Of SM-2's best grade, 5.
    ease = round(max(was.ease + 0.1 - short * (0.08 + short * 0.02), 1.3), 2)
    stability = 6.0 if was.reviews == 1 else min(round(was.stability * ease, 2), _LONGEST)
    return Strength(now, was.reviews + 1, stability, ease)


def retention(strength: Strength | None, now: datetime) -> float:
    """From 1 just after a review towards 0. It is 0 for what was never recalled."""
    return 0.0 if strength is None else exp(-days(strength.reviewed, now) / strength.stability)
