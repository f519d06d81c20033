"""Listing, accepting and rejecting what dreams have proposed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct

from dreamledger.domain.dream.events import ChangeMade
from dreamledger.domain.ledger.arguments import Arguments, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import CommandContext, Draft, Entry
from dreamledger.domain.trees import proposals
from dreamledger.domain.trees.commands import WhichTree
from dreamledger.domain.trees.events import ProposalAnswered
from dreamledger.domain.trees.proposals import OfProposal
from dreamledger.features.domains import Context
from dreamledger.features.trees import lookup
from dreamledger.projections.dream.trees.changes import with_memories
from dreamledger.projections.trees.views import ProposalStatus, TreeProposal, proposal_view


class ListProposals(Arguments, frozen=True):
    tree: WhichTree
    status: Annotated[ProposalStatus, about("Those that have this status.")] = "open"


class TreeProposals(Struct, frozen=True):
    proposals: list[TreeProposal]


class ProposalDecided(Struct, frozen=True):
    """`change` is what `dream.undo` takes to reverse it, if this call accepted it."""

    id: str
    status: ProposalStatus
    change: str | None


def listed(context: Context, wanted: ListProposals) -> TreeProposals:
    root, state = lookup.tree(context, wanted.tree), context.state
    own = (pair for pair in state.tree_proposals.scan(root) if pair[1].change.tree == root)
    views = (proposal_view(state, at, it, context.texts_at) for at, it in own)
    return TreeProposals([it for it in views if it.status == wanted.status])


def _require_open(context: Context, id: str) -> int:
    at, proposed = proposals.named(context.state, id)
    if proposed.accepted is not None:
        answer = "accepted. See dream.undo" if proposed.accepted else "rejected"
        raise Refused("answered", f"The proposal {id} has been {answer}.")
    return at


def accept(context: Context, command: OfProposal, call: CommandContext) -> list[Draft]:
    """It goes in the journal of the dream that proposed it."""
    state, at = context.state, _require_open(context, command.id)
    drafts = proposals.accepted(state, at, context.texts_at(at), call.position + 1)
    if not drafts:
        raise Refused("outdated", f"The tree has changed since {command.id} was proposed.")
    change, lead = proposals.named(state, command.id)[1].change, state.changes.find(at - 1)
    assert lead is not None
    subjects, dream = proposals.subjects_now(state, change), lead.made.dream
    made = ChangeMade(dream, change.kind, change.reason, subjects, model=change.model)
    answered = Draft(ProposalAnswered(at, True))
    return [Draft(made, causes=(dream,)), *with_memories(drafts), answered]


def reject(context: Context, command: OfProposal, _: CommandContext) -> list[Draft]:
    return [Draft(ProposalAnswered(_require_open(context, command.id), False))]


def decided(context: Context, entries: Sequence[Entry]) -> ProposalDecided:
    answer = entries[-1].event
    assert isinstance(answer, ProposalAnswered)
    proposed = context.state.tree_proposals.find(answer.proposal)
    assert proposed is not None
    if answer.accepted:
        return ProposalDecided(proposed.id, "accepted", entries[0].seal.id)
    return ProposalDecided(proposed.id, "rejected", None)
