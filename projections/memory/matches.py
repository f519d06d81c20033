"""From the passages that the indexes put forward to the memories that a recall gives."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from math import prod
from typing import NamedTuple

from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory, MemoryState
from dreamledger.projections.memory.passages import PART_BITS, Passage
from dreamledger.projections.memory.ranker import PLAIN, WITH_WORDS, Ranker, Signals
from dreamledger.projections.memory.relevance import (
    Meaning,
    Question,
    Relevance,
    Statistics,
    relevance,
)
from dreamledger.projections.memory.views import SUMMED
from dreamledger.projections.memory.weights import standing

SPARE = 40
"""How many more memories than are wanted go on the shortlist."""
_RERANKER_WEIGHT = 1.0

Closeness = Callable[[Sequence[int], Mapping[int, Passage]], Sequence[Sequence[float]]]


class Nominees(NamedTuple):
    """`exhausted` is true if asking for more would give no more.

    `indexing` is true if an index has yet to take something in.
    """

    slots: dict[int, Passage]
    statistics: Statistics
    meaning: Meaning | None
    exhausted: bool
    closeness: Closeness | None
    indexing: bool


class Match(NamedTuple):
    position: int
    memory: Memory
    score: float
    passage: Passage
    factors: dict[str, float]
    similarity: float = 0

    @property
    def is_own(self) -> bool:
        """Whether the passage is this memory's, and not one that it took the place of."""
        return self.passage.id >> PART_BITS == self.position

    def explained(self) -> dict[str, float]:
        return {name: round(factor, 4) for name, factor in self.factors.items()}


class Candidate(NamedTuple):
    position: int
    memory: Memory
    relevance: Relevance


def shortlisted(
    state: MemoryState,
    question: Question,
    nominees: Nominees,
    allowed: Callable[[Memory], bool],
    count: int,
    policy: Policy,
) -> list[Candidate]:
    """Each memory once, by its best passage. Of equals the later comes first."""
    slots = nominees.slots
    held = state.memories.find_all(list({passage.id >> PART_BITS for passage in slots.values()}))
    heirs = {
        position: heir
        for position, memory in held.items()
        if (heir := _heir(state, position, memory)) and allowed(heir[1])
    }
    slots = {slot: passage for slot, passage in slots.items() if passage.id >> PART_BITS in heirs}
    scored = relevance(question, slots, nominees.statistics, nominees.meaning, policy)
    scored.sort(key=lambda it: (PLAIN.score(it.signals) * it.side, it.passage.id), reverse=True)
    best: dict[int, Candidate] = {}
    for each in scored:
        position, memory = heirs[each.passage.id >> PART_BITS]
        best.setdefault(position, Candidate(position, memory, each))
        if len(best) == count:
            break
    found = list(best.values())
    if not (found and nominees.closeness):
        return found
    close = nominees.closeness([it.relevance.slot for it in found], slots)
    return [
        Candidate(at, memory, it._replace(signals=Signals._make((*it.signals[:-3], *more))))
        for (at, memory, it), more in zip(found, close, strict=True)
    ]


def ranked(
    state: MemoryState,
    question: Question,
    nominees: Nominees,
    allowed: Callable[[Memory], bool],
    wanted: int,
    policy: Policy,
    now: datetime,
) -> list[Match]:
    shortlist = shortlisted(state, question, nominees, allowed, wanted + SPARE, policy)
    ranker = WITH_WORDS if nominees.closeness else PLAIN
    return _distinct(_weighed(shortlist, ranker, policy, now), wanted)


def _heir(state: MemoryState, position: int, memory: Memory) -> tuple[int, Memory] | None:
    """A match on merged or superseded words is a match on what took their place."""
    while memory.successor and (successor := state.memories.find(memory.successor)):
        if successor.status == "erased":
            break
        position, memory = memory.successor, successor
    gone = memory.status == "erased" or memory.archived_as == "undone"
    return None if gone else (position, memory)


def _weighed(
    shortlist: Iterable[Candidate], ranker: Ranker, policy: Policy, now: datetime
) -> Iterator[Match]:
    weighed = []
    for at, memory, it in shortlist:
        held = standing(memory, policy, now)
        score = round(ranker.score(it.signals) * it.side * prod(held.values()), 6)
        weighed.append((score, memory.happened, at, memory, it, held))
    for score, _, at, memory, it, held in sorted(weighed, key=lambda it: it[:3], reverse=True):
        factors = dict(zip(SUMMED, it.parts, strict=True)) | ranker.factors(it.signals) | held
        factors["speaker"] *= it.side
        yield Match(at, memory, score, it.passage, factors)


def _distinct(matches: Iterable[Match], wanted: int) -> list[Match]:
    """A turn and a statement drawn from it are one finding."""
    found: list[Match] = []
    listed: set[int] = set()
    quoted: set[int] = set()
    for match in matches:
        if len(found) == wanted:
            break
        drawn_from = match.memory.drawn_from
        repeats = drawn_from and not match.memory.members and listed.issuperset(drawn_from)
        if match.position not in quoted and not (repeats and match.memory.status != "disputed"):
            found.append(match)
            listed.add(match.position)
            quoted.update(drawn_from)
    return found


def reranked(found: list[Match], opinions: Iterable[float]) -> list[Match]:
    """Blended in, not put in charge: a cross-encoder knows nothing of speakers, dates or age."""
    opinions = list(opinions)
    low, span = min(opinions), max(opinions) - min(opinions) or 1
    factors = (1 + _RERANKER_WEIGHT * (opinion - low) / span for opinion in opinions)
    blended = (
        it._replace(score=round(it.score * factor, 6), factors=it.factors | {"reranker": factor})
        for it, factor in zip(found, factors, strict=False)
    )
    return sorted(blended, key=lambda match: -match.score)
