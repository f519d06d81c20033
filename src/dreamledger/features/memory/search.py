"""Recall's search: the indexes nominate, the state filters, and pure functions rank."""

from __future__ import annotations

from typing import NamedTuple

from dreamledger.domain.memory.events import Mode
from dreamledger.domain.memory.policy import Policy
from dreamledger.features.domains import Context
from dreamledger.features.memory.nominees import NOMINEES, Nominator
from dreamledger.features.memory.ports import Background, Scope
from dreamledger.features.memory.scope import in_scope
from dreamledger.projections.memory.matches import Match, ranked, reranked
from dreamledger.projections.memory.passages import PART_BITS, spoken
from dreamledger.projections.models import SearchModels

_MOST_NOMINEES = 50_000
_RERANKED = 20


class Found(NamedTuple):
    matches: list[Match]
    mode: Mode
    indexing: bool = False


def search(context: Context, query: str, scope: Scope, limit: int) -> Found:
    nominator = Nominator(context, query, scope)
    question = nominator.question
    reranker = context.port(SearchModels).reranker()
    wanted = max(limit, _RERANKED) if reranker else limit
    count = max(NOMINEES, 2 * limit)
    allowed, policy = in_scope(context, scope.project, scope.layer), context.port(Policy)
    while True:
        nominees = nominator.nominate(count)
        found = ranked(context.state, question, nominees, allowed, wanted, policy, context.now)
        # Nominees may be out of scope, or many passages of few memories.
        if nominees.exhausted or len(found) == wanted or count > _MOST_NOMINEES:
            break
        count *= 8
    if reranker and found:
        texts = [_words(context, each) for each in found[:_RERANKED]]
        found[:_RERANKED] = reranked(found, reranker(query, texts))
    if nominees.indexing:
        context.port(Background).start()
    if nominees.meaning is None:
        return Found(found[:limit], "keyword", nominees.indexing)
    alike = nominees.meaning.similarities
    found = [it._replace(similarity=alike.get(it.passage.id, 0)) for it in found[:limit]]
    return Found(found, "hybrid", nominees.indexing)


def _words(context: Context, match: Match) -> str:
    texts = context.texts_at(match.passage.id >> PART_BITS)
    return spoken(texts, match.passage.start, match.passage.end) if texts else ""
