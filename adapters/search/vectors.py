"""Vectors in LanceDB. The table holds no text, and only the holder of its lock touches it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import msgspec
from msgspec.structs import replace

from dreamledger.adapters import disk
from dreamledger.adapters.faults import storage_error
from dreamledger.adapters.store.caches import CacheFolder
from dreamledger.domain.ledger.errors import StorageError
from dreamledger.engine.ports import CacheLost
from dreamledger.features.memory.ports import Embedded, Scope
from dreamledger.projections.memory.passages import PART_BITS
from dreamledger.projections.models import ModelUnavailable, Vector
from dreamledger.replay.history import Checkpoint

_WORTH_AN_INDEX = 4096
_LOOSE_ADDS, _LOOSE_ROWS = 24, 1024
"""Many small files, or many rows outside the index, slow every search."""
_PROBES = 32
NO_LANCEDB = "LanceDB, which is not installed, and has no build for some platforms"


class _Note(msgspec.Struct, frozen=True):
    """What the table holds. It is written after the table, so a crash leaves it behind."""

    version: str
    table: str
    checkpoint: Checkpoint = Checkpoint()
    rows: int = 0
    loose_adds: int = 0
    tidied_rows: int = 0
    trained_rows: int = 0


def _lancedb() -> Any:
    os.environ.setdefault("LANCEDB_LOG", "off")
    import lancedb

    return lancedb


class LanceIndex:
    def __init__(self, folder: CacheFolder) -> None:
        self._folder = folder
        self._note = _Note("", "")
        self._table: Any = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        try:
            _lancedb()
        except ImportError:
            raise ModelUnavailable(NO_LANCEDB) from None
        try:
            with self._folder.held():
                yield
        except StorageError as error:
            if error.code == "busy":
                raise ModelUnavailable("another process is still embedding") from None
            raise

    @contextmanager
    def _lance(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._table = None
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            if any(words in str(error) for words in ("No space left", "File too large")):
                raise storage_error(OSError(28, ""), self._folder.path) from None
            self._folder.clear()
            raise CacheLost(f"the vectors ({error})") from None

    def checkpoint(self, version: str) -> Checkpoint | None:
        note = self._read_note()
        if note is None or note.version != version:
            return None
        if note != self._note or self._table is None:
            self._note, self._table = note, None
            if note.rows:
                with self._lance():
                    self._table = self._connect().open_table(note.table)
                    if self._table.count_rows() != note.rows:
                        self._table.delete(f"event > {note.checkpoint.position:d}")
                    if self._table.count_rows() != note.rows:
                        return None
        return note.checkpoint

    def restart(self, version: str) -> None:
        self._table = None
        self._folder.clear()
        self._write_note(_Note(version, os.urandom(4).hex()))

    def extend(self, rows: Iterable[Embedded], checkpoint: Checkpoint) -> None:
        listed, note = list(rows), self._note
        if listed:
            import numpy as np
            import pyarrow as pa

            ids, events, projects, vectors = zip(*listed, strict=True)
            matrix = np.asarray(vectors, np.float32)
            packed = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
            with self._lance():
                self._add(
                    pa.table({"id": ids, "event": events, "project": projects, "vector": packed})
                )
            note = replace(note, rows=note.rows + len(listed), loose_adds=note.loose_adds + 1)
        self._write_note(replace(note, checkpoint=checkpoint))

    def nearest(self, vector: Vector, scope: Scope, limit: int) -> dict[int, float]:
        if self._table is None:
            return {}
        conditions = [] if scope.project is None else [f"project IN (0, {scope.project:d})"]
        if scope.upto < self._note.checkpoint.position:
            conditions.append(f"event <= {scope.upto:d}")
        with self._lance():
            self._tidy()
            query = self._table.search(vector, "vector", "vector")
            query = query.distance_type("cosine").limit(limit)
            if conditions:
                query = query.where(" AND ".join(conditions))
            # It goes on to further partitions only while it has fewer rows than the limit.
            query = query.minimum_nprobes(_PROBES).maximum_nprobes(0)
            found = query.select(["id", "_distance"]).to_arrow()
        distances = found["_distance"].to_pylist()
        return {id: 1 - far for id, far in zip(found["id"].to_pylist(), distances, strict=True)}

    def purge(self, erased: Container[int]) -> None:
        """Deleted rows outlive LanceDB's own cleanup, so the rest are copied to a new table."""
        if not self._folder.path.exists():
            return
        with self._folder.held(), suppress(CacheLost):
            note = self._read_note()
            if note is None or not note.rows or self.checkpoint(note.version) is None:
                self._folder.clear()
                return
            old, self._table = self._table, None
            self._note = _Note(note.version, os.urandom(4).hex(), note.checkpoint)
            with self._lance():
                for batch in old.search().limit(None).to_batches(8192):
                    kept = [id >> PART_BITS not in erased for id in batch["id"].to_pylist()]
                    if any(kept):
                        self._add(batch.filter(kept))
                rows = 0 if self._table is None else self._table.count_rows()
                self._write_note(replace(self._note, rows=rows))
                for path in self._folder.path.glob("*.lance"):
                    if path.stem != self._note.table:
                        shutil.rmtree(path)

    def discard(self) -> None:
        self._table = None
        self._folder.discard()

    def _add(self, data: Any) -> None:
        if self._table is None:
            left_by_a_crash = (self._folder.path / f"{self._note.table}.lance").exists()
            mode = "overwrite" if left_by_a_crash else "create"
            self._table = self._connect().create_table(self._note.table, data, mode=mode)
        else:
            self._table.add(data)

    def _tidy(self) -> None:
        note = self._note
        indexable = note.rows >= _WORTH_AN_INDEX
        if note.loose_adds < _LOOSE_ADDS and not (
            indexable and (note.rows - note.tidied_rows >= _LOOSE_ROWS or not note.trained_rows)
        ):
            return
        # No one else is reading an old version: they would need the lock.
        self._table.optimize(cleanup_older_than=timedelta(milliseconds=1), delete_unverified=True)
        if indexable and note.rows >= 2 * note.trained_rows:
            from lancedb.index import IvfSq

            config = IvfSq(distance_type="cosine", num_partitions=round(note.rows**0.5 / 2))
            self._table.create_index("vector", config=config, replace=True)
            note = replace(note, trained_rows=note.rows)
        self._write_note(replace(note, loose_adds=0, tidied_rows=note.rows))

    def _connect(self) -> Any:
        return _lancedb().connect(self._folder.path)

    def _read_note(self) -> _Note | None:
        with suppress(OSError, ValueError):
            return msgspec.json.decode((self._folder.path / "note.json").read_bytes(), type=_Note)
        return None

    def _write_note(self, note: _Note) -> None:
        try:
            disk.make_folder(self._folder.path)
            with disk.replacing(self._folder.path / "note.json") as draft:
                draft.write_bytes(msgspec.json.encode(note))
        except OSError as error:
            raise storage_error(error, self._folder.path) from None
        self._note = note
