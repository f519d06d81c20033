"""What 0.1.0's dreams made by themselves, looked at again by today's rules."""

from __future__ import annotations

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.memory import gate
from dreamledger.domain.memory.cues import found_in
from dreamledger.domain.memory.state import Memory
from dreamledger.projections.dream.plan import Plan


def propose(plan: Plan) -> None:
    """A doubtful rule is put up for review, and a fact out of a run's talk is archived."""
    notable = plan.state.memories.find_all([at for at, _ in plan.state.notable.scan()])
    for at, memory in sorted(notable.items()):
        if not memory.current or memory.pinned or not _is_a_dreams_work(plan, at, memory):
            continue
        turn = memory.drawn_from[0] if memory.drawn_from else at
        is_captured, texts = plan.view.was_captured(turn), plan.texts_at(at)
        if not texts:
            continue
        found = found_in(plan.texts_at(turn).get("text", ""), noted=not is_captured)
        sorts = {
            it.sort for it in found if gate.overlap(it.quote, texts.get("quote", texts["text"]))
        }
        if memory.layer == "directive":
            if "rule" not in sorts and not (sorts and memory.spread > 1):
                plan.propose(
                    Proposal("doubt", "the user did not plainly say that it stands", (at,))
                )
        elif is_captured and memory.spread == 1 and not (sorts and memory.source == "user"):
            plan.propose(Proposal("archive", "it tells only how some work was going", (at,)))


def _is_a_dreams_work(plan: Plan, at: int, memory: Memory) -> bool:
    """A dream put it in the layer where it is."""
    if memory.learned_by or memory.from_a_file:
        return False
    made = plan.state.changes.find(at - 1) if memory.drawn_from else None
    is_drawn = made and (made.made.kind, made.made.after) == ("extract", memory.layer)
    return bool(is_drawn or plan.state.marks.find(f"promote {at} {memory.layer}"))
