"""How a promise decays while it is not kept."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Literal

from dreamledger.domain.progress.state import Quest

Drift = Literal["blooming", "healthy", "drifting", "cracking", "shattered"]

HEALING_HALF_LIFE = timedelta(hours=6)
_UNDER: dict[Drift, float] = {"blooming": 0.2, "healthy": 0.5, "drifting": 0.75, "cracking": 1.0}
_PLACES = 9


def decay(quest: Quest, now: datetime) -> float:
    """The share of the time allowed that has passed, less healing. Only an overdue quest has 1.

    `now` is on the quest's own clock.
    """
    if now >= quest.deadline:
        return 1.0
    if now <= quest.start:
        return 0.0
    healing: float = sum(
        amount * 0.5 ** ((now - when) / HEALING_HALF_LIFE)
        for when, amount in quest.healed
        if when <= now
    )
    share = (now - quest.start) / (quest.deadline - quest.start)
    # Rounded, or 0.72 less 0.22 could fall on the wrong side of 0.5.
    return min(max(round(share - healing, _PLACES), 0.0), 1 - 10.0**-_PLACES)


def drift(decay: float) -> Drift:
    return next((name for name, bound in _UNDER.items() if decay < bound), "shattered")


def has_cracked(quest: Quest, now: datetime) -> bool:
    return drift(decay(quest, now)) in ("cracking", "shattered")
