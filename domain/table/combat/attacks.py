"""An attack with a weapon, and all that rides on it."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from dreamledger.domain.ledger.arguments import Handle, Label, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters import equipment
from dreamledger.domain.table.characters.sheets import Ability, Harm, attacks_of
from dreamledger.domain.table.combat import economy, improvising
from dreamledger.domain.table.combat.aiming import attack, check_reach
from dreamledger.domain.table.combat.checks import Physical, able, edges
from dreamledger.domain.table.commands import Who
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers import owned, standing, working
from dreamledger.domain.table.powers.vocabulary import read
from dreamledger.domain.table.state import Creature

_COVER = {None: 0, "half": 2, "three_quarters": 5}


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
    bonus: Annotated[bool, about("An extra attack, as with a second light weapon or Cleave.")] = (
        False
    )
    rider: Annotated[
        Handle | None, about("Of Cunning Strike, such as Trip. Masteries need no asking.")
    ] = None
    knock_out: Annotated[bool, about("Leave unconscious one whom it would drop.")] = False
    reason: economy.Excuse = None


def strike(play: Play, command: Strike) -> None:
    who, target = able(play, command.who), play.living(command.target)
    named = command.attack and not notation.among(command.attack, attacks_of(who.sheet, who.vitals))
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
    if command.knock_out and terms["ranged"]:
        raise Refused("wrong_attack", "Only a melee attack knocks a creature out.")
    name = terms.get("attack", "")
    modifier = standing.modifier_for(who, name, terms["ranged"])
    riders = _riders(play, who, name, modifier, command.rider)
    given = sum(it.power.strikes for it in riders)
    taken = economy.price_of_an_attack(play, who, command.bonus, given, command.reason)
    is_off_hand = equipment.is_light(name) and "Two-Weapon Fighting" not in who.sheet.features
    is_weaker = is_off_hand or (given and not equipment.is_light(name))
    if command.bonus and is_weaker and modifier > 0 and who.sheet.kind != "monster":
        damage += (Harm(str(-modifier), damage[0].type),)
    effects = (
        each for it in riders if not it.power.save for each in working.effects_of(play, it, target)
    )
    grazes = sum(it.power.grazes for it in riders)
    terms |= {
        "keen": tuple(each for it in riders for each in it.power.keen),
        "forgoes": sum(it.power.forgoes for it in riders),
        "on_failure": ev.Stakes((Harm(str(grazes), damage[0].type),) * (grazes > 0)),
    }
    stakes = ev.Stakes(damage, effects=tuple(effects), spares=command.knock_out)
    first = len(play.drafts)
    attack(play, who, target, stakes, _COVER[command.cover], terms)
    roll = play.state.rolls.find(play.campaign.blow)
    for use in riders if roll and roll.success and not command.physical else ():
        if use.power.save:
            working.work(play, use, [target.name])
        elif use.power.drains:
            working.drain(play, use, first)
    economy.pay(play, taken, command.reason)


def _riders(
    play: Play, who: Creature, attack: str, modifier: int, asked: str | None
) -> list[working.Use]:
    """What else a hit does, at once or after a save. A power of the attack's name is one such."""
    srd, sheet = play.sources.srd(), who.sheet
    found = [owned.Known(attack, sheet.powers.get(attack, "")), owned.mastery(srd, who, attack)]
    if asked and not notation.among(asked, (it.name for it in found if it)):
        own = {it.name: it for it in owned.powers_of(srd, sheet) if "forgoes" in it.text}
        if not (name := notation.among(asked, own)):
            has = ", ".join(own) or "none"
            raise Refused(
                "not_found", f"{quoted(who.name)} has no rider {quoted(asked)}. It has {has}."
            )
        found.append(own[name])
    return [
        working.Use(who.name, it.name, read(it.rule(sheet, amount=max(modifier, 0))), 0)
        for it in found
        if it
    ]


def _weapon(who: Creature, command: Strike) -> dict[str, Any]:
    attacks = attacks_of(who.sheet, who.vitals)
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
