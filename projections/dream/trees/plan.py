"""What the phases of a tree's dream share."""

from __future__ import annotations

from dreamledger.domain.trees.commands import tree_at
from dreamledger.projections.dream.plan import Sketch
from dreamledger.projections.trees.corpus import Corpus
from dreamledger.projections.trees.library import Library
from dreamledger.projections.trees.outline import Outline


class TreePlan:
    """The outline and the corpus are those of the sketch, and are made again when it changes."""

    def __init__(self, sketch: Sketch, root: int) -> None:
        self.sketch, self.root = sketch, root
        self.now = sketch.context.now
        self.tree = tree_at(sketch.state, root)
        self.asker = sketch.asker
        self.library = Library(sketch.context, sketch.texts_at)
        self._outlines: dict[int, Outline] = {}
        self._corpora: dict[tuple[int, bool], Corpus] = {}

    def outline(self) -> Outline:
        if (changes := len(self.sketch.plan)) not in self._outlines:
            self._outlines = {changes: Outline(self.sketch.state, self.root)}
            # Or each would be fetched again, alone.
            self.sketch.state.nodes.update(self._outlines[changes].nodes)
        return self._outlines[changes]

    def corpus(self, summaries: bool = False) -> Corpus:
        if (key := (len(self.sketch.plan), summaries)) not in self._corpora:
            self._corpora = {key: Corpus(self.library, self.outline(), summaries=summaries)}
        return self._corpora[key]

    def name(self, outline: Outline, node: int) -> str:
        """Empty if it has been erased."""
        return self.sketch.texts_at(outline.nodes[node].named).get("name", "")

    def is_marked(self, mark: str) -> bool:
        return self.sketch.state.marks.find(mark) is not None
