"""Quests, the profile and its unlocks as they stand."""

from __future__ import annotations

from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.record import Stamp, event_id
from dreamledger.domain.ledger.shelf import Holds, Shelf
from dreamledger.domain.ledger.state import ONLY, Evolve
from dreamledger.domain.progress.events import (
    AchievementUnlocked,
    CapabilityUsed,
    QuestCompleted,
    QuestOpened,
    XpGained,
)


class Quest(Struct, frozen=True, gc=False):
    id: str
    opened: datetime
    due: datetime | None
    completed: datetime | None = None


class Standing(Struct, frozen=True, gc=False):
    xp: int = 0
    level: int = 1
    streak: int = 0
    best_streak: int = 0
    kept: int = 0
    rescues: int = 0
    explored: tuple[str, ...] = ()


class Unlock(Struct, frozen=True, gc=False):
    id: str
    unlocked: datetime


class ProgressState:
    quests: Shelf[int, Quest]
    profile: Shelf[str, Standing]
    achievements: Shelf[str, Unlock]


SHELVES = {
    "quests": Holds("quest", Quest),
    "profile": Holds("profile", Standing),
    "achievements": Holds("achievement", Unlock),
}
VERSION = 1


def standing(state: ProgressState) -> Standing:
    return state.profile.find(ONLY) or Standing()


def after_keeping(was: Standing, event: QuestCompleted) -> Standing:
    return replace(
        was,
        streak=event.streak,
        best_streak=max(was.best_streak, event.streak),
        kept=was.kept + 1,
        rescues=was.rescues + event.rescued,
    )


def after_using(was: Standing, event: CapabilityUsed) -> Standing:
    return replace(was, explored=(*was.explored, event.event))


def after_gaining(was: Standing, event: XpGained) -> Standing:
    return replace(was, xp=event.total, level=event.level)


def _opened(state: ProgressState, event: QuestOpened, stamp: Stamp) -> None:
    state.quests[stamp.position] = Quest(
        event_id(stamp.position, stamp.command), stamp.happened, event.due
    )


def _completed(state: ProgressState, event: QuestCompleted, stamp: Stamp) -> None:
    if quest := state.quests.find(event.quest):
        state.quests[event.quest] = replace(quest, completed=stamp.happened)
    state.profile[ONLY] = after_keeping(standing(state), event)


def _used(state: ProgressState, event: CapabilityUsed, stamp: Stamp) -> None:
    state.profile[ONLY] = after_using(standing(state), event)


def _gained(state: ProgressState, event: XpGained, stamp: Stamp) -> None:
    state.profile[ONLY] = after_gaining(standing(state), event)


def _unlocked(state: ProgressState, event: AchievementUnlocked, stamp: Stamp) -> None:
    state.achievements[event.achievement] = Unlock(event.achievement, stamp.happened)


EVOLVE: Evolve = {
    QuestOpened: _opened,
    QuestCompleted: _completed,
    CapabilityUsed: _used,
    XpGained: _gained,
    AchievementUnlocked: _unlocked,
}
