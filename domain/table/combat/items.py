"""Gaining, using up and handing over things, and what that does to a sheet."""

from __future__ import annotations

from collections import Counter
from math import ceil
from typing import Annotated

from dreamledger.domain.ledger.arguments import Handle, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters import equipment
from dreamledger.domain.table.combat import improvising
from dreamledger.domain.table.combat.deltas import Signed, Warranted, total_of, warrant
from dreamledger.domain.table.commands import Who
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Creature


class ChangeItem(Warranted, frozen=True):
    target: Who
    item: Annotated[Handle, about("Such as torch or gp. This cannot be erased.")]
    change: Annotated[
        Signed | None, about("How many are gained; negative if used up. By default 1, or the roll.")
    ] = None
    giver: Annotated[Handle | None, about("The creature that hands them over.")] = None
    found: Annotated[bool, about("It is loot. If it is modest, it needs no ruling.")] = False


def change_item(play: Play, command: ChangeItem) -> None:
    """Code can check what is used up or handed over. What comes from nowhere needs a warrant."""
    target, change, roll = play.creature(command.target), command.change, None
    giver = play.creature(command.giver) if command.giver else None
    item = notation.among(command.item, [*target.items, *(giver.items if giver else ())])
    item = item or command.item
    if not play.unseen(target) and item not in target.items:
        play.sealable(item, "item")
    if command.roll:
        if change is not None or giver:
            raise InvalidInput(
                "invalid_argument", "The roll gives the number gained. Give it alone."
            )
        roll = warrant(play, command, "A gain")
        change = total_of(play, command.roll, target, ev.ItemChanged)
    elif change == 0 or (giver and ((change or 1) < 0 or giver.name == target.name)):
        raise InvalidInput("invalid_argument", "That would gain, use up or hand over nothing.")
    change = 1 if change is None else change
    is_loot = command.found and change > 0 and not (giver or command.roll)
    if command.roll or is_loot or (giver and giver.sheet.kind != "pc" == target.sheet.kind):
        improvising.weigh_gain(play, target, item, change)
    if giver or change < 0:
        _make_change(play, giver or target, item, abs(change), command.reason)
        target, giver = play.creature(target.name), giver and play.creature(giver.name)
    if giver:
        play.causes += (count_item(play, giver, item, -change, command.reason, giver=giver.name),)
    elif change > 0 and not (command.roll or is_loot):
        warrant(play, command, "A gain")
    named = giver.name if giver and not play.unseen(giver) else ""
    count_item(
        play, target, item, change, command.reason, roll, named if giver or is_loot else None
    )


def _make_change(play: Play, who: Creature, coin: str, count: int, reason: str) -> None:
    """One who is short of a coin changes others for it, the smallest first."""

    def copper(name: str) -> int:
        return round(notation.worth(name, 100))

    short = count - who.items.get(coin, 0)
    others = sorted((it for it in who.items if it != coin and copper(it)), key=copper)
    owed = short * copper(coin)
    if not 0 < owed <= sum(copper(it) * who.items[it] for it in others):
        return
    changes = Counter({coin: short})
    for other in others:
        given = min(who.items[other], max(ceil(owed / copper(other)), 0))
        changes[other], owed = -given, owed - given * copper(other)
    for name in ("gp", "sp", "cp"):
        back, owed = -owed // copper(name), -(-owed % copper(name))
        changes[next((it for it in (coin, *others) if copper(it) == copper(name)), name)] += back
    for name, change in changes.items():
        if change:
            play.causes += (
                count_item(play, play.creature(who.name), name, change, reason, giver=who.name),
            )


def count_item(
    play: Play,
    target: Creature,
    item: str,
    change: int,
    reason: str,
    roll: int | None = None,
    giver: str | None = None,
    undoes: int | None = None,
) -> int:
    has = target.items.get(item, 0)
    if has + change < 0:
        hint = "" if has else did_you_mean(item, target.items)
        raise Refused(
            "not_enough", f"{quoted(target.name)} has {has} of {quoted(item)}, not {-change}.{hint}"
        )
    event = ev.ItemChanged(
        campaign=play.name,
        target=target.name,
        item=item,
        change=change,
        count=has + change,
        giver=giver,
        roll=roll,
        ruling=play.is_ruling,
        undoes=undoes,
    )
    causes = (roll,) if roll else ()
    position = play.record(event, {"reason": reason}, causes, hidden=play.unseen(target))
    gear = equipment.refitted(target.sheet, target.items, item, event.count)
    if gear != (target.sheet.ac, target.sheet.attacks):
        play.record(
            ev.GearChanged(play.name, target.name, *gear),
            causes=(position,),
            hidden=play.unseen(target),
        )
    return position
