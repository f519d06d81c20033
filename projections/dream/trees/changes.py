"""What each proposal about a tree comes to, and how it is undone."""

from __future__ import annotations

from datetime import datetime

from msgspec.structs import replace

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.events import ChangeMade
from dreamledger.domain.ledger.record import Draft, Entry
from dreamledger.domain.memory.events import MemoriesMerged, MemoryRestored
from dreamledger.domain.trees import cleanup, events, proposals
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
            case "merge" | "duplicate" | "move" | "group" | "expand":
                return _rearranged(state, rules, proposal.kind, proposal, at)
            case "propose" if isinstance(change := proposal.detail, events.ChangeProposed):
                drafts, marks, _ = _rearranged(state, rules, change.kind, proposal, at)
                waiting = Draft(replace(change, subjects=proposal.subjects), texts, sources)
                return Decided([waiting] if drafts else [], marks)
            case "delete":
                branch = proposal.subjects[: proposal.number]
                drafts = rules.delete(branch, proposal.subjects[proposal.number :])
                return Decided(drafts, [f"delete {each}" for each in branch])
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
        if isinstance(event := effect.event, MemoriesMerged):
            merged = state.memories.find_all(event.memories).items()
            return [
                Draft(MemoryRestored(at), None, (at,)) for at, it in merged if it.status == "merged"
            ]
        return cleanup.reverse(state, event, effect.seal.position)


def _rearranged(
    state: DreamtState, rules: cleanup.Tidying, kind: str, proposal: Proposal, at: int
) -> Decided:
    name = proposal.texts or {}, proposal.sources
    drafts = proposals.rearrange(state, rules, kind, proposal.subjects, name, at)
    return Decided(with_memories(drafts), proposals.marks(kind, proposal.subjects))


def with_memories(drafts: list[Draft]) -> list[Draft]:
    """Notes that are merged are one memory too: recall gives one, and erasing it takes both."""
    merges = [it.event for it in drafts if isinstance(it.event, events.NotesMerged)]
    return drafts + [Draft(MemoriesMerged((it.note,), it.into)) for it in merges]
