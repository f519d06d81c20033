"""Lists, a page at a time. No page looks through more than a fixed number of things."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct

from dreamledger.domain.ledger.arguments import Arguments, Count, Handle, about
from dreamledger.domain.ledger.chain import Broken
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.state import ONLY
from dreamledger.domain.memory.state import Memory
from dreamledger.domain.progress.events import QuestCompleted
from dreamledger.domain.progress.state import Quest
from dreamledger.domain.table.state import Roll
from dreamledger.features.domains import Context
from dreamledger.features.memory import scope
from dreamledger.projections.changes import Subject
from dreamledger.projections.events import EventView
from dreamledger.projections.memory.views import MemoryView
from dreamledger.projections.progress.views import Card, QuestView, card, quest_view
from dreamledger.projections.table.lore import FrontView, Lore
from dreamledger.replay.history import command_starting_at, rows, view_at
from dreamledger.replay.log import may_read

V = TypeVar("V")
T = TypeVar("T")

LOOKED_THROUGH = 500
_STRETCHES = 20

Listing = Literal[
    "memories",
    "episodic",
    "consolidated",
    "semantic",
    "directive",
    "reference",
    "unsettled",
    "open_quests",
    "past_quests",
    "rewards",
    "campaigns",
    "rolls",
    "story",
]


class Browse(Arguments, frozen=True):
    list: Annotated[Listing, about("What to list. unsettled is disputes and proposed rules.")]
    before: Annotated[Count | None, about("The `next` of the page before.")] = None
    limit: Annotated[int, Meta(ge=1, le=LOOKED_THROUGH), about("The most to give.")] = 30
    campaign: Annotated[Handle | None, about("Only this campaign's rolls, story or quests.")] = None


class Reward(Struct, frozen=True):
    position: int
    card: Card


class CampaignView(Struct, frozen=True):
    name: str
    session: str | None
    clocks: list[FrontView]


class Page(Struct, frozen=True, kw_only=True):
    """Only the list that was asked for is filled. A page may be short, or empty, and go on.

    `next` is null at the end. Campaigns all come at once. `damaged` says what was passed over.
    """

    memories: list[MemoryView] = []
    quests: list[QuestView] = []
    rewards: list[Reward] = []
    campaigns: list[CampaignView] = []
    rolls: list[EventView] = []
    next: int | None = None
    damaged: list[str] = []


def browse(context: Context, wanted: Browse) -> Page:
    if context.role == "player" and wanted.list not in ("campaigns", "rolls", "story"):
        raise Refused("forbidden", "The player may browse campaigns, rolls and the story.")
    start = context.position
    if wanted.before is not None:
        start = max(min(start, wanted.before - 1), 0)
    match wanted.list:
        case "campaigns":
            return _campaigns(context)
        case "rolls":
            return _rolls(context, wanted, start)
        case "rewards":
            return _rewards(context, wanted, start)
        case "open_quests" | "past_quests":
            return _quests(context, wanted, start)
    return _memories(context, wanted, start)


def _page(
    field: str, candidates: Iterable[tuple[int, V]], view: Callable[[int, V], T | None], limit: int
) -> Page:
    found: dict[str, list[Any]] = {field: [], "damaged": []}
    for looked, (position, value) in enumerate(candidates):
        if len(found[field]) == limit or looked == LOOKED_THROUGH:
            return Page(**found, next=position + 1)
        try:
            found[field] += filter(None, [view(position, value)])
        except Broken as damage:
            found["damaged"].append(damage.message)
    return Page(**found, next=None)


def _memories(context: Context, wanted: Browse, start: int) -> Page:
    state, allowed = context.state, scope.in_scope(context, None)

    def view(position: int, memory: Memory | None) -> MemoryView | None:
        if memory is None or not allowed(memory):
            return None
        unsettled = memory.current and (memory.proposed or memory.wider or memory.rivals)
        sitting = wanted.list == "story" and state.sittings.find(memory.session or "")
        is_told = sitting and wanted.campaign in (None, sitting.campaign)
        lists = "memories", memory.layer, unsettled and "unsettled", is_told and "story"
        return scope.view(context, position, memory) if wanted.list in lists else None

    candidates: Iterator[tuple[int, Memory | None]]
    if wanted.list in ("memories", "episodic", "story"):
        candidates = state.memories.scan(start, reverse=True)
    else:
        notable = state.notable.scan(start, reverse=True)
        candidates = ((at, state.memories.find(at)) for at, _ in notable)
    return _page("memories", candidates, view, wanted.limit)


def _quests(context: Context, wanted: Browse, start: int) -> Page:
    def view(position: int, quest: Quest) -> QuestView | None:
        list = "past_quests" if quest.completed or quest.abandoned else "open_quests"
        if list != wanted.list or wanted.campaign not in (None, quest.campaign):
            return None
        return quest_view(
            context.state, quest, context.texts_at(position).get("title"), context.now
        )

    return _page("quests", context.state.quests.scan(start, reverse=True), view, wanted.limit)


def _rolls(context: Context, wanted: Browse, start: int) -> Page:
    def view(position: int, roll: Roll) -> EventView | None:
        if wanted.campaign not in (None, roll.campaign):
            return None
        event = view_at(context.ports.store, position)
        return event if may_read(event, context.role) else None

    return _page("rolls", context.state.rolls.scan(start, reverse=True), view, wanted.limit)


def _rewards(context: Context, wanted: Browse, start: int) -> Page:
    """A kept quest changes the profile, so only stretches in which that changed are read."""
    store, snapshots = context.ports.store, context.timeline.snapshots
    ends = dict.fromkeys(
        (*snapshots.holding_changes(Subject.on(context.state, "profile", ONLY), start), start)
    )
    found: list[Reward] = []
    for looked, end in enumerate(reversed(ends)):
        if looked == _STRETCHES:
            return Page(rewards=found, next=end + 1)
        stretch = rows(store, snapshots.nearest(end - 1).position, end)
        for position in reversed([at for at, type, _ in stretch if type == QuestCompleted.wire]):
            if len(found) == wanted.limit:
                return Page(rewards=found, next=position + 1)
            events = [entry.event for entry in command_starting_at(store, position)]
            assert isinstance(events[0], QuestCompleted)
            title = context.texts_at(events[0].quest).get("title")
            found.append(Reward(position, card(events, title)))
    return Page(rewards=found)


def _campaigns(context: Context) -> Page:
    view: Literal["dm", "player"] = "player" if context.role == "player" else "dm"
    return Page(
        campaigns=[
            CampaignView(name, it.session, Lore(context.state, it, context.texts_at, view).fronts())
            for name, it in context.state.campaigns.scan()
        ]
    )
