"""How close each word of a query comes to some word of a passage, as the model reads them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import log

import numpy as np

from dreamledger.domain.language.stems import stem
from dreamledger.projections.memory.passages import Passage
from dreamledger.projections.memory.relevance import Statistics
from dreamledger.projections.models import Vector

NEIGHBOURS = (0, -1, 1, -2)
"""The slots, from a passage's own, whose words count."""

_QUERY_WORDS = 24
_IF_HELD, _IF_NOT = 0.6, 0.2
"""What a word usually comes to, by whether the passage holds it. For passages with no vectors."""


def closeness(
    asked: Mapping[str, Vector],
    statistics: Statistics,
    shortlist: Sequence[int],
    slots: Mapping[int, Passage],
    words: Mapping[int, bytes],
) -> list[list[float]]:
    """For each slot of the shortlist: with its own words; also the last turn's; also those around.

    Each is a mean over the query's words, weighted by their rarity.
    """
    holding = {word: statistics.frequencies.get(stem(word), 0) for word in asked}
    rarest = sorted(asked, key=lambda word: holding[word] or np.inf)[:_QUERY_WORDS]
    rarity = np.array([log((statistics.passages + 1) / (holding[it] + 0.5)) for it in rarest])
    query = np.array([asked[word] for word in rarest], np.float32)
    size = query.shape[1]
    query /= np.linalg.norm(query, axis=1, keepdims=True) * size**0.5

    near = {slot + step for slot in shortlist for step in NEIGHBOURS} & slots.keys()
    bits = {
        slot: it for slot in near if (it := words.get(slots[slot].id)) and not len(it) * 8 % size
    }
    rows = {slot: row for row, slot in enumerate([*bits, *near - bits.keys()])}
    best = np.zeros((len(rows) + 1, len(rarest)), np.float32)  # The last is for no passage.
    if bits:
        ones = np.unpackbits(np.frombuffer(b"".join(bits.values()), np.uint8)).reshape(-1, size)
        alike = 2 * np.einsum("ij,kj->ik", ones.astype(np.float32), query) - query.sum(1)
        starts = np.cumsum([0, *(len(it) * 8 // size for it in bits.values())])[:-1]
        best[: len(bits)] = np.maximum.reduceat(alike, starts)
    stems = list(map(stem, rarest))
    for slot in near - bits.keys():
        terms = set(slots[slot].terms.split())
        best[rows[slot]] = [_IF_HELD if it in terms else _IF_NOT for it in stems]
    each = best[[[rows.get(slot + step, -1) for step in NEIGHBOURS] for slot in shortlist]]
    widening = np.maximum.accumulate(each, axis=1)[:, (0, 1, -1)]
    found: list[list[float]] = (widening @ (rarity / rarity.sum())).tolist()
    return found
