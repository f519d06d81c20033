"""What each proposal about a tree comes to, and how it is undone."""

from __future__ import annotations

from datetime import datetime

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.events import ChangeMade
from dreamledger.domain.ledger.record import Draft, Entry
from dreamledger.domain.trees import cleanup, events
from dreamledger.domain.trees.commands import node_at
from dreamledger.projections.dream.plan import Decided
from dreamledger.projections.dream.state import DreamtState


class TreeChanges:
    def __init__(self, now: datetime, perspective: int | None) -> None:
        self._now, self._perspective = now, perspective

    def decide(self, state: DreamtState, proposal: Proposal, at: int) -> Decided:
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

    def reverse(self, state: DreamtState, change: ChangeMade, effect: Entry) -> list[Draft]:
        return cleanup.reverse(state, effect.event, effect.seal.position)
