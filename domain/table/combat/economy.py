"""A turn in a fight has one action, one bonus action and one reaction."""

from __future__ import annotations

from math import ceil
from typing import Annotated

from dreamledger.domain.ledger.arguments import Text, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import Cost
from dreamledger.domain.table.play import Play, Srd
from dreamledger.domain.table.powers.owned import passives
from dreamledger.domain.table.state import Creature, Fight, fight_in

Excuse = Annotated[Text | None, about("Why it may go over the turn's actions, if it does.")]
_WORDS = {"bonus": "bonus action", "reaction": "reaction"}


def is_over(srd: Srd, fight: Fight, who: Creature, cost: Cost) -> bool:
    acted = (*who.acted, cost)
    if cost in ("free", "reaction"):
        return cost == "reaction" and cost in who.acted
    if fight.turn != who.name:
        return True
    if cost == "bonus":
        return cost in who.acted
    attacks = max((it.attacks for it in passives(srd, who).values()), default=1) or 1
    actions = 1 + who.more_actions + any(it.name == "Haste" and it.ac for it in who.vitals.effects)
    return acted.count("action") + ceil(acted.count("attack") / attacks) > actions


def price_of_an_attack(
    play: Play, who: Creature, is_extra: bool, given: int, reason: str | None
) -> ev.ActionTaken | None:
    """An extra one takes the bonus action, unless a power or its weapon has `given` it."""
    fight = fight_in(play.state, play.name)
    has_one = who.acted.count("free") - who.more_actions < who.more_attacks + given
    needs_one = fight and who.more_attacks and is_over(play.sources.srd(), fight, who, "attack")
    if fight and fight.turn == who.name and has_one and (is_extra or needs_one):
        return ev.ActionTaken(play.name, who.name, "free")
    return price(play, who, "bonus" if is_extra else "attack", reason)


def price(
    play: Play, who: Creature, cost: Cost, reason: str | None, more: int = 0, strikes: int = 0
) -> ev.ActionTaken | None:
    """Asked before any die falls, and recorded with `pay`. Out of turn, an attack is a reaction."""
    fight = fight_in(play.state, play.name)
    if fight is None or who.name not in fight.order or (cost == "free" and not more):
        return None
    cost = "reaction" if cost == "attack" and fight.turn != who.name else cost
    over = is_over(play.sources.srd(), fight, who, cost)
    if over and not reason and play.call.role == "agent":
        has = (
            f"has no {_WORDS.get(cost, 'action')} left"
            if fight.turn == who.name or cost == "reaction"
            else "is not in turn"
        )
        raise Refused(
            "no_action",
            f"{quoted(who.name)} {has}. Pass the turn with table.next, or give a reason, which the"
            " audit lists.",
        )
    return ev.ActionTaken(play.name, who.name, cost, over, more, strikes)


def pay(play: Play, taken: ev.ActionTaken | None, reason: str | None) -> None:
    if taken:
        texts = {"reason": reason} if taken.over and reason else None
        play.record(taken, texts, hidden=play.unseen(play.creature(taken.who)))
