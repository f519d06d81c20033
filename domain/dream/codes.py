"""Sparse codes: a text is expanded into many cells, and only the few strongest are kept.

A cell stands for a term or for a pair of terms, and its strength is its hash. Texts that share
terms thus keep the same cells, with no training and no need to know the other texts.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from heapq import nlargest
from itertools import combinations
from zlib import adler32, crc32

Code = tuple[int, ...]

VERSION = 5
KEPT = 8
"""Of the single terms, and again of the pairs."""
CROWD = 16
"""The latest memories that a cell remembers. This bound is what keeps a dream linear."""

_MASK = (1 << 63) - 1
_MIX = 0x9E3779B97F4A7C15


def _cell(scope: str, feature: str) -> int:
    data = f"{feature}\0{scope}".encode(errors="replace")
    return (crc32(data) << 31 ^ adler32(data)) * _MIX & _MASK


def code(terms: Collection[str], fingerprint: str, scope: str) -> Code:
    """Texts of different scopes share no cell. The first two cells stand for the whole text."""
    singles = sorted((_cell(scope, term) for term in terms), reverse=True)
    pairs = ((a ^ b >> 7) * _MIX & _MASK for a, b in combinations(singles[: 2 * KEPT], 2))
    whole = _cell(scope, fingerprint), sum(singles) * _MIX + 1 & _MASK
    return (*whole, *singles[:KEPT], *nlargest(KEPT, pairs))


def code_of_wording(fingerprint: str, scope: str) -> Code:
    """For a text that is only ever matched with its own copies."""
    return (_cell(scope, fingerprint),)


def nominate(code: Code, cells: Mapping[int, Sequence[int]], most: int) -> list[int]:
    """The memories that share most with a code, rare cells counting more."""
    votes: dict[int, float] = {}
    for number, cell in enumerate(code):
        if members := cells.get(cell):
            weight = 10 if number < 2 else 1 / len(members)
            for member in members:
                votes[member] = votes.get(member, 0) + weight
    return sorted(votes, key=votes.__getitem__, reverse=True)[:most]


def remember(cells: dict[int, tuple[int, ...]], memory: int, code: Iterable[int]) -> None:
    for cell in code:
        cells[cell] = (memory, *cells.get(cell, ())[: CROWD - 1])
