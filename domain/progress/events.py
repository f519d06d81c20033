"""What happens to quests and to the profile."""

from __future__ import annotations

from typing import Literal

from dreamledger.domain.ledger.record import Event, Instant


class QuestOpened(Event, frozen=True):
    """Text: `title`. A promise made at a table has its campaign, and is in its session."""

    wire = "quest.opened"
    due: Instant | None
    campaign: str | None = None


class QuestTimed(Event, frozen=True):
    """It runs on its campaign's clock. `opened` and `due` are seconds of game time."""

    wire = "quest.timed"
    quest: int
    opened: int
    due: int | None


class QuestTraced(Event, frozen=True):
    """It came of a conversation in `project`. `promise` is the memory of the user's words."""

    wire = "quest.traced"
    quest: int
    project: int | None
    promise: int | None


class QuestHealed(Event, frozen=True):
    """`amount` is the decay that it took away at the time, and `cracking` how that left it."""

    wire = "quest.healed"
    quest: int
    by: Literal["tending", "mention"]
    amount: float
    cracking: bool


class QuestAlerted(Event, frozen=True):
    """It was found to have begun cracking, and the caller was told."""

    wire = "quest.alerted"
    quest: int


class QuestAbandoned(Event, frozen=True):
    wire = "quest.abandoned"
    quest: int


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


class ProfileImported(Event, frozen=True):
    """The counts after a saga.json was merged in. Its XP and unlocks follow as events."""

    wire = "progress.imported"
    best_streak: int
    kept: int
    rescues: int
    explored: tuple[str, ...]
