"""Recall's search: the indexes nominate, the state filters, and pure functions rank."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from math import prod
from typing import NamedTuple

from dreamledger.domain.memory.events import Mode
from dreamledger.domain.memory.policy import Policy
from dreamledger.domain.memory.state import Memory, MemoryState
from dreamledger.features.domains import Context
from dreamledger.features.memory.nominees import NOMINEES, Nominees, nominate
from dreamledger.features.memory.ports import Scope
from dreamledger.features.memory.scope import in_scope
from dreamledger.projections.memory.dates import period_in
from dreamledger.projections.memory.passages import PART_BITS, Passage, spoken
from dreamledger.projections.memory.relevance import Question, Relevance, relevance
from dreamledger.projections.memory.standing import standing
from dreamledger.projections.memory.terms import query_terms
from dreamledger.projections.models import SearchModels

_MOST_NOMINEES = 50_000
_RERANKED, _RERANKER_WEIGHT = 20, 1.0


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


def search(context: Context, query: str, scope: Scope, limit: int) -> tuple[list[Match], Mode]:
    terms = query_terms(query)
    question = Question(query, terms, period_in(query, context.now, context.ports.zone))
    reranker = context.port(SearchModels).reranker()
    wanted = max(limit, _RERANKED) if reranker else limit
    count = max(NOMINEES, 2 * limit)
    while True:
        nominees = nominate(context, question, scope, count)
        found = _ranked(context, question, scope, nominees, wanted)
        # Nominees may be out of scope, or many passages of few memories.
        if nominees.exhausted or len(found) == wanted or count > _MOST_NOMINEES:
            break
        count *= 8
    if reranker and found:
        texts = [_words(context, each) for each in found[:_RERANKED]]
        found[:_RERANKED] = _reranked(found, reranker(query, texts))
    if nominees.meaning is None:
        return found[:limit], "keyword"
    alike = nominees.meaning.similarities
    return [it._replace(similarity=alike.get(it.passage.id, 0)) for it in found[:limit]], "hybrid"


def _ranked(
    context: Context, question: Question, scope: Scope, nominees: Nominees, wanted: int
) -> list[Match]:
    slots, statistics, meaning, _ = nominees
    state, allowed = context.state, in_scope(context, scope.project, scope.layer)
    held = state.memories.find_all(list({passage.id >> PART_BITS for passage in slots.values()}))
    heirs = {
        position: heir
        for position, memory in held.items()
        if (heir := _heir(state, position, memory)) and allowed(heir[1])
    }
    slots = {slot: passage for slot, passage in slots.items() if passage.id >> PART_BITS in heirs}
    scored = relevance(question, slots, statistics, meaning, context.port(Policy))
    return _distinct(_weighed(context, scored, heirs, wanted), wanted)


def _heir(state: MemoryState, position: int, memory: Memory) -> tuple[int, Memory] | None:
    """A match on merged or superseded words is a match on what took their place."""
    while memory.successor and (successor := state.memories.find(memory.successor)):
        if successor.status == "erased":
            break
        position, memory = memory.successor, successor
    gone = memory.status == "erased" or memory.archived_as == "undone"
    return None if gone else (position, memory)


def _weighed(
    context: Context,
    scored: Iterable[Relevance],
    heirs: Mapping[int, tuple[int, Memory]],
    wanted: int,
) -> Iterator[Match]:
    """Each memory once, by its best passage. Of equals the later comes first."""
    best: dict[int, tuple[Relevance, Memory]] = {}
    for each in sorted(scored, key=lambda each: (-each.score, -each.passage.id)):
        position, memory = heirs[each.passage.id >> PART_BITS]
        best.setdefault(position, (each, memory))
        if len(best) > 40 + 2 * wanted:
            break
    policy, now = context.port(Policy), context.now
    factors = {position: standing(memory, policy, now) for position, (_, memory) in best.items()}
    scores = {at: round(it.score * prod(factors[at].values()), 6) for at, (it, _) in best.items()}
    for at in sorted(best, key=lambda at: (scores[at], best[at][1].happened, at), reverse=True):
        each, memory = best[at]
        yield Match(at, memory, scores[at], each.passage, each.explained() | factors[at])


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


def _words(context: Context, match: Match) -> str:
    texts = context.texts_at(match.passage.id >> PART_BITS)
    return spoken(texts, match.passage.start, match.passage.end) if texts else ""


def _reranked(found: list[Match], opinions: Iterable[float]) -> list[Match]:
    """Blended in, not put in charge: a cross-encoder knows nothing of speakers, dates or age."""
    opinions = list(opinions)
    low, span = min(opinions), max(opinions) - min(opinions) or 1
    factors = (1 + _RERANKER_WEIGHT * (opinion - low) / span for opinion in opinions)
    blended = (
        it._replace(score=round(it.score * factor, 6), factors=it.factors | {"reranker": factor})
        for it, factor in zip(found, factors, strict=False)
    )
    return sorted(blended, key=lambda match: -match.score)
