"""Cleanup: long lists are divided by theme, and thin branches are given sub-nodes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.trees import cleanup
from dreamledger.projections.dream.trees import clusters, opinions
from dreamledger.projections.dream.trees.names import name_for, suited
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.dream.trees.subjects import Subject, shared_subjects
from dreamledger.projections.trees import words
from dreamledger.projections.trees.corpus import Corpus
from dreamledger.projections.trees.outline import Outline

_NOTES, _NODES, _IN_A_GROUP = 8, 12, 24
"""The most that a list has before it is long."""
_AT_ONCE, _ROWS = 400, 8
_THIN, _IN_A_FOLDER = 4, 3
"""The fewest notes of a branch that may be expanded, and the fewest files of a new folder."""


def groups(plan: TreePlan, tried: set[tuple[int, ...]]) -> Iterator[Proposal]:
    """`tried` holds the lists that have been looked at in earlier passes."""
    outline, corpus = plan.outline(), None
    for parent, items, kind in _long_lists(plan, outline):
        if (items := items[:_AT_ONCE]) and (key := (parent, *items)) not in tried:
            corpus = corpus or plan.corpus()
            yield from _divide(plan, corpus, parent, items, kind)
            tried.add(key)


def expansions(plan: TreePlan, tried: set[tuple[int, ...]]) -> Iterator[Proposal]:
    """A branch with no sub-nodes, whose few notes are plainly on several subjects."""
    outline, corpus = plan.outline(), None
    for parent in _open(plan, outline):
        node, notes = outline.nodes[parent], outline.filed[parent]
        if node.children or node.generated or not node.parent or not _THIN <= len(notes) <= _NOTES:
            continue
        notes = _free(plan, outline, parent, notes)
        if len(notes) < _THIN or (parent, *notes) in tried:
            continue
        tried.add((parent, *notes))
        corpus = corpus or plan.corpus()
        taken, model = _taken(plan, outline, parent), plan.asker.model("cleanup")
        found = model and opinions.sections(plan.asker, model, corpus, parent, notes, taken)
        name = model.name if model and found else None
        found = found or [*shared_subjects(corpus, notes, 2, taken)]
        for it in found if len(found) > 1 else ():
            reason = f"{len(it.members)} of a thin branch's {len(notes)} notes share a subject"
            yield _proposal("expand", reason, parent, it, name)


def _proposal(kind: str, reason: str, parent: int, it: Subject, model: str | None) -> Proposal:
    return Proposal(
        kind,
        reason,
        (parent, *it.members),
        texts={"name": it.name},
        model=model,
        sources=it.sources,
        scores=(round(min(0.5 + 2 * it.contrast, 0.99), 2),),
    )


def _open(plan: TreePlan, outline: Outline) -> Iterator[int]:
    """The nodes that may be divided. An inbox is to be emptied, and a template kept as it is."""
    closed = set[int | None]()
    for at in outline.order:
        node = outline.nodes[at]
        is_aside = outline.is_imported and node.parent and words.role_of(plan.name(outline, at))
        if node.pinned or node.parent in closed or is_aside:
            closed.add(at)
        else:
            yield at


def _free(plan: TreePlan, outline: Outline, parent: int, items: list[int]) -> list[int]:
    """The sections of the user's own pages stay as they were written."""
    undone = plan.dream.state.marks.find_all([f"group {at} {parent}" for at in items])

    def is_written(at: int) -> bool:
        if at in outline.nodes:
            return bool(outline.nodes[at].heading) or words.is_dated(plan.name(outline, at))
        return outline.nodes[parent].heading is not None and outline.notes[at].by == "caller"

    return [
        at
        for at in items
        if not cleanup.is_held(outline.item(at), plan.now)
        and f"group {at} {parent}" not in undone
        and not is_written(at)
    ]


def _taken(plan: TreePlan, outline: Outline, parent: int) -> set[str]:
    """A group never takes a neighbour's name, or the next pass would merge it away."""
    near = [*islice(outline.lineage(parent), 3), *outline.children[parent]]
    return {words.name_key(plan.name(outline, at)) for at in near}


def _long_lists(plan: TreePlan, outline: Outline) -> Iterator[tuple[int, list[int], str]]:
    for parent in _open(plan, outline):
        node = outline.nodes[parent]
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
        ):
            most = max(most, _IN_A_GROUP) if node.generated else most
            if len(items) > most:
                free = _free(plan, outline, parent, items)
                yield parent, free if len(free) > most else [], kind


def _divide(
    plan: TreePlan, corpus: Corpus, parent: int, items: list[int], kind: str
) -> Iterator[Proposal]:
    outline, taken = corpus.outline, _taken(plan, corpus.outline, parent)
    found: Iterator[tuple[Subject, str | None]]
    if outline.is_imported and not plan.asker.model("cleanup"):
        found = ((it, None) for it in shared_subjects(corpus, items, _IN_A_FOLDER, taken))
    else:
        found = _themes(plan, corpus, items, taken)
    for it, model in found:
        reason = f"{len(it.members)} of a list of {len(items)} {kind} share a theme"
        yield _proposal("group", reason, parent, it, model)


def _themes(
    plan: TreePlan, corpus: Corpus, items: list[int], taken: set[str]
) -> Iterator[tuple[Subject, str | None]]:
    similar = corpus.similarities([corpus.rows_in(at)[:_ROWS] for at in items])
    for numbers, contrast in sorted(clusters.themes(similar), key=lambda it: -len(it[0])):
        members = [items[n] for n in numbers]
        others = sorted({*items} - {*members})
        if named := name_for(corpus, plan.asker, "cleanup", members, others, taken):
            members = members if named.model else suited(corpus, named.name, members, others)
            if len(members) >= _IN_A_FOLDER:
                taken.add(words.name_key(named.name))
                yield Subject(named.name, members, named.sources, contrast), named.model
