"""The plan of a tree's dream: cleanup, drain and understanding."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.trees import limits
from dreamledger.domain.trees.cleanup import is_recent
from dreamledger.projections.dream.trees import cleanup, duplicates, groups, strays
from dreamledger.projections.dream.trees.drain import Drain
from dreamledger.projections.dream.trees.plan import TreePlan
from dreamledger.projections.dream.trees.summaries import Understanding

Proposer = Callable[[TreePlan], Iterator[Proposal]]


def propose(plan: TreePlan, budget: int | None) -> None:
    if _needs_cleanup(plan):
        _clean_up(plan)
    elif plan.outline().waiting():  # An idea that waits is no edit.
        _one_pass(plan, [duplicates.duplicates])
    Drain(plan).run()
    Understanding(plan, None).run(budget)


def _needs_cleanup(plan: TreePlan) -> bool:
    """A tree that nobody has touched is left as the last dream left it, whatever a model thinks."""
    state = plan.dream.state
    last = state.sleepers.find(plan.tree.id)
    if (
        last is None
        or last.more
        or max(plan.tree.edited, identity(state).last_erasure) > last.scanned
    ):
        return True
    return any(
        is_recent(when, last.time) and not is_recent(when, plan.now)
        for it in plan.outline().items().values()
        for when in (it.added if it.by != "dream" else None, it.handled)
    )


def _clean_up(plan: TreePlan) -> None:
    usual: list[Proposer] = [
        cleanup.merges,
        duplicates.duplicates,
        strays.moves,
        cleanup.deletions,
        partial(groups.groups, tried=set()),
        partial(groups.expansions, tried=set()),
    ]
    steps = [cleanup.renames, usual[0], cleanup.synonyms, *usual[1:]]
    for _ in range(limits.PASSES):
        changes = _one_pass(plan, steps)
        if not changes:
            return
        steps = usual
    if changes == limits.CHANGES_PER_PASS:
        plan.dream.more = True
        plan.dream.problems.append("Cleanup reached its limit. The next dream does the rest.")


def _one_pass(plan: TreePlan, steps: list[Proposer]) -> int:
    changes, outline = 0, plan.outline()
    for step in steps:
        for proposal in step(plan):
            changes += plan.rearrange(proposal, outline)
            if changes == limits.CHANGES_PER_PASS:
                return changes
    return changes
