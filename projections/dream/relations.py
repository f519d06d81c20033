"""The SQL tables and views of dreams."""

TABLES = {
    "dreams": """position BIGINT, key TEXT, id TEXT, subject TEXT, time TIMESTAMP,
        finished BOOLEAN, changes INTEGER, undone INTEGER, energy INTEGER""",
    "changes": """position BIGINT, key TEXT, id TEXT, dream BIGINT, kind TEXT, reason TEXT,
        subjects BIGINT[], model TEXT, undone BOOLEAN""",
}

VIEWS = {
    "dreams": "SELECT key::BIGINT AS position, * EXCLUDE (position, key) FROM {latest[dreams]}",
    "dream_changes": "SELECT * EXCLUDE (position, key) FROM {latest[changes]} ORDER BY key::BIGINT",
}
