"""What memory needs from the world."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple, Protocol

from msgspec import Struct

from dreamledger.domain.memory.events import Layer, Source
from dreamledger.engine.ports import Check, Projection

if TYPE_CHECKING:
    from dreamledger.projections.memory.dates import Period
    from dreamledger.projections.memory.passages import Document, Passage  # noqa: F401
    from dreamledger.projections.memory.relevance import Statistics

Vector = Sequence[float]


class ModelUnavailable(Exception):
    """An embedding or reranking model cannot be had, or has failed."""


class Scope(NamedTuple):
    """An index may give more than is in scope, but not less. `project` 0 is global only."""

    upto: int
    project: int | None = None
    layer: Layer | None = None


class KeywordIndex(Projection["Document"], Protocol):
    def statistics(self, terms: Sequence[str]) -> Statistics: ...

    def matches(self, statistics: Statistics, scope: Scope, limit: int) -> list[int]:
        """The passages that best match the terms of `statistics`."""

    def during(self, period: Period, terms: Sequence[str], scope: Scope, limit: int) -> list[int]:
        """Passages of a period: those that match first, then the latest."""

    def mentions(self, phrase: Sequence[str], scope: Scope) -> dict[int, bool]:
        """The memories that hold a phrase, each with whether it names their speaker."""

    def passages(self, ids: Sequence[int], around: Sequence[int], upto: int) -> dict[int, Passage]:
        """By slot: these passages, and the two on each side of those in `around`."""


class Embedded(NamedTuple):
    id: int
    event: int
    project: int
    vector: Vector


class VectorIndex(Projection[Embedded], Protocol):
    def nearest(self, vector: Vector, scope: Scope, limit: int) -> dict[int, float]:
        """Cosine similarities by passage, best first."""

    def purge(self, erased: Container[int]) -> None:
        """Leaves no byte of these memories' vectors. Called outside `opened`."""


class Embedder(Protocol):
    name: str
    """Differs whenever the vectors would."""

    def passages(self, texts: Sequence[str]) -> Sequence[Vector]:
        """Vectors of length 1."""

    def query(self, text: str) -> Vector: ...


class SearchModels(Protocol):
    def embedder(self) -> Embedder | None: ...

    def reranker(self) -> Callable[[str, Sequence[str]], Sequence[float]] | None: ...

    def give_up(self, error: ModelUnavailable) -> None:
        """Says so, unless it has been said, and does without the embedder for a while."""

    def worked(self) -> None:
        """A search by meaning has succeeded, indexing and all, so any failure is past."""

    def check(self) -> Check: ...


class Said(Struct, frozen=True, kw_only=True):
    """One memory's worth of a file. `key` is the same whenever the file is read again."""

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


class MemoryPorts(Struct, frozen=True, kw_only=True):
    keywords: KeywordIndex
    vectors: VectorIndex
    models: SearchModels
    read: Callable[[str], Iterator[Said | Skipped | Read]]
