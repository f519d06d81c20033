"""The SQL tables and views of sagas."""

TABLES = {
    "sagas": """position BIGINT, key TEXT, id TEXT, agent TEXT, kind TEXT, success BOOLEAN,
        happened TIMESTAMP""",
    "animi": """position BIGINT, key TEXT, agent TEXT, resistance DOUBLE, magnetism DOUBLE,
        since TIMESTAMP, sagas INTEGER""",
}

VIEWS = {
    "sagas": """
        SELECT s.* EXCLUDE (key), e.text AS commands
        FROM {history[sagas]} s JOIN stored.events e USING (position) ORDER BY position""",
    "animus_history": "SELECT * EXCLUDE (key) FROM {history[animi]}",
}
