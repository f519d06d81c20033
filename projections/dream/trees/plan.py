"""What the phases of a tree's dream share."""

from __future__ import annotations

from dreamledger.domain.trees.commands import tree_at
from dreamledger.projections.dream.plan import Plan
from dreamledger.projections.trees.corpus import Corpus
from dreamledger.projections.trees.library import Library
from dreamledger.projections.trees.outline import Outline


class TreePlan:
    """The outline and the corpus are those of the dream, and are made again when it changes."""

    def __init__(self, dream: Plan, root: int, library: Library) -> None:
        self.dream, self.root = dream, root
        self.now = dream.view.now
        self.tree = tree_at(dream.state, root)
        self.asker = dream.asker
        self.library = library
        self._outlines: dict[int, Outline] = {}
        self._corpora: dict[tuple[int, bool], Corpus] = {}

    def outline(self) -> Outline:
        if (changes := len(self.dream.proposals)) not in self._outlines:
            self._outlines = {changes: Outline(self.dream.state, self.root)}
            # Or each would be fetched again, alone.
            self.dream.state.nodes.update(self._outlines[changes].nodes)
        return self._outlines[changes]

    def corpus(self, summaries: bool = False) -> Corpus:
        if (key := (len(self.dream.proposals), summaries)) not in self._corpora:
            self._corpora = {key: Corpus(self.library, self.outline(), summaries=summaries)}
        return self._corpora[key]

    def name(self, outline: Outline, node: int) -> str:
        """Empty if it has been erased."""
        return self.dream.texts_at(outline.nodes[node].named).get("name", "")

    def is_marked(self, mark: str) -> bool:
        return self.dream.state.marks.find(mark) is not None
