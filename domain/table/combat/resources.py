"""Slots and uses per rest."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from dreamledger.domain.ledger.arguments import Handle, about
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import INSPIRATION, capacities, left
from dreamledger.domain.table.combat.deltas import Warranted, warrant
from dreamledger.domain.table.commands import Who
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Creature

Resource = Annotated[Handle, about("Such as Rage, 'level 2 slot' or 'pact slot'.")]
Few = Annotated[int, Meta(ge=1, le=10_000), about("How many.")]


class Restore(Warranted, frozen=True):
    who: Who
    resource: Resource
    amount: Few = 1


def resource_named(who: Creature, asked: str) -> str:
    known = [*capacities(who.sheet), INSPIRATION]
    name = notation.among(asked, known)
    if name is None and notation.folded(asked) == "inspiration":
        return INSPIRATION
    if name is None:
        hint = did_you_mean(asked, known) or f" There is {', '.join(map(quoted, known))}."
        raise Refused("not_found", f"{quoted(who.name)} has no {quoted(asked)}.{hint}")
    return name


def afford(who: Creature, resource: str, amount: int = 1) -> None:
    has = left(who.sheet, who.vitals, resource)
    if has < amount:
        raise Refused(
            "not_enough", f"{quoted(who.name)} has {has} of {quoted(resource)} left, not {amount}."
        )


def restore(play: Play, command: Restore) -> None:
    who = play.living(command.who)
    resource = resource_named(who, command.resource)
    if (spent := who.vitals.spent.get(resource, 0)) < command.amount:
        raise Refused(
            "over_maximum", f"{quoted(who.name)} has spent only {spent} of {quoted(resource)}."
        )
    if command.roll:
        raise Refused("needs_ruling", "No roll gives that back. Make it a ruling instead.")
    warrant(play, command, "A recovery")
    play.change(
        who,
        ev.ResourceRestored,
        command.reason,
        resource=resource,
        amount=command.amount,
        ruling=True,
    )
