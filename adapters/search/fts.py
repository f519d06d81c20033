"""Keyword search with SQLite's FTS5. It holds stems, and of a tool's words only which there are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from itertools import accumulate
from typing import Any

from dreamledger.adapters.search.sqlite_index import OF_MEMORIES, SqliteIndex, listed
from dreamledger.features.memory.ports import Scope
from dreamledger.projections.memory.backlog import Backlog
from dreamledger.projections.memory.dates import Period
from dreamledger.projections.memory.passages import PART_BITS, Document, Passage
from dreamledger.projections.memory.relevance import THREAD_BITS, Statistics

# Terms arrive split and stemmed, so the tokenizer only has to part them at spaces.
_SCHEMA = """
    CREATE VIRTUAL TABLE search USING fts5(terms, content='', tokenize="ascii tokenchars '+#'");
    CREATE VIRTUAL TABLE instances USING fts5vocab(search, instance);
    CREATE TABLE vocabulary (term PRIMARY KEY, passages) WITHOUT ROWID;
    CREATE TABLE passages (slot INTEGER, id INTEGER PRIMARY KEY, start, stop, speaker,
        source, happened REAL, terms, asks, dated, printed);
    CREATE INDEX by_slot ON passages (slot);
    CREATE INDEX by_time ON passages (happened);
    CREATE TABLE places (memory, project, layer, PRIMARY KEY (memory, project, layer))
        WITHOUT ROWID;
    CREATE TABLE threads (name PRIMARY KEY, number) WITHOUT ROWID;
    CREATE TABLE languages (name PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE totals AS SELECT 0 AS passages, 0 AS terms"""
# A memory keeps every place it has had, so that the index also serves the past.
_IN_SCOPE = f"""{{id}} < (:upto + 1) << {PART_BITS}
    AND (:project IS NULL AND :layer IS NULL OR EXISTS (
    SELECT 1 FROM places WHERE memory = {{id}} >> {PART_BITS}
    AND (:project IS NULL OR project IN (0, :project)) AND (:layer IS NULL OR layer = :layer)))"""
_MATCHING = f"search MATCH :query AND {_IN_SCOPE.format(id='search.rowid')}"
_BEST = "ORDER BY bm25(search), search.rowid DESC LIMIT :limit"
_IN_PERIOD = "happened >= :start AND happened < :end"
_PASSAGES = """
    SELECT * FROM passages WHERE id < :beyond AND slot IN (
        SELECT slot FROM passages WHERE id IN (SELECT value FROM json_each(:ids))
        UNION SELECT slot + step.value FROM passages, json_each('[-2,-1,1,2]') AS step
        WHERE passages.id IN (SELECT value FROM json_each(:around)))"""
_HOLDING = """SELECT rowid FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?
    AND +rowid IN (SELECT value FROM json_each(?))"""
_THREAD = "SELECT id, slot FROM passages WHERE slot >= ? AND slot < ? ORDER BY slot"
_SCORED = 1500
"""Passages that the terms which nominate alone may match. FTS5 scores every one."""
_PAIRED = 4


class FtsIndex(SqliteIndex):
    schema = _SCHEMA

    def extend(self, rows: Iterable[Document], backlog: Backlog) -> None:
        db, documents = self._db, sorted(rows, key=lambda it: it.memory)
        threads: dict[str, list[int]] = {}
        slots: dict[int, int] = {}
        for it in documents:
            if it.thread is None:
                slots |= {p.id: n for n, p in enumerate(it.passages, it.memory << THREAD_BITS)}
            else:
                threads.setdefault(it.thread, []).extend(passage.id for passage in it.passages)
        db.execute("BEGIN")
        for name, ids in threads.items():
            slots |= self._make_room(name, ids)
        passages = [passage for it in documents for passage in it.passages]
        db.executemany(
            "INSERT OR IGNORE INTO places VALUES (?, ?, ?)",
            [(it.memory, it.project, it.layer) for it in documents],
        )
        db.executemany(
            "INSERT OR IGNORE INTO languages VALUES (?)",
            {(name,) for it in documents for name in it.languages},
        )
        db.executemany(
            f"INSERT INTO passages VALUES (?{', ?' * 10})",
            [(slots[it.id], *(it._replace(terms="") if it.printed else it)) for it in passages],
        )
        terms = [(it.id, it.terms) for it in passages]
        db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", terms)
        self._count(terms, 1)
        self._commit(backlog)

    def _make_room(self, thread: str, ids: list[int]) -> dict[int, int]:
        """Slots for a thread's new passages. Those before them or after them move: the fewer."""
        db = self._db
        db.execute("INSERT OR IGNORE INTO threads VALUES (?, ?)", (thread, ids[0] >> PART_BITS))
        [(number,)] = db.execute("SELECT number FROM threads WHERE name = ?", (thread,))
        bounds = number << THREAD_BITS, (number + 1) << THREAD_BITS
        earlier, later, first = list[int](), list[int](), sum(bounds) // 2
        moved = earlier
        with (
            closing(db.execute(_THREAD, bounds)) as upwards,
            closing(db.execute(f"{_THREAD} DESC", bounds)) as downwards,
        ):
            for low, high in zip(upwards, downwards, strict=True):
                if high[0] < ids[0]:
                    moved, first = later, high[1] + 1
                    break
                if low[0] > ids[-1]:
                    first = low[1] - len(earlier) - len(ids)
                    break
                earlier.append(low[0])
                later.append(high[0])
        slots = {id: slot for slot, id in enumerate(sorted(moved + ids), first)}
        db.executemany(
            "UPDATE passages SET slot = ? WHERE id = ?", [(slots[it], it) for it in moved]
        )
        return slots

    def _count(self, passages: Sequence[tuple[int, str]], sign: int) -> None:
        """FTS5 could count these, but only by reading all of a term's matches at every query."""
        holding, length = Counter[str](), 0
        for _, terms in passages:
            holding.update(set(words := terms.split()))
            length += len(words)
        self._db.execute(
            """INSERT INTO vocabulary SELECT key, value * ? FROM json_each(?) WHERE true
            ON CONFLICT DO UPDATE SET passages = passages + excluded.passages""",
            (sign, listed(dict(sorted(holding.items())))),
        )
        self._db.execute(
            "UPDATE totals SET passages = passages + ?, terms = terms + ?",
            (sign * len(passages), sign * length),
        )

    def _remove(self, memories: Sequence[int]) -> None:
        """FTS5 must be told a row's terms to drop it, and forgets them only when it is merged."""
        db = self._db
        gone = dict(
            db.execute(
                f"SELECT id, terms FROM {OF_MEMORIES.format('passages')}", [listed(memories)]
            )
        )
        if unkept := [id for id, terms in gone.items() if not terms]:
            sql = """SELECT doc, group_concat(term, ' ') FROM instances
                WHERE doc IN (SELECT value FROM json_each(?)) GROUP BY doc"""
            gone |= dict(db.execute(sql, [listed(unkept)]))
        rows = sorted(gone.items())
        db.executemany("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", rows)
        db.executemany("DELETE FROM passages WHERE id = ?", [(id,) for id in gone])
        self._count(rows, -1)
        db.execute("DELETE FROM vocabulary WHERE passages <= 0")
        db.execute("INSERT INTO search (search) VALUES ('optimize')")

    def languages(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT name FROM languages")]

    def statistics(self, terms: Sequence[str]) -> Statistics:
        count, length = self._db.execute("SELECT passages, terms FROM totals").fetchone()
        frequencies = {
            term: frequency
            for term in terms
            for (frequency,) in self._db.execute(
                "SELECT passages FROM vocabulary WHERE term = ?", (term,)
            )
        }
        return Statistics(count, length / count if length else 1, frequencies)

    def matches(self, statistics: Statistics, scope: Scope, limit: int) -> list[int]:
        """Common terms nominate only in pairs, unless that leaves too few."""
        rarest_first = sorted(statistics.frequencies, key=statistics.frequencies.__getitem__)
        totals = accumulate(map(statistics.frequencies.__getitem__, rarest_first))
        terms, rare = list(map(_quoted, rarest_first)), sum(total <= _SCORED for total in totals)
        sql, found = f"SELECT rowid FROM search WHERE {_MATCHING} {_BEST}", list[int]()
        widening = (_alone_or_paired(terms, alone) for alone in (rare, rare + 1, len(terms)))
        for query in dict.fromkeys(widening):
            if query and len(found) < limit:
                found = self._ids(sql, scope, query=query, limit=limit)
        return found

    def during(self, period: Period, terms: Sequence[str], scope: Scope, limit: int) -> list[int]:
        given = {"start": period.start, "end": period.end, "limit": limit}
        found = self._ids(
            f"""SELECT id FROM passages WHERE {_IN_PERIOD} AND {_IN_SCOPE.format(id="id")}
            ORDER BY happened DESC LIMIT :limit""",
            scope,
            **given,
        )
        if found and terms:
            sql = f"""SELECT id FROM search CROSS JOIN passages ON id = search.rowid
                WHERE {_MATCHING} AND {_IN_PERIOD} {_BEST}"""
            found = self._ids(sql, scope, query=" OR ".join(map(_quoted, terms)), **given) + found
        return list(dict.fromkeys(found))[:limit]

    def mentions(self, phrase: Sequence[str], scope: Scope) -> dict[int, bool]:
        words = " ".join(phrase)
        sql = f"SELECT id, speaker FROM search JOIN passages ON id = search.rowid WHERE {_MATCHING}"
        found = self._db.execute(sql, scope._asdict() | {"query": _quoted(words)}).fetchall()
        if len(phrase) > 1:
            each = {"query": " AND ".join(map(_quoted, phrase))}
            found += self._db.execute(f"{sql} AND printed", scope._asdict() | each)
        return {id >> PART_BITS: f" {words} " in f" {speaker} " for id, speaker in found}

    def passages(
        self, ids: Sequence[int], around: Sequence[int], terms: Collection[str], upto: int
    ) -> dict[int, Passage]:
        given = {"ids": listed(ids), "around": listed(around), "beyond": (upto + 1) << PART_BITS}
        found = {row[0]: Passage._make(row[1:]) for row in self._db.execute(_PASSAGES, given)}
        held = {it.id: it.speaker.split() for it in found.values() if it.printed}
        if held:
            among = min(held), max(held), listed(list(held))
            for term in terms:
                for (id,) in self._db.execute(_HOLDING, (_quoted(term), *among)):
                    held[id] += [term] * (term not in held[id])
            for slot, passage in found.items():
                if passage.id in held:
                    found[slot] = passage._replace(terms=" ".join(held[passage.id]))
        return found

    def _ids(self, sql: str, scope: Scope, **given: Any) -> list[int]:
        return [id for (id,) in self._db.execute(sql, scope._asdict() | given)]


def _alone_or_paired(terms: Sequence[str], alone: int) -> str:
    """Any of the first so many terms, or any two of the next few."""
    rest = terms[alone : alone + _PAIRED]
    pairs = [f"({term} AND ({' OR '.join(rest[at:])}))" for at, term in enumerate(rest[:-1], 1)]
    return " OR ".join([*terms[:alone], *pairs])


def _quoted(term: str) -> str:
    """Nothing that a user types is FTS5 syntax."""
    return '"' + term.replace('"', '""') + '"'
