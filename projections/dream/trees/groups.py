"""The second half of cleanup: long lists of notes or of nodes are divided by theme."""

from __future__ import annotations

from collections.abc import Iterator

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.trees import cleanup
from dreamledger.projections.dream.trees import clusters
from dreamledger.projections.dream.trees.names import name_for
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import Corpus
from dreamledger.projections.trees.outline import Outline

_NOTES, _NODES, _IN_A_GROUP, _HEADINGS = 8, 12, 24, 40
"""The most that a list has before it is long. Few headings are an argument, many a catalogue."""
_AT_ONCE, _ROWS = 400, 8


def groups(plan: TreePlan, tried: set[tuple[int, ...]]) -> Iterator[Proposal]:
    """`tried` holds the lists that have been looked at in earlier passes."""
    outline, corpus = plan.outline(), None
    for parent, items, kind in _long_lists(plan, outline):
        if (items := items[:_AT_ONCE]) and (key := (parent, *items)) not in tried:
            corpus = corpus or plan.corpus()
            yield from _divide(plan, corpus, parent, items, kind)
            tried.add(key)


def _long_lists(plan: TreePlan, outline: Outline) -> Iterator[tuple[int, list[int], str]]:
    pinned = set[int | None]()
    for parent in outline.order:
        node = outline.nodes[parent]
        if node.pinned or node.parent in pinned:
            pinned.add(parent)
            continue
        # What has branches of its own is structure already.
        leaves = [
            at
            for at in outline.children[parent]
            if not outline.nodes[at].generated
            and all(outline.nodes[it].heading for it in outline.children[at])
        ]
        for items, kind, most in (
            (outline.filed[parent], "notes", _NOTES),
            ([at for at in leaves if not outline.nodes[at].heading], "nodes", _NODES),
            ([at for at in leaves if outline.nodes[at].heading], "headings", _HEADINGS),
        ):
            most = max(most, _IN_A_GROUP) if node.generated else most
            if len(items) > most:
                undone = plan.dream.state.marks.find_all([f"group {at} {parent}" for at in items])
                free = [
                    at
                    for at in items
                    if not cleanup.is_held(outline.item(at), plan.now)
                    and f"group {at} {parent}" not in undone
                    and not (kind != "notes" and words.is_dated(plan.name(outline, at)))
                ]
                yield parent, free if len(free) > most else [], kind


def _divide(
    plan: TreePlan, corpus: Corpus, parent: int, items: list[int], kind: str
) -> Iterator[Proposal]:
    outline = corpus.outline
    similar = corpus.similarities([corpus.rows_in(at)[:_ROWS] for at in items])
    found = sorted(clusters.themes(similar), key=lambda it: -len(it[0]))
    if not found:
        return
    # A group never takes a neighbour's name, or the next pass would merge it away.
    near = [*outline.lineage(parent)][:3] + outline.children[parent]
    taken = {words.name_key(plan.name(outline, at)) for at in near}
    for numbers, contrast in found:
        members = [items[n] for n in numbers]
        others = sorted({*items} - {*members})
        if named := name_for(corpus, plan.asker, "cleanup", members, others, taken):
            taken.add(words.name_key(named.name))
            yield Proposal(
                "group",
                f"{len(members)} of a list of {len(items)} {kind} share a theme",
                (parent, *members),
                texts={"name": named.name},
                model=named.model,
                sources=named.sources,
                scores=(round(min(0.5 + 2 * contrast, 0.99), 2),),
            )


def expansions(plan, tried):
    return []
