"""What the phases of a tree's dream share."""

from __future__ import annotations

from typing import cast, get_args

from msgspec.structs import replace

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.trees.commands import tree_at
from dreamledger.domain.trees.events import ChangeProposed, Rearrangement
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
        self._corpora: dict[int, Corpus] = {}
        self._idle = 0
        """Proposals that leave the tree as it is."""

    @property
    def _changes(self) -> int:
        return len(self.dream.proposals) - self._idle

    def outline(self) -> Outline:
        if (changes := self._changes) not in self._outlines:
            self._outlines = {changes: Outline(self.dream.state, self.root)}
            # Or each would be fetched again, alone.
            self.dream.state.nodes.update(self._outlines[changes].nodes)
        return self._outlines[changes]

    def corpus(self) -> Corpus:
        if (key := self._changes) not in self._corpora:
            self._corpora = {key: Corpus(self.library, self.outline())}
        return self._corpora[key]

    def name(self, outline: Outline, node: int) -> str:
        """Empty if it has been erased."""
        return self.dream.texts_at(outline.nodes[node].named).get("name", "")

    def rearrange(self, change: Proposal, outline: Outline) -> bool:
        """What would move or remove the user's own files is only proposed."""
        is_theirs = outline.is_imported and change.kind in get_args(Rearrangement)
        if is_theirs and change.kind in ("merge", "duplicate"):
            twin = change.subjects[1]
            inside = outline.under(twin) if twin in outline.nodes else []
            is_theirs = any(outline.nodes[it].heading is not None for it in inside)
        if not is_theirs:
            return self.dream.propose(change) is not None
        kind, confidence = cast(Rearrangement, change.kind), (*change.scores, 1)[0]
        waiting = ChangeProposed(self.root, kind, change.reason, (), confidence, change.model)
        made = self.dream.propose(replace(change, kind="propose", after=kind, detail=waiting))
        self._idle += made is not None
        return made is not None

    def is_marked(self, mark: str) -> bool:
        return self.dream.state.marks.find(mark) is not None
