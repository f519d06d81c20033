"""Events and state as the tables and views that `sql` offers. Times are UTC."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar
from zlib import crc32

import msgspec
from msgspec import Struct, inspect

from dreamledger.domain.ledger import chain
from dreamledger.domain.ledger.errors import InvalidInput
from dreamledger.domain.ledger.record import Entry, Event, Texts
from dreamledger.domain.ledger.schema import Schema
from dreamledger.domain.ledger.state import State
from dreamledger.projections.changes import Subject, facts

TableRow = tuple[str, Mapping[str, Any]]

_EVENTS = """position BIGINT, id TEXT, type TEXT, version INTEGER, command TEXT, role TEXT,
    session TEXT, audience TEXT, causes BIGINT[], recorded TIMESTAMP, happened TIMESTAMP,
    data JSON, words JSON, erased BOOLEAN, hash TEXT"""
SHORT_TEXT = 300
"""Bytes of an event's text part up to which `words` holds it. A longer one stays in the ledger."""
FETCH = "texts_in_the_ledger"
"""The function that reads it there, by position, when a query needs it."""
MACROS = {
    "texts_of(words)": f"""
        CASE WHEN words::TEXT LIKE '{{%' THEN words WHEN words IS NOT NULL
        THEN {FETCH}(words::TEXT::BIGINT)::JSON END""",
    "text_of(words)": "json_extract_string(texts_of(words), '$.*')[1]",
}
_EVENTS_VIEW = """
    SELECT * EXCLUDE (words, erased, hash), text_of(words) AS text, texts_of(words) AS texts,
        erased, hash
    FROM {history[events]}"""
_SQL_TYPES: dict[type, str] = {
    inspect.BoolType: "BOOLEAN",
    inspect.IntType: "BIGINT",
    inspect.FloatType: "DOUBLE",
    inspect.StrType: "TEXT",
    inspect.LiteralType: "TEXT",
    inspect.DateTimeType: "TIMESTAMP",
    inspect.DateType: "DATE",
}


class Rows(Struct, frozen=True):
    """`truncated` is true if the query had more rows than the limit."""

    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


class Projection:
    """A user's own SQL table. It catches up when queried, and is rebuilt after an erasure."""

    name: ClassVar[str]
    columns: ClassVar[str]
    """As in CREATE TABLE. Each row also gets its event's `position`."""
    version: ClassVar[int] = 1
    """Raise it when the same events would give other rows."""

    def process_event(self, event: Event, texts: Texts, state: Any) -> Iterable[Mapping[str, Any]]:
        """The rows that an event adds. `texts` is empty once erased; `state` is as it leaves it."""
        raise NotImplementedError


class Relations:
    """Tables are in the schema `stored`. One named for a shelf has a row for every change to it."""

    def __init__(self, schema: Schema[State], projections: Sequence[Projection] = ()) -> None:
        self._projections = projections
        self._words = {it.name: set(re.findall(r"\w+", it.columns)) for it in projections}
        self.tables, self._views = {"events": _EVENTS}, {"events": _EVENTS_VIEW}
        for domain in schema.domains:
            self.tables |= domain.shown.tables or {}
            shelves = schema.shelves_of[domain.name] if domain.shown.tables is None else {}
            for name in (name for name, holds in shelves.items() if holds.kind):
                key = "BIGINT" if shelves[name].key is int else "TEXT"
                self._add(name, f"key {key}, {_columns(shelves[name].type)}", "latest")
                self._views[f"{name}_history"] = f"FROM {{history[{name}]}}"
            self._views |= domain.shown.sql
        for projection in projections:
            if re.search(r"(?:^|,)\s*position\b", projection.columns):
                raise InvalidInput("bad_domain", f"{projection.name} gets position unasked.")
            self._add(projection.name, projection.columns, "history")
        self.version = crc32(repr([self.tables, [it.version for it in projections]]).encode())

    def _add(self, name: str, columns: str, rows: str) -> None:
        if name in self.tables or name in self._views or not name.isidentifier():
            raise InvalidInput("bad_domain", f"An SQL table cannot be called {name!r}. Rename it.")
        self.tables[name] = f"position BIGINT, {columns}"
        self._views[name] = f"FROM {{{rows}[{name}]}} ORDER BY position"

    def views(self, upto: int) -> dict[str, str]:
        """What queries are written against: the ledger as it stood at a position."""
        history = {name: f"(FROM stored.{name} WHERE position <= {upto:d})" for name in self.tables}
        latest = {
            name: f"(FROM {rows} QUALIFY position = max(position) OVER (PARTITION BY key))"
            for name, rows in history.items()
        }
        return {name: it.format(history=history, latest=latest) for name, it in self._views.items()}

    def rows(
        self, entry: Entry, changed: Mapping[Subject, Any], state: State
    ) -> Iterator[TableRow]:
        """The rows that one event adds, by table. Fields without a column are ignored."""
        seal, at = entry.seal, {"position": entry.seal.position}
        is_short = len(entry.text_part) <= SHORT_TEXT
        texts = chain.read_texts(seal, entry.text_part) if is_short or self._projections else {}
        words = {"words": (texts or None) if is_short else seal.position}
        erased = seal.text is not None and not entry.text_part
        more = {"id": seal.id, "erased": erased, "hash": entry.hash}
        yield "events", msgspec.structs.asdict(seal) | words | more
        for subject, value in changed.items():
            if subject.shelf in self.tables:
                yield subject.shelf, facts(value) | at | {"key": str(subject.key)}
        for it in self._projections:
            for row in it.process_event(entry.event, texts, state):
                if stray := row.keys() - self._words[it.name]:
                    raise InvalidInput("bad_domain", f"{it.name} has no column {min(stray)!r}.")
                yield it.name, {**row, **at}


def _columns(value: type) -> str:
    fields = _fields(inspect.type_info(value), "value")
    return ", ".join(f'"{name}" {it}' for name, it in fields if name not in ("position", "key"))


def _fields(shape: inspect.Type, name: str) -> Iterator[tuple[str, str]]:
    """With those of its parts lifted to the top, as `facts` has them."""
    match shape:
        case inspect.StructType(fields=fields):
            yield from (it for field in fields for it in _fields(field.type, field.name))
        case inspect.Metadata(type=inner) | inspect.UnionType(types=[inner, inspect.NoneType()]):
            yield from _fields(inner, name)
        case _:
            yield name, _SQL_TYPES.get(type(shape), "JSON")
