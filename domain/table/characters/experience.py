"""A character's experience points, which have nothing to do with the profile's."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence

from dreamledger.domain.table.characters.sheets import Sheet

_NEEDED = (
    0, 300, 900, 2_700, 6_500, 14_000, 23_000, 34_000, 48_000, 64_000,
    85_000, 100_000, 120_000, 140_000, 165_000, 195_000, 225_000, 265_000, 305_000, 355_000,
)  # fmt: skip


def needed_for(level: int) -> int:
    return _NEEDED[min(max(level, 1), len(_NEEDED)) - 1]


def level_earned(xp: int) -> int:
    return bisect_right(_NEEDED, xp)


def share(overcome: Iterable[Sheet], earners: Sequence[str]) -> int:
    return sum(it.xp for it in overcome) // len(earners) if earners else 0
