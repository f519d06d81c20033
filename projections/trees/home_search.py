"""Where in a tree something belongs, and how sure that is.

The nearest texts vote, with the weights of a kernel ridge regression. Unlike a plain vote, it does
not count ten alike notes as ten witnesses, so a large branch cannot outshout a small one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from dreamledger.domain.trees.events import Candidate
from dreamledger.projections.prose import labels
from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import Corpus, unit
from dreamledger.projections.trees.library import Floats, Ints

CLEAR = 0.75
"""The confidence at which an idea is filed at once."""

_NEIGHBOURS, _POWER, _RIDGE, _DEEPER, _CANDIDATES = 40, 3, 0.2, 0.75, 3
_DOUBT, _CROWDING = 0.045, {True: 0.17, False: 0.25}
"""The lead that makes a branch e times as likely: so much, and so much of its rival's strength."""
_INTO_A_PAGE = 2.4
"""How near, in multiples of `related`, an idea must be to be written into the user's own page."""
_RELATED = {True: 0.17, False: 0.1}
"""The least similarity that means anything, with embeddings and without."""


class Home(NamedTuple):
    """`confidence` is in the top-level branch. `nearness` is that of its most similar text."""

    node: int
    confidence: float
    nearness: float


def related(corpus: Corpus) -> float:
    return _RELATED[corpus.vectors is not None]


def candidates(homes: Sequence[Home]) -> tuple[Candidate, ...]:
    return tuple(Candidate(it.node, it.confidence) for it in homes)


def clear(
    corpus: Corpus, homes: Sequence[Home], bar: float = CLEAR, near: float = 1.0
) -> Home | None:
    """`near` is in multiples of `related`."""
    is_clear = homes and homes[0].confidence >= bar and homes[0].nearness >= near * related(corpus)
    return homes[0] if is_clear else None


def scout(corpus: Corpus, rows: Sequence[int], without: Sequence[int] = ()) -> list[Home]:
    """The best node in each of the likeliest branches for these rows, which have no vote."""
    standing = corpus.standing.copy()
    standing[[*rows, *without]] = 0
    similarity = corpus.query(rows, titled=True).similarity * standing
    voters = np.flatnonzero(similarity > 0)
    voters = voters[np.argsort(-similarity[voters], kind="stable")[:_NEIGHBOURS]]
    if not len(voters):
        return []
    votes = _Votes(corpus, voters, similarity[voters])
    wholes = _as_wholes(corpus, rows, standing, votes.below[corpus.outline.root])
    strengths = {
        at: (max(votes.total[at], 0) + whole**_POWER) ** (1 / _POWER)
        for at, whole in wholes.items()
    }
    homes = []
    for branch in sorted(strengths, key=lambda at: -strengths[at])[:_CANDIDATES]:
        rival = max([related(corpus), *(it for at, it in strengths.items() if at != branch)])
        lead = (strengths[branch] - rival) / (
            _DOUBT + _CROWDING[corpus.vectors is not None] * rival
        )
        if corpus.vectors is None and _share_one_word(corpus, rows, voters, branch):
            lead = min(lead, 0)
        if (confidence := round(1 / (1 + exp(-lead)), 2)) >= 0.05:
            homes.append(Home(votes.deepest(branch), min(confidence, 0.99), votes.nearness[branch]))
    return homes


def _share_one_word(corpus: Corpus, rows: Sequence[int], voters: Ints, branch: int) -> bool:
    """That is chance as often as not, as "Find an accountant" is to "Finding Nemo".

    It is not, if a page goes by that word, as an alias or a tag.
    """
    outline = corpus.outline
    inside = [corpus.rows[it] for it in voters if outline.branch[corpus.rows[it].node] == branch]
    own = {term for it in rows for term in words.terms(corpus.rows[it].reading.prose)}
    shared = {term for it in inside for term in words.terms(it.reading.prose)} & own
    named = (label for it in inside for label in labels(it.reading.front_matter))
    return len(shared) == 1 < len(own) and [*shared] not in map(words.terms, named)


def _as_wholes(
    corpus: Corpus, rows: Sequence[int], standing: Floats, branches: set[int]
) -> dict[int, float]:
    """How like the middle of each branch they are, which counts where no one text is near."""
    found, outline = dict.fromkeys(sorted(branches), 0.0), corpus.outline
    if (vectors := corpus.titled) is not None:
        tops = np.array([outline.branch.get(it.node, 0) for it in corpus.rows])
        telling = np.array([it.item in outline.notes or it.item in found for it in corpus.rows])
        wanted = corpus.middle(rows)
        for at in found:
            if (own := telling & (tops == at) & (standing > 0)).any():
                likeness = unit(standing[own] ** _POWER @ vectors[own]) @ wanted
                likeness *= standing[own].max()
                found[at] = max(float(likeness), 0)
    return found


class _Votes:
    """Those cast in each node, and in all below it."""

    def __init__(self, corpus: Corpus, voters: Ints, similarity: Floats) -> None:
        # A power favours the near, and all but silences the faint likeness of any two texts.
        among = np.maximum(corpus.similarities([[it] for it in voters.tolist()], titled=True), 0)
        weights = np.linalg.solve(among**_POWER + _RIDGE * np.eye(len(voters)), similarity**_POWER)
        self._corpus, outline = corpus, corpus.outline
        self.own, self.total = defaultdict[int, float](float), defaultdict[int, float](float)
        self.nearness, self.below = defaultdict[int, float](float), defaultdict[int, set[int]](set)
        for voter, weight, near in zip(voters, weights.tolist(), similarity.tolist(), strict=True):
            self.own[node := int(corpus.node[voter])] += weight
            for at in outline.lineage(node):
                self.total[at] += weight
                self.nearness[at] = max(self.nearness[at], near)
                self.below[outline.nodes[at].parent or 0].add(at)

    def deepest(self, node: int) -> int:
        """As far down as one child stays clear."""
        corpus, outline = self._corpus, self._corpus.outline
        while votes := {at: max(self.total[at], 0) for at in sorted(self.below[node])}:
            best = max(votes, key=votes.__getitem__)
            cast = sum(it**2 for it in (*votes.values(), max(self.own[node], 0)))
            is_page = outline.nodes[best].heading is not None
            least = related(corpus) * (_INTO_A_PAGE if is_page else 1)
            if votes[best] ** 2 <= _DEEPER * cast or self.nearness[best] < least:
                break
            if words.is_dated(corpus.name(best)):
                break  # Nothing new belongs to a day that is past.
            node = best
        # A page whose text is all under its title takes the idea there, and not above it.
        inside = outline.children[node]
        if (
            outline.nodes[node].heading == 0
            and len(inside) == 1
            and outline.nodes[inside[0]].heading == 1
        ):
            return inside[0]
        return node
