"""Vectors in memory, each compared with the query."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dreamledger.features.memory.ports import Scope
from dreamledger.projections.models import Vector

Row = tuple[int, int, int, int, bytes]
"""Its number, passage, event, project and vector."""

LOT = 8192


class Columns(NamedTuple):
    ids: NDArray[np.int64]
    events: NDArray[np.int64]
    projects: NDArray[np.int64]
    vectors: NDArray[np.float32]


def packed(vector: Vector) -> bytes:
    return np.asarray(vector, "<f2").tobytes()


def widened(stored: bytes) -> bytes:
    return np.frombuffer(stored, "<f2").astype(np.float32).tobytes()


def columns(rows: Sequence[Row]) -> Columns:
    _, ids, events, projects, vectors = zip(*rows, strict=True)
    matrix = np.frombuffer(b"".join(vectors), "<f2").reshape(len(rows), -1).astype(np.float32)
    return Columns(np.array(ids), np.array(events), np.array(projects), matrix)


class Matrix:
    """The store's rows after some number, and `upto` another."""

    def __init__(self, after: int) -> None:
        self.upto = after
        self._lots: list[Columns] = []

    def extend(self, rows: Iterator[Row]) -> None:
        while some := list(islice(rows, LOT)):
            lot = columns(some)
            if self._lots and len(self._lots[-1].ids) < LOT // 8:
                lot = Columns._make(
                    np.concatenate([old, new])
                    for old, new in zip(self._lots.pop(), lot, strict=True)
                )
            self._lots.append(lot)
            self.upto = some[-1][0]

    def nearest(self, vector: Vector, scope: Scope, limit: int) -> list[tuple[int, float]]:
        """The best of each lot, in no order."""
        query, found = np.asarray(vector, np.float32), list[tuple[int, float]]()
        for ids, events, projects, vectors in self._lots:
            allowed = events <= scope.upto
            if scope.project is not None:
                allowed &= (projects == 0) | (projects == scope.project)
            # Not a matrix product, whose threads would take longer to wake than this does.
            ids, alike = ids[allowed], np.einsum("ij,j->i", vectors, query)[allowed]
            best = np.lexsort((-ids, -alike))[:limit]
            found += zip(ids[best].tolist(), alike[best].tolist(), strict=True)
        return found
