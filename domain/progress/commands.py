"""What may be asked of quests and progress, and what is decided."""

from __future__ import annotations

from datetime import datetime
from typing import Annotated

from dreamledger.domain.ledger.arguments import Arguments, Handle, Label, Moment, about
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import Draft, Occasion, position_in
from dreamledger.domain.progress.achievements import ACHIEVEMENTS, EXPLORE_EVENTS
from dreamledger.domain.progress.drift import decay, drift
from dreamledger.domain.progress.events import (
    AchievementUnlocked,
    CapabilityUsed,
    QuestCompleted,
    QuestOpened,
    XpGained,
)
from dreamledger.domain.progress.levels import level_at
from dreamledger.domain.progress.state import (
    ProgressState,
    Standing,
    after_gaining,
    after_keeping,
    after_using,
    standing,
)

KEEP_XP = 50
RESCUE_XP = 40
STREAK_XP = 12


class OpenQuest(Arguments, frozen=True):
    title: Annotated[Label, about("What was promised.")]
    due: Annotated[Moment | None, about("A time (ISO 8601), or a span such as 3h or 2d.")] = None


class CompleteQuest(Arguments, frozen=True):
    id: Annotated[Handle, about("The quest's id.")]


class RecordEvent(Arguments, frozen=True):
    event: Annotated[Handle, about("The capability that was used, such as calendar.")]


def open_quest(command: OpenQuest, due: datetime | None) -> list[Draft]:
    return [Draft(QuestOpened(due), {"title": command.title})]


def complete_quest(state: ProgressState, command: CompleteQuest, occasion: Occasion) -> list[Draft]:
    position = position_in(command.id) or 0
    quest = state.quests.find(position)
    if quest is None or quest.id != command.id:
        raise Refused("not_found", f"There is no quest {quoted(command.id)}. See quest.list.")
    if quest.completed:
        raise Refused("already_resolved", f"Quest {quest.id} is already completed.")
    was = standing(state)
    rescued = drift(decay(quest, occasion.now)) in ("drifting", "cracking")
    xp = KEEP_XP + RESCUE_XP * rescued + STREAK_XP * was.streak
    event = QuestCompleted(position, xp, was.streak + 1, rescued)
    return _rewarded(Draft(event, causes=(position,)), was, after_keeping(was, event), xp, occasion)


def record(state: ProgressState, command: RecordEvent, occasion: Occasion) -> list[Draft]:
    if command.event not in EXPLORE_EVENTS:
        raise Refused(
            "unknown_event",
            f"There is no event {quoted(command.event)}."
            f"{did_you_mean(command.event, EXPLORE_EVENTS)}"
            f" The known ones are {', '.join(sorted(EXPLORE_EVENTS))}.",
        )
    was = standing(state)
    if command.event in was.explored:
        return []
    event = CapabilityUsed(command.event)
    return _rewarded(Draft(event), was, after_using(was, event), 0, occasion)


def _rewarded(
    cause: Draft, was: Standing, now: Standing, xp: int, occasion: Occasion
) -> list[Draft]:
    """The cause, then its XP, the badges it earns, their XP, and the milestones that reaches."""
    drafts = [cause]

    def emit(event: XpGained | AchievementUnlocked, because: int) -> int:
        drafts.append(Draft(event, causes=(because,)))
        return occasion.position + len(drafts) - 1

    def unlock(before: Standing, after: Standing, because: int) -> None:
        for each in ACHIEVEMENTS.values():
            if each.progress(after) == each.target > each.progress(before):
                gain(each.xp, emit(AchievementUnlocked(each.id), because))

    def gain(amount: int, because: int) -> None:
        nonlocal now
        if amount:
            before, total = now, now.xp + amount
            event = XpGained(amount, total, before.level, max(before.level, level_at(total)))
            now = after_gaining(before, event)
            position = emit(event, because)
            if now.level > before.level:
                unlock(before, now, position)

    after_cause = now
    gain(xp, occasion.position)
    unlock(was, after_cause, occasion.position)
    return drafts
