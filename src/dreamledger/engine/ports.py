"""What the engine needs from the world. `adapters.bootstrap` supplies it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime, tzinfo
from typing import Any, Protocol, TypeVar

from msgspec import Struct

from dreamledger.domain.ledger.chain import Anchor, Row
from dreamledger.projections.ledger import Progress
from dreamledger.replay.history import Checkpoint, History
from dreamledger.replay.timeline import Snapshots

T = TypeVar("T")
R_contra = TypeVar("R_contra", contravariant=True)


class CacheLost(Exception):
    """A projection was damaged or could not be written, and has been set aside. Start again."""


class Store(History, Protocol):
    place: str
    """Where the ledger is, for messages."""
    out_of_reach: str
    """What an erasure cannot reach in this kind of store."""

    def lock(self) -> AbstractContextManager[None]:
        """Excludes every other writer."""

    def exclusive(self, name: str, wait: bool) -> AbstractContextManager[None]:
        """A lock of that name, which dies with its holder. Raises `busy` if it cannot be had."""

    def transaction(self) -> AbstractContextManager[None]:
        """All that is appended or erased inside is stored durably at the end, or none of it."""

    def append(self, row: Row) -> None: ...

    def drop_texts(self, positions: Iterable[int]) -> None: ...

    def still(self) -> AbstractContextManager[None]:
        """Reads inside see the ledger at one instant, whatever others write meanwhile."""

    def scrub_due(self) -> bool:
        """Whether dropped text may still lie in some file."""

    def scrub(self, others: Callable[[], None]) -> None:
        """Removes dropped text from the store's files, having called `others` to do theirs."""

    def close(self) -> None: ...


class KeptAnchors(Protocol):
    """This place's anchors, outside the ledger. `origin` is the id in the ledger's first event."""

    def read(self, origin: str | None) -> list[Anchor]:
        """With no origin, those of the ledger that was last written to here."""

    def write(self, origin: str, anchors: Sequence[Anchor]) -> None:
        """Never fails, since a command has been stored by then."""

    def obstacle(self) -> str | None:
        """Why none can be written, if that is so."""


class SnapshotStore(Snapshots, Protocol):
    def replaced(self) -> bool:
        """Whether the snapshots read so far have been discarded by someone else."""

    def save(
        self, snapshot: Checkpoint, base: Checkpoint, changes: Mapping[str, Mapping[Any, Any]]
    ) -> bool:
        """Adds a snapshot, as the changes since `base`. False if it cannot be had now."""

    def commit(self) -> bool:
        """Shows the saved snapshots to others. False if they were lost instead."""

    def rollback(self) -> None: ...

    def discard(self) -> None: ...

    def close(self) -> None: ...


class ProjectionStore(Protocol[R_contra]):
    """A rebuildable store of rows. All but `discard` is called inside `opened`."""

    def opened(self) -> AbstractContextManager[None]: ...

    def checkpoint(self, version: str) -> Checkpoint | None:
        """How far it has got; None if it is absent or of another version."""

    def restart(self, version: str) -> None: ...

    def extend(self, rows: Iterable[R_contra], checkpoint: Checkpoint) -> None:
        """Adds rows and moves the checkpoint, both or neither."""

    def discard(self) -> None: ...


class Scratch(Protocol):
    def spool(self, batches: Iterable[bytes]) -> AbstractContextManager[Iterable[bytes]]:
        """Drains the batches, and gives them back as often as they are iterated."""


class Adapters(Protocol):
    def __call__(self, port: type[T], /) -> T:
        """Imported and made when first asked for, which keeps it off the write path."""


class Ports(Struct, frozen=True, kw_only=True):
    """What the engine needs. A feature declares its own ports, and asks `adapter` for them."""

    store: Store
    anchors: KeptAnchors
    snapshots: SnapshotStore
    adapter: Adapters
    clock: Callable[[], datetime]
    entropy: Callable[[int], bytes]
    zone: tzinfo | None
    """For times that have no offset. None is the machine's own zone."""
    progress: Progress
    elsewhere: Callable[[str], Ports]
    """The same wiring for the ledger in another folder."""
    again: Callable[[], Ports]
    """The same wiring for this ledger, with connections of its own."""
    close: Callable[[], None]
