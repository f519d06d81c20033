"""An agent's ruling, which waits for the player's answer."""

from __future__ import annotations

from typing import Annotated, Any

import msgspec

from dreamledger.domain.ledger.arguments import Handle, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import Texts, position_in
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.commands import AtTable
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Proposal

_SHOWN, _FOR_THE_DM = ("reason", "task"), ("on_success", "on_failure")
_NOT_SEALED = ("key", "time", "campaign", *_SHOWN, *_FOR_THE_DM)


class Answer(AtTable, frozen=True):
    id: Annotated[Handle | None, about("The ruling that was proposed.")] = None
    reject: Annotated[bool, about("Turn it down. Otherwise it is accepted, and applied.")] = False
    all: Annotated[bool, about("Answer every ruling that waits for you, oldest first.")] = False


def propose(play: Play, tried: Play, op: str, command: AtTable) -> None:
    """`tried` is the command as it would have gone. Its dry run shows that it can be applied."""
    given: dict[str, Any] = msgspec.to_builtins(command)
    arguments = {name: value for name, value in given.items() if name not in _NOT_SEALED}
    first = tried.drafts[0]
    hidden = first.audience == "dm"
    if isinstance(first.event, ev.RollDeclared):  # Terms are always the DM's, whoever may see them.
        declared = (it.event for it in tried.drafts if isinstance(it.event, ev.RollDeclared))
        hidden = any(it.hidden or it.hidden_dc for it in declared)
    named = filter(None, (arguments.get("caster"), *arguments.get("spare", ())))
    hidden |= any(play.unseen(play.creature(it)) for it in named)
    texts = {name: given[name] for name in (*_SHOWN, *_FOR_THE_DM) if given.get(name)}
    play.record(
        ev.RulingProposed(play.name, op, arguments), texts, hidden=hidden, aside=_FOR_THE_DM
    )


def words_of(play: Play, proposal: Proposal) -> Texts:
    return play.texts_at(position_in(proposal.id) or 0) | play.texts_at(proposal.worded)


def meant(play: Play, command: Answer) -> list[str]:
    if (command.id is None) != command.all:
        raise InvalidInput("missing_argument", "Give the id of a ruling, or set all.")
    waiting = play.state.proposals.find_all(play.campaign.proposals).values()
    own = [it.id for it in waiting if not it.hidden or play.call.role != "player"]
    if command.all and not own:
        raise Refused("not_found", "No ruling waits for your answer.")
    return [command.id] if command.id else sorted(own, key=lambda it: position_in(it) or 0)


def answer(play: Play, id: str, accepted: bool) -> Proposal:
    position = position_in(id) or 0
    proposal = play.state.proposals.find(position)
    if (
        proposal is None
        or (proposal.id, proposal.campaign) != (id, play.name)
        or (proposal.hidden and play.call.role == "player")
    ):
        raise Refused("not_found", f"No ruling has the id {quoted(id)}. table.state lists them.")
    if proposal.accepted is not None:
        verb = "accepted" if proposal.accepted else "rejected"
        raise Refused("already_answered", f"That ruling has been {verb} already.")
    event = ev.RulingAnswered(play.name, position, accepted)
    play.is_ruling, play.causes = (
        False,
        (play.record(event, causes=(position,), hidden=proposal.hidden),),
    )
    return proposal
