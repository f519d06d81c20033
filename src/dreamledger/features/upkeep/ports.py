"""What upkeep needs from the world."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Protocol

from dreamledger.domain.ledger.chain import Anchor, Row
from dreamledger.projections.ledger import Check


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

    def kept_before_a_loss(self) -> str | None:
        """A folder that holds the files as they were when a damaged log was first met."""

    def sizes(self) -> dict[str, int]:
        """The bytes that each projection takes, by a name for people."""

    def checks(self) -> Iterator[Check]:
        """The health of the folder and of the database file."""
