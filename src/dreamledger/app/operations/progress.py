"""Operations on quests and progress."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from dreamledger.app.context import Context
from dreamledger.app.operation import EVERYONE, OWNER_AND_AGENT, Decision, Operation
from dreamledger.app.operations.results import Created, created
from dreamledger.app.times import parse_due
from dreamledger.domain.ledger.arguments import NoArguments
from dreamledger.domain.ledger.record import Draft, Entry, Occasion
from dreamledger.domain.progress import commands
from dreamledger.domain.progress.commands import CompleteQuest, OpenQuest, RecordEvent
from dreamledger.domain.progress.events import QuestCompleted
from dreamledger.projections.progress import views
from dreamledger.projections.progress.views import Card, Profile, QuestView


class Kept(Struct, frozen=True):
    """`xp` is this quest's own, without badges."""

    xp: int
    streak: int
    rescued: bool
    card: Card


class Quests(Struct, frozen=True):
    quests: list[QuestView]


class Recorded(Struct, frozen=True):
    unlocked: list[str]
    saga: Profile


def _open(context: Context, command: OpenQuest, occasion: Occasion) -> list[Draft]:
    due = None if command.due is None else parse_due(command.due, occasion.now, context.ports.zone)
    return commands.open_quest(command, due)


def _complete(context: Context, command: CompleteQuest, occasion: Occasion) -> list[Draft]:
    return commands.complete_quest(context.state, command, occasion)


def _kept(context: Context, entries: Sequence[Entry]) -> Kept:
    events = [entry.event for entry in entries]
    assert isinstance(events[0], QuestCompleted)
    return Kept(events[0].xp, events[0].streak, events[0].rescued, views.card(events))


def _list(context: Context, _: NoArguments) -> Quests:
    return Quests(
        [
            views.quest_view(quest, context.texts_at(position).get("title"), context.now)
            for position, quest in context.state.quests.scan()
        ]
    )


def _record(context: Context, command: RecordEvent, occasion: Occasion) -> list[Draft]:
    return commands.record(context.state, command, occasion)


def _recorded(context: Context, entries: Sequence[Entry]) -> Recorded:
    unlocked = views.unlocked_by([entry.event for entry in entries])
    return Recorded(unlocked, views.profile(context.state))


GROUPS = {"quest": "Make and keep promises.", "progress": "XP, rank and achievements."}

OPEN_QUEST = Operation(
    "quest.open", "Make a promise.",
    OpenQuest, Created, Decision(_open, created), "write", OWNER_AND_AGENT,
)  # fmt: skip
COMPLETE_QUEST = Operation(
    "quest.complete", "Keep a promise, and earn its XP.",
    CompleteQuest, Kept, Decision(_complete, _kept), "write", OWNER_AND_AGENT,
)  # fmt: skip
LIST_QUESTS = Operation(
    "quest.list", "List quests, with how far each has drifted.",
    NoArguments, Quests, _list, "read", EVERYONE,
)  # fmt: skip
RECORD = Operation(
    "progress.record", "Record the use of a capability, which may earn a badge.",
    RecordEvent, Recorded, Decision(_record, _recorded), "write", OWNER_AND_AGENT,
)  # fmt: skip
PROFILE = Operation(
    "progress.profile", "Show XP, level, rank and achievements.",
    NoArguments, Profile, lambda context, _: views.profile(context.state), "read", EVERYONE,
)  # fmt: skip
