"""XP and the unlocks that cascade from it, as events that follow their cause."""

from __future__ import annotations

from dreamledger.domain.ledger.record import Draft
from dreamledger.domain.progress.achievements import ACHIEVEMENTS
from dreamledger.domain.progress.events import AchievementUnlocked, CapabilityUsed, XpGained
from dreamledger.domain.progress.levels import level_at
from dreamledger.domain.progress.state import (
    ProgressState,
    Standing,
    after_gaining,
    after_using,
    standing,
)


def rewarded(
    cause: Draft, at: int, was: Standing, now: Standing, xp: int, *, badges_pay: bool = True
) -> list[Draft]:
    """The cause, then its XP, the badges it earns, their XP, and the milestones that reaches.

    The cause will stand at position `at`, and takes the profile from `was` to `now`.
    """
    drafts = [cause]

    def emit(event: XpGained | AchievementUnlocked, because: int) -> int:
        drafts.append(Draft(event, causes=(because,)))
        return at + len(drafts) - 1

    def unlock(before: Standing, after: Standing, because: int) -> None:
        for each in ACHIEVEMENTS.values():
            if each.progress(after) == each.target > each.progress(before):
                gain(each.xp * badges_pay, emit(AchievementUnlocked(each.id), because))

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
    gain(xp, at)
    unlock(was, after_cause, at)
    return drafts


def explore(state: ProgressState, event: str, at: int, causes: tuple[int, ...] = ()) -> list[Draft]:
    """The first use of a capability, to stand at position `at`. Later uses record nothing."""
    was = standing(state)
    if event in was.explored:
        return []
    used = CapabilityUsed(event)
    return rewarded(Draft(used, causes=causes), at, was, after_using(was, used), 0)
