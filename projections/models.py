"""Language and embedding models, as ports. Everything also works without them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from types import MappingProxyType
from typing import NamedTuple, Protocol, TypeVar

from msgspec import Struct

from dreamledger.projections.ledger import Check

T = TypeVar("T", bound=Struct)

NOTHING_CHOSEN: Mapping[str, str] = MappingProxyType({})


class ModelFailed(Exception):
    """A model gave no usable answer. The message holds no key, question or reply."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class Model(Protocol):
    @property
    def name(self) -> str:
        """What the server calls the model."""

    @property
    def is_local(self) -> bool:
        """Whether the server is on a loopback address."""

    @property
    def is_a_program(self) -> bool:
        """A command or a harness, which may charge for a question that fails."""

    @property
    def tokens(self) -> int:
        """All that it has used so far: as it reports them, or else estimated."""

    def ask(self, instructions: str, question: str, shape: type[T]) -> T:
        """The model's answer, checked against `shape`. Raises `ModelFailed`."""


class Models(Protocol):
    def for_stage(self, stage: str, chosen: Mapping[str, str] = NOTHING_CHOSEN) -> Model | None:
        """The model for `stage`, else for "placement", else for "default", else None.

        `chosen` maps stages to the names of configured models, and comes first at each step.
        """

    def reader(self, harness: str | None) -> Model | None:
        """The model for "extract". A harness reads only what was typed to it."""


def tokens_in(*texts: str) -> int:
    """An estimate."""
    return sum(len(it.encode(errors="replace")) for it in texts) // 4


Vector = Sequence[float]


class ModelUnavailable(Exception):
    """An embedding or reranking model cannot be had, or has failed."""


class Encoded(NamedTuple):
    """`words` has a row of bits for each telling word: the signs of its vector in context."""

    vector: Vector
    words: bytes = b""


class Asked(NamedTuple):
    """A query's vector, and those of its telling words if the model gives them."""

    vector: Vector
    words: Mapping[str, Vector] = MappingProxyType({})


class Embedder(Protocol):
    name: str
    """Differs whenever the vectors would."""

    def passages(self, texts: Sequence[str]) -> Sequence[Vector]:
        """Vectors of length 1."""

    def query(self, text: str) -> Vector: ...

    def encode(self, texts: Sequence[str]) -> Sequence[Encoded]:
        """As `passages`, for recall."""
        return [Encoded(vector) for vector in self.passages(texts)]

    def ask(self, text: str) -> Asked:
        """As `query`, for recall."""
        return Asked(self.query(text))


class SearchModels(Protocol):
    def embedder(self) -> Embedder | None: ...

    def reranker(self) -> Callable[[str, Sequence[str]], Sequence[float]] | None: ...

    def give_up(self, error: ModelUnavailable) -> None:
        """Says so, unless it has been said, and does without the embedder for a while."""

    def worked(self) -> None:
        """A search by meaning has succeeded, indexing and all, so any failure is past."""

    def check(self) -> Check: ...


class TreeVectors(Protocol):
    """The store of vectors as a cache, by `key_of` each text. Failing to use it is not an error."""

    def find(self, keys: Sequence[bytes]) -> Mapping[bytes, bytes]: ...

    def keep(self, rows: Iterable[tuple[bytes, int, bytes]]) -> None:
        """Each row is a key, the position of the text, and its vector."""

    def drop(self, positions: Sequence[int]) -> None:
        """Leaves no byte of the vectors of these texts."""


def key_of(embedder: Embedder, text: str) -> bytes:
    return sha256(f"{embedder.name}\n{text}".encode()).digest()[:16]
