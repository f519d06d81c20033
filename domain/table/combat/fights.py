"""Initiative, turns and attacks. There are zones, and no grid."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from dreamledger.domain.ledger.arguments import Handle, Label, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import Ability, Harm
from dreamledger.domain.table.combat import economy, improvising
from dreamledger.domain.table.combat.aiming import attack, check_reach
from dreamledger.domain.table.combat.checks import Physical, able, edges
from dreamledger.domain.table.combat.rests import expire
from dreamledger.domain.table.commands import AtTable, Names, Who
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers import owned, working
from dreamledger.domain.table.state import Creature, Fight, fight_in, is_present

_COVER = {None: 0, "half": 2, "three_quarters": 5}


class RollInitiative(AtTable, frozen=True):
    who: Annotated[Names | None, about("By default, everyone here who is not yet in it.")] = None
    surprised: Annotated[Names | None, about("They roll with disadvantage.")] = None


class Strike(Physical, frozen=True):
    who: Who
    target: Annotated[Handle, about("Whom it is aimed at.")]
    attack: Annotated[Handle | None, about("An attack on the sheet, if it has several.")] = None
    damage: Annotated[
        Label | None, about("For an attack that is not on the sheet, such as '1d8+3 slashing'.")
    ] = None
    ability: Annotated[
        Ability | None, about("For such an attack: this and proficiency give its bonus.")
    ] = None
    ranged: Annotated[bool, about("It is made from a distance, or thrown.")] = False
    extra: Annotated[Label | None, about("More dice on a hit, such as 2d6 or '2d8 radiant'.")] = (
        None
    )
    cover: Annotated[Literal["half", "three_quarters"] | None, about("The target's cover.")] = None
    bonus: Annotated[bool, about("It takes the bonus action, as a second light weapon does.")] = (
        False
    )
    reason: economy.Excuse = None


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


def end_fight(play: Play, command: AtTable) -> None:
    """Dead monsters leave the table, unless they carry something."""
    fight = _fight(play)
    refuse_if_owed(play)
    play.record(ev.FightEnded(play.name))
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


def strike(play: Play, command: Strike) -> None:
    who, target = able(play, command.who), play.living(command.target)
    named = command.attack and not notation.among(command.attack, who.sheet.attacks)
    if named and owned.power_named(play.sources.srd(), who.sheet, command.attack or ""):
        raise Refused(
            "wrong_operation", f"{quoted(command.attack or '')} is no attack roll. Use table.use."
        )
    terms = _weapon(who, command)
    damage: tuple[Harm, ...] = terms.pop("damage")
    extra = notation.harms(command.extra, damage[0].type) if command.extra else ()
    improvising.weigh_attack(play, damage if command.damage else (), extra)
    terms["improvised"] = bool(command.damage or extra)
    if extra:
        for harm in extra:
            rolls.rollable(harm.dice)
        damage += extra
        notation.check_size(damage)
    terms |= edges(command) | {"physical": command.physical}
    check_reach(play, who, target, terms["ranged"])
    taken = economy.price(play, who, "bonus" if command.bonus else "attack", command.reason)
    # What else a hit does is the power of the same name: at once, or after a save.
    known = owned.Known(terms.get("attack", ""), who.sheet.powers.get(terms.get("attack", ""), ""))
    use = working.Use(who.name, known.name, known.power(who.sheet), 0)
    riders = [] if use.power.save else working.effects_of(play, use, target)
    terms["keen"] = use.power.keen
    attack(
        play, who, target, ev.Stakes(damage, effects=tuple(riders)), _COVER[command.cover], terms
    )
    roll = play.state.rolls.find(play.campaign.blow)
    if use.power.save and roll and roll.success and not command.physical:
        working.work(play, use, [target.name])
    economy.pay(play, taken, command.reason)


def _weapon(who: Creature, command: Strike) -> dict[str, Any]:
    attacks = who.sheet.attacks
    if command.damage:
        if command.attack:
            raise InvalidInput("invalid_argument", "Give either attack or damage, and not both.")
        damage = notation.harms(command.damage)
        ability = command.ability or ("dex" if command.ranged else "str")
        return {"damage": damage, "ability": ability, "ranged": command.ranged}
    name = notation.among(command.attack, attacks) if command.attack else None
    if name is None and not command.attack and len(attacks) == 1:
        name = next(iter(attacks))
    if name is None:
        has = f"has {', '.join(map(quoted, attacks))}" if attacks else "has no attack on the sheet"
        raise Refused(
            "not_found",
            f"{quoted(who.name)} {has}.{did_you_mean(command.attack or '', attacks)}"
            " Give attack, or damage such as '1d8+3 slashing'.",
        )
    chosen = attacks[name]
    return {"damage": chosen.damage, "attack": name, "ranged": chosen.ranged or command.ranged}
