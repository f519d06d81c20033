"""What dreams need from the world."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from dreamledger.domain.dream.codes import Code
from dreamledger.domain.dream.settings import Mirror
from dreamledger.domain.memory.state import Status
from dreamledger.engine.ports import ProjectionStore
from dreamledger.projections.memory.views import MemoryView


class Cells(ProjectionStore[tuple[int, Code]], Protocol):
    def members(self, cells: Collection[int]) -> dict[int, tuple[int, ...]]:
        """The latest first."""


class Synced(NamedTuple):
    """`edited` holds the files, with their memories' ids, that a user's edit kept as they were."""

    written: int
    edited: Sequence[tuple[str, str]] = ()


class Mirrors(Protocol):
    def sync(
        self,
        mirror: Mirror,
        memories: Sequence[MemoryView],
        status_of: Callable[[str], Status | None],
    ) -> Synced:
        """An id with no status is another ledger's, and is left alone. Raises `StorageError`."""
