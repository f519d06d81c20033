"""Operations on quests and progress."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any

from msgspec import Struct

from dreamledger.domain.ledger.arguments import Arguments, Handle, Moment, NoArguments, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.limits import LABEL_CHARS
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.progress import commands, events, saved_profiles
from dreamledger.domain.progress.commands import CompleteQuest, OfQuest, OpenQuest, RecordEvent
from dreamledger.domain.progress.due import parse_due
from dreamledger.domain.progress.game_time import parse_game_due
from dreamledger.domain.progress.state import Quest, clock, standing
from dreamledger.domain.table.commands import choose_campaign, in_play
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
from dreamledger.features.memory.scope import may_see, project_for_writing
from dreamledger.projections.progress import promises, views
from dreamledger.projections.progress.views import Card, Profile, QuestView, SavedProfile
from dreamledger.replay.history import seal_at


class ListQuests(Arguments, frozen=True):
    open: Annotated[bool, about("Only those not yet completed or abandoned.")] = False
    campaign: Annotated[Handle | None, about("Only those promised at this table.")] = None


class CarryOver(Arguments, frozen=True):
    session: Annotated[Handle, about("The session's id, a prefix of it, or last.")]
    due: Annotated[Moment | None, about("Such as 3h, tomorrow or friday 17:00.")] = None


class ImportProfile(Arguments, frozen=True):
    profile: Annotated[dict[str, Any], about("The content of a saga.json.")]


class Kept(Struct, frozen=True):
    """`xp` is this quest's own, without badges. One that is `late` earns no more than the base."""

    xp: int
    streak: int
    rescued: bool
    card: Card
    late: bool = False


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


def _due(context: Context, typed: Moment | None, call: CommandContext) -> datetime | None:
    return None if typed is None else parse_due(typed, call.now, context.ports.zone)


def _open(context: Context, command: OpenQuest, call: CommandContext) -> list[Draft]:
    if command.campaign is None:
        # What an agent leaves open in its project is told to the next session there.
        project, first = project_for_writing(context, None, call)
        due, at = _due(context, command.due, call), call.position + len(first)
        if project is None:
            return commands.open_quest(command.title, due)
        return first + commands.open_traced(command.title, due, at, project)
    campaign = in_play(context.state, command.campaign)
    assert campaign.session
    in_game = None
    if command.due is not None:
        in_game = parse_game_due(command.due, campaign.time, call.now, context.ports.zone)
    return commands.open_at_a_table(
        command.title, campaign.name, campaign.session, campaign.time, in_game, call.position
    )


def _unresolved(context: Context, id: str) -> tuple[int, Quest]:
    position, quest = commands.unresolved(context.state, id)
    if not may_see(context, quest.project):
        raise Refused("not_found", f"There is no quest {quoted(id)}. See quest.list.")
    return position, quest


def _complete(context: Context, command: CompleteQuest, call: CommandContext) -> list[Draft]:
    (position, quest), said = _unresolved(context, command.id), None
    if quest.promise and command.quote is not None:
        from dreamledger.features.progress.promises import turn_that_keeps

        said = turn_that_keeps(context, position, quest, command.quote)
    elif quest.promise and context.role != "owner":
        raise Refused(
            "not_the_users_words",
            "This is the user's own promise. Give as quote their words that say it is done.",
        )
    drafts = commands.complete(context.state, command, call, said)
    return drafts + promises.settled(context.state, quest)


def _tend(context: Context, command: OfQuest, call: CommandContext) -> list[Draft]:
    _unresolved(context, command.id)
    return commands.tend(context.state, command, call)


def _abandon(context: Context, command: OfQuest, call: CommandContext) -> list[Draft]:
    _, quest = _unresolved(context, command.id)
    return commands.abandon(context.state, command, call) + promises.settled(context.state, quest)


