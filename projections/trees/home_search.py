"""Where in a tree something belongs, and how sure that is.

The nearest texts vote, with the weights of a kernel ridge regression. Unlike a plain vote, it does
not count ten alike notes as ten witnesses, so a large branch cannot outshout a small one.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dreamledger.domain.trees.events import Candidate
from dreamledger.projections.trees.corpus import Corpus

CLEAR = 0.75
"""The confidence at which an idea is filed at once."""

_NEIGHBOURS, _RIDGE, _DOUBT, _DEEPER, _CANDIDATES = 120, 0.2, 0.45, 0.75, 3
_UNRIVALLED = 0.88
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
    corpus: Corpus, homes: Sequence[Home], bar: float = CLEAR, near: float = 1.1
) -> Home | None:
    """`near` is in multiples of `related`. A home with no rival at all need not be as near."""
    if not homes:
        return None
    best, least = homes[0], related(corpus)
    is_unrivalled = best.confidence >= _UNRIVALLED and best.nearness >= 0.85 * least
    return (
        best
        if is_unrivalled or (best.confidence >= bar and best.nearness >= near * least)
        else None
    )


def scout(corpus: Corpus, rows: Sequence[int]) -> list[Home]:
    """The best node in each of the likeliest branches for these rows, which have no vote."""
    outline, similarity = corpus.outline, corpus.query(rows).similarity
    voting = (corpus.node != 0) & (corpus.node != outline.root) & (similarity > 0)
    voting[list(rows)] = False
    voters = np.flatnonzero(voting)
    voters = voters[np.argsort(-similarity[voters], kind="stable")[:_NEIGHBOURS]]
    if not len(voters):
        return []
    # Squaring favours the near, and all but silences the faint likeness of any two texts.
    among = np.maximum(corpus.similarities([[it] for it in voters.tolist()]), 0)
    kernel = among**2 + _RIDGE * np.eye(len(voters))
    weights = np.linalg.solve(kernel, similarity[voters] ** 2)
    doubt = _DOUBT * related(corpus) ** 2

    own, total = defaultdict[int, float](float), defaultdict[int, float](float)
    nearness, below = defaultdict[int, float](float), defaultdict[int, set[int]](set)
    for voter, weight in zip(voters, weights.tolist(), strict=True):
        own[node := int(corpus.node[voter])] += weight
        near = float(similarity[voter])
        for at in outline.lineage(node):
            total[at] += weight
            nearness[at] = max(nearness[at], near)
            below[outline.nodes[at].parent or 0].add(at)

    def shares(parent: int) -> list[tuple[int, float]]:
        # By squares, so that one real rival counts for more than many faint ones.
        votes = {at: total[at] ** 2 for at in sorted(below[parent]) if total[at] > 0}
        cast = sum(votes.values()) + max(own[parent], 0) ** 2 + doubt**2
        best = sorted(votes, key=lambda at: -votes[at])[:_CANDIDATES]
        return [(at, votes[at] / cast) for at in best]

    homes = []
    for branch, confidence in shares(outline.root):
        node = branch
        while (best := shares(node)) and best[0][1] >= _DEEPER:
            if corpus.is_dated(best[0][0]):
                break  # Nothing new belongs to a day that is past.
            node = best[0][0]
        if confidence >= 0.05:
            homes.append(Home(node, round(confidence, 2), nearness[branch]))
    return homes
