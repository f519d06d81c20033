"""Slipping quests, for the brief."""

from __future__ import annotations

from dreamledger.domain.ledger.times import local
from dreamledger.domain.progress import commands
from dreamledger.domain.progress.drift import decay, drift
from dreamledger.domain.progress.state import Quest
from dreamledger.features.domains import Context
from dreamledger.projections.memory.brief import Item, Section

TITLE = "Slipping quests"
_URGENCY = ("cracking", "drifting", "shattered")


def slipping(context: Context) -> Section:
    """Those that can still be rescued come first, then the most lately shattered."""
    now = context.now

    def item(position: int, quest: Quest, state: str) -> Item:
        def words() -> str | None:
            title = context.texts_at(position).get("title")
            due = (
                f", due {local(quest.due, context.ports.zone):%Y-%m-%d %H:%M %Z}"
                if quest.due
                else ""
            )
            table = f", promised in {quest.campaign}" if quest.campaign else ""
            alert = "Alert: " * commands.owes_alert(quest, now)
            return title and f"{alert}{title} ({state}{due}{table}; quest {quest.id})"

        return Item(quest.id, words)

    found = sorted(
        (_URGENCY.index(state), abs(quest.deadline - now), position, item(position, quest, state))
        for position, quest in commands.watched(context.state).items()
        if (state := drift(decay(quest, now))) in _URGENCY
    )
    return Section(TITLE, [each[-1] for each in found], 0.25)
