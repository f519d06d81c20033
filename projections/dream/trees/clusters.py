"""Groups of like things, from the similarity of every pair."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from dreamledger.projections.trees.library import Floats, Ints

_MOST_GROUPS, _SMALLEST, _CONTRAST = 12, 3, 0.06


def _joins(similar: Floats, ward: bool) -> Iterator[tuple[float, Ints]]:
    """Joins the nearest two clusters again and again. Gives their distance, and the new labels."""
    count = len(similar)
    apart, sizes, labels = 1.0 - similar.astype(float), np.ones(count), np.arange(count)
    np.fill_diagonal(apart, np.inf)
    for _ in range(count - 1):
        a, b = divmod(int(apart.argmin()), count)
        distance, both = apart[a, b], sizes[a] + sizes[b]
        if ward:
            weighted = (sizes[a] + sizes) * apart[a] + (sizes[b] + sizes) * apart[b]
            joined = (weighted - sizes * distance) / (both + sizes)
        else:
            joined = (sizes[a] * apart[a] + sizes[b] * apart[b]) / both
        apart[a], apart[:, a], apart[b], apart[:, b] = joined, joined, np.inf, np.inf
        sizes[a], labels = both, np.where(labels == b, a, labels)
        yield float(distance), labels


def _clusters(labels: Ints) -> list[list[int]]:
    return [np.flatnonzero(labels == each).tolist() for each in np.unique(labels)]


def similar_groups(similar: Floats, least: float) -> list[list[int]]:
    """Clusters whose members are on average so alike. What is like nothing stands alone."""
    labels = np.arange(len(similar))
    for distance, joined in _joins(similar, ward=False):
        if 1 - distance < least:
            break
        labels = joined
    return _clusters(labels)


def _margins(similar: Floats, clusters: list[list[int]]) -> tuple[Floats, Floats]:
    """How much nearer each is to its own cluster than to the next, and than to the average."""
    means = np.array([similar[:, it].mean(1) for it in clusters])
    margins, lifts = np.zeros((2, len(similar)), np.float32)
    for number, members in enumerate(clusters):
        if (size := len(members)) > 1:
            own = (means[number, members] * size - 1) / (size - 1)
            margins[members] = own - np.delete(means[:, members], number, 0).max(0)
            lifts[members] = own - np.delete(similar[members], members, 1).mean(1)
    return margins, lifts


def themes(similar: Floats) -> list[tuple[list[int], float]]:
    """The clearest way to divide a list, each group with its contrast. Strays are left out."""
    count = len(similar)
    cuts = [
        _clusters(labels)
        for done, (_, labels) in enumerate(_joins(similar, ward=True), 1)
        if 2 <= count - done <= min(_MOST_GROUPS, count // 2)
    ]

    best, best_score = [], 0.0
    for clusters in cuts:
        margins, lifts = _margins(similar, clusters)
        kept = ([at for at in it if margins[at] > _CONTRAST / 3] for it in clusters)
        # A group of nearly all would only move the list down a level.
        sized = (it for it in kept if _SMALLEST <= len(it) <= 0.8 * count)
        groups = [(it, mean) for it in sized if (mean := float(margins[it].mean())) >= _CONTRAST]
        score = sum(float(margins[it].sum() + 2 * lifts[it].sum()) for it, _ in groups)
        if score > best_score:
            best, best_score = groups, score
    return best
