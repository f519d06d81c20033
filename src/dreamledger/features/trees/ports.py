"""What trees need from the world."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol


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
