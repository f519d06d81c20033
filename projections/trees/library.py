"""The texts of trees with their terms and vectors, each worked out once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dreamledger.domain.ledger.record import TextsAt, first_of
from dreamledger.domain.trees.limits import READ_CHARS
from dreamledger.projections.dream.plan import PLANNED
from dreamledger.projections.front_matter import parted
from dreamledger.projections.ledger import Progress
from dreamledger.projections.models import ModelUnavailable, SearchModels, TreeVectors, key_of
from dreamledger.projections.trees import words

Floats = NDArray[np.float32]
Ints = NDArray[np.intp]

UNRECORDED = PLANNED
"""The position of a text that is not in the ledger, and whose vector must not be stored."""
NOBODYS = 0
"""The position of a text that comes with the program, and so is never erased."""

_EMBEDDED_CHARS, _EMBEDDED_AT_ONCE = 700, 64


class IndexedText(NamedTuple):
    """`terms` are numbers in the library's vocabulary."""

    at: int
    prose: str
    terms: Ints
    weights: Floats
    front_matter: str


class Library:
    def __init__(
        self, models: SearchModels, cache: TreeVectors, texts_at: TextsAt, progress: Progress
    ) -> None:
        self._models, self._cache, self._texts_at, self._progress = (
            models,
            cache,
            texts_at,
            progress,
        )
        self.vocabulary: dict[str, int] = {}
        self._readings: dict[int, IndexedText] = {}
        self._vectors: dict[str, Floats] = {}

    def at(self, position: int) -> IndexedText:
        """Of a name, a note or a summary. It is empty if that has been erased."""
        if position not in self._readings:
            text = first_of(self._texts_at(position))
            self._readings[position] = self.read(text, position)
        return self._readings[position]

    def read(self, text: str, at: int = UNRECORDED) -> IndexedText:
        prose, known = words.prose(text), self.vocabulary
        counts = Counter(words.terms(prose))
        terms = np.array([known.setdefault(it, len(known)) for it in counts], np.intp)
        weights = 1 + np.log(np.array([*counts.values()], np.float32))
        return IndexedText(at, prose, terms, weights, parted(text[:READ_CHARS])[0])

    def vectors(self, readings: Sequence[IndexedText]) -> Floats | None:
        """A row for each; None if there is no embedding model."""
        embedder = self._models.embedder() if readings else None
        if embedder is None:
            return None
        texts = [it.prose[:_EMBEDDED_CHARS] for it in readings]
        places = {t: it.at for t, it in zip(texts, readings, strict=True) if t not in self._vectors}
        keys = {t: key_of(embedder, t) for t in places}
        cache = self._cache
        stored = cache.find(list(keys.values())) if keys else {}
        for text, key in keys.items():
            if key in stored:
                self._vectors[text] = np.frombuffer(stored[key], np.float32)
        missing = sorted((text for text, key in keys.items() if key not in stored), key=len)
        with self._progress("Embedding", len(missing)) as reached:
            for start in range(0, len(missing), _EMBEDDED_AT_ONCE):
                some = missing[start : start + _EMBEDDED_AT_ONCE]
                try:
                    made = np.array(embedder.passages(some), np.float32)
                except ModelUnavailable as error:
                    self._models.give_up(error)
                    return None
                self._vectors.update(zip(some, made, strict=True))
                recorded = [text for text in some if places[text] < UNRECORDED]
                cache.keep([(keys[t], places[t], self._vectors[t].tobytes()) for t in recorded])
                self._purge_late({places[text] for text in recorded} - {NOBODYS})
                reached(start + len(some))
        return np.array([self._vectors[text] for text in texts])

    def _purge_late(self, stored: set[int]) -> None:
        """Embedding is slow and holds no lock, so an erasure may have come and gone meanwhile."""
        if erased := {at for at in stored if not self._texts_at(at)}:
            self._cache.drop(sorted(erased))
