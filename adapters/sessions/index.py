"""The steps of all sessions, in SQLite."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import asdict, astuple

from dreamledger.adapters.search.sqlite_projection import SqliteProjection
from dreamledger.domain.ledger.record import Entry
from dreamledger.features.sessions.ports import Totals, Within
from dreamledger.projections.sessions.rows import SessionRow, StepRow, apply
from dreamledger.replay.history import Checkpoint

_STEP, _SESSION = StepRow.__struct_fields__, SessionRow.__struct_fields__
_SCHEMA = f"""
    CREATE TABLE steps (position INTEGER PRIMARY KEY, {", ".join(_STEP[1:])});
    CREATE INDEX in_order ON steps (session, place);
    CREATE INDEX as_recorded ON steps (session, position);
    CREATE INDEX by_agent ON steps (session, agent) WHERE agent IS NOT NULL;
    CREATE INDEX by_change ON steps (changed);
    CREATE INDEX by_end ON steps (ended) WHERE ended IS NOT NULL;
    CREATE TABLE sessions (id PRIMARY KEY, {", ".join(_SESSION[1:])}) WITHOUT ROWID;
    CREATE INDEX by_time ON sessions (ended, first) WHERE listed;
    CREATE TABLE files (name, step, path, PRIMARY KEY (name, step, path)) WITHOUT ROWID;
    CREATE TABLE starters (session, agent, call, PRIMARY KEY (session, agent)) WITHOUT ROWID"""
_IN_PROJECTS = (
    "(:projects IS NULL OR coalesce(project, 0) IN (SELECT value FROM json_each(:projects)))"
)
_WITHIN = f"position <= :upto AND {_IN_PROJECTS}"
_OWN = f"session = :session AND {_WITHIN}"
_TOTALS = f"""
    SELECT count(*), min(happened), max(happened),
        count(*) FILTER (WHERE kind = 'prompt' AND agent IS NULL),
        count(*) FILTER (WHERE kind = 'tool' AND agent IS NULL),
        count(*) FILTER (WHERE kind = 'tool' AND agent IS NULL AND NOT ok AND ended <= :upto),
        count(*) FILTER (WHERE kind = 'tool' AND agent IS NOT NULL), sum(tokens),
        (SELECT count(DISTINCT value) FROM steps, json_each(files) WHERE {_OWN}),
        (SELECT title FROM steps WHERE {_OWN} AND kind IN ('prompt', 'command') AND agent IS NULL
            AND title IS NOT NULL
            ORDER BY kind = 'command', title NOT LIKE '% % %', place LIMIT 1),
        (SELECT project FROM steps WHERE {_OWN} AND project ORDER BY position LIMIT 1)
    FROM steps WHERE {_OWN}"""
_STARTS_ONE = "kind = 'tool' AND agent IS NULL AND name IN ('Agent', 'Task')"


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def _bound(within: Within, **more: Any) -> dict[str, Any]:
    projects = None if within.projects is None else _json(within.projects)
    return {"upto": within.upto, "projects": projects, **more}


def _step(values: Sequence[Any]) -> StepRow:
    fields = dict(zip(_STEP, values, strict=True))
    return msgspec.convert(
        fields | {"files": msgspec.json.decode(fields["files"])}, StepRow, strict=False
    )


class SqliteSessions(SqliteProjection):
    schema = _SCHEMA

    def extend(self, rows: Iterable[Entry], checkpoint: Checkpoint) -> None:
        self._db.execute("BEGIN")
        for entry in rows:
            apply(self, entry)
        self._commit(checkpoint)

    def _steps(self, where: str, given: Any) -> list[StepRow]:
        return list(map(_step, self._db.execute(f"SELECT * FROM steps WHERE {where}", given)))

    def _sessions(self, where: str, given: Any) -> Iterator[SessionRow]:
        for values in self._db.execute(f"SELECT * FROM sessions WHERE {where}", given):
            yield SessionRow(**dict(zip(_SESSION, values, strict=True)))

    def session(self, id: str) -> SessionRow | None:
        return next(iter(list(self._sessions("id = ?", [id]))), None)

    def put_session(self, row: SessionRow) -> None:
        self._db.execute(
            f"REPLACE INTO sessions VALUES (?{', ?' * len(_SESSION[1:])})", astuple(row)
        )

    def step(self, position: int) -> StepRow | None:
        return next(iter(self._steps("position = ?", [position])), None)

    def put_step(self, row: StepRow) -> None:
        values = asdict(row) | {"files": _json(row.files)}
        self._db.execute(
            f"REPLACE INTO steps VALUES (?{', ?' * len(_STEP[1:])})", [*values.values()]
        )
        for path in row.files:
            named = path.rpartition("/")[2], row.position, path
            self._db.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", named)

    def latest(self, session: str, limit: int) -> list[StepRow]:
        return self._steps("session = ? ORDER BY position DESC LIMIT ?", [session, limit])

    def steps_of_agent(self, session: str, agent: str) -> list[StepRow]:
        return self._steps("session = ? AND agent = ?", [session, agent])

    def starter(self, session: str, agent: str, by: float) -> int | None:
        known = "SELECT call FROM starters WHERE session = ?1 AND agent = ?2"
        likely = f"""SELECT position FROM steps WHERE session = ?1 AND happened <= ?3
            AND {_STARTS_ONE} ORDER BY position DESC"""
        sql = f"SELECT coalesce(({known}), ({likely}))"
        call: int | None = self._db.execute(sql, [session, agent, by]).fetchall()[0][0]
        return call

    def put_starter(self, session: str, agent: str, call: int) -> None:
        self._db.execute("REPLACE INTO starters VALUES (?, ?, ?)", [session, agent, call])

    def listed(self, within: Within, since: float) -> Iterator[SessionRow]:
        where = f"listed AND ended >= :since AND first <= :upto AND {_IN_PROJECTS}"
        # A page at a time, so that no statement is left open when the caller has had enough.
        after: tuple[float, int] = float("inf"), 0
        page = f"""{where} AND (ended, first) < (:ended, :first)
            ORDER BY ended DESC, first DESC LIMIT 64"""
        while found := list(
            self._sessions(page, _bound(within, since=since, ended=after[0], first=after[1]))
        ):
            yield from found
            after = found[-1].ended, found[-1].first

    def beginning(self, prefix: str, within: Within, limit: int) -> list[SessionRow]:
        where = f"""id >= :prefix AND id < :prefix || char(1114111) AND first <= :upto
            AND {_IN_PROJECTS} ORDER BY id LIMIT :limit"""
        return list(self._sessions(where, _bound(within, prefix=prefix, limit=limit)))

    def neighbours(self, session: str) -> list[str]:
        sql = """SELECT (SELECT max(id) FROM sessions WHERE id < ?1),
            (SELECT min(id) FROM sessions WHERE id > ?1)"""
        return list(filter(None, self._db.execute(sql, [session]).fetchall()[0]))

    def totals(self, session: str, within: Within) -> Totals | None:
        found = Totals(*self._db.execute(_TOTALS, _bound(within, session=session)).fetchall()[0])
        return found if found.steps else None

    def page(self, session: str, within: Within, after: int, limit: int) -> list[StepRow]:
        start = """SELECT place FROM steps WHERE session = :session AND position <= :after
            ORDER BY position DESC LIMIT 1"""
        where = f"{_OWN} AND place > coalesce(({start}), '') ORDER BY place LIMIT :limit"
        return self._steps(where, _bound(within, session=session, after=after, limit=limit))

    def before(self, row: StepRow, kinds: Sequence[str]) -> StepRow | None:
        where = """session = ? AND place < ? AND agent IS NULL
            AND kind IN (SELECT value FROM json_each(?)) ORDER BY place DESC LIMIT 1"""
        return next(iter(self._steps(where, [row.session, row.place, _json(kinds)])), None)

    def of_kind(self, session: str, within: Within, kind: str) -> list[StepRow]:
        where = f"{_OWN} AND kind = :kind ORDER BY position"
        return self._steps(where, _bound(within, session=session, kind=kind))

    def holding(self, positions: Sequence[int], kinds: Sequence[str]) -> set[str]:
        sql = " UNION ".join(
            f"""SELECT session FROM steps WHERE {column} IN (SELECT value FROM json_each(?1))
                AND kind IN (SELECT value FROM json_each(?2))"""
            for column in ("position", "ended")
        )
        return {id for (id,) in self._db.execute(sql, [_json(positions), _json(kinds)])}

    def changing(self, name: str, within: Within) -> Iterator[tuple[str, StepRow]]:
        sql = f"""SELECT path, steps.* FROM files JOIN steps ON position = step
            WHERE files.name = :name AND {_WITHIN} AND steps.files != '[]'
            ORDER BY happened DESC, position DESC"""
        for path, *values in self._db.execute(sql, _bound(within, name=name)).fetchall():
            yield path, _step(values)

    def touched(self, after: int, upto: int) -> Iterator[StepRow]:
        where = "(position > ?1 AND position <= ?2) OR (changed > ?1 AND changed <= ?2)"
        return iter(self._steps(where, [after, upto]))
