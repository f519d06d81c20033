"""Game time: waiting and resting, and what runs out or moves on meanwhile."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from dreamledger.domain.ledger.arguments import Handle, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import hit_die_name, left
from dreamledger.domain.table.combat.vitals import after_rest
from dreamledger.domain.table.commands import AtTable, Names, Prose
from dreamledger.domain.table.dice import expressions, rolls
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Creature, fight_in
from dreamledger.domain.table.world import fronts

_RESTS = {"short": notation.HOUR, "long": 8 * notation.HOUR}


class Wait(AtTable, frozen=True):
    duration: Annotated[Handle, about("Such as 10m, 8h or 2 days.")]
    reason: Annotated[Prose | None, about("What fills the time.")] = None


class TakeRest(AtTable, frozen=True):
    kind: Annotated[ev.Rest, about("One hour, or eight.")]
    who: Annotated[Names | None, about("By default, everyone here.")] = None
    hit_dice: Annotated[
        dict[Handle, Annotated[int, Meta(ge=1, le=20)]] | None,
        about("On a short rest, how many each spends. The largest go first."),
    ] = None
    prepare: Annotated[
        Names | None, about("On a long rest, the whole new list of one caster's spells.")
    ] = None
    caster: Annotated[Handle | None, about("Whose list that is.")] = None


def refuse_in_a_fight(play: Play) -> None:
    if fight_in(play.state, play.name):
        raise Refused("in_a_fight", "A fight is on. End it first, with table.end_fight.")
    if play.campaign.waiting:
        raise Refused("owed", "Physical dice are yet to be rolled. Use table.attest first.")


def wait(play: Play, command: Wait) -> None:
    refuse_in_a_fight(play)
    pass_time(play, notation.seconds(command.duration), command.reason)


def pass_time(
    play: Play, seconds: int, reason: str | None = None, travelling: bool = False
) -> None:
    event = ev.TimePassed(play.name, seconds, play.campaign.time + seconds, travelling)
    play.record(event, {"reason": reason} if reason else None)
    expire(play, None)
    fronts.advance(play)


def expire(play: Play, turn: int | None) -> None:
    """Ends what has run out, at the start of the turn of the creature that was added at `turn`."""
    now = play.campaign.time
    for each in play.roster():
        for effect in each.vitals.effects:
            if effect.until is None or effect.until > now:
                continue
            if effect.until < now or turn is None or effect.turn in (None, turn):
                holder = play.creature(each.name)
                if effect in holder.vitals.effects:
                    play.change(
                        holder, ev.EffectEnded, name=effect.name, why="expired", effect=effect
                    )


def rest(play: Play, command: TakeRest) -> None:
    refuse_in_a_fight(play)
    resting = [play.living(name) for name in command.who] if command.who else play.present()
    names = list(dict.fromkeys(each.name for each in resting))
    if command.hit_dice and command.kind == "long":
        raise Refused("wrong_rest", "Hit Dice are spent on a short rest. A long one heals in full.")
    spending = {}
    for name, count in (command.hit_dice or {}).items():
        who = play.living(name)
        if not who.vitals.hp or who.name not in names:
            raise Refused("not_resting", f"{quoted(who.name)} gains nothing from this rest.")
        spending[who.name] = _hit_dice(who, count)
    prepared = {}
    if command.prepare or command.caster:
        from dreamledger.domain.table.powers import preparing

        if not (command.prepare and command.caster and command.kind == "long"):
            raise InvalidInput("invalid_argument", "Give both prepare and caster, on a long rest.")
        who = play.living(command.caster)
        if not who.vitals.hp or who.name not in names:
            raise Refused("not_resting", f"{quoted(who.name)} gains nothing from this rest.")
        prepared[who.name] = preparing.new_list(play, who, command.prepare)
    pass_time(play, _RESTS[command.kind])
    for each in map(play.creature, names):
        changes = after_rest(each.sheet, each.vitals, command.kind) != each.vitals
        if changes or each.name in prepared or (each.vitals.hp and each.sheet.kind != "monster"):
            play.change(each, ev.Rested, kind=command.kind, spells=prepared.get(each.name, ()))
    for name, sizes in spending.items():
        for sides in sizes:
            who = play.creature(name)
            paid = play.change(who, ev.ResourceSpent, resource=hit_die_name(sides), amount=1)
            # A Hit Die heals at least 1, so its face is raised to whatever that takes.
            bonus = who.sheet.modifier("con")
            die = expressions.Term(1, 1, sides, least=min(1 - bonus, sides) if bonus < 0 else 0)
            rolls.restore(play, [name], expressions.written((die, *expressions.plus(bonus))), paid)


def _hit_dice(who: Creature, count: int) -> list[int]:
    sizes = [
        sides
        for sides in sorted(who.sheet.hit_dice, reverse=True)
        for _ in range(left(who.sheet, who.vitals, hit_die_name(sides)))
    ]
    if count > len(sizes):
        raise Refused("not_enough", f"{quoted(who.name)} has {len(sizes)} Hit Dice, not {count}.")
    return sizes[:count]
