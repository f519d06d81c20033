"""The SQL tables and views of quests and progress."""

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
