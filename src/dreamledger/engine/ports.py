"""What the application needs from the world. `adapters.bootstrap` supplies it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from msgspec import Struct

from dreamledger.domain.ledger.chain import Anchor, Row
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.projects import Place
from dreamledger.replay.history import Checkpoint, History, Reached
from dreamledger.replay.timeline import Snapshots

if TYPE_CHECKING:
    from dreamledger.features.dream.ports import DreamPorts
    from dreamledger.features.memory.ports import HookSpool, MemoryPorts
    from dreamledger.features.table.ports import TablePorts
    from dreamledger.features.trees.ports import TreePorts
    from dreamledger.projections.models import Models

R_contra = TypeVar("R_contra", contravariant=True)

Progress = Callable[[str, int], AbstractContextManager[Reached]]
"""Given a label and a total, watches long work."""


class CacheLost(Exception):
    """A projection was damaged or could not be written, and has been set aside. Start again."""


class Check(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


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


class Stash(Protocol):
    """A few bytes that save work. They may be gone at any time."""

    def load(self) -> bytes | None: ...

    def save(self, content: bytes) -> None: ...

    def discard(self) -> None: ...


class Projection(Protocol[R_contra]):
    """A rebuildable store of rows. All but `discard` is called inside `opened`."""

    def opened(self) -> AbstractContextManager[None]: ...

    def checkpoint(self, version: str) -> Checkpoint | None:
        """How far it has got; None if it is absent or of another version."""

    def restart(self, version: str) -> None: ...

    def extend(self, rows: Iterable[R_contra], checkpoint: Checkpoint) -> None:
        """Adds rows and moves the checkpoint, both or neither."""

    def discard(self) -> None: ...


class Rows(Struct, frozen=True):
    """`truncated` is true if the query had more rows than the limit."""

    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


class SqlEngine(Projection[tuple[str, Mapping[str, Any]]], Protocol):
    def query(self, sql: str, upto: int, limit: int) -> Rows: ...


class Files(Protocol):
    def read_anchors(self, file: str) -> list[Anchor]: ...

    def write_export(self, file: str, rows: Iterable[Row], anchor: Callable[[], Anchor]) -> None:
        """`anchor` is called once the rows are written."""

    def read_export(self, file: str) -> Iterator[Row | Anchor]: ...

    def back_up(self, folder: str) -> None: ...

    def copy_companions(self, folder: str) -> None:
        """Copies what a ledger needs besides its events: settings, dice keys and rules."""

    def remains(self, scratch: str) -> AbstractContextManager[Callable[[], Iterable[Row]]]:
        """Every row that can be found, in order and unchecked. The ledger is left as it is."""

    def replace_with(self, folder: str, aside: str | None) -> str | None:
        """Puts that folder's ledger in this one's place, and says where this one is kept."""

    def spool(self, batches: Iterable[bytes]) -> AbstractContextManager[Iterable[bytes]]:
        """Drains the batches, and gives them back as often as they are iterated."""

    def kept_before_a_loss(self) -> str | None:
        """A folder that holds the files as they were when a damaged log was first met."""

    def checks(self) -> Iterator[Check]:
        """The health of the folder and of the database file."""


class Ports(Struct, frozen=True, kw_only=True):
    """The callables import their adapter when called, which keeps it off the write path."""

    store: Store
    anchors: KeptAnchors
    snapshots: SnapshotStore
    memory: Callable[[], MemoryPorts]
    sql: Callable[[], SqlEngine]
    titles: Callable[[], Stash]
    files: Callable[[], Files]
    table: Callable[[], TablePorts]
    trees: Callable[[], TreePorts]
    dream: Callable[[], DreamPorts]
    models: Callable[[], Models]
    spool: Callable[[], HookSpool]
    close_caches: Callable[[], None]
    elsewhere: Callable[[str], Ports]
    """The same wiring for the ledger in another folder."""
    again: Callable[[], Ports]
    """The same wiring for this ledger, with connections of its own."""
    clock: Callable[[], datetime]
    entropy: Callable[[int], bytes]
    zone: tzinfo | None
    """For times that have no offset. None is the machine's own zone."""
    progress: Progress
    policy: Policy
    locate: Callable[[str, bool], Place]
    """What a word for a project refers to. If told to, it marks a repository to know it again."""

    def close(self) -> None:
        self.snapshots.close()
        self.close_caches()
        self.store.close()
