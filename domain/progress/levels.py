"""The experience curve and its ranks."""

from __future__ import annotations

from bisect import bisect_right

MAX_LEVEL = 30

RANKS = {
    1: "Sleeper",
    3: "Dreamer",
    6: "Lucid",
    10: "Seer",
    15: "Oracle",
    21: "Luminary",
    28: "Architect of Memory",
}


def floor_of(level: int) -> int:
    """The XP at which a level begins."""
    return 100 * (level - 1) * level // 2


_FLOORS = [floor_of(level) for level in range(1, MAX_LEVEL + 1)]


def level_at(xp: int) -> int:
    return bisect_right(_FLOORS, xp)


def rank_at(level: int) -> str:
    return RANKS[max((start for start in RANKS if start <= level), default=1)]


def rank_after(level: int) -> str | None:
    return next((rank for start, rank in RANKS.items() if start > level), None)
