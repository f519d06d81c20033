"""The passages that the two indexes put forward for a query."""

from __future__ import annotations

from dreamledger.domain.memory.policy import Policy
from dreamledger.features.domains import Context
from dreamledger.features.memory.indexes import keyword_index, vector_index
from dreamledger.features.memory.ports import Scope
from dreamledger.projections.memory.matches import Nominees
from dreamledger.projections.memory.relevance import Meaning, Question
from dreamledger.projections.models import ModelUnavailable, SearchModels

NOMINEES = 100
_WITH_NEIGHBOURS = 20


def nominate(context: Context, question: Question, scope: Scope, count: int) -> Nominees:
    meaning = _meaning(context, question.text, scope, count)
    similar = list(meaning.similarities) if meaning and question.terms else []
    with keyword_index(context) as index:
        statistics = index.statistics(question.terms)
        matching = index.matches(statistics, scope, count)
        dated = []
        if question.period:
            dated = index.during(question.period, question.terms, scope, count)
        lists = matching, similar, dated
        around = [id for ids in lists for id in ids[:_WITH_NEIGHBOURS]]
        # The far end of a full list seldom wins, unless the other list has it too.
        ids = [id for ids in lists for id in ids[: count // 2 if len(ids) == count else count]]
        slots = index.passages([*ids, *set(matching) & set(similar)], around, scope.upto)
    return Nominees(slots, statistics, meaning, max(map(len, lists)) < count)


def _meaning(context: Context, query: str, scope: Scope, count: int) -> Meaning | None:
    models = context.port(SearchModels)
    least = context.port(Policy).embedding.min_similarity
    if (embedder := models.embedder()) is None:
        return None
    if not query.strip():
        return Meaning({}, least)
    try:
        vector = embedder.query(query)
        with vector_index(context, embedder) as index:
            found = index.nearest(vector, scope, count)
    except ModelUnavailable as error:
        models.give_up(error)
        return None
    models.worked()
    floor = max(least, min(found.values())) if len(found) >= NOMINEES else least
    return Meaning({id: it for id, it in found.items() if it >= floor}, floor)
