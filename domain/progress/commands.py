"""What may be asked of quests and progress, and what is decided."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Annotated, Literal

from dreamledger.domain.ledger.arguments import Arguments, Handle, Label, Moment, Query, about
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import CommandContext, Draft, position_in
from dreamledger.domain.progress import events, rewards
from dreamledger.domain.progress.achievements import EXPLORE_EVENTS
from dreamledger.domain.progress.drift import decay, drift, has_cracked
from dreamledger.domain.progress.state import (
    ProgressState,
    Quest,
    after_healing,
    after_keeping,
    agenda,
    clock,
    standing,
)

KEEP_XP = 50
RESCUE_XP = 40
STREAK_XP = 12
HEALS = {"tending": 0.22, "mention": 0.14}


class OpenQuest(Arguments, frozen=True):
    title: Annotated[Label, about("What was promised.")]
    due: Annotated[Moment | None, about("Such as 3h, tomorrow, friday 17:00 or 2027-03-04.")] = None
    campaign: Annotated[Handle | None, about("The open table, on whose clock it runs.")] = None


class OfQuest(Arguments, frozen=True):
    id: Annotated[Handle, about("The quest's id.")]


class CompleteQuest(OfQuest, frozen=True):
    quote: Annotated[
        Query | None, about("For the user's own promise, their words that say it is done.")
    ] = None


class RecordEvent(Arguments, frozen=True):
    event: Annotated[Handle, about("The capability that was used, such as calendar.")]


def open_quest(title: str, due: datetime | None) -> list[Draft]:
    return [Draft(events.QuestOpened(due), {"title": title})]


def open_at_a_table(
    title: str, campaign: str, session: str, game_now: int, due: int | None, at: int
) -> list[Draft]:
    """`at` is where the quest will stand."""
    return [
        Draft(events.QuestOpened(None, campaign), {"title": title}, session=session),
        Draft(events.QuestTimed(at, game_now, due), causes=(at,), session=session),
    ]


def open_traced(
    title: str,
    due: datetime | None,
    at: int,
    project: int | None,
    sources: tuple[int, ...] = (),
    promise: int | None = None,
) -> list[Draft]:
    """Erasing its project, or one of the `sources` of its title, erases the title."""
    causes = (*sources, project) if project else sources
    return [
        Draft(events.QuestOpened(due), {"title": title}, causes),
        Draft(events.QuestTraced(at, project, promise), causes=(at,)),
    ]


def unresolved(state: ProgressState, id: str) -> tuple[int, Quest]:
    position = position_in(id) or 0
    quest = state.quests.find(position)
    if quest is None or quest.id != id:
        raise Refused("not_found", f"There is no quest {quoted(id)}. See quest.list.")
    if not quest.is_open:
        how = "completed" if quest.completed else "abandoned"
        raise Refused("already_resolved", f"Quest {quest.id} is already {how}.")
    return position, quest


def complete(
    state: ProgressState, command: OfQuest, call: CommandContext, said: int | None = None
) -> list[Draft]:
    """`said` is the turn in which the user says so. A late one earns the base XP alone."""
    position, quest = unresolved(state, command.id)
    was, found = standing(state), drift(decay(quest, clock(state, quest, call.now)))
    rescued, in_time = found in ("drifting", "cracking"), found != "shattered"
    xp = KEEP_XP + RESCUE_XP * rescued + STREAK_XP * was.streak * in_time
    event = events.QuestCompleted(position, xp, was.streak + in_time, rescued)
    cause = Draft(event, causes=(position, said) if said else (position,))
    return rewards.rewarded(cause, call.position, was, after_keeping(was, event), xp)


def abandon(state: ProgressState, command: OfQuest, call: CommandContext) -> list[Draft]:
    position, _ = unresolved(state, command.id)
    return [Draft(events.QuestAbandoned(position), causes=(position,))]


def tend(state: ProgressState, command: OfQuest, call: CommandContext) -> list[Draft]:
    position, quest = unresolved(state, command.id)
    if (now := clock(state, quest, call.now)) >= quest.deadline:
        raise Refused(
            "shattered",
            f"Quest {quest.id} is overdue and has shattered, so tending cannot heal it."
            " Complete it or abandon it.",
        )
    return [Draft(_healing(position, quest, "tending", now), causes=(position,))]


def mention(state: ProgressState, quests: Iterable[int], now: datetime, by: int) -> list[Draft]:
    """Heals those of the quests that were alive at `now`, when the observation `by` was made."""
    return [
        Draft(_healing(position, quest, "mention", own), causes=(position, by))
        for position, quest in sorted(state.quests.find_all(list(quests)).items())
        if quest.opened <= now and (own := clock(state, quest, now)) < quest.deadline
    ]


def _healing(
    position: int, quest: Quest, by: Literal["tending", "mention"], now: datetime
) -> events.QuestHealed:
    healed = after_healing(quest, HEALS[by], now)
    return events.QuestHealed(position, by, HEALS[by], has_cracked(healed, now))


def watched(state: ProgressState) -> Mapping[int, Quest]:
    return state.quests.find_all([position for _, position in agenda(state)])


def owes_alert(state: ProgressState, quest: Quest, now: datetime) -> bool:
    """One that shattered while nobody looked went through cracking too."""
    return not quest.alerted and has_cracked(quest, clock(state, quest, now))


def alert(state: ProgressState, now: datetime) -> dict[str, Draft]:
    """The alerts that are owed, by the quest's id."""
    return {
        quest.id: Draft(events.QuestAlerted(position), causes=(position,))
        for position, quest in sorted(watched(state).items())
        if owes_alert(state, quest, now)
    }


def record(state: ProgressState, command: RecordEvent, call: CommandContext) -> list[Draft]:
    if command.event not in EXPLORE_EVENTS:
        raise Refused(
            "unknown_event",
            f"There is no event {quoted(command.event)}."
            f"{did_you_mean(command.event, EXPLORE_EVENTS)}"
            f" The known ones are {', '.join(sorted(EXPLORE_EVENTS))}.",
        )
    return rewards.explore(state, command.event, call.position)
