"""What trees need from the world."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from dreamledger.projections.trees.library import Library


class Vectors(Protocol):
    """A cache, keyed by a hash of the model and the text. Failing to use it is not an error."""

    def find(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]: ...

    def keep(self, rows: Iterable[tuple[bytes, int, bytes]]) -> None:
        """Each row is a key, the position of the text, and its vector."""

    def purge(self, erased: Container[int] | None) -> None:
        """Leaves no byte of the vectors of these texts, or of any."""


class Section(NamedTuple):
    """A folder, a file or a heading. `parent` is an index into the same list, or -1."""

    parent: int
    name: str
    heading: int | None
    notes: Sequence[str]


class Folder(NamedTuple):
    """The first section is the folder itself. `skipped` says which files were left, and why."""

    sections: list[Section]
    skipped: list[str]
    masked: int


class Vault(Protocol):
    def read(self, folder: str) -> Folder: ...

    def write(self, folder: str, sections: Sequence[Section]) -> int:
        """Into a new or empty folder only. Returns the number of files."""


class TreePorts:
    def __init__(self, vectors: Vectors, vault: Vault) -> None:
        self.vectors, self.vault = vectors, vault
        self.library: Library | None = None
        """What this process has read so far."""

    def discard(self, erased: Container[int] | None = None) -> None:
        """Given what has been erased, the other vectors are kept, since embedding is slow."""
        self.library = None
        self.vectors.purge(erased)
