"""Cleanup: merge twin nodes, delete empty branches, and name again what lost its name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.trees import cleanup
from dreamledger.projections.dream.trees import opinions
from dreamledger.projections.dream.trees.names import name_for
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import words
from dreamledger.projections.trees.outline import Outline

_OUTLINE = 12
"""A branch of more nodes than this says something by its names alone, and is not empty."""
_SYNONYMS, _SIBLINGS = 0.7, 200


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
