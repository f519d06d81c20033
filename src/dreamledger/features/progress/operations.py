"""Operations on quests and progress."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any

from msgspec import Struct

from dreamledger.domain.ledger.arguments import Arguments, Handle, NoArguments, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.progress import commands, events, saved_profiles
from dreamledger.domain.progress.commands import OfQuest, OpenQuest, RecordEvent
from dreamledger.domain.progress.due import parse_due
from dreamledger.domain.progress.state import standing
from dreamledger.domain.table.commands import choose_campaign
from dreamledger.engine.operations import (
    EVERYONE,
    OWNER,
    Operations,
    Write,
    deciding,
    reads,
    writes,
)
from dreamledger.engine.writer import commit
from dreamledger.features.domains import Context
from dreamledger.projections.progress import views
from dreamledger.projections.progress.views import Card, Profile, QuestView, SavedProfile


class ListQuests(Arguments, frozen=True):
    open: Annotated[bool, about("Only those not yet completed or abandoned.")] = False
    campaign: Annotated[Handle | None, about("Only those promised at this table.")] = None


class ImportProfile(Arguments, frozen=True):
    profile: Annotated[dict[str, Any], about("The content of a saga.json.")]


class Kept(Struct, frozen=True):
    """`xp` is this quest's own, without badges."""

    xp: int
    streak: int
    rescued: bool
    card: Card


class Quests(Struct, frozen=True):
    quests: list[QuestView]


class Alerts(Struct, frozen=True):
    alerts: list[QuestView]


class Recorded(Struct, frozen=True):
    unlocked: list[str]
    saga: Profile


class ProfileMerged(Recorded, frozen=True):
    """`ignored` is what the file says that could not be taken."""

    ignored: list[str] = []


def _open(context: Context, command: OpenQuest, call: CommandContext) -> list[Draft]:
    due = None
    if command.due is not None:
        due = parse_due(command.due, call.now, context.ports.zone)
    if command.campaign is None:
        return commands.open_quest(command.title, due)
    campaign = choose_campaign(context.state, command.campaign)
    if not campaign.session:
        raise Refused(
            "no_open_table", f"{quoted(campaign.name)} is closed. Resume it with table.open."
        )
    return commands.open_quest(command.title, due, campaign.name, campaign.session)


def _quest_after(context: Context, entry: Entry) -> QuestView:
    """The quest that an event opened or names, at the time of that event."""
    position = getattr(entry.event, "quest", entry.seal.position)
    quest = context.state.quests.find(position)
    assert quest is not None
    return views.quest_view(quest, context.texts_at(position).get("title"), entry.seal.happened)


def _quest(context: Context, entries: Sequence[Entry]) -> QuestView:
    return _quest_after(context, entries[0])


def _kept(context: Context, entries: Sequence[Entry]) -> Kept:
    kept = entries[0].event
    assert isinstance(kept, events.QuestCompleted)
    title = context.texts_at(kept.quest).get("title")
    return Kept(kept.xp, kept.streak, kept.rescued, views.card([e.event for e in entries], title))


def _alert(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
    return list(commands.alert(context.state, call.now).values())


def _alerts(context: Context, entries: Sequence[Entry]) -> Alerts:
    fired = (entry for entry in entries if isinstance(entry.event, events.QuestAlerted))
    return Alerts([_quest_after(context, entry) for entry in fired])


def _list(context: Context, wanted: ListQuests) -> Quests:
    campaign = wanted.campaign and choose_campaign(context.state, wanted.campaign).name
    return Quests(
        [
            views.quest_view(quest, context.texts_at(position).get("title"), context.now)
            for position, quest in context.state.quests.scan()
            if campaign in (None, quest.campaign)
            and not (wanted.open and (quest.completed or quest.abandoned))
        ]
    )


def _recorded(context: Context, entries: Sequence[Entry]) -> Recorded:
    unlocked = views.unlocked_by([entry.event for entry in entries])
    return Recorded(unlocked, views.profile(context.state))


def _profile(context: Context, _: NoArguments) -> Profile:
    return views.profile(context.state)


def _export(context: Context, _: NoArguments) -> SavedProfile:
    return views.saved(context.state)


def _import(context: Context, command: ImportProfile) -> ProfileMerged:
    claim = saved_profiles.read(command.profile)

    def decide(context: Context, _: ImportProfile, call: CommandContext) -> list[Draft]:
        return saved_profiles.merge(standing(context.state), claim, call.position)

    recorded = commit(context, "progress.import", Write(decide, _recorded), command)
    return ProfileMerged(recorded.unlocked, recorded.saga, claim.ignored)


class QuestOperations(Operations, group="quest"):
    """Make and keep promises."""

    open = writes(OpenQuest, Write(_open, _quest), "Make a promise.")
    tend = writes(
        OfQuest,
        deciding(commands.tend, _quest),
        "Attend to a promise, which heals some of its decay.",
    )
    complete = writes(
        OfQuest, deciding(commands.complete, _kept), "Keep a promise, and earn its XP."
    )
    abandon = writes(
        OfQuest, deciding(commands.abandon, _quest), "Give up a promise, which ends the streak."
    )
    list = reads(ListQuests, _list, "List quests, with how far each has drifted.", EVERYONE)
    alerts = writes(
        NoArguments, Write(_alert, _alerts), "Tell of each quest that has begun to crack, once."
    )


class ProgressOperations(Operations, group="progress"):
    """XP, rank and achievements."""

    record = writes(
        RecordEvent,
        deciding(commands.record, _recorded),
        "Record the use of a capability, which may earn a badge.",
    )
    profile = reads(NoArguments, _profile, "Show XP, level, rank and achievements.", EVERYONE)
    export = reads(NoArguments, _export, "Give the profile as a saga.json.", EVERYONE)
    import_ = writes(
        ImportProfile, _import, "Merge a saga.json into the profile. Nothing falls.", OWNER
    )
