"""What trees need from the world."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from dreamledger.features.progress.ports import Stash

Steps = tuple[str, ...]
"""A path inside a folder."""


class Part(NamedTuple):
    """A heading, or at level 0 a note. Its words are masked."""

    level: int
    words: str


class Page(NamedTuple):
    """A Markdown file. `key` is its path as it may be stored, and `starts` each part's line."""

    path: Steps
    key: Steps
    parts: Sequence[Part]
    layout: str | None
    content: bytes
    encoding: str
    starts: Sequence[int]
    masked: int


class Folder(NamedTuple):
    """`others` are the paths of all else in it. `unread` are the keys of what was `skipped`."""

    place: str
    name: str
    is_one_file: bool
    pages: list[Page]
    others: list[Steps]
    unread: list[Steps]
    skipped: list[str]


class Section(NamedTuple):
    """A node, with its notes by position. A note whose text is empty has been erased."""

    node: int
    parent: int | None
    name: str
    heading: int | None
    notes: Mapping[int, str]


class Original(NamedTuple):
    """How a node stands in the folder. `items` are the nodes and notes that the page's parts are.

    With no `page` it is a folder, or a file that `is_unread`.
    """

    path: Steps
    page: Page | None
    items: Sequence[int]
    is_unread: bool = False


class Tree(NamedTuple):
    """Each section comes before its children. `renamed` holds nodes, and `merged` their heirs."""

    sections: Sequence[Section]
    originals: Mapping[int, Original]
    renamed: frozenset[int]
    merged: Mapping[int, int]
    others: Sequence[Steps]


class Arranged(NamedTuple):
    """Where a node is to stand, with its file's items and their levels, if it has a file."""

    path: Steps
    key: Steps
    items: Sequence[tuple[int, int]] | None
    content: bytes | None


class Vault(Protocol):
    def read(self, folder: str, before: Folder | None = None) -> Folder:
        """What has not changed since `before` is not parsed again."""

    def rebuilt(self, key: Steps, parts: Sequence[Part], layout: str | None) -> Page | None:
        """The file that these were read from, but for what was masked."""

    def export(self, folder: str, tree: Tree, top: int) -> int:
        """Into a new or empty folder only. Returns the number of files."""

    def arrange(self, tree: Tree) -> dict[int, Arranged]:
        """The folder as the tree would have it."""

    def journal(self, folder: str, tree: str) -> Journal: ...


class Journal(Protocol):
    """The writes to a folder, with what they replaced. The one under way is `open`."""

    def write(self, changes: Mapping[Steps, tuple[bytes | None, bytes | None]]) -> None:
        """Opens an entry, and takes each file from its first content to its second, or none."""

    def close(self) -> None: ...

    def latest(self) -> Mapping[Steps, tuple[bool, bool]]:
        """Whether each file was there before the last write, and after it.

        Refuses if there was none, or if one of them has changed since.
        """

    def reopen(self) -> None: ...

    def roll_back(self) -> bool:
        """Restores the files of the open entry. False if there is none."""

    def discard(self) -> None:
        """Forgets an entry that has been rolled back."""


class TitleStash(Stash, Protocol):
    """The titles of notes."""
