"""An agent's ruling, which waits for the player's answer."""

from __future__ import annotations

from typing import Annotated, Any

import msgspec

from dreamledger.domain.ledger.arguments import Handle, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.commands import AtTable
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Proposal

_NOT_SEALED = ("key", "time", "campaign", "reason")


class Answer(AtTable, frozen=True):
    id: Annotated[Handle, about("The ruling that was proposed.")]
    reject: Annotated[bool, about("Turn it down. Otherwise it is accepted, and applied.")] = False


def propose(play: Play, tried: Play, op: str, command: AtTable) -> None:
    """`tried` is the command as it would have gone. Its dry run shows that it can be applied."""
    given: dict[str, Any] = msgspec.to_builtins(command)
    arguments = {name: value for name, value in given.items() if name not in _NOT_SEALED}
    caster = arguments.get("caster")
    hidden = tried.drafts[0].audience == "dm" or bool(caster and play.unseen(play.creature(caster)))
    texts = {"reason": given["reason"]} if "reason" in given else None
    play.record(ev.RulingProposed(play.name, op, arguments), texts, hidden=hidden)


def answer(play: Play, command: Answer) -> Proposal:
    position = position_in(command.id) or 0
    proposal = play.state.proposals.find(position)
    if (
        proposal is None
        or (proposal.id, proposal.campaign) != (command.id, play.name)
        or (proposal.hidden and play.call.role == "player")
    ):
        raise Refused(
            "not_found", f"No ruling has the id {quoted(command.id)}. table.state lists them."
        )
    if proposal.accepted is not None:
        verb = "accepted" if proposal.accepted else "rejected"
        raise Refused("already_answered", f"That ruling has been {verb} already.")
    event = ev.RulingAnswered(play.name, position, not command.reject)
    play.causes += (play.record(event, causes=(position,), hidden=proposal.hidden),)
    return proposal
