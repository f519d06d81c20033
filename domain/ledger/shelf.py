"""State is a set of shelves: small immutable values, each under a key.

A replay keeps whole shelves in memory. Everything else lays an `Overlay` on a snapshot and loads
only the values it touches, so the rules are the same at ten events and at a million.
"""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import ge, itemgetter, le
from typing import Annotated, NamedTuple, Protocol, TypeVar

K = TypeVar("K", bound=int | str)
V = TypeVar("V")
V_co = TypeVar("V_co", covariant=True)


class Holds(NamedTuple):
    """What a shelf holds. A state's annotation may give one, and otherwise its type says."""

    kind: str | None
    """The word that people know a value by. None for an index, which is only bookkeeping."""
    type: type = object
    initial: object = None
    """The value under `ONLY` before any event."""
    key: object = str


class Source(Protocol[K, V_co]):
    def find(self, key: K, /) -> V_co | None: ...

    def find_all(self, keys: Sequence[K]) -> Mapping[K, V_co]:
        """Those of the keys that are there, in the order given, with their values."""

    def scan(self, start: K | None = None, *, reverse: bool = False) -> Iterator[tuple[K, V_co]]:
        """Keys and values in key order, from `start` inclusive."""


class Shelf(dict[K, V]):
    """Rules read with `find` and `scan` and write with `shelf[key] = value`. Nothing is removed."""

    def find(self, key: K, /) -> V | None:
        return self.get(key)

    def find_all(self, keys: Sequence[K]) -> Mapping[K, V]:
        return {key: self[key] for key in keys if key in self}

    def scan(self, start: K | None = None, *, reverse: bool = False) -> Iterator[tuple[K, V]]:
        keys = sorted(self, reverse=reverse)
        if start is not None:
            keys = [key for key in keys if (le if reverse else ge)(key, start)]
        return zip(keys, map(self.__getitem__, keys), strict=True)


Index = Annotated[Shelf[K, V], Holds(None)]
"""A shelf that only helps to find things. It is in no digest, diff or SQL table."""


class Overlay(Shelf[K, V]):
    """Changes laid over a source. As a dict it holds those changes and nothing else."""

    def __init__(self, beneath: Source[K, V]) -> None:
        self.beneath: Source[K, V] = beneath

    def find(self, key: K, /) -> V | None:
        value = self.get(key)
        return self.beneath.find(key) if value is None else value

    def find_all(self, keys: Sequence[K]) -> Mapping[K, V]:
        beneath = self.beneath.find_all([key for key in keys if key not in self])
        found = ((key, self.get(key, beneath.get(key))) for key in keys)
        return {key: value for key, value in found if value is not None}

    def scan(self, start: K | None = None, *, reverse: bool = False) -> Iterator[tuple[K, V]]:
        beneath = self.beneath.scan(start, reverse=reverse)
        if not self:
            return beneath
        layers = super().scan(start, reverse=reverse), beneath
        merged = heapq.merge(*layers, key=itemgetter(0), reverse=reverse)
        return (next(versions) for _, versions in groupby(merged, itemgetter(0)))
