"""How the log and SQL show sessions."""

from __future__ import annotations

from dreamledger.domain.ledger.declaration import Summaries, Views
from dreamledger.domain.sessions import events

_SUMMARIES: Summaries = {
    **dict.fromkeys(
        (events.Prompted, events.Replied, events.Noticed, events.ToolCalled), lambda e: ""
    ),
    **dict.fromkeys((events.Compacted, events.Told, events.ValuesSet), lambda e: ""),
    events.ToolReturned: lambda e: f"{f'#{e.call}' * bool(e.call)}{' failed' * (e.ok is False)}",
    events.ModelCalled: lambda e: f"{e.tokens:,} tokens" if e.ok else "failed",
    events.Branched: lambda e: f"a {e.how} of {e.parent}",
    events.Joined: lambda e: f"trace {e.trace}",
    events.Confirmed: lambda e: f"#{e.step}{' failed' * (e.ok is False)}",
}

# A step gets another row whenever it changes, as when its call ends.
_TABLES = {
    "steps": """position BIGINT, changed BIGINT, session TEXT, place TEXT, kind TEXT, name TEXT,
        project BIGINT, parent BIGINT, agent TEXT, ended BIGINT, ok BOOLEAN, milliseconds BIGINT,
        tokens_in BIGINT, tokens_out BIGINT, tokens_cached BIGINT, tokens BIGINT, title TEXT,
        files TEXT[], listed BOOLEAN"""
}
_STEPS = """(
    SELECT s.* REPLACE (
            s.ok OR (s.ended IS NOT NULL AND r.position IS NULL) AS ok,
            text_of(p.words) AS project),
        e.id, e.happened, r.happened AS returned,
        e.words AS given, r.words AS got,
        CASE WHEN r.position IS NOT NULL THEN s.milliseconds / 1000 END AS seconds
    FROM (FROM {history[steps]}
        QUALIFY row_number() OVER (PARTITION BY position ORDER BY changed DESC) = 1) s
    JOIN stored.events e USING (position)
    LEFT JOIN {history[events]} r ON r.position = s.ended
    LEFT JOIN {latest[projects]} named ON named.key::BIGINT = s.project
    LEFT JOIN stored.events p ON p.position = coalesce(named.renamed, s.project))"""
# Texts are read last, so that no sort or window has to hold them.
_INPUT = "(texts_of(given) ->> CASE kind WHEN 'model' THEN 'input' ELSE 'text' END)"
_OUTPUT = "(texts_of(got) ->> 'text')"
_OWN_CALL = "kind = 'tool' AND agent IS NULL"

_SQL = {
    "sessions": f"""
        SELECT session AS id, arg_min(project, position) AS project,
            arg_min(title, (len(string_split(title, ' ')) < 3, place))
                FILTER (kind = 'prompt' AND agent IS NULL) AS title,
            min(happened) AS started, max(coalesce(returned, happened)) AS ended,
            count(*) FILTER (kind = 'prompt' AND agent IS NULL) AS prompts,
            count(*) FILTER ({_OWN_CALL}) AS tool_calls,
            count(*) FILTER ({_OWN_CALL} AND NOT ok) AS errors,
            count(*) FILTER (kind = 'tool' AND agent IS NOT NULL) AS subagent_calls,
            sum(tokens)::BIGINT AS tokens
        FROM {_STEPS} GROUP BY session HAVING bool_or(listed) ORDER BY ended""",
    "steps": f"""
        SELECT position, id, session, step, kind, name,
            nullif(concat_ws(chr(10) || chr(10), {_INPUT}, {_OUTPUT}), '') AS text, ok,
            happened, seconds, parent, agent, project
        FROM (SELECT *, row_number() OVER (PARTITION BY session ORDER BY place) AS step
            FROM {_STEPS} ORDER BY session, step)""",
    "tools": f"""
        SELECT position, id, session, name, {_INPUT} AS input, {_OUTPUT} AS output, ok, happened,
            seconds, files, parent, agent, project
        FROM (FROM {_STEPS} WHERE kind = 'tool' ORDER BY position)""",
    "tokens": f"""
        SELECT position, id, session, name AS model, tokens_in AS input, tokens_out AS output,
            tokens_cached AS cached, tokens AS total, happened, agent, project
        FROM {_STEPS} WHERE kind = 'model' ORDER BY position""",
}

VIEWS = Views(summaries=_SUMMARIES, tables=_TABLES, sql=_SQL)
