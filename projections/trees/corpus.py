"""A tree's names, notes and summaries as rows that can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dreamledger.projections.trees import words
from dreamledger.projections.trees.library import Floats, IndexedText, Ints, Library
from dreamledger.projections.trees.outline import Outline

MEANING = 0.6
"""The share of a similarity that comes from embeddings, when there are any. Terms give the rest."""

_HASHED = 512


class Row(NamedTuple):
    """`item` is the node or note whose text this is. An idea that waits has `node` 0."""

    item: int
    node: int
    reading: IndexedText


class Query(NamedTuple):
    """How near something is to each row, by terms alone and over all."""

    by_terms: Floats
    similarity: Floats


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def spread(items: Sequence[int], most: int) -> Sequence[int]:
    """At most so many, taken evenly."""
    return items[:: -(-len(items) // most) or 1]


class Corpus:
    """`extra` is a text that is not in the tree. It becomes the last row."""

    def __init__(
        self,
        library: Library,
        outline: Outline,
        *,
        summaries: bool = False,
        extra: IndexedText | None = None,
    ) -> None:
        self.library, self.outline = library, outline
        rows = [Row(at, at, library.at(it.named)) for at, it in outline.nodes.items()]
        rows += [
            Row(at, it.parent or 0, library.at(at))
            for at, it in outline.notes.items()
            if it.status != "dismissed"
        ]
        self.row_of = {row.item: number for number, row in enumerate(rows)}
        # The summary of a lone note says nothing that the note does not.
        for at, summary in outline.summaries().items() if summaries else ():
            if outline.children[at] or len(outline.filed[at]) > 1:
                rows.append(Row(at, at, library.at(summary.at)))
        self.rows = rows + ([Row(0, 0, extra)] if extra else [])
        readings = [row.reading for row in self.rows]
        self.node: Ints = np.array([row.node for row in self.rows], np.intp)
        self.vectors = library.vectors(readings)
        if self.vectors is not None:
            self.vectors[[not it.prose for it in readings]] = 0

        sizes = np.array([len(it.terms) for it in readings], np.intp)
        self._starts = np.concatenate([[0], np.cumsum(sizes)])
        self._owner = np.repeat(np.arange(len(readings)), sizes)
        self._terms = np.concatenate([it.terms for it in readings])
        self._size = len(library.vocabulary)
        rarity = np.log1p((len(readings) + 1) / (np.bincount(self._terms)[self._terms] + 0.5))
        weights = np.concatenate([it.weights for it in readings]) * rarity
        lengths = np.sqrt(np.bincount(self._owner, weights**2, len(readings)))
        self._weights = (weights / lengths[self._owner]).astype(np.float32)

    def _postings(self, rows: Sequence[int]) -> Ints:
        return np.concatenate([np.arange(self._starts[n], self._starts[n + 1]) for n in rows])

    def query(self, rows: Sequence[int]) -> Query:
        """For these rows taken together."""
        own = self._postings(rows)
        wanted = np.bincount(self._terms[own], self._weights[own], self._size)
        shared = self._weights * unit(wanted.astype(np.float32))[self._terms]
        by_terms = np.bincount(self._owner, shared, len(self.rows)).astype(np.float32)
        if self.vectors is None:
            return Query(by_terms, by_terms)
        by_meaning = self.vectors @ unit(self.vectors[list(rows)].sum(0))
        return Query(by_terms, MEANING * by_meaning + (1 - MEANING) * by_terms)

    def similarities(self, groups: Sequence[Sequence[int]]) -> Floats:
        """Between every two groups of rows."""
        postings = [self._postings(rows) for rows in groups]
        every = np.concatenate(postings)
        known, columns = np.unique(self._terms[every], return_inverse=True)
        by_terms = np.zeros((len(groups), len(known)), np.float32)
        owners = np.repeat(np.arange(len(groups)), [len(it) for it in postings])
        np.add.at(by_terms, (owners, columns), self._weights[every])
        by_terms = unit(by_terms)
        similar: Floats = by_terms @ by_terms.T
        if self.vectors is not None:
            meaning = unit(np.array([self.vectors[list(rows)].sum(0) for rows in groups]))
            similar = MEANING * meaning @ meaning.T + (1 - MEANING) * similar
        np.fill_diagonal(similar, 1)
        return similar

    def dense(self) -> Floats:
        """A short vector for each row, for work that must be quick more than exact."""
        if self.vectors is not None:
            return self.vectors
        hashed = np.zeros((len(self.rows), _HASHED), np.float32)
        signs = 1 - 2 * (self._terms // _HASHED % 2)
        np.add.at(hashed, (self._owner, self._terms % _HASHED), signs * self._weights)
        return hashed

    def is_dated(self, node: int) -> bool:
        return words.is_dated(self.rows[self.row_of[node]].reading.prose)

    def rows_in(self, item: int) -> list[int]:
        """A note's row; or a node's, with those of all that is under it."""
        if item not in self.outline.nodes:
            return [self.row_of[item]]
        filed = self.outline.filed
        return [self.row_of[at] for node in self.outline.under(item) for at in (node, *filed[node])]
