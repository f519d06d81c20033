"""The passages that the two indexes put forward for a query."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from dreamledger.domain.language.inflections import marked_stems
from dreamledger.domain.ledger import limits
from dreamledger.domain.memory.policy import Policy
from dreamledger.features.domains import Context
from dreamledger.features.memory.indexes import keyword_index, ready_vectors, ready_words
from dreamledger.features.memory.ports import Scope, VectorIndex
from dreamledger.projections.memory.dates import period_in
from dreamledger.projections.memory.matches import Nominees
from dreamledger.projections.memory.passages import Passage
from dreamledger.projections.memory.relevance import Meaning, Question, Statistics
from dreamledger.projections.memory.terms import query_terms
from dreamledger.projections.models import Asked, Embedder, ModelUnavailable, SearchModels

NOMINEES = 100
_WITH_NEIGHBOURS = 20


class Nominator:
    """Readies the indexes and reads the query, once for however many are asked for."""

    def __init__(self, context: Context, query: str, scope: Scope) -> None:
        self._context, self._scope = context, scope
        self._indexing = bool(ready_words(context))
        self._embedder, self._asked = context.port(SearchModels).embedder(), Asked(())
        if self._embedder and query.strip():
            with self._unless_the_model_fails():
                self._indexing |= bool(ready_vectors(context, self._embedder))
        with keyword_index(context, whole=False) as index:
            foreign = marked_stems(query, index.languages())[: limits.QUERY_TERMS]
            terms = list(dict.fromkeys(query_terms(query) + foreign))
            self._statistics = index.statistics(terms)
        self.question = Question(query, terms, period_in(query, context.now, context.ports.zone))

    @contextmanager
    def _unless_the_model_fails(self) -> Iterator[None]:
        try:
            yield
        except ModelUnavailable as error:
            self._context.port(SearchModels).give_up(error)
            self._embedder = None

    def nominate(self, count: int) -> Nominees:
        question, scope, statistics = self.question, self._scope, self._statistics
        with self._meanwhile(count) as found, keyword_index(self._context, whole=False) as index:
            matching, meaning = index.matches(statistics, scope, count), None
            with self._unless_the_model_fails():
                meaning = found()
            similar = list(meaning.similarities) if meaning else []
            dated = []
            if question.period:
                dated = index.during(question.period, question.terms, scope, count)
            lists = matching, similar, dated
            around = [id for ids in lists for id in ids[:_WITH_NEIGHBOURS]]
            # The far end of a full list seldom wins, unless the other list has it too.
            ids = [id for ids in lists for id in ids[: count // 2 if len(ids) == count else count]]
            ids += set(matching) & set(similar)
            slots = index.passages(ids, around, statistics.frequencies, scope.upto)
        asked, exhausted = self._asked, max(map(len, lists)) < count
        close = partial(_closeness, self._context, asked, statistics) if asked.words else None
        return Nominees(slots, statistics, meaning, exhausted, close, self._indexing)

    @contextmanager
    def _meanwhile(self, count: int) -> Iterator[Callable[[], Meaning | None]]:
        """The model and both indexes work outside Python, so they can do it at the same time."""
        if self._embedder is None:
            yield lambda: None
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            yield pool.submit(self._meaning, self._embedder, count).result

    def _meaning(self, embedder: Embedder, count: int) -> Meaning:
        least = self._context.port(Policy).embedding.min_similarity
        if not self.question.terms:
            return Meaning({}, least)
        if not len(self._asked.vector):
            self._asked = embedder.ask(self.question.text)
            self._context.port(SearchModels).worked()
        with (index := self._context.port(VectorIndex)).opened():
            found = index.nearest(self._asked.vector, self._scope, count)
        floor = max(least, min(found.values())) if len(found) >= NOMINEES else least
        return Meaning({id: it for id, it in found.items() if it >= floor}, floor)


def _closeness(
    context: Context,
    asked: Asked,
    statistics: Statistics,
    shortlist: Sequence[int],
    slots: Mapping[int, Passage],
) -> list[list[float]]:
    from dreamledger.projections.memory.closeness import NEIGHBOURS, closeness

    near = {slot + step for slot in shortlist for step in NEIGHBOURS} & slots.keys()
    with (index := context.port(VectorIndex)).opened():
        words = index.words([slots[slot].id for slot in near])
    return closeness(asked.words, statistics, shortlist, slots, words)
