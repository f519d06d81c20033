"""What memory needs from the world."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeVar

from msgspec import Struct

from dreamledger.domain.memory.events import Layer, Source
from dreamledger.domain.sessions.events import Harness
from dreamledger.projections.ledger import Check
from dreamledger.projections.models import Vector

if TYPE_CHECKING:
    from dreamledger.domain.memory.projects import Place
    from dreamledger.projections.memory.backlog import Backlog
    from dreamledger.projections.memory.dates import Period
    from dreamledger.projections.memory.passages import Document, Passage  # noqa: F401
    from dreamledger.projections.memory.relevance import Statistics

R_contra = TypeVar("R_contra", contravariant=True)


class Scope(NamedTuple):
    """An index may give more than is in scope, but not less. `project` 0 is global only."""

    upto: int
    project: int | None = None
    layer: Layer | None = None


class Background(Protocol):
    """The process that indexes what a search has left, and keeps the models warm."""

    is_off: bool
    """There is none, so a search must wait for the indexes."""
    is_here: bool
    """This is that process."""

    def start(self) -> None: ...

    def is_awaited(self) -> bool:
        """False once whoever asked this process has given up, and will not hear its answer."""

    def check(self) -> Check: ...


class Index(Protocol[R_contra]):
    """A projection that may have gaps. All but the first three are called inside `opened`."""

    def exists(self) -> bool: ...

    def discard(self) -> None: ...

    def opened(self) -> AbstractContextManager[None]: ...

    def backlog(self) -> Backlog | None: ...

    def restart(self, backlog: Backlog) -> None: ...

    def extend(self, rows: Iterable[R_contra], backlog: Backlog) -> None:
        """Adds rows, in any order, and keeps what is left to do: both or neither."""

    def purge(self, memories: Sequence[int], erasure: int) -> Backlog:
        """Leaves no byte that came from these memories."""


class KeywordIndex(Index["Document"], Protocol):
    def languages(self) -> list[str]:
        """Those whose marked stems it holds."""

    def statistics(self, terms: Sequence[str]) -> Statistics: ...

    def matches(self, statistics: Statistics, scope: Scope, limit: int) -> list[int]:
        """The passages that best match the terms of `statistics`."""

    def during(self, period: Period, terms: Sequence[str], scope: Scope, limit: int) -> list[int]:
        """Passages of a period: those that match first, then the latest."""

    def mentions(self, phrase: Sequence[str], scope: Scope) -> dict[int, bool]:
        """The memories that hold a phrase, each with whether it names their speaker.

        A tool's words are kept in no order, so its memories may only hold each of them.
        """

    def passages(
        self, ids: Sequence[int], around: Sequence[int], terms: Collection[str], upto: int
    ) -> dict[int, Passage]:
        """By slot: these passages, and the two on each side of those in `around`."""


class Embedded(NamedTuple):
    id: int
    event: int
    project: int
    key: bytes
    vector: Vector
    words: bytes


class VectorIndex(Index[Embedded], Protocol):
    def nearest(self, vector: Vector, scope: Scope, limit: int) -> dict[int, float]:
        """Cosine similarities by passage, best first."""

    def words(self, ids: Collection[int]) -> dict[int, bytes]:
        """Of those of the passages that have them."""

    def tidy(self) -> None:
        """Makes a large index quick to search, which is slow. Called outside `opened`."""

    def untidy(self) -> None:
        """Removes all that `tidy` made. Called outside `opened`."""


class Details(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What makes something that was said a step of a session. Calls are named by their keys."""

    kind: Literal["prompt", "reply", "notice", "tool", "result", "model", "compaction", "fork"]
    remembered: bool = True
    program: bool = False
    harness: Harness | None = None
    headless: bool = False
    call: str | None = None
    parent: str | None = None
    agent: str | None = None
    started: str | None = None
    ok: bool | None = True
    milliseconds: int | None = None
    tokens: tuple[int, int, int, int] = (0, 0, 0, 0)
    since: datetime | None = None
    """When the conversation that a compaction sums up began."""
    inherited: bool = False
    """It was said before the hooks followed this session, so it is only looked up."""


class Said(Struct, frozen=True, kw_only=True):
    """One memory's or one step's worth of a file. `key` is the same when that is read again."""

    key: str
    text: str
    source: Source
    session: str
    layer: Layer = "episodic"
    speaker: str | None = None
    time: datetime | None = None
    folder: str | None = None
    origin: str | None = None
    echo: bool = False
    alias: str | None = None
    """Names it by its words, which is all that a hook and a transcript have in common."""
    first_key: str | None = None
    first_alias: str | None = None
    """What 0.1.0 would have stored it under, where its masking gave other words."""
    masked: int = 0
    """The places in `text` that are masked already."""
    parent_key: str | None = None
    """What it is stored under if a fork has copied it."""
    step: Details | None = None
    transcript: str | None = None


class HookSpool(Protocol):
    """Where hooks leave the turns that the ledger cannot take just now."""

    def waiting(self) -> Iterator[list[Said]]:
        """Oldest first. Each is removed when the next is asked for."""

    def refuse(self, sessions: Collection[str]) -> None:
        """These are incognito, which must hold even when the ledger cannot be asked."""

    def scrub(self) -> None:
        """Removes all but the waiting turns."""

    def check(self) -> Check: ...


class Skipped(NamedTuple):
    reason: str
    place: str


class Read(NamedTuple):
    """A file has been read to its end. A document, unlike a transcript, names its `session`."""

    session: str | None = None


class Sources(Protocol):
    def __call__(self, path: str, /) -> Iterator[Said | Skipped | Read]:
        """What a file or a folder holds to be remembered."""


class Origins(Protocol):
    """The files that memories came from, as they are now."""

    def is_gone(self, origin: str, within: str | None) -> bool:
        """Whether a file, if it was inside that folder, is no longer there."""

    def is_copied(self, said: Said, session: str) -> bool | None:
        """Whether that session's transcript holds it too. None if there is none beside its own."""

    def seen_from(self, origin: str, folder: str | None, harness: Harness | None) -> str | None:
        """The subfolder for which a file holds, or an empty name if it holds where one stands.

        None if it holds elsewhere, or if the harness loads it by itself.
        """


class Locator(Protocol):
    def __call__(self, name: str, mark: bool, /) -> Place:
        """What a word for a project refers to. With `mark`, a repository is marked to be known."""
