"""Cleanup: what lies in the wrong branch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.trees import cleanup
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import home_search
from dreamledger.projections.trees.corpus import Corpus, unit

_BRANCHES, _SUSPECTS, _SUSPICIOUS, _SURE, _STRAY = 64, 100, 0.15, 0.85, 0.5


def moves(plan: TreePlan) -> Iterator[Proposal]:
    """Only what has little to do with its own branch, and clearly belongs in another."""
    outline = plan.outline()
    # A section, or the text of a document, belongs where its author put it.
    movable = [
        at
        for at, it in outline.items().items()
        if it.parent not in (None, outline.root)
        and outline.nodes[it.parent or 0].heading is None
        and cleanup.may_rehome(it, plan.now)
    ]
    if not movable or len(outline.children[outline.root]) < 2:
        return
    corpus, touched = plan.corpus(), set[int]()
    branches = np.array([outline.branch.get(row.node, 0) for row in corpus.rows])
    # A journal speaks of everything, so it is no witness to where a thing belongs.
    journal = _journal(corpus)
    branches[[row.node in journal for row in corpus.rows]] = 0
    for at in _suspects(corpus, movable):
        origin, rows = outline.item(at).parent or 0, corpus.rows_in(at)
        if at in journal or origin in journal:
            continue
        own = outline.branch[origin]
        home = home_search.clear(corpus, home_search.scout(corpus, rows), _SURE)
        if home is None or outline.branch[home.node] == own:
            continue
        similarity = corpus.query(rows).similarity
        similarity[rows] = 0
        tie = similarity[branches == own].max(initial=0)
        # One like text proves nothing: it may be the stray.
        witnesses = similarity[branches == outline.branch[home.node]] >= home_search.related(corpus)
        # Never into a document, nor among things that are themselves on the move.
        path = list(outline.lineage(home.node))
        parent = next((it for it in path if outline.nodes[it].heading is None), outline.root)
        if (
            tie < _STRAY * home.nearness
            and home.nearness >= 1.5 * home_search.related(corpus)
            and witnesses.sum() > 1
            and parent != outline.root
            and touched.isdisjoint([*path, *outline.lineage(origin)])
        ):
            touched.add(at)
            reason = "it is unlike its own branch, and much like another"
            yield Proposal("move", reason, (parent, at, origin), scores=(home.confidence,))


def _journal(corpus: Corpus) -> set[int]:
    """The nodes that are named by a date, and all below them."""
    found = set[int]()
    for at in corpus.outline.order[1:]:
        if corpus.outline.nodes[at].parent in found or corpus.is_dated(at):
            found.add(at)
    return found


def _suspects(corpus: Corpus, movable: list[int]) -> list[int]:
    """Those nearer to the middle of another branch than to the rest of their own."""
    outline, row = corpus.outline, corpus.row_of
    sums = unit(corpus.dense())
    for at, note in outline.notes.items():
        if note.parent:
            sums[row[note.parent]] += sums[row[at]]
    for at in outline.order[:0:-1]:
        sums[row[outline.nodes[at].parent or 0]] += sums[row[at]]
    sizes = Counter(outline.branch[it.node] for it in corpus.rows if it.node)
    largest = [at for at, _ in sizes.most_common(_BRANCHES) if at != outline.root]
    own = np.array([outline.branch[outline.item(at).parent or 0] for at in movable])
    items = sums[[row[at] for at in movable]]
    here = (unit(items) * unit(sums[[row[at] for at in own.tolist()]] - items)).sum(1)
    there = unit(items) @ unit(sums[[row[at] for at in largest]]).T
    gain = np.where(own[:, None] == np.array(largest), -1, there).max(1) - here
    best = np.argsort(-gain, kind="stable")[:_SUSPECTS]
    found = [movable[n] for n in best if gain[n] >= _SUSPICIOUS]
    # A stray node goes whole, before its notes are thought of.
    return sorted(found, key=lambda at: outline.depth[outline.item(at).parent or 0])
