"""Quests, the profile and its unlocks as they stand."""

from bisect import bisect_left
from datetime import UTC, datetime, timedelta
from typing import Annotated

from msgspec import Struct
from msgspec.structs import asdict, replace

from dreamledger.domain.ledger.record import Stamp, event_id
from dreamledger.domain.ledger.shelf import Holds, Index, Shelf
from dreamledger.domain.ledger.state import ONLY, Evolve, State
from dreamledger.domain.progress import events, limits
from dreamledger.domain.progress.game_time import instant
from dreamledger.domain.progress.levels import rank_at

UNDATED_SPAN = timedelta(hours=48)
_NEVER = datetime.max.replace(tzinfo=UTC)
_LAST_START = _NEVER - UNDATED_SPAN


class GameSpan(Struct, frozen=True, gc=False):
    """In seconds of game time. They are shown beside the quest's own fields."""

    game_opened: int
    game_due: int | None
    game_resolved: int | None = None


class Quest(Struct, frozen=True, gc=False):
    """`healed`, `start` and `deadline` are on its own clock, which with `game` is the game's."""

    id: str
    opened: datetime
    due: datetime | None
    campaign: str | None = None
    healed: tuple[tuple[datetime, float], ...] = ()
    alerted: bool = False
    completed: datetime | None = None
    abandoned: datetime | None = None
    game: GameSpan | None = None
    project: int | None = None
    promise: int | None = None
    traced: bool = False
    withdrawn: bool = False
    """Its promise was replaced or taken back. It is `abandoned`, but broke no streak."""

    @property
    def is_open(self) -> bool:
        return not (self.completed or self.abandoned)

    @property
    def start(self) -> datetime:
        return instant(self.game.game_opened) if self.game else self.opened

    @property
    def deadline(self) -> datetime:
        in_game = self.game.game_due if self.game else None
        due = self.due if in_game is None else instant(in_game)
        return due or min(self.start, _LAST_START) + UNDATED_SPAN


class Standing(Struct, frozen=True, gc=False):
    xp: int = 0
    level: int = 1
    streak: int = 0
    best_streak: int = 0
    kept: int = 0
    rescues: int = 0
    explored: tuple[str, ...] = ()

    @property
    def derived(self) -> dict[str, str]:
        """Shown and searched as if they were fields."""
        return {"rank": rank_at(self.level)}


class Unlock(Struct, frozen=True, gc=False):
    id: str
    unlocked: datetime


Agenda = tuple[tuple[datetime, int], ...]
"""The deadline and position of each open quest, earliest first. One value, so one cheap read.

No hour of the wall clock ends a quest that runs on game time, so those stand last.
"""


class ProgressState(State):
    quests: Shelf[int, Quest]
    profile: Annotated[Shelf[str, Standing], Holds("profile", initial=Standing())]
    achievements: Annotated[Shelf[str, Unlock], Holds("achievement")]
    agenda: Index[str, Agenda]
    game_clocks: Index[str, int]
    promised: Index[int, int]
    """From the memory of a promise to its quest."""


def clock(state: ProgressState, quest: Quest, now: datetime) -> datetime:
    """The time on the quest's own clock, which stops when it is resolved."""
    if quest.game is None:
        return quest.completed or quest.abandoned or now
    resolved = quest.game.game_resolved
    return instant(_game_time(state, quest) if resolved is None else resolved)


def _game_time(state: ProgressState, quest: Quest) -> int:
    return state.game_clocks.find(quest.campaign or "") or 0


def standing(state: ProgressState) -> Standing:
    return state.profile.find(ONLY) or Standing()


def agenda(state: ProgressState) -> Agenda:
    return state.agenda.find(ONLY) or ()


def after_healing(was: Quest, amount: float, when: datetime) -> Quest:
    return replace(was, healed=tuple(sorted((*was.healed, (when, amount))))[-limits.HEALINGS :])


def after_keeping(was: Standing, event: events.QuestCompleted) -> Standing:
    return replace(
        was,
        streak=event.streak,
        best_streak=max(was.best_streak, event.streak),
        kept=was.kept + 1,
        rescues=was.rescues + event.rescued,
    )


def after_using(was: Standing, event: events.CapabilityUsed) -> Standing:
    return replace(was, explored=(*was.explored, event.event))


def after_gaining(was: Standing, event: events.XpGained) -> Standing:
    return replace(was, xp=event.total, level=event.level)


def after_importing(was: Standing, event: events.ProfileImported) -> Standing:
    return replace(was, **asdict(event))


