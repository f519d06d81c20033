"""What the table needs from the world."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from dreamledger.domain.table.play import Srd

if TYPE_CHECKING:
    from dreamledger.domain.table.characters.masters import Master
    from dreamledger.replay.audit.transcript import Passage


class Keys(Protocol):
    """Dice keys, kept beside the ledger and never in it."""

    def keep(self, commitment: str, key: bytes) -> None:
        """Durably, before anything commits to it."""

    def find(self, commitment: str) -> bytes | None: ...


class Libraries(Protocol):
    """Rules libraries, each the text of some Markdown files, kept under its hash."""

    def read(self, path: str) -> dict[str, str]: ...

    def keep(self, files: Mapping[str, str]) -> str:
        """Gives the hash."""

    def find(self, hash: str) -> dict[str, str] | None: ...

    def rank(
        self, entries: Sequence[tuple[str, str]], terms: Sequence[str], limit: int
    ) -> list[int]:
        """The indexes of the titles and texts that match best."""

    def copy_to(self, folder: str) -> None:
        """Gives them all to the ledger in another folder."""


class Worlds(Protocol):
    def write(self, name: str, pages: Mapping[str, str]) -> str:
        """Brings a campaign's folder up to date, and gives its path."""

    def holds(self, name: str, page: str) -> bool: ...

    def discard(self) -> None:
        """Removes every page, as an erasure must. Files that people added stay."""


class Documents(Protocol):
    def master(self, file: str) -> Master: ...

    def transcript(self, file: str) -> list[Passage]: ...

    def guide(self, name: str) -> str: ...

    def srd(self) -> Srd: ...


class Statistics(Protocol):
    def __call__(self, queries: Sequence[str], rolls: str, /) -> list[list[Any]]:
        """The rows of each query, whose one parameter is `rolls`."""
