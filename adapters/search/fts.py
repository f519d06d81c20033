"""Keyword search with SQLite's FTS5. The index holds terms only; the text stays in the ledger."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

import msgspec

from dreamledger.adapters.search.sqlite_projection import SqliteProjection
from dreamledger.features.memory.ports import Scope
from dreamledger.projections.memory.dates import Period
from dreamledger.projections.memory.passages import PART_BITS, Document, Passage
from dreamledger.projections.memory.relevance import THREAD_BITS, Statistics
from dreamledger.replay.history import Checkpoint

# Terms arrive split and stemmed, so the tokenizer only has to part them at spaces.
_SCHEMA = """
    CREATE VIRTUAL TABLE search USING fts5(terms, content='', tokenize="ascii tokenchars '+#'");
    CREATE TABLE vocabulary (term PRIMARY KEY, passages) WITHOUT ROWID;
    CREATE TABLE passages (slot INTEGER UNIQUE, id INTEGER PRIMARY KEY, start, stop, speaker,
        source, happened REAL, terms, asks, dated);
    CREATE INDEX by_time ON passages (happened);
    CREATE TABLE places (memory, project, layer, PRIMARY KEY (memory, project, layer))
        WITHOUT ROWID;
    CREATE TABLE threads (name PRIMARY KEY, next_slot) WITHOUT ROWID;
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
_SCORED = 1500
"""Passages that the terms which nominate alone may match. FTS5 scores every one."""
_PAIRED = 4


class FtsIndex(SqliteProjection):
    schema = _SCHEMA

    def extend(self, rows: Iterable[Document], checkpoint: Checkpoint) -> None:
        db, count, terms, holding = self._db, 0, 0, Counter[str]()
        db.execute("BEGIN")
        for memory, layer, project, thread, passages in rows:
            db.execute("INSERT OR IGNORE INTO places VALUES (?, ?, ?)", (memory, project, layer))
            if not passages:
                continue
            found = db.execute("SELECT next_slot FROM threads WHERE name = ?", (thread,)).fetchone()
            first = found[0] if found else memory << THREAD_BITS
            if thread is not None:
                db.execute("REPLACE INTO threads VALUES (?, ?)", (thread, first + len(passages)))
            for slot, passage in enumerate(passages, first):
                db.execute(f"INSERT INTO passages VALUES (?{', ?' * 9})", (slot, *passage))
                db.execute(
                    "INSERT INTO search (rowid, terms) VALUES (?, ?)", (passage.id, passage.terms)
                )
                count, terms = count + 1, terms + passage.terms.count(" ") + 1
                holding.update(set(passage.terms.split()))
        # FTS5 could count these, but only by reading all of a term's matches at every query.
        db.executemany(
            """INSERT INTO vocabulary VALUES (?, ?)
            ON CONFLICT DO UPDATE SET passages = passages + excluded.passages""",
            sorted(holding.items()),
        )
        db.execute("UPDATE totals SET passages = passages + ?, terms = terms + ?", (count, terms))
        self._commit(checkpoint)

    def statistics(self, terms: Sequence[str]) -> Statistics:
        count, length = self._db.execute("SELECT passages, terms FROM totals").fetchone()
        frequencies = {
            term: frequency
            for term in terms
            for (frequency,) in self._db.execute(
                "SELECT passages FROM vocabulary WHERE term = ?", (term,)
            )
        }
        return Statistics(count, length / count if count else 1, frequencies)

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
        found = self._db.execute(sql, scope._asdict() | {"query": _quoted(words)})
        return {id >> PART_BITS: f" {words} " in f" {speaker} " for id, speaker in found}

    def passages(self, ids: Sequence[int], around: Sequence[int], upto: int) -> dict[int, Passage]:
        listed = {"ids": ids, "around": around}
        given = {name: msgspec.json.encode(each).decode() for name, each in listed.items()}
        found = self._db.execute(_PASSAGES, given | {"beyond": (upto + 1) << PART_BITS})
        return {row[0]: Passage._make(row[1:]) for row in found}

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
