"""How the log, SQL and the debugger show quests and progress."""

from __future__ import annotations

from dreamledger.domain.ledger.declaration import Summaries, Views
from dreamledger.domain.ledger.state import ONLY
from dreamledger.domain.progress import events
from dreamledger.domain.progress.achievements import ACHIEVEMENTS, name_of
from dreamledger.domain.progress.state import ProgressState


def _completed(event: events.QuestCompleted) -> str:
    verb = "rescued" if event.rescued else "kept"
    return f"#{event.quest} {verb}, streak {event.streak}"


_SUMMARIES: Summaries = {
    events.QuestOpened: lambda e: f"due {e.due:%Y-%m-%d %H:%M} UTC" if e.due else "",
    events.QuestTimed: lambda e: f"#{e.quest} runs on game time",
    events.QuestTraced: lambda e: (
        f"#{e.quest} " + ("was promised" if e.promise else "was left open")
    ),
    events.QuestHealed: lambda e: f"#{e.quest} healed {e.amount} by {e.by}",
    events.QuestAlerted: lambda e: f"#{e.quest} has begun to crack",
    events.QuestCompleted: _completed,
    events.QuestAbandoned: lambda e: f"#{e.quest} given up, streak 0",
    events.CapabilityUsed: lambda e: e.event,
    events.XpGained: lambda e: f"+{e.amount} XP: {e.total}, level {e.level}",
    events.AchievementUnlocked: lambda e: name_of(e.achievement),
    events.ProfileImported: lambda e: f"{e.kept} kept, {len(e.explored)} explored",
}


_TABLES = {
    "quests": """position BIGINT, key TEXT, id TEXT, opened TIMESTAMP, due TIMESTAMP,
        campaign TEXT, completed TIMESTAMP, abandoned TIMESTAMP""",
    "profile": """position BIGINT, key TEXT, xp BIGINT, level INTEGER, rank TEXT, streak INTEGER,
        best_streak INTEGER, kept INTEGER, rescues INTEGER""",
    "achievements": "position BIGINT, key TEXT, id TEXT, unlocked TIMESTAMP",
}

_SQL = {
    "quests": """
        SELECT e.position, q.id, text_of(e.words) AS title, q.opened, q.due, q.campaign,
            q.completed, q.abandoned
        FROM {latest[quests]} q JOIN stored.events e ON e.position = q.key::BIGINT
        ORDER BY e.position""",
    "profile": "SELECT * EXCLUDE (position, key) FROM {latest[profile]}",
    "profile_history": "SELECT * EXCLUDE (key) FROM {history[profile]}",
    "achievements": "SELECT * EXCLUDE (key) FROM {history[achievements]}",
}


def _find(state: ProgressState, name: str) -> tuple[str, str] | None:
    for badge in ACHIEVEMENTS.values():
        if name.casefold() in (badge.id, badge.name.casefold()):
            return "achievements", badge.id
    return ("profile", ONLY) if name == "xp" else None


VIEWS = Views(
    summaries=_SUMMARIES,
    tables=_TABLES,
    sql=_SQL,
    find=_find,
    names=lambda _: [*ACHIEVEMENTS, "profile"],
)
