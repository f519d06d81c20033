"""What in a tree bears on a perspective, found without a language model."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from dreamledger.domain.language.sentences import sentences
from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import Corpus, unit
from dreamledger.projections.trees.library import Floats

_KEPT, _FEWEST_WORDS = 3, 4
_NEAR, _NAMED, _IN_A_NAMED_BRANCH = 0.4, 0.5, 0.45
"""The least similarity of a note, and of a name; and what a note gains under such a name."""


class Finding(NamedTuple):
    score: float
    note: int


class Bearing:
    """The notes under each node that bear most on a perspective."""

    def __init__(self, corpus: Corpus, about: str) -> None:
        outline = corpus.outline
        self._wanted = set(words.terms(about))
        vector = corpus.library.vectors([corpus.library.read(about)])
        near: Floats = np.zeros(len(corpus.rows), np.float32)
        if vector is not None and corpus.vectors is not None:
            near = corpus.vectors @ unit(vector[0])
        named: dict[int | None, bool] = {outline.root: False}
        for at in outline.order[1:]:
            is_alike = outline.nodes[at].heading is None and near[corpus.row_of[at]] >= _NAMED
            is_named = is_alike or self._share(corpus.name(at)) > 0.5
            named[at] = is_named or named[outline.nodes[at].parent]
        self.findings: dict[int, list[Finding]] = {}
        self._said: dict[int, str] = {}
        for at in reversed(outline.order):
            found = [it for child in outline.children[at] for it in self.findings[child]]
            for note in outline.filed[at] if corpus.roles[at] != "templates" else ():
                row = corpus.row_of[note]
                prose, score = corpus.rows[row].reading.prose, float(near[row])
                score += _NEAR * self._share(prose) + _IN_A_NAMED_BRANCH * named[at]
                if (score >= _NEAR or named[at]) and len(prose.split()) >= _FEWEST_WORDS:
                    found.append(Finding(score, note))
            self.findings[at] = sorted(found, reverse=True)[:_KEPT]

    def _share(self, text: str) -> float:
        return len(self._wanted.intersection(words.terms(text))) / (len(self._wanted) or 1)

    def sentence(self, note: int, body: str) -> str:
        """The first that uses the perspective's words, or else the whole note."""
        if note not in self._said:
            whole = [it for it in sentences(body) if len(it.split()) >= _FEWEST_WORDS]
            best = max(whole, key=self._share, default="")
            self._said[note] = best if self._share(best) else body
        return self._said[note]
