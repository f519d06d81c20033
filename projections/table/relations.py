"""The SQL tables and views of the table."""

TABLES = {
    "creatures": """position BIGINT, key TEXT, campaign TEXT, name TEXT, kind TEXT, hp INTEGER,
        max_hp INTEGER, temp_hp INTEGER, ac INTEGER, life TEXT, conditions TEXT[]""",
}

VIEWS = {
    "creatures": "SELECT * EXCLUDE (position, key) FROM {latest[creatures]} ORDER BY key",
    "creature_history": "SELECT * EXCLUDE (key) FROM {history[creatures]}",
}
