"""What happens to quests and to the profile."""

from __future__ import annotations

from datetime import datetime

from dreamledger.domain.ledger.record import Event


class QuestOpened(Event, frozen=True):
    """Text: `title`."""

    wire = "quest.opened"
    due: datetime | None


class QuestCompleted(Event, frozen=True):
    """`xp` is what this quest earned. The event that follows adds it to the pool."""

    wire = "quest.completed"
    quest: int
    xp: int
    streak: int
    rescued: bool


class CapabilityUsed(Event, frozen=True):
    wire = "progress.recorded"
    event: str


class XpGained(Event, frozen=True):
    """The total and the level are recorded, so that no later curve can rewrite the past."""

    wire = "progress.xp_gained"
    amount: int
    total: int
    level_before: int
    level: int


class AchievementUnlocked(Event, frozen=True):
    wire = "progress.unlocked"
    achievement: str
