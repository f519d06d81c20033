"""The plan of a tree's dream: cleanup, drain and understanding."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from dreamledger.app.trees import expanding, reorganizing
from dreamledger.app.trees.draining import Drain
from dreamledger.app.trees.planning import Planning
from dreamledger.app.trees.understanding import Understanding
from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.ledger.state import identity
from dreamledger.domain.trees import limits, tidying

Step = Callable[[Planning], Iterator[Proposal]]


def dream(plan: Planning, budget: int | None) -> None:
    if _needs_cleanup(plan):
        _clean_up(plan)
    Drain(plan).run()
    Understanding(plan, None).run(budget)


def _needs_cleanup(plan: Planning) -> bool:
    """A tree that nobody has touched is left as the last dream left it, whatever a model thinks."""
    state = plan.sketch.state
    last = state.sleepers.find(plan.tree.id)
    if (
        last is None
        or last.more
        or max(plan.tree.edited, identity(state).last_erasure) > last.scanned
    ):
        return True
    return any(
        tidying.is_recent(when, last.time) and not tidying.is_recent(when, plan.now)
        for it in plan.outline().items().values()
        for when in (it.added if it.by != "dream" else None, it.handled)
    )


def _clean_up(plan: Planning) -> None:
    usual: list[Step] = [
        reorganizing.merges,
        reorganizing.moves,
        reorganizing.deletions,
        partial(expanding.groups, tried=set()),
    ]
    steps = [reorganizing.renames, usual[0], reorganizing.synonyms, *usual[1:]]
    for _ in range(limits.PASSES):
        changes = _one_pass(plan, steps)
        if not changes:
            return
        steps = usual
    if changes == limits.CHANGES_PER_PASS:
        plan.sketch.more = True
        plan.sketch.problems.append("Cleanup reached its limit. The next dream does the rest.")


def _one_pass(plan: Planning, steps: list[Step]) -> int:
    changes = 0
    for step in steps:
        for proposal in step(plan):
            changes += plan.sketch.propose(proposal) is not None
            if changes == limits.CHANGES_PER_PASS:
                return changes
    return changes
