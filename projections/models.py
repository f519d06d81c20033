"""What a dream needs from a language model. Every stage also works without one."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import Protocol, TypeVar

from msgspec import Struct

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

    def ask(self, instructions: str, question: str, shape: type[T]) -> T:
        """The model's answer, checked against `shape`. Raises `ModelFailed`."""


class Models(Protocol):
    def for_stage(self, stage: str, chosen: Mapping[str, str] = NOTHING_CHOSEN) -> Model | None:
        """The model for `stage`, else for "placement", else for "default", else None.

        `chosen` maps stages to the names of configured models, and comes first at each step.
        """
