"""One line for each event of quests and progress."""

from __future__ import annotations

from dreamledger.domain.progress import events
from dreamledger.domain.progress.achievements import name_of
from dreamledger.projections.ledger import Summaries


def _completed(event: events.QuestCompleted) -> str:
    verb = "rescued" if event.rescued else "kept"
    return f"#{event.quest} {verb}, streak {event.streak}"


SUMMARIES: Summaries = {
    events.QuestOpened: lambda e: f"due {e.due:%Y-%m-%d %H:%M} UTC" if e.due else "",
    events.QuestHealed: lambda e: f"#{e.quest} healed {e.amount} by {e.by}",
    events.QuestAlerted: lambda e: f"#{e.quest} has begun to crack",
    events.QuestCompleted: _completed,
    events.QuestAbandoned: lambda e: f"#{e.quest} given up, streak 0",
    events.CapabilityUsed: lambda e: e.event,
    events.XpGained: lambda e: f"+{e.amount} XP: {e.total}, level {e.level}",
    events.AchievementUnlocked: lambda e: name_of(e.achievement),
    events.ProfileImported: lambda e: f"{e.kept} kept, {len(e.explored)} explored",
}


TABLES = {
    "quests": """position BIGINT, key TEXT, id TEXT, opened TIMESTAMP, due TIMESTAMP,
        campaign TEXT, completed TIMESTAMP, abandoned TIMESTAMP""",
    "profile": """position BIGINT, key TEXT, xp BIGINT, level INTEGER, rank TEXT, streak INTEGER,
        best_streak INTEGER, kept INTEGER, rescues INTEGER""",
    "achievements": "position BIGINT, key TEXT, id TEXT, unlocked TIMESTAMP",
}

VIEWS = {
    "quests": """
        SELECT e.position, q.id, e.text AS title, q.opened, q.due, q.campaign, q.completed,
            q.abandoned
        FROM {latest[quests]} q JOIN stored.events e ON e.position = q.key::BIGINT
        ORDER BY e.position""",
    "profile": "SELECT * EXCLUDE (position, key) FROM {latest[profile]}",
    "profile_history": "SELECT * EXCLUDE (key) FROM {history[profile]}",
    "achievements": "SELECT * EXCLUDE (key) FROM {history[achievements]}",
}
