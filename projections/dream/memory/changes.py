"""What each proposal about memory comes to, and how it is undone."""

from __future__ import annotations

from datetime import datetime
from typing import cast

from dreamledger.domain.dream.commands import Proposal
from dreamledger.domain.dream.events import ChangeMade
from dreamledger.domain.ledger.record import Draft, Entry
from dreamledger.domain.memory import consolidation as rules
from dreamledger.domain.memory import learning
from dreamledger.domain.memory.curation import Target
from dreamledger.domain.memory.events import Layer, MemoriesMerged, Proposer, TurnsReviewed
from dreamledger.domain.memory.gate import Admitted
from dreamledger.projections.dream.plan import Decided
from dreamledger.projections.dream.state import DreamtState
from dreamledger.projections.progress.promises import Promised, opened


class MemoryChanges:
    def __init__(self, now: datetime) -> None:
        self._now = now

    def decide(self, state: DreamtState, proposal: Proposal, at: int) -> Decided:
        found = state.memories.find_all(proposal.subjects)
        first, *rest = targets = [Target(each, found[each]) for each in proposal.subjects]
        layer, texts = cast(Layer, proposal.after), proposal.texts
        marks = [f"{proposal.kind} {each}" for each in proposal.subjects]
        match proposal.kind:
            case "learn" if isinstance(lesson := proposal.detail, Admitted):
                if first.memory.status == "erased" or len(first.memory.lessons) != proposal.number:
                    return Decided([])  # An agent has learned from it meanwhile.
                by: Proposer = "model" if proposal.model else "cue"
                drafts = learning.learn(first, lesson, by, at, None, (texts or {}).get("speaker"))
                if isinstance(lesson, Promised):
                    project = None if lesson.reach == "everywhere" else first.memory.project
                    drafts += opened(lesson.text, lesson.due, at, project, at + len(drafts))
                return Decided(drafts + learning.absorb(rest, lesson, at))
            case "review":
                return Decided([Draft(TurnsReviewed(proposal.subjects, "model"))])
            case "doubt":
                return Decided(rules.doubt(first), marks, first.memory.layer)
            case "follow":
                mark = "follow {} {}".format(*proposal.subjects)
                return Decided(rules.follow(first, rest[0]), [mark])
            case "promote":
                mark = f"promote {first.position} {layer}"
                return Decided(rules.promote(first, layer), [mark], first.memory.layer)
            case "propose":
                return Decided(rules.propose(first), marks)
            case "merge" if texts:
                if any(rules.is_protected(it.memory) or it.memory.rivals for it in targets):
                    return Decided([])
                drafts = rules.derive(targets, layer, texts)
                merged = first.draft(MemoriesMerged(proposal.subjects, at), at)
                return Decided(drafts and [*drafts, merged], marks)
            case "merge":
                return Decided(rules.merge(first, rest), marks[1:])
            case "supersede" | "dispute":
                mark = "pair {} {}".format(*sorted(proposal.subjects))
                if proposal.kind == "dispute":
                    return Decided(rules.dispute(first, rest[0]), [mark])
                return Decided(rules.supersede(first, rest[0], self._now), [mark])
            case "archive":
                return Decided(rules.archive(targets), marks)
        return Decided([])

    def reverse(self, state: DreamtState, change: ChangeMade, effect: Entry) -> list[Draft]:
        return rules.reverse(state, effect.event, effect.seal.position, cast(Layer, change.before))
