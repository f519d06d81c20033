"""The SQL tables and views of memory."""

TABLES = {
    "memories": """position BIGINT, key TEXT, id TEXT, layer TEXT, status TEXT, source TEXT,
        session TEXT, project BIGINT, happened TIMESTAMP, recalls INTEGER, pinned BOOLEAN,
        spread INTEGER, successor BIGINT""",
}

VIEWS = {
    "memories": """
        SELECT e.position, m.id, e.text, e.texts ->> 'speaker' AS speaker, m.layer, m.status,
            m.source, m.session, p.text AS project, m.happened, m.recalls,
            m.pinned, m.spread, m.successor
        FROM {latest[memories]} m JOIN stored.events e ON e.position = m.key::BIGINT
        LEFT JOIN stored.events p ON p.position = m.project ORDER BY e.position""",
}
