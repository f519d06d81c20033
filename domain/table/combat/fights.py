"""Initiative, turns and the end of a fight. There are zones, and no grid."""

from __future__ import annotations

from typing import Annotated, Any

from dreamledger.domain.ledger.arguments import about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters import experience
from dreamledger.domain.table.combat.rests import expire
from dreamledger.domain.table.commands import AtTable, Names
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers import owned, triggers, working
from dreamledger.domain.table.state import Creature, Fight, fight_in, is_present


class RollInitiative(AtTable, frozen=True):
    who: Annotated[Names | None, about("By default, everyone here who is not yet in it.")] = None
    surprised: Annotated[Names | None, about("They roll with disadvantage.")] = None


class EndFight(AtTable, frozen=True):
    overcome: Annotated[Names | None, about("Foes that fled or yielded. They give XP too.")] = None


def roll_initiative(play: Play, command: RollInitiative) -> None:
    fight = fight_in(play.state, play.name)
    order = dict(fight.order) if fight else {}
    asked = [play.living(name) for name in command.who] if command.who else play.present()
    joining = {each.name: each for each in asked if each.name not in order}
    surprised = {play.creature(name).name for name in command.surprised or ()}
    if not joining:
        raise Refused("nobody", "Nobody is left to roll initiative. table.next passes the turn.")
    terms: dict[str, Any] = {"kind": "initiative", "ability": "dex", "dc": None}
    declared = {
        name: rolls.declare(play, each, {}, disadvantage=name in surprised, **terms)
        for name, each in joining.items()
    }
    order |= {name: rolls.resolve(play, at).total for name, at in declared.items()}
    seated = {each.name: each for each in play.roster()}
    ranked = sorted(
        (seated[name] for name in order),
        key=lambda each: (-order[each.name], -each.sheet.abilities.get("dex", 10), each.added),
    )
    event = ev.OrderSet(play.name, {each.name: order[each.name] for each in ranked})
    play.record(event, hidden=any(map(play.unseen, ranked)))
    if fight is None:
        _begin_turn(play, ranked[0], 1, play.campaign.time)


def next_turn(play: Play, command: AtTable) -> None:
    fight = _fight(play)
    refuse_if_owed(play)
    names = list(fight.order)
    start = names.index(fight.turn) + 1 if fight.turn in names else 0
    for index in range(start, start + len(names)):
        creature = play.creature(names[index % len(names)])
        if creature.vitals.life != "dead" and is_present(creature, play.campaign):
            wrapped = index >= len(names)
            now = play.campaign.time + notation.ROUND * wrapped
            _begin_turn(play, creature, fight.round + wrapped, now)
            # What was to end on the turn of one who has fallen or left ends as that turn goes by.
            for passed in range(max(start, len(names) * wrapped), index):
                expire(play, play.creature(names[passed % len(names)]).added)
            return
    raise Refused("nobody", "Nobody is left to take a turn. Use table.end_fight.")


def _begin_turn(play: Play, creature: Creature, round: int, now: int) -> None:
    play.change(creature, ev.TurnBegan, round=round, now=now)
    expire(play, creature.added)
    triggers.as_its_turn_begins(play, creature)
    began = play.campaign.turn_began
    for effect in play.creature(creature.name).vitals.effects:
        if effect.burns and play.creature(creature.name).vitals.life != "dead":
            working.hurt(play, creature.name, effect.burns, began)
    for name, text in creature.sheet.powers.items():
        least = owned.Known(name, text).power(creature.sheet).recharge if "recharge" in text else 0
        if least and (who := play.creature(creature.name)).vitals.spent.get(name):
            # The die is the DM's to see, since the player does not know when it comes back.
            roll, fall = rolls.throw(play, "1d6", "recharge", who.name, None, (began,), True)
            if fall.total >= least:
                play.change(who, ev.ResourceRestored, resource=name, amount=1, roll=roll)


def end_fight(play: Play, command: EndFight) -> None:
    """Dead monsters leave the table, unless they carry something."""
    fight = _fight(play)
    refuse_if_owed(play)
    fighters, named = (
        list(map(play.creature, fight.order)),
        {play.creature(it).name for it in command.overcome or ()},
    )
    earners = tuple(
        it.name for it in fighters if it.sheet.kind == "pc" and it.vitals.life != "dead"
    )
    beaten = [
        it
        for it in fighters
        if it.sheet.xp and it.whereabouts.place is not None and not play.unseen(it)
        if it.name in named or it.vitals.life != "up" or "unconscious" in it.vitals.conditions
    ]
    xp = experience.share((it.sheet for it in beaten), earners)
    overcome = tuple(it.name for it in beaten)
    play.record(ev.FightEnded(play.name, overcome, earners, xp) if xp else ev.FightEnded(play.name))
    for each in map(play.creature, fight.order):
        if (each.sheet.kind, each.vitals.life) == ("monster", "dead") and not each.items:
            event = ev.CreatureRemoved(play.name, each.name)
            play.record(event, causes=(each.added,), hidden=play.unseen(each))


def _fight(play: Play) -> Fight:
    if fight := fight_in(play.state, play.name):
        return fight
    raise Refused("no_fight", "There is no fight. Start one with table.initiative.")


def refuse_if_owed(play: Play) -> None:
    for position in play.campaign.waiting:
        who = rolls.terms_at(play, position).who
        raise Refused("owed", f"{quoted(who)} has physical dice to roll. Use table.attest.")
    for each in play.present():
        for owed in each.vitals.owed:
            what = owed.effect or owed.kind
            raise Refused(
                "owed",
                f"{quoted(each.name)} owes a DC {owed.dc} save ({what}). Make it with table.save.",
            )
