"""An approximate index in LanceDB. It is written once, and replaced whole."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dreamledger.adapters import disk
from dreamledger.adapters.search.matrix import Columns
from dreamledger.domain.ledger.errors import DreamledgerError
from dreamledger.engine.ports import CacheLost
from dreamledger.features.memory.ports import Scope
from dreamledger.projections.models import Vector

_TABLE, _PROBES = "vectors", 24


class Unusable(Exception):
    """The index is missing or damaged, or could not be written."""


@contextmanager
def _lancedb() -> Iterator[Any]:
    os.environ.setdefault("LANCEDB_LOG", "off")
    try:
        import lancedb

        yield lancedb
    except (DreamledgerError, CacheLost):
        raise
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise Unusable from error


def build(path: Path, lots: Iterable[Columns]) -> None:
    with _lancedb() as lancedb:
        import pyarrow as pa
        from lancedb.index import IvfSq

        disk.make_folder(path.parent)
        table = None
        for ids, events, projects, matrix in lots:
            vectors = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
            rows = pa.table({"id": ids, "event": events, "project": projects, "vector": vectors})
            if table is None:
                table = lancedb.connect(path).create_table(_TABLE, rows, mode="overwrite")
            else:
                table.add(rows)
        if table is not None:
            partitions = round(table.count_rows() ** 0.5 / 2)
            table.create_index(
                "vector", config=IvfSq(distance_type="cosine", num_partitions=partitions)
            )


class Approximation:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._table: Any = None
        self._last_event = 0

    def nearest(self, vector: Vector, scope: Scope, limit: int) -> list[tuple[int, float]]:
        if not self._path.is_dir():
            raise Unusable
        with _lancedb() as lancedb:
            if self._table is None:
                table = lancedb.connect(self._path).open_table(_TABLE)
                events = table.search().select(["event"]).limit(None).to_arrow()["event"]
                self._table, self._last_event = table, int(events.to_numpy().max())
            conditions = [] if scope.project is None else [f"project IN (0, {scope.project:d})"]
            if scope.upto < self._last_event:
                conditions.append(f"event <= {scope.upto:d}")
            query = self._table.search(vector, "vector", "vector")
            query = query.distance_type("cosine").limit(limit)
            if conditions:
                query = query.where(" AND ".join(conditions))
            # It goes on to further partitions only while it has fewer rows than the limit.
            query = query.minimum_nprobes(_PROBES).maximum_nprobes(0)
            found = query.select(["id", "_distance"]).to_arrow()
        distances = found["_distance"].to_pylist()
        return [(id, 1 - far) for id, far in zip(found["id"].to_pylist(), distances, strict=True)]
