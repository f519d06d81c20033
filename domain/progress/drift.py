"""How a promise decays while it is not kept."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Literal

from dreamledger.domain.progress.state import Quest

Drift = Literal["blooming", "healthy", "drifting", "cracking", "shattered"]

UNDATED_SPAN = timedelta(hours=48)
_UNDER: dict[Drift, float] = {"blooming": 0.2, "healthy": 0.5, "drifting": 0.75, "cracking": 1.0}


def decay(quest: Quest, now: datetime) -> float:
    """The share of the time allowed that has passed, from 0 to 1."""
    span = UNDATED_SPAN if quest.due is None else quest.due - quest.opened
    elapsed = max(now - quest.opened, timedelta())
    return 1.0 if elapsed >= span else elapsed / span


def drift(decay: float) -> Drift:
    return next((name for name, bound in _UNDER.items() if decay < bound), "shattered")
