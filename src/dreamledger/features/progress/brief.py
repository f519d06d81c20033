"""Quests, for the brief."""

from __future__ import annotations

from dreamledger.domain.ledger.times import local
from dreamledger.domain.progress import commands
from dreamledger.domain.progress.drift import decay, drift
from dreamledger.domain.progress.state import Quest, clock
from dreamledger.features.domains import Context
from dreamledger.projections.memory.brief import Item, Section
from dreamledger.projections.progress.views import game_due

TITLE = "Slipping quests"
_URGENCY = ("cracking", "drifting", "shattered")


def quests(context: Context, project: int | None) -> tuple[list[Section], set[int]]:
    """The sections, and the memories of the promises in them, which no other need show.

    Of those that slip, what can still be rescued comes first, then the most lately shattered.
    What came of a conversation is told in its own project, and from the start.
    """
    state, slipping, others, promises = context.state, [], [], set()
    for position, quest in commands.watched(state).items():
        if project is not None and quest.project not in (None, project):
            continue
        now = clock(state, quest, context.now)
        found = drift(decay(quest, now))
        item = _item(context, position, quest, found)
        promises.add(quest.promise or 0)
        if found in _URGENCY:
            slipping.append((_URGENCY.index(found), abs(quest.deadline - now), position, item))
        elif quest.traced:
            others.append(item)
    items = [each[-1] for each in sorted(slipping)]
    return [Section(TITLE, items, 0.25), Section("Open quests", others, 0.15)], promises


def _item(context: Context, position: int, quest: Quest, found: str) -> Item:
    def words() -> str | None:
        title, due = context.texts_at(position).get("title"), ""
        if quest.due:
            due = f", due {local(quest.due, context.ports.zone):%Y-%m-%d %H:%M %Z}"
        elif in_game := game_due(quest):
            due = f", due {in_game} in the game"
        whose = f", promised in {quest.campaign}" if quest.campaign else ""
        whose += ", promised by the user" * bool(quest.promise)
        alert = "Alert: " * commands.owes_alert(context.state, quest, context.now)
        return title and f"{alert}{title} ({found}{due}{whose}; quest {quest.id})"

    return Item(quest.id, words)
