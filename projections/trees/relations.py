"""The SQL tables and views of trees."""

TABLES = {
    "nodes": """position BIGINT, key TEXT, id TEXT, tree BIGINT, parent BIGINT, named BIGINT,
        generated BOOLEAN, pinned BOOLEAN, deleted BOOLEAN""",
    "notes": """position BIGINT, key TEXT, id TEXT, tree BIGINT, parent BIGINT, status TEXT,
        reason TEXT, confidence DOUBLE, pinned BOOLEAN, source TEXT, attempts INTEGER""",
}

VIEWS = {
    "tree_nodes": """
        SELECT n.key::BIGINT AS position, n.id, e.text AS name, n.tree, n.parent, n.generated,
            n.pinned
        FROM {latest[nodes]} n JOIN stored.events e ON e.position = n.named
        WHERE NOT n.deleted ORDER BY 1""",
    "tree_notes": """
        SELECT e.position, n.id, e.text, n.tree, n.parent AS node, n.status, n.reason,
            n.confidence, n.pinned, n.source, n.attempts
        FROM {latest[notes]} n JOIN stored.events e ON e.position = n.key::BIGINT ORDER BY 1""",
}
