"""SQL over the rolls of one audit, in a DuckDB that lasts no longer than the question."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from dreamledger.adapters.sql.tables import NO_EXTENSIONS


def select(queries: Sequence[str], parameter: str) -> list[list[Any]]:
    import duckdb  # Not before there are rolls to count.

    with duckdb.connect(config={**NO_EXTENSIONS, "threads": 1}) as db:
        db.execute("SET enable_progress_bar = false")
        return [db.execute(query, [parameter]).fetchall() for query in queries]
