"""Running a user's SQL: one SELECT, with no files, extensions or settings, and not for ever."""

from __future__ import annotations

import pickle
import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from threading import Lock, Timer
from typing import TYPE_CHECKING, Any

import duckdb
import msgspec

from dreamledger.adapters.sql.worker import too_large, too_slow
from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.errors import DreamledgerError, InvalidInput, Refused
from dreamledger.projections.relations import FETCH, MACROS, Rows
from dreamledger.replay.history import texts_at

if TYPE_CHECKING:
    from dreamledger.engine.execute import Engine

# Read-only alone would still let a query read and write other files.
_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "memory_limit": f"{limits.SQL_MEMORY_MB * 3 // 4}MB",
    "temp_directory": "",
}
_AS_THEY_ARE = {"boolean", "varchar", "float", "double"} | {
    sign + size
    for sign in ("", "u")
    for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")
}
_NESTED = {"list", "array", "struct", "map"}
_DAMAGE = (duckdb.IOException, duckdb.FatalException, duckdb.SerializationException)


class _Texts:
    """The ledger's long texts. It is opened only by a query that reads one."""

    def __init__(self, ledger: Path) -> None:
        self._ledger, self._turn = ledger, Lock()
        self._engine: Engine | None = None
        self.error: DreamledgerError | None = None

    def at(self, position: int) -> str:
        with self._turn:
            try:
                if self._engine is None:
                    from dreamledger.adapters.bootstrap import open_engine

                    self._engine = open_engine(self._ledger)
                texts = texts_at(self._engine.ports.store, position)
            except DreamledgerError as error:
                self.error = error
                raise
        return msgspec.json.encode(texts).decode()

    def close(self) -> None:
        if self._engine:
            self._engine.close()


def run(
    path: Path, ledger: Path, sql: str, views: Mapping[str, str], limit: int, timeout: float
) -> Rows:
    with (
        duckdb.connect(path, read_only=True, config=_SETTINGS) as db,
        closing(_Texts(ledger)) as texts,
    ):
        db.create_function(FETCH, texts.at, ["BIGINT"], "VARCHAR")
        for name, definition in MACROS.items():
            db.execute(f"CREATE TEMP MACRO {name} AS {definition}")
        for name, definition in views.items():
            db.execute(f"CREATE TEMP VIEW {name} AS {definition}")
        db.execute("SET TimeZone = 'UTC'")  # As the stored times are, so that now() agrees.
        db.execute("SET enable_progress_bar = false; SET lock_configuration = true")
        timer = Timer(timeout, db.interrupt)
        timer.start()
        try:
            return _select(db, sql, limit)
        except duckdb.InterruptException:
            raise too_slow(timeout) from None
        except duckdb.OutOfMemoryException:
            raise too_large() from None
        except duckdb.PermissionException:
            raise Refused("forbidden", "SQL may read the ledger's tables, and no file.") from None
        except duckdb.Error as error:
            if texts.error:
                raise texts.error from None
            if isinstance(error, _DAMAGE) or "Corrupt" in type(error).__name__:
                raise
            hint = (
                f"\nThe tables are {', '.join(views)}." if "Table with name" in str(error) else ""
            )
            raise InvalidInput("bad_sql", f"{str(error)[:2000]}{hint}") from None
        finally:
            timer.cancel()
            timer.join()


def _select(db: duckdb.DuckDBPyConnection, sql: str, limit: int) -> Rows:
    statements = db.extract_statements(sql)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise Refused("forbidden", "SQL is read-only here. Give exactly one SELECT.")
    relation = db.sql(statements[0].query)
    is_json = [type.id in _NESTED or str(type) == "JSON" for type in relation.types]
    plain = [
        f"to_json(#{n})"
        if type.id in _NESTED
        else f"#{n}"
        if type.id in _AS_THEY_ARE
        else f"#{n}::DOUBLE"
        if type.id == "decimal"
        else f"#{n}::VARCHAR"
        for n, type in enumerate(relation.types, 1)
    ]
    found = relation.project(", ".join(plain)).limit(limit + 1).fetchall()
    rows = [
        [_parsed(value) if nested else value for value, nested in zip(row, is_json, strict=True)]
        for row in found[:limit]
    ]
    return Rows(relation.columns, rows, len(found) > limit)


def _parsed(text: str | None) -> Any:
    try:
        return None if text is None else msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return text  # DuckDB's JSON may hold NaN.


def _serve() -> None:
    """A worker's life. It ends when the process that started it closes the pipe."""
    while sys.stdin.buffer.peek():  # type: ignore[union-attr]
        answer: Rows | Exception
        try:
            answer = run(*pickle.load(sys.stdin.buffer))
        except Exception as error:
            answer = error
        pickle.dump(answer, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
