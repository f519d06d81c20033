"""From a passage's signals to its score. The weights come from `tools/fit_ranker.py`."""

from __future__ import annotations

from collections.abc import Mapping
from math import exp
from operator import mul
from typing import NamedTuple

from dreamledger.projections.memory import fitted


class Signals(NamedTuple):
    """The last three are those of `closeness`, which is costly, and so only for a shortlist."""

    relevance: float
    """The logarithm of the sum of the parts."""
    keywords: float
    context: float
    whole: float
    """Near 1 if it holds all the query's terms itself, and near 0 if it lacks a telling one."""
    alone: bool
    """It is no turn of a conversation, and so has no neighbours to gain from."""
    length: float
    speaker: bool
    date: float
    when: bool
    asking: float
    own_words: float = 0
    with_the_last: float = 0
    with_those_around: float = 0


class Ranker:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._bias = weights["bias"]
        self._weights = Signals._make(weights.get(name, 0) for name in Signals._fields)

    def score(self, signals: Signals) -> float:
        return exp(self._bias + sum(map(mul, self._weights, signals)))

    def factors(self, it: Signals) -> dict[str, float]:
        """By which the sum of the parts becomes the score."""
        weights = self._weights
        speaker, date = exp(weights.speaker * it.speaker), exp(weights.date * it.date)
        form = exp(weights.when * it.when + weights.asking * it.asking)
        fit = self.score(it) / (exp(it.relevance) * speaker * date * form)
        return {"speaker": speaker, "date": date, "form": form, "fit": fit}


PLAIN, WITH_WORDS = Ranker(fitted.PLAIN), Ranker(fitted.WITH_WORDS)
