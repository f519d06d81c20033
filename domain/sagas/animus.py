"""How sagas push an agent's resistance and magnetism, and how both relax. Each is from 0 to 1."""

from __future__ import annotations

from datetime import datetime, timedelta

from dreamledger.domain.sagas.events import AnimusPerturbed, Kind
from dreamledger.domain.sagas.state import Animus

HALF_LIFE = timedelta(days=3)
RUN_PUSH = 0.35
LESSON_PUSH = 0.1
"""Being told how moves an agent less than having tried."""


def relaxed(animus: Animus | None, now: datetime) -> tuple[float, float]:
    """Resistance and magnetism at that time."""
    if animus is None:
        return 0.0, 0.0
    left = _left(now - animus.since)
    return animus.resistance * left, animus.magnetism * left


def _left(elapsed: timedelta) -> float:
    share: float = 0.5 ** (max(elapsed, timedelta()) / HALF_LIFE)
    return share


def perturb(
    was: Animus | None, agent: str, kind: Kind, success: bool, now: datetime
) -> AnimusPerturbed:
    """Each push covers a share of the way to 1. That of a backdated saga has partly relaxed."""
    since = max(now, was.since) if was else now
    push = (RUN_PUSH if kind == "run" else LESSON_PUSH) * _left(since - now)
    resistance, magnetism = relaxed(was, since)
    if success:
        magnetism += push * (1 - magnetism)
    if not success or kind == "tactical":
        resistance += push * (1 - resistance)
    return AnimusPerturbed(agent, round(resistance, 6), round(magnetism, 6), since)
