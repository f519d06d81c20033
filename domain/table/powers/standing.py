"""What running effects and standing traits add to a roll, without anyone's asking."""

from __future__ import annotations

from typing import Any

from msgspec.structs import replace

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters import equipment
from dreamledger.domain.table.characters.sheets import Effect, Harm, max_hp
from dreamledger.domain.table.combat.vitals import concentrating_on, is_incapacitated
from dreamledger.domain.table.dice import d20
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers.owned import passives
from dreamledger.domain.table.powers.vocabulary import Power
from dreamledger.domain.table.state import Creature, fight_in


def _rolls_of(terms: ev.RollDeclared, who: Creature) -> set[str]:
    test, ability = d20.test_of(terms), terms.ability
    if terms.attack and _uses_strength(who, terms):
        ability = "str"
    return {test, terms.kind, f"{test}:{ability}"}


def modifier_for(who: Creature, attack: str, ranged: bool) -> int:
    """That of the ability which a weapon is used with."""
    strength, dexterity = who.sheet.modifier("str"), who.sheet.modifier("dex")
    ranged = ranged and not equipment.is_thrown(attack)
    return (
        max(strength, dexterity)
        if equipment.is_finesse(attack)
        else dexterity
        if ranged
        else strength
    )


def _standing(play: Play, who: Creature, terms: ev.RollDeclared) -> dict[str, Power]:
    target = play.creature(terms.target) if terms.target else None
    is_hurt = target and target.vitals.hp < max_hp(target.sheet, target.vitals)
    found = passives(play.sources.srd(), who)
    is_in_turn = not (fight := fight_in(play.state, play.name)) or fight.turn == who.name
    return {
        name: it
        for name, it in found.items()
        if (is_hurt or not it.if_hurt) and (is_in_turn or not it.in_turn)
    }


def _uses_strength(who: Creature, terms: ev.RollDeclared) -> bool:
    is_nimble = equipment.is_finesse(terms.attack or "") and who.sheet.modifier(
        "dex"
    ) > who.sheet.modifier("str")
    is_shot = terms.ranged and not equipment.is_thrown(terms.attack or "")
    return not is_shot and not is_nimble if terms.attack else terms.ability == "str"


def _bearing(play: Play, terms: ev.RollDeclared) -> list[tuple[str, Effect, set[str]]]:
    """Each effect that gives this roll an edge, with its holder and its signs."""
    who = play.creature(terms.who)
    sides = [(who, _rolls_of(terms, who))]
    sides += (
        [(play.creature(terms.target), {"against"})]
        if terms.kind == "attack" and terms.target
        else []
    )
    return [
        (it.name, effect, signs)
        for it, rolls in sides
        for effect in (
            *it.vitals.effects,
            *(each.effect for each in _standing(play, it, terms).values()),
        )
        if not effect.versus or who.name in effect.versus or who.sheet.type in effect.versus
        if (signs := {edge[0] for edge in effect.edges if edge[1:] in rolls})
    ]


def edges(play: Play, terms: ev.RollDeclared) -> dict[str, bool]:
    signs = {sign for *_, own in _bearing(play, terms) for sign in own}
    who = play.creature(terms.who)
    hunts = (
        terms.kind == "attack"
        and "Pack Tactics" in who.sheet.powers
        and _has_help(play, who, terms)
    )
    return {
        "advantage": terms.advantage or hunts or "+" in signs,
        "disadvantage": terms.disadvantage or "-" in signs,
    }


def use_up(play: Play, terms: ev.RollDeclared, roll: int) -> None:
    for it in play.creature(terms.who).vitals.effects if terms.kind == "attack" else ():
        if it.breaks == "attack":
            who = play.creature(terms.who)
            play.change(who, ev.EffectEnded, name=it.name, why="expired", effect=it, roll=roll)
    for name, effect, _ in _bearing(play, terms):
        if effect.once and effect in (holder := play.creature(name)).vitals.effects:
            play.change(
                holder, ev.EffectEnded, name=effect.name, why="expired", effect=effect, roll=roll
            )


def _has_help(play: Play, who: Creature, terms: ev.RollDeclared) -> bool:
    """An able ally is in the target's zone. Where there are no zones, one in the fight will do."""
    target, fight = play.creature(terms.target or ""), fight_in(play.state, play.name)

    def side(it: Creature) -> bool:
        return it.sheet.kind == "pc" or it.whereabouts.place is None

    return any(
        it.name not in (who.name, target.name)
        and side(it) == side(who)
        and not (is_incapacitated(it.vitals) or it.whereabouts.hidden)
        and it.whereabouts.zone == target.whereabouts.zone
        and bool(it.whereabouts.zone or (fight and it.name in fight.order))
        for it in play.present()
    )


def on_a_hit(
    play: Play, terms: ev.RollDeclared, keen: tuple[Harm, ...], forgoes: int
) -> dict[str, Any]:
    """The terms that carry an attack's added damage. `terms` has its dice already."""
    who, target, stakes = (
        play.creature(terms.who),
        play.creature(terms.target or ""),
        terms.on_success,
    )
    if not stakes.damage:
        return {}
    type, has_advantage = stakes.damage[0].type, "kh" in terms.dice
    kinds = {"hits", *["weapon"] * bool(terms.attack), *["strength"] * _uses_strength(who, terms)}
    standing = _standing(play, who, terms)
    sneak = standing.pop("Sneak Attack", None)
    is_unused = who.sneaked <= play.campaign.turn_began or not fight_in(play.state, play.name)
    adding = [
        it
        for it in standing.values()
        if it.effect.adds_to in kinds and (is_unused or not it.once_a_turn)
    ]
    own = {it.name: it for it in who.vitals.effects if it.adds_to in kinds}
    more = [
        Harm(it.adds or "", it.adds_type or type)
        for it in (*own.values(), *(it.effect for it in adding))
    ]
    spell = concentrating_on(who.vitals)
    more += [
        each for it in target.vitals.effects if spell and it.cast == spell.cast for each in it.marks
    ][:1]
    more += keen if has_advantage else ()
    is_fit = terms.attack and (terms.ranged or equipment.is_finesse(terms.attack))
    has_an_opening = has_advantage or ("kl" not in terms.dice and _has_help(play, who, terms))
    sneaks = bool(sneak and is_fit and has_an_opening and is_unused)
    if sneak and sneaks:
        count, _, sides = (sneak.effect.adds or "").partition("d")
        more += [
            Harm(f"{int(count) - forgoes}d{sides}" if forgoes else sneak.effect.adds or "", type)
        ]
    elif forgoes:
        raise Refused("no_sneak_attack", "That rides on a Sneak Attack, and this would be none.")
    sneaks |= any(it.once_a_turn for it in adding)
    return {"on_success": replace(stakes, damage=(*stakes.damage, *more)), "sneaks": sneaks}
