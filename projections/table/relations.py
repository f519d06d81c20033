"""The SQL tables and views of the table."""

TABLES = {
    "creatures": """position BIGINT, key TEXT, campaign TEXT, name TEXT, kind TEXT, hp INTEGER,
        max_hp INTEGER, max_bonus INTEGER, temp_hp INTEGER, ac INTEGER, life TEXT,
        conditions TEXT[], exhaustion INTEGER, concentration TEXT, zone TEXT, run_by TEXT""",
    "canon": "position BIGINT, key TEXT, id TEXT, campaign TEXT, visibility TEXT, stance TEXT",
}

_CREATURE = "EXCLUDE ({}max_bonus) REPLACE (max_hp + max_bonus AS max_hp)"

VIEWS = {
    "creatures": f"SELECT * {_CREATURE.format('position, key, ')}"
    " FROM {latest[creatures]} ORDER BY key",
    "creature_history": f"SELECT * {_CREATURE.format('key, ')} FROM {{history[creatures]}}",
    "rolls": """
        SELECT r.position, r.id, r.session, r.audience, r.data ->> 'campaign' AS campaign,
            r.data ->> 'who' AS who, r.data ->> 'purpose' AS purpose, r.data ->> 'dice' AS dice,
            (r.data -> 'faces')::BIGINT[] AS faces, (r.data ->> 'total')::BIGINT AS total,
            (d.data ->> 'dc')::BIGINT AS dc,
            coalesce((d.data ->> 'hidden_dc')::BOOLEAN, false) AS hidden_dc,
            (r.data ->> 'success')::BOOLEAN AS success,
            (r.data ->> 'counter') IS NULL AS attested, r.texts ->> 'reason' AS reason
        FROM (FROM {history[events]} WHERE type = 'table.rolled') r
        LEFT JOIN (FROM {history[events]} WHERE type = 'table.declared') d
            ON d.position = (r.data ->> 'declared')::BIGINT
        ORDER BY r.position""",
    "canon": """
        SELECT c.id, c.campaign, e.text, c.visibility, c.stance
        FROM {latest[canon]} c JOIN stored.events e ON e.position = c.key::BIGINT
        ORDER BY e.position""",
}
