"""Cleanup: what lies in the wrong branch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.trees import cleanup
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import home_search
from dreamledger.projections.trees.corpus import Corpus, spread, unit
from dreamledger.projections.trees.library import Ints

_BRANCHES, _SUSPECTS, _SUSPICIOUS, _LIKELY, _SURE, _STRAY = 64, 100, 0.15, 0.8, 0.85, 0.5
_FEWEST_TERMS = 8
_FEWEST, _SAMPLE, _AT_HOME = 5, 30, 0.9
"""A folder is about one subject if nearly all of a fair sample would be filed there again."""


def moves(plan: TreePlan) -> Iterator[Proposal]:
    """What lies in an inbox, or has little to do with its own branch, and clearly has a home."""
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
    roles, by_subject = corpus.roles, dict[int, bool]()

    def role(at: int) -> str | None:
        return roles[at if at in roles else outline.notes[at].parent or 0]

    def is_folder(at: int) -> bool:
        return any(not outline.nodes[it].heading for it in outline.children[at])

    # A journal speaks of everything, so it is no witness to where a thing belongs.
    branches = np.array(
        [0 if roles.get(row.node) else outline.branch.get(row.node, 0) for row in corpus.rows]
    )
    unsorted = [at for at in movable if role(at) == "inbox" and not is_folder(at)]
    filed = [at for at in movable if not role(at) and not (outline.is_imported and is_folder(at))]
    for at in (*unsorted, *_suspects(corpus, filed)):
        origin, is_unsorted = outline.item(at).parent or 0, role(at) == "inbox"
        if plan.is_marked(f"move {at}") or not (found := _home(corpus, branches, at, is_unsorted)):
            continue
        if outline.is_imported and not is_unsorted:
            if origin not in by_subject:
                by_subject[origin] = _is_by_subject(corpus, origin)
            if not by_subject[origin]:
                continue
        # Never into a document, nor among things that are themselves on the move.
        path = list(outline.lineage(found.node))
        parent = next((it for it in path if outline.nodes[it].heading is None), outline.root)
        is_settled = touched.isdisjoint([*path, *outline.lineage(origin)])
        if parent != outline.root and not roles[parent] and is_settled:
            touched.add(at)
            where = "it is in an inbox" if is_unsorted else "it is unlike its own branch"
            reason = f"{where}, and much like another" + " branch" * is_unsorted
            yield Proposal("move", reason, (parent, at, origin), scores=(found.confidence,))


def _home(corpus: Corpus, branches: Ints, at: int, is_unsorted: bool) -> home_search.Home | None:
    outline, rows, least = corpus.outline, corpus.rows_in(at), home_search.related(corpus)
    own = outline.branch[outline.item(at).parent or 0]
    if is_unsorted and sum(len(corpus.rows[n].reading.terms) for n in rows) < _FEWEST_TERMS:
        return None
    # An inbox has no claim on what is in it.
    inbox = corpus.rows_in(outline.item(at).parent or 0) if is_unsorted else []
    homes = home_search.scout(corpus, rows, without=inbox)
    home = home_search.clear(corpus, homes, _LIKELY if is_unsorted else _SURE, near=1.5)
    if home is None or outline.branch[home.node] == own:
        return None
    similarity = corpus.query(rows).similarity
    similarity[rows] = 0
    tie = similarity[branches == own].max(initial=0)
    # One like text proves nothing: it may be the stray.
    witnesses = similarity[branches == outline.branch[home.node]] >= least
    return home if witnesses.sum() > 1 and (is_unsorted or tie < _STRAY * home.nearness) else None


def _is_by_subject(corpus: Corpus, folder: int) -> bool:
    """In a folder of books, people or projects, to be unlike the rest is to be like the rest."""
    outline = corpus.outline
    members = spread(outline.children[folder], _SAMPLE)
    homes = (home_search.scout(corpus, corpus.rows_in(at)) for at in members)
    sure = (home_search.clear(corpus, it) for it in homes)
    at_home = sum(bool(it and outline.branch[it.node] == outline.branch[folder]) for it in sure)
    return len(members) >= _FEWEST and at_home >= _AT_HOME * (len(members) - 1)


def _suspects(corpus: Corpus, movable: list[int]) -> list[int]:
    """Those nearer to the middle of another branch than to the rest of their own."""
    if not movable:
        return []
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
