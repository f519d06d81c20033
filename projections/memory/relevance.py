"""How well each candidate passage answers a query. docs/recall.md gives the reasons."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

from dreamledger.domain.memory.policy import Policy
from dreamledger.projections.memory.dates import Period
from dreamledger.projections.memory.passages import PART_BITS, Passage
from dreamledger.projections.memory.ranker import Signals
from dreamledger.projections.memory.terms import index_terms

SATURATION, LENGTH, RARITY, PHRASE, CONTRAST = 0.7, 0.35, 1.25, 0.1, 1.2
BORROWED_TERMS = {-2: 0.15, -1: 0.1, 1: 0.05, 2: 0.1}
BORROWED_SCORE = {-2: 0.1, -1: 0.15, 1: 0.1, 2: 0.1}
ASKED_TERMS, ASKED_SCORE = 0.6, 0.3
MEANING, SESSION = 0.4, 0.25
SIDE, ON_THE_DATE = 0.25, 0.3
RRF_K = 60
THREAD_BITS = 28
"""A passage's slot is its thread's number, shifted by so much, plus its place in the thread.

Places in a conversation are counted from the middle, and those of a lone memory from 0.
"""

_PLACE = (1 << THREAD_BITS) - 1
_ROLES = {*index_terms("user assistant human ai agent system tool me you the of")}
_ASKS_WHEN = re.compile(r"\s*(?:when|how long|what (?:time|date|day|year|month))\b", re.IGNORECASE)
_SIDES = {
    "assistant": re.compile(
        r"\b(?:did you|you (?:said|told|gave|wrote|\w+ed)|the assistant)\b", re.IGNORECASE
    ),
    "user": re.compile(
        r"\b(?:(?:did|have|was|am) i|i (?:said|told|\w+ed)|my|the user (?:say|said|want))\b",
        re.IGNORECASE,
    ),
}


class Question(NamedTuple):
    text: str
    terms: Sequence[str]
    period: Period | None


class Statistics(NamedTuple):
    passages: int
    mean_length: float
    frequencies: Mapping[str, int]


class Meaning(NamedTuple):
    """Similarities by passage id, and the one at or under which they say nothing."""

    similarities: Mapping[int, float]
    floor: float


class Relevance(NamedTuple):
    """`side` is a factor, for the one whom "did I" or "you said" means."""

    slot: int
    passage: Passage
    parts: tuple[float, float, float, float]
    side: float
    signals: Signals


def relevance(
    question: Question,
    slots: Mapping[int, Passage],
    statistics: Statistics,
    meaning: Meaning | None,
    policy: Policy,
) -> list[Relevance]:
    keywords, asked, held = _keywords(question.terms, slots, statistics)
    dense = {} if meaning is None else _scaled(meaning, slots)
    if policy.fusion == "rrf":
        keywords, dense, share = _reciprocal(keywords), _reciprocal(dense), 0.5
    else:
        share = MEANING if meaning else 0
    own = {slot: (1 - share) * keywords.get(slot, 0) + share * dense.get(slot, 0) for slot in slots}
    near, best = _with_neighbours(own, slots, asked), dict[int, float]()
    for slot, score in near.items():
        best[slot >> THREAD_BITS] = max(best.get(slot >> THREAD_BITS, 0), score)

    named = _speakers_named(question.terms, slots)
    side = next((side for side, words in _SIDES.items() if words.search(question.text)), None)
    asks_when, scale = _ASKS_WHEN.match(question.text), 1 / (1 + SESSION)
    top = max(best.values(), default=0) or 1
    found = []
    for slot, passage in slots.items():
        nearness = question.period.nearness(passage.happened) if question.period else 0
        if not near[slot] and nearness < 1:
            continue
        context = near[slot] - own[slot] + SESSION * best[slot >> THREAD_BITS]
        by_meaning = share * dense.get(slot, 0)
        parts = (
            (own[slot] - by_meaning) * scale,
            by_meaning * scale,
            context * scale,
            ON_THE_DATE * nearness * top,
        )
        signals = Signals(
            log(sum(parts)),
            parts[0],
            parts[2],
            held.get(slot, 0) ** 4,
            slot & _PLACE < 1 << PART_BITS,
            log(min(passage.asks, 60) + 1),
            passage.speaker in named,
            nearness,
            bool(asks_when and passage.dated),
            asked.get(slot, 0),
        )
        found.append(Relevance(slot, passage, parts, 1 + SIDE * (passage.source == side), signals))
    return found


def _keywords(
    terms: Sequence[str], slots: Mapping[int, Passage], statistics: Statistics
) -> tuple[dict[int, float], dict[int, float], dict[int, float]]:
    """BM25 with the neighbouring turns as lighter fields, scaled so that the best is 1.

    Also, for a passage that ends in a question, the share of its match that lies there; and for
    each, the share of the query that it holds.
    """
    count = statistics.passages
    rarity = {
        term: log(1 + (count - frequency + 0.5) / (frequency + 0.5)) ** RARITY
        for term, frequency in statistics.frequencies.items()
    }
    pairs = set(pairwise(terms))
    weights: dict[int, dict[str, float]] = {}
    phrases, asked, held, everything = {}, {}, {}, sum(rarity.values())
    for slot, passage in slots.items():
        words, matches = passage.terms.split(), []
        if not rarity.keys().isdisjoint(words):
            matches = [(at, word) for at, word in enumerate(words) if word in rarity]
        if passage.asks < len(words):
            inside = sum(rarity[word] for at, word in matches if at >= passage.asks)
            whole = sum(rarity[word] for _, word in matches)
            asked[slot] = 0.5 + 0.5 * inside / whole if whole else 0.5
        if not matches:
            continue
        held[slot] = sum(rarity[word] for word in rarity.keys() & words) / everything
        unit = 1 / (1 - LENGTH + LENGTH * max(len(words), passage.asks) / statistics.mean_length)
        said_from = passage.speaker.count(" ") + 1 if passage.speaker else 0
        own = weights.setdefault(slot, {})
        for at, word in matches:
            own[word] = own.get(word, 0) + unit
            for offset, weight in BORROWED_TERMS.items() if at >= said_from else ():
                if slot - offset in slots:
                    weight += ASKED_TERMS * (offset == -1 and at >= passage.asks)
                    other = weights.setdefault(slot - offset, {})
                    other[word] = other.get(word, 0) + unit * weight
        if len(matches) > 1 and not passage.printed:
            together = {(a, b) for (i, a), (j, b) in pairwise(matches) if j - i <= 2} & pairs
            phrases[slot] = min(len(together), 2)
    scores = {
        slot: sum(rarity[word] * weight / (weight + SATURATION) for word, weight in found.items())
        * (1 + PHRASE * phrases.get(slot, 0))
        for slot, found in weights.items()
    }
    top = max(scores.values(), default=1)
    return {slot: (score / top) ** CONTRAST for slot, score in scores.items()}, asked, held


def _scaled(meaning: Meaning, slots: Mapping[int, Passage]) -> dict[int, float]:
    """From 0 at the floor to 1 at the best. A best that is barely over the floor stays small."""
    over = {
        slot: similarity - meaning.floor
        for slot, passage in slots.items()
        if (similarity := meaning.similarities.get(passage.id, -1)) > meaning.floor
    }
    top = max([*over.values(), 0.1])
    return {slot: margin / top for slot, margin in over.items()}


def _reciprocal(scores: Mapping[int, float]) -> dict[int, float]:
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    return {slot: (RRF_K + 1) / (RRF_K + rank) for rank, slot in enumerate(ranked, 1)}


def _with_neighbours(
    own: Mapping[int, float], slots: Mapping[int, Passage], asked: Mapping[int, float]
) -> dict[int, float]:
    """A long message borrows nothing from itself, or length alone would win."""
    scores = dict(own)
    for slot, score in own.items():
        memory = slots[slot].id >> PART_BITS
        for offset, weight in BORROWED_SCORE.items() if score else ():
            other = slots.get(slot - offset)
            if other and other.id >> PART_BITS != memory:
                answers = asked.get(slot, 0) if offset == -1 else 0
                scores[slot - offset] += score * (weight + ASKED_SCORE * answers)
    return scores


def _speakers_named(terms: Sequence[str], slots: Mapping[int, Passage]) -> set[str]:
    speakers = {passage.speaker for passage in slots.values() if passage.source != "tool"}
    return {each for each in speakers if not (set(each.split()) - _ROLES).isdisjoint(terms)}
