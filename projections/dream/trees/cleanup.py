"""The first half of cleanup: merge duplicates, rehome strays, delete empty branches."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.trees import cleanup
from dreamledger.projections.dream.trees import opinions
from dreamledger.projections.dream.trees.names import name_for
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import home_search, words
from dreamledger.projections.trees.corpus import Corpus, unit
from dreamledger.projections.trees.outline import Outline

_OUTLINE = 12
"""A branch of more nodes than this says something by its names alone, and is not empty."""
_SYNONYMS, _SIBLINGS = 0.7, 200
_BRANCHES, _SUSPECTS, _SUSPICIOUS, _SURE, _STRAY = 64, 100, 0.15, 0.85, 0.5


def _merge(
    outline: Outline, twins: list[int], reason: str, model: str | None
) -> Iterator[Proposal]:
    """The keeper is a file, or one that a person has tended, or else the oldest."""

    def rank(at: int) -> tuple[bool, bool, bool, int]:
        node = outline.nodes[at]
        return node.heading is None, not node.pinned, not node.handled, at

    keeper, *rest = sorted(twins, key=rank)
    for twin in rest:
        contents = (*outline.children[twin], *outline.filed[twin], *outline.erased[twin])
        yield Proposal("merge", reason, (keeper, twin, *contents), model=model)


def merges(plan: TreePlan) -> Iterator[Proposal]:
    outline = plan.outline()
    for parent in outline.order:
        alike = defaultdict[str, list[int]](list)
        for child in outline.children[parent]:
            if not outline.nodes[child].heading and (name := plan.name(outline, child)):
                alike[words.name_key(name)].append(child)
        for twins in alike.values():
            yield from _merge(outline, twins, "siblings with the same name", None)


def synonyms(plan: TreePlan) -> Iterator[Proposal]:
    """Embeddings cannot tell a synonym from an opposite, so a language model must agree."""
    if not plan.asker.model("cleanup"):
        return
    corpus = plan.corpus()
    outline, vectors = corpus.outline, corpus.vectors
    for parent in outline.order:
        nodes = [at for at in outline.children[parent] if not outline.nodes[at].heading]
        if vectors is None or not 2 <= len(nodes) <= _SIBLINGS:
            continue
        names = vectors[[corpus.row_of[at] for at in nodes]]
        for a, b in np.argwhere(np.triu(names @ names.T, 1) >= _SYNONYMS):
            pair = [nodes[a], nodes[b]]
            one, other = (
                [corpus.rows[n].reading.prose for n in corpus.rows_in(at)[:4]] for at in pair
            )
            model = plan.asker.model("cleanup")
            if (
                model
                and re.findall(r"\d+", one[0]) == re.findall(r"\d+", other[0])
                and opinions.are_the_same(plan.asker, model, one, other)
            ):
                yield from _merge(outline, pair, "siblings whose names mean the same", model.name)


def deletions(plan: TreePlan) -> Iterator[Proposal]:
    outline = plan.outline()
    sizes: dict[int, int] = {}
    """Of the branches that hold nothing to keep."""
    for at in reversed(outline.order):
        children, node = outline.children[at], outline.nodes[at]
        is_bare = not outline.filed[at] and all(it in sizes for it in children)
        if is_bare and cleanup.may_delete(node, plan.now):
            sizes[at] = 1 + sum(sizes[it] for it in children)
    if not any(it.parent for it in outline.notes.values()):
        # A tree with no notes at all is an outline.
        sizes = {at: size for at, size in sizes.items() if outline.nodes[at].generated}
    for at in outline.order:
        if 0 < sizes.get(at, 0) <= _OUTLINE and outline.nodes[at].parent not in sizes:
            branch = outline.under(at)
            erased = [it for node in branch for it in outline.erased[node]]
            yield Proposal("delete", "an empty branch", (*branch, *erased), number=len(branch))


def renames(plan: TreePlan) -> Iterator[Proposal]:
    """A name that a dream made is erased with any note that it was drawn from."""
    outline = plan.outline()
    generated = {it.named: at for at, it in outline.nodes.items() if it.generated}
    nameless = [generated[it] for it in plan.dream.state.erased.find_all(list(generated))]
    corpus = plan.corpus() if nameless else None
    for at in sorted(nameless):
        if corpus and (items := [*outline.children[at], *outline.filed[at]]):
            siblings = outline.children[outline.nodes[at].parent or 0]
            taken = {words.name_key(plan.name(outline, it)) for it in siblings}
            if named := name_for(corpus, plan.asker, "cleanup", items, taken=taken):
                yield Proposal(
                    "rename",
                    "its name was erased",
                    (at,),
                    texts={"name": named.name},
                    model=named.model,
                    sources=named.sources,
                )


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