def _opened(state: ProgressState, event: events.QuestOpened, stamp: Stamp) -> None:
    quest = Quest(
        event_id(stamp.position, stamp.command), stamp.happened, event.due, event.campaign
    )
    state.quests[stamp.position] = quest
    _watch(state, stamp.position, quest)


def _watch(state: ProgressState, position: int, quest: Quest) -> None:
    was, item = agenda(state), (_NEVER if quest.game else quest.deadline, position)
    at, dropped = bisect_left(was, item), len(was) >= limits.WATCHED_QUESTS
    if at >= dropped:
        state.agenda[ONLY] = (*was[dropped:at], item, *was[at:])


def _unwatch(state: ProgressState, position: int, quest: Quest) -> None:
    was, item = agenda(state), (_NEVER if quest.game else quest.deadline, position)
    at = bisect_left(was, item)
    if was[at : at + 1] == (item,):
        state.agenda[ONLY] = was[:at] + was[at + 1 :]


def _timed(state: ProgressState, event: events.QuestTimed, stamp: Stamp) -> None:
    if quest := state.quests.find(event.quest):
        _unwatch(state, event.quest, quest)
        state.quests[event.quest] = quest = replace(quest, game=GameSpan(event.opened, event.due))
        _watch(state, event.quest, quest)


def _traced(state: ProgressState, event: events.QuestTraced, stamp: Stamp) -> None:
    if quest := state.quests.find(event.quest):
        origin = {"project": event.project, "promise": event.promise, "traced": True}
        state.quests[event.quest] = replace(quest, **origin)
        state.promised.update({event.promise: event.quest} if event.promise else {})


def _resolve(state: ProgressState, position: int, **when: datetime) -> None:
    if quest := state.quests.find(position):
        game = quest.game and replace(quest.game, game_resolved=_game_time(state, quest))
        state.quests[position] = replace(quest, game=game, **when)
        _unwatch(state, position, quest)


def withdraw(state: ProgressState, position: int, when: datetime) -> None:
    if (quest := state.quests.find(position)) and quest.is_open:
        state.quests[position] = replace(quest, abandoned=when, withdrawn=True)
        _unwatch(state, position, quest)


def reopen(state: ProgressState, position: int) -> None:
    if (quest := state.quests.find(position)) and quest.withdrawn:
        state.quests[position] = replace(quest, abandoned=None, withdrawn=False)
        _watch(state, position, quest)


def _healed(state: ProgressState, event: events.QuestHealed, stamp: Stamp) -> None:
    if quest := state.quests.find(event.quest):
        quest = after_healing(quest, event.amount, clock(state, quest, stamp.happened))
        state.quests[event.quest] = replace(quest, alerted=quest.alerted and event.cracking)


def _alerted(state: ProgressState, event: events.QuestAlerted, stamp: Stamp) -> None:
    if quest := state.quests.find(event.quest):
        state.quests[event.quest] = replace(quest, alerted=True)


def _completed(state: ProgressState, event: events.QuestCompleted, stamp: Stamp) -> None:
    _resolve(state, event.quest, completed=stamp.happened)
    state.profile[ONLY] = after_keeping(standing(state), event)


def _abandoned(state: ProgressState, event: events.QuestAbandoned, stamp: Stamp) -> None:
    _resolve(state, event.quest, abandoned=stamp.happened)
    state.profile[ONLY] = replace(standing(state), streak=0)


def _used(state: ProgressState, event: events.CapabilityUsed, stamp: Stamp) -> None:
    state.profile[ONLY] = after_using(standing(state), event)


def _gained(state: ProgressState, event: events.XpGained, stamp: Stamp) -> None:
    state.profile[ONLY] = after_gaining(standing(state), event)


def _imported(state: ProgressState, event: events.ProfileImported, stamp: Stamp) -> None:
    state.profile[ONLY] = after_importing(standing(state), event)


def _unlocked(state: ProgressState, event: events.AchievementUnlocked, stamp: Stamp) -> None:
    state.achievements[event.achievement] = Unlock(event.achievement, stamp.happened)


EVOLVE: Evolve = {
    events.QuestOpened: _opened,
    events.QuestTimed: _timed,
    events.QuestTraced: _traced,
    events.QuestHealed: _healed,
    events.QuestAlerted: _alerted,
    events.QuestCompleted: _completed,
    events.QuestAbandoned: _abandoned,
    events.CapabilityUsed: _used,
    events.XpGained: _gained,
    events.AchievementUnlocked: _unlocked,
    events.ProfileImported: _imported,
}