def _carry(context: Context, command: CarryOver) -> Quests:
    from dreamledger.features.sessions.reader import sessions_of
    from dreamledger.projections.progress.left_open import left_open

    with sessions_of(context) as sessions:
        row = sessions.named(command.session)
        work = left_open(list(sessions.steps(row.id)))

    def decide(context: Context, _: CarryOver, call: CommandContext) -> list[Draft]:
        due, drafts = _due(context, command.due, call), list[Draft]()
        quests = commands.watched(context.state).items()
        known = {
            context.texts_at(at).get("title") for at, it in quests if it.project == row.project
        }
        for title, step in dict(work).items():
            is_secret = seal_at(context.ports.store, step).audience != "all"  # Players see quests.
            if not (title in known or is_secret or context.state.erased.find(step)):
                at = call.position + len(drafts)
                drafts += commands.open_traced(title[:LABEL_CHARS], due, at, row.project, (step,))
        return drafts

    def reply(context: Context, entries: Sequence[Entry]) -> Quests:
        opened = (it for it in entries if isinstance(it.event, events.QuestOpened))
        return Quests([_quest_after(context, it) for it in opened])

    return commit(context, "quest.carry", Write(decide, reply), command)


def _quest_after(context: Context, entry: Entry) -> QuestView:
    """The quest that an event opened or names, at the time of that event."""
    position = getattr(entry.event, "quest", entry.seal.position)
    quest = context.state.quests.find(position)
    assert quest is not None
    title = context.texts_at(position).get("title")
    return views.quest_view(context.state, quest, title, entry.seal.happened)


def _quest(context: Context, entries: Sequence[Entry]) -> QuestView:
    return _quest_after(context, next(it for it in entries if it.seal.type.startswith("quest.")))


def _kept(context: Context, entries: Sequence[Entry]) -> Kept:
    kept = entries[0].event
    assert isinstance(kept, events.QuestCompleted)
    title = context.texts_at(kept.quest).get("title")
    quest, card = (
        context.state.quests.find(kept.quest),
        views.card([e.event for e in entries], title),
    )
    late = bool(quest and clock(context.state, quest, context.now) >= quest.deadline)
    return Kept(kept.xp, kept.streak, kept.rescued, card, late)


def _alert(context: Context, _: NoArguments, call: CommandContext) -> list[Draft]:
    quests = commands.watched(context.state).values()
    own = {it.id for it in quests if may_see(context, it.project)}
    return [it for id, it in commands.alert(context.state, call.now).items() if id in own]


def _alerts(context: Context, entries: Sequence[Entry]) -> Alerts:
    fired = (entry for entry in entries if isinstance(entry.event, events.QuestAlerted))
    return Alerts([_quest_after(context, entry) for entry in fired])


def _list(context: Context, wanted: ListQuests) -> Quests:
    campaign = wanted.campaign and choose_campaign(context.state, wanted.campaign).name
    return Quests(
        [
            views.quest_view(
                context.state, quest, context.texts_at(position).get("title"), context.now
            )
            for position, quest in context.state.quests.scan()
            if campaign in (None, quest.campaign)
            and (quest.is_open or not wanted.open)
            and may_see(context, quest.project)
            and not _is_kept_from(context, position)
        ]
    )


def _is_kept_from(context: Context, position: int) -> bool:
    """A quest whose title names a secret reaches the player once the secret is told."""
    if context.role != "player" or seal_at(context.ports.store, position).audience == "all":
        return False
    from dreamledger.features.table.narration import is_a_spoiler

    return is_a_spoiler(context, context.texts_at(position).get("title", ""))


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
        OfQuest, Write(_tend, _quest), "Attend to a promise, which heals some of its decay."
    )
    complete = writes(CompleteQuest, Write(_complete, _kept), "Keep a promise, and earn its XP.")
    abandon = writes(OfQuest, Write(_abandon, _quest), "Give up a promise, which ends the streak.")
    carry = writes(CarryOver, _carry, "Keep the work that a session left open as quests.", OWNER)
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
