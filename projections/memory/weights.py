"""How much a memory counts, whatever the query."""

from __future__ import annotations

from datetime import datetime
from math import log2

from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.memory.strength import days, retention

SPREAD, STABILITY, ARCHIVED, PINNED = 0.04, 0.08, 0.97, 1.1


def freshness(memory: Memory, policy: Policy, now: datetime) -> float:
    """Halves with each of its layer's half-lives. A pinned memory stays at 1."""
    age = 0 if memory.pinned else days(memory.last_said, now)
    return float(0.5 ** (age / policy.of[memory.layer].half_life_days))


def standing(memory: Memory, policy: Policy, now: datetime) -> dict[str, float]:
    """Factors near 1. They order good matches, and cannot bury the only one."""
    reviews = memory.strength.reviews if memory.strength else 0
    return {
        "layer": policy.of[memory.layer].weight,
        "spread": 1 + SPREAD * min(log2(memory.spread), 3),
        "decay": policy.decay_floor + (1 - policy.decay_floor) * freshness(memory, policy, now),
        "stability": 1 + STABILITY * retention(memory.strength, now) * reviews / (reviews + 4),
        "status": PINNED if memory.pinned else ARCHIVED if memory.status == "archived" else 1,
    }
