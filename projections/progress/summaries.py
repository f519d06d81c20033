"""One line for each event of quests and progress."""

from __future__ import annotations

from dreamledger.domain.progress import events
from dreamledger.domain.progress.achievements import name_of
from dreamledger.projections.ledger.summaries import Summaries


def _completed(event: events.QuestCompleted) -> str:
    verb = "rescued" if event.rescued else "kept"
    return f"#{event.quest} {verb}, streak {event.streak}"


SUMMARIES: Summaries = {
    events.QuestOpened: lambda e: f"due {e.due:%Y-%m-%d %H:%M} UTC" if e.due else "",
    events.QuestCompleted: _completed,
    events.CapabilityUsed: lambda e: e.event,
    events.XpGained: lambda e: f"+{e.amount} XP: {e.total}, level {e.level}",
    events.AchievementUnlocked: lambda e: name_of(e.achievement),
}
