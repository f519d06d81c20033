"""The dream that tidies one tree."""

from __future__ import annotations

from collections.abc import Sequence

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.events import ChangeMade
from dreamledger.domain.ledger.record import Draft, Entry, position_in
from dreamledger.domain.trees import cleanup, events
from dreamledger.domain.trees.commands import node_at, tree_at
from dreamledger.engine.context import Context
from dreamledger.projections.dream.plan import Decided, Sketch
from dreamledger.projections.state import State


class TreeDreamer:
    """`energy` overrides the tree's own cap."""

    def __init__(self, context: Context, subject: str, energy: int | None = None) -> None:
        self.subject = subject
        self._root, self._now, self._energy = position_in(subject) or 0, context.now, energy
        self._perspective: int | None = None

    def models(self, state: State) -> Sequence[tuple[str, str]]:
        return tree_at(state, self._root).models

    def _budget(self, state: State) -> int | None:
        return tree_at(state, self._root).budget if self._energy is None else self._energy

    def plan(self, sketch: Sketch) -> None:
        from dreamledger.projections.dream.trees.phases import dream
        from dreamledger.projections.dream.trees.plan import TreePlan

        dream(TreePlan(sketch, self._root), self._budget(sketch.state))

    def decide(self, state: State, proposal: Proposal, at: int) -> Decided:
        if proposal.sources and state.erased.find_all(proposal.sources):
            return Decided([])  # It would bring erased words back.
        first, *rest = proposal.subjects
        texts, sources, scores = proposal.texts or {}, proposal.sources, proposal.scores
        rules = cleanup.Tidying(state, self._now, proposal.reason, scores[0] if scores else 1)

        def rounds(kind: str, ideas: list[int]) -> list[str]:
            return [f"{kind} {n} {it.retries}" for n, it in state.notes.find_all(ideas).items()]

        match proposal.kind:
            case "merge":
                mark = "merge {} {}".format(*sorted((first, rest[0])))
                return Decided(rules.merge(first, rest[0], rest[1:]), [mark])
            case "move":
                return Decided(rules.move(rest[0], rest[1], first), [f"move {rest[0]}"])
            case "delete":
                branch = proposal.subjects[: proposal.number]
                drafts = rules.delete(branch, proposal.subjects[proposal.number :])
                return Decided(drafts, [f"delete {each}" for each in branch])
            case "group":
                name = cleanup.new_node(state, first, rest, texts, sources)
                marks = [f"group {each} {first}" for each in rest]
                return Decided(rules.group(first, rest, name, at), marks)
            case "place":
                return Decided(rules.place(first, rest), rounds("place", rest))
            case "build":
                name = cleanup.new_node(state, first, rest, texts, sources)
                return Decided(rules.build(first, rest, name, at), rounds("place", rest))
            case "escalate":
                candidates = list(map(events.Candidate, rest, scores))
                return Decided(rules.escalate(first, candidates), rounds("escalate", [first]))
            case "rename" if state.erased.find(node_at(state, first).named):
                return Decided([Draft(events.NodeRenamed(first, "dream"), texts, sources)])
            case "understand" if node_at(state, first).revision == proposal.number:
                event = events.NodeUnderstood(
                    first, self._perspective, proposal.energy, proposal.model
                )
                return Decided([Draft(event, texts, sources)])
        return Decided([])

    def reverse(self, state: State, change: ChangeMade, effect: Entry) -> list[Draft]:
        return cleanup.reverse(state, effect.event, effect.seal.position)

    def wake(self, context: Context) -> list[str]:
        return []


class Understander(TreeDreamer):
    """The last phase alone, from any perspective."""

    def __init__(
        self, context: Context, subject: str, energy: int | None, perspective: int | None
    ) -> None:
        super().__init__(context, subject, energy)
        self._perspective = perspective

    def plan(self, sketch: Sketch) -> None:
        from dreamledger.projections.dream.trees.plan import TreePlan
        from dreamledger.projections.dream.trees.summaries import Understanding

        plan = TreePlan(sketch, self._root)
        Understanding(plan, self._perspective).run(self._budget(sketch.state))
