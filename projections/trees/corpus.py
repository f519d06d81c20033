"""A tree's names and notes as rows that can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from dreamledger.projections.trees import words
from dreamledger.projections.trees.library import Floats, IndexedText, Ints, Library
from dreamledger.projections.trees.outline import Outline
from dreamledger.projections.trees.words import Role

T = TypeVar("T")

MEANING = 0.7
"""The share of a similarity that comes from embeddings, when there are any. Terms give the rest."""

_HASHED, _TITLE = 512, 0.45
_ASIDE = 0.8
"""The weight of what is not filed by subject: a journal, an inbox, an archive, a loose page."""
_NAME = 0.8
"""That of a branch's bare name, which may mean something else in an idea: "Book a table"."""
_GUESS = 0.6
"""That of an idea that was filed at once, or one mistake would draw others after it."""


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


def spread(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many, taken evenly."""
    return items[:: -(-len(items) // most) or 1]


class Corpus:
    """`extra` is a text that is not in the tree. It becomes the last row."""

    def __init__(
        self, library: Library, outline: Outline, *, extra: IndexedText | None = None
    ) -> None:
        self.library, self.outline = library, outline
        rows = [Row(at, at, library.at(it.named)) for at, it in outline.nodes.items()]
        rows += [
            Row(at, it.parent or 0, library.at(at))
            for at, it in outline.notes.items()
            if it.status != "dismissed"
        ]
        self.row_of = {row.item: number for number, row in enumerate(rows)}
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
        # As if each had one more rare word, or a name such as Reading would match "read" outright.
        padding = (self.vectors is not None) * np.log1p(len(readings) / 1.5) ** 2
        lengths = np.sqrt(np.bincount(self._owner, weights**2, len(readings)) + padding)
        self._weights = (weights / lengths[self._owner]).astype(np.float32)

    @cached_property
    def titled(self) -> Floats | None:
        """The vectors, with each note's and heading's drawn towards the name of its page."""
        if self.vectors is None:
            return None
        pages = {0: -1}
        for at in self.outline.order:
            node = self.outline.nodes[at]
            pages[at] = pages[node.parent or 0] if node.heading else self.row_of[at]
        pages[self.outline.root] = -1
        titles = np.array([pages[row.node] for row in self.rows])
        return unit(self.vectors + _TITLE * self.vectors[titles] * (titles >= 0)[:, None])

    @cached_property
    def roles(self) -> dict[int, Role | None]:
        """That of each node, or of the nearest above it that has one."""
        roles: dict[int, Role | None] = {self.outline.root: None}
        for at in self.outline.order[1:]:
            node, own = self.outline.nodes[at], words.role_of(self.name(at))
            is_told = own == "journal" or node.heading is None
            roles[at] = (own if is_told else None) or roles[node.parent or 0]
        return roles

    @cached_property
    def standing(self) -> Floats:
        """How much each row says about where things belong."""
        outline, roles = self.outline, self.roles
        tops = outline.children[outline.root]
        loose = {at for at in tops if outline.nodes[at].heading == 0}
        loose = {
            at for at in loose if all(outline.nodes[it].heading for it in outline.children[at])
        }
        weights = {0: 0.0, outline.root: 0.0}
        for at in outline.order[1:]:
            is_loose = outline.branch[at] in loose and len(tops) - len(loose) > 1
            weights[at] = 0 if roles[at] == "templates" else _ASIDE if roles[at] or is_loose else 1
        doubtful = dict.fromkeys({*tops} - loose, _NAME)
        doubtful |= {at: _GUESS for at, it in outline.notes.items() if it.by == "placement"}
        return np.array(
            [weights[it.node] * doubtful.get(it.item, 1) for it in self.rows], np.float32
        )

    def _postings(self, rows: Sequence[int]) -> Ints:
        return np.concatenate([np.arange(self._starts[n], self._starts[n + 1]) for n in rows])

    def query(self, rows: Sequence[int], titled: bool = False) -> Query:
        """For these rows taken together."""
        own = self._postings(rows)
        wanted = np.bincount(self._terms[own], self._weights[own], self._size)
        shared = self._weights * unit(wanted.astype(np.float32))[self._terms]
        by_terms = np.bincount(self._owner, shared, len(self.rows)).astype(np.float32)
        if (vectors := self.titled if titled else self.vectors) is None:
            return Query(by_terms, by_terms)
        by_meaning = vectors @ self.middle(rows)
        return Query(by_terms, MEANING * by_meaning + (1 - MEANING) * by_terms)

    def middle(self, rows: Sequence[int]) -> Floats:
        assert self.vectors is not None
        return unit(self.vectors[list(rows)].sum(0))

    def similarities(self, groups: Sequence[Sequence[int]], titled: bool = False) -> Floats:
        """Between every two groups of rows."""
        postings = [self._postings(rows) for rows in groups]
        every = np.concatenate(postings)
        known, columns = np.unique(self._terms[every], return_inverse=True)
        by_terms = np.zeros((len(groups), len(known)), np.float32)
        owners = np.repeat(np.arange(len(groups)), [len(it) for it in postings])
        np.add.at(by_terms, (owners, columns), self._weights[every])
        by_terms = unit(by_terms)
        similar: Floats = by_terms @ by_terms.T
        if (vectors := self.titled if titled else self.vectors) is not None:
            meaning = unit(np.array([vectors[list(rows)].sum(0) for rows in groups]))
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

    def name(self, node: int) -> str:
        return self.rows[self.row_of[node]].reading.prose

    def rows_in(self, item: int) -> list[int]:
        """A note's row; or a node's, with those of all that is under it."""
        if item not in self.outline.nodes:
            return [self.row_of[item]]
        filed = self.outline.filed
        return [self.row_of[at] for node in self.outline.under(item) for at in (node, *filed[node])]
