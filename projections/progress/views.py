"""Views of quests and the profile."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from dreamledger.domain.ledger.record import Event
from dreamledger.domain.progress import levels
from dreamledger.domain.progress.achievements import ACHIEVEMENTS, Category, name_of
from dreamledger.domain.progress.drift import Drift, decay, drift
from dreamledger.domain.progress.events import AchievementUnlocked, XpGained
from dreamledger.domain.progress.state import ProgressState, Quest, clock, standing


class QuestView(Struct, frozen=True):
    """`decay` runs from 0 to 1, and stops when the quest is resolved.

    One that runs on a campaign's clock has `game_due`, such as "day 3, 18:00", and no `due`.
    """

    id: str
    title: str | None
    state: Drift | Literal["completed", "abandoned"]
    decay: float
    opened: datetime
    due: datetime | None
    campaign: str | None
    game_due: str | None = None


class AchievementView(Struct, frozen=True):
    id: str
    name: str
    what: str
    how: str
    category: Category
    xp: int
    unlocked: bool
    progress: int
    target: int


class Profile(Struct, frozen=True, kw_only=True):
    """`level_floor` and `level_ceil` are the XP at which this level and the next begin."""

    xp: int
    level: int
    max_level: int
    rank: str
    next_rank: str | None
    xp_to_next: int
    level_floor: int
    level_ceil: int
    streak: int
    best_streak: int
    unlocked_count: int
    total_count: int
    achievements: list[AchievementView]


class SavedProfile(Struct, frozen=True):
    """The content of a saga.json. Achievements go by id."""

    xp: int
    level: int
    rank: str
    unlocked: list[str]
    progress: dict[str, int]


class Card(Struct, frozen=True):
    """A reward. `xp` is all that was gained, badges included, and `total` the pool after it."""

    title: Literal["QUEST COMPLETE", "LEVEL UP", "RANK UP"]
    quest: str | None
    xp: int
    total: int
    level: int
    rank: str
    unlocked: list[str]


def quest_view(state: ProgressState, quest: Quest, title: str | None, now: datetime) -> QuestView:
    level = decay(quest, clock(state, quest, now))
    return QuestView(
        quest.id,
        title,
        "completed" if quest.completed else "abandoned" if quest.abandoned else drift(level),
        round(level, 4),
        quest.opened,
        quest.due,
        quest.campaign,
        game_due(quest),
    )


def game_due(quest: Quest) -> str | None:
    if quest.game is None or quest.game.game_due is None:
        return None
    from dreamledger.domain.table.notation import clock_of

    return clock_of(max(quest.game.game_due, 0))


def profile(state: ProgressState) -> Profile:
    now = standing(state)
    unlocked = {id for id, _ in state.achievements.scan()}
    ceil = levels.floor_of(min(now.level + 1, levels.MAX_LEVEL))
    return Profile(
        xp=now.xp,
        level=now.level,
        max_level=levels.MAX_LEVEL,
        rank=levels.rank_at(now.level),
        next_rank=levels.rank_after(now.level),
        xp_to_next=max(ceil - now.xp, 0),
        level_floor=levels.floor_of(now.level),
        level_ceil=ceil,
        streak=now.streak,
        best_streak=now.best_streak,
        unlocked_count=len(unlocked),
        total_count=len(ACHIEVEMENTS),
        achievements=[
            AchievementView(
                a.id,
                a.name,
                a.what,
                a.how,
                a.category,
                a.xp,
                a.id in unlocked,
                a.progress(now),
                a.target,
            )
            for a in ACHIEVEMENTS.values()
        ],
    )


def saved(state: ProgressState) -> SavedProfile:
    now = profile(state)
    unlocked = [each.id for each in now.achievements if each.unlocked]
    progress = {each.id: each.progress for each in now.achievements}
    return SavedProfile(now.xp, now.level, now.rank, unlocked, progress)


def unlocked_by(events: Sequence[Event]) -> list[str]:
    return [name_of(each.achievement) for each in events if isinstance(each, AchievementUnlocked)]


def card(events: Sequence[Event], quest: str | None) -> Card:
    """The reward for the events of one kept quest, which has that title."""
    gains = [each for each in events if isinstance(each, XpGained)]
    before, level = gains[0].level_before, gains[-1].level
    rank = levels.rank_at(level)
    gained = sum(gain.amount for gain in gains)
    reward = quest, gained, gains[-1].total, level, rank, unlocked_by(events)
    if rank != levels.rank_at(before):
        return Card("RANK UP", *reward)
    return Card("LEVEL UP" if level > before else "QUEST COMPLETE", *reward)
