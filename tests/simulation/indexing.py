"""The background's steps of indexing, taken at any moment, and rebuilds to compare them with."""

import os
import random
from math import hypot

from talks import words_in

from dreamledger.adapters.resident.client import Starter
from dreamledger.adapters.search.models import ConfiguredSearch
from dreamledger.features.memory import indexes
from dreamledger.projections.models import Embedder


class NoProcess(Starter):
    """The background is on, and the simulation takes its steps, so that a seed repeats them."""

    def __init__(self, *given):
        super().__init__(*given)
        self.is_off = False

    def start(self, idle=0):
        pass


class Scattered(Embedder):
    """Each word has a vector of its own. The real model's threads would not survive a fork."""

    name = "scattered"

    def passages(self, texts):
        return [self.query(it) for it in texts]

    def query(self, text):
        chances = [random.Random(word) for word in text.lower().split() or [""]]
        vector = [sum(it.random() - 0.5 for it in chances) for _ in range(32)]
        return [it / hypot(*vector) for it in vector]


def use_vectors(is_wanted):
    os.environ["DREAMLEDGER_EMBEDDING"] = "scattered" if is_wanted else "none"
    ConfiguredSearch._load = lambda _: Scattered()


def make_steps_small():
    indexes._ON_THE_SPOT, indexes._BEHIND_KEYWORDS, indexes._BEHIND_VECTORS = 600, 600, 15_000


class Indexing:
    """However the indexes were filled, and whatever cut that short, a rebuild gives the same."""

    def __init__(self, simulation):
        self._it, self._pick = simulation, simulation.chance.choice
        self._rebuilt_after = simulation.tally["erasures"]

    def act(self):
        self._pick([self._advance, self._advance, self._search, self._rebuild])()

    def _step(self):
        with self._it.open() as other:
            return other._engine.perform(indexes.index_a_little, None)

    def _advance(self):
        self._it.last = "a step in the background"
        if self._pick([True, False, False]):
            self._it.crash(self._step, among=range(1, 7))
        self._it.tally["background steps that left more"] += self._step()

    def _search(self):
        it = self._it
        it.last = query = self._pick([*it.past.erased, *it.words[-9:]])
        found = it.read("memory.recall", query=query, peek=True)
        assert set(words_in(found["hits"])) <= it.kept_words(), "a search gives erased words"
        it.tally["searches of a part"] += found["indexing"]

    def _rebuild(self):
        it = self._it
        it.last = "ledger.rebuild"
        with it.open() as other:
            while other._engine.perform(indexes.index_a_little, None):
                pass
        words = sorted(it.kept_words())
        queries = ["port", "form", *it.chance.sample(words, min(len(words), 4))]
        # An erased turn leaves a gap between its neighbours, which a rebuild closes.
        now, exactly = it.clock(), self._rebuilt_after == it.tally["erasures"]
        piecemeal = self._answers(queries, now, exactly)
        it.ledger.rebuild()
        it.ledger.memory.index()
        for question, answer in self._answers(queries, now, exactly).items():
            assert answer == piecemeal[question], (
                f"a rebuild changes the answer to {question}: {piecemeal[question]} to {answer}"
            )
        self._rebuilt_after = it.tally["erasures"]
        it.tally["rebuilds with the same scores" if exactly else "rebuilds with the same hits"] += 1

    def _answers(self, queries, now, exactly):
        answers = {"session.list": self._it.read("session.list", limit=1000)}
        for query in queries:
            found = self._it.read("memory.recall", query=query, peek=True, limit=1000, time=now)
            assert not found["indexing"], "the background has stopped with work left"
            answers[query] = {
                it["id"]: exactly and round(it["score"], 4)
                for it in found["hits"]
                if exactly or query in it["text"]
            }
        return answers
