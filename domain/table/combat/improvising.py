"""Numbers that come from neither a sheet nor the rules.

Within modest limits for the party's level they apply, and the audit lists them. Past those, each
function here makes its command a ruling. docs/table.md has the limits.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dreamledger.domain.table.characters.sheets import Effect, Harm, Sheet
from dreamledger.domain.table.combat.vitals import INCAPACITATING
from dreamledger.domain.table.dice import expressions
from dreamledger.domain.table.events import Stakes
from dreamledger.domain.table.notation import DAY, MINUTE, price
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers.owned import Known
from dreamledger.domain.table.powers.vocabulary import Power
from dreamledger.domain.table.state import Creature, Roll, creature_key

_HP_A_LEVEL, _LEVEL_WITH_NO_PARTY = 8, 5
_EASIEST_DC, _HEALINGS_A_DAY, _RESISTANCES, _OF_ONE_THING = 5, 3, 3, 100
_BONUS = 5
_SETTING_UP = 10
"""How many days' treasure a creature may come with."""


class Limits(NamedTuple):
    """Dice are measured by their average."""

    level: int
    damage: int
    extra: int
    healing: int
    dc: int
    gold: int


def limits_at(level: int) -> Limits:
    return Limits(level, 11 + 4 * level, 6 + 3 * level, 7 + 3 * level, 18 + level // 2, 100 * level)


def _level_of(sheet: Sheet) -> int:
    return sum(sheet.classes.values()) or min(max(sheet.max_hp // _HP_A_LEVEL, 1), 20)


def _limits(play: Play) -> Limits:
    party = (_level_of(it.sheet) for it in play.roster() if it.sheet.kind == "pc")
    return limits_at(max(party, default=_LEVEL_WITH_NO_PARTY))


def average(written: str) -> float:
    """Dice that are rerolled, kept or exploded count at their best."""
    total = 0.0
    for term in expressions.parse(written):
        is_plain = not (term.reroll or term.select or term.explode or term.least)
        each = (term.sides + 1) / 2 if is_plain else term.sides
        total += term.sign * term.number * (each if term.sides else 1) * (5 if term.explode else 1)
    return total


def _harm(damage: Iterable[Harm]) -> float:
    return sum(max(average(it.dice), 0) for it in damage)


def weigh_attack(play: Play, own: Iterable[Harm], extra: Iterable[Harm]) -> None:
    """`own` is the damage of an attack that is not on the sheet."""
    limits = _limits(play)
    play.is_ruling |= _harm(own) > limits.damage or _harm(extra) > limits.extra


def weigh_stakes(
    play: Play, on: Iterable[Creature], dc: int, success: Stakes, failure: Stakes
) -> None:
    limits = _limits(play)
    is_a_gift = dc < _EASIEST_DC and success != Stakes() and not success.halved
    play.is_ruling |= is_a_gift or (dc > limits.dc and failure != Stakes())
    for stakes in (success, failure):
        play.is_ruling |= _harm(stakes.damage) > limits.damage
        play.is_ruling |= sum(it.name == "exhaustion" for it in stakes.effects) > 1
        for effect in stakes.effects:
            weigh_effect(play, effect)
    for creature in on if (healing := healing_in(success, failure)) else ():
        _weigh_healing(play, creature, healing)


def healing_in(*outcomes: Stakes) -> int:
    return round(max(average(it.healing) if it.healing else 0 for it in outcomes))


def _weigh_healing(play: Play, target: Creature, amount: float) -> None:
    most = _limits(play).healing
    play.is_ruling |= amount > most or target.healed + amount > _HEALINGS_A_DAY * most


def weigh_effect(play: Play, effect: Effect) -> None:
    """What takes a creature out of the game must end soon, on a save, or with a spell."""
    seconds = DAY if effect.until is None else effect.until - play.campaign.time
    ends = seconds <= MINUTE or effect.save or effect.cast
    play.is_ruling |= effect.name == "petrified" or (effect.name in INCAPACITATING and not ends)
    play.is_ruling |= len(effect.resistances) > _RESISTANCES or effect.dc > _limits(play).dc


def weigh_amount(play: Play, target: Creature, roll: Roll, heals: bool) -> None:
    size = max(average(roll.dice), roll.total / 2)
    if heals:
        _weigh_healing(play, target, size)
    else:
        play.is_ruling |= size > _limits(play).damage


def weigh_ground(play: Play, target: Creature, roll: Roll, name: str, imposed: bool) -> None:
    """A condition that matters rests on a test that its creature was part of, and lost or won."""
    terms = found.terms if (found := play.state.declarations.find(roll.declared or 0)) else None
    is_grave = name in INCAPACITATING or name == "exhaustion"
    if terms is None or terms.dc is None:
        play.is_ruling |= is_grave
        return
    own = terms.who == target.name
    fits = roll.success != imposed if own else bool(roll.success)
    is_fair = _EASIEST_DC <= terms.dc <= _limits(play).dc or terms.kind == "attack"
    is_about_it = own or terms.target == target.name or not imposed
    play.is_ruling |= is_grave and not (fits and is_fair and is_about_it)


def weigh_gain(play: Play, target: Creature, item: str, count: int) -> None:
    """What a creature gains by a free roll, or a player character from outside the party."""
    limits, gold = _limits(play), price(item, count)
    play.is_ruling |= target.enriched + gold > limits.gold if gold else count > _OF_ONE_THING
    play.is_ruling |= _is_too_fine(item, limits)


def _is_too_fine(item: str, limits: Limits) -> bool:
    magic = re.search(r"\+(\d+)", item)
    return bool(magic and int(magic[1][:3]) > 1 + (limits.level > 8) + (limits.level > 14))


def _is_too_strong(power: Power, limits: Limits) -> bool:
    def mean(*dice: str | None) -> float:
        return max(abs(average(it)) if it else 0 for it in dice)

    effect = power.effect
    heals = max(mean(power.healing, power.temporary, power.soaks), power.shares, effect.max_hp)
    added = _harm((*power.keen, *effect.marks, *effect.burns)) + mean(effect.adds) + power.grazes
    bonus = max(mean(effect.bonus, power.amends), effect.ac, effect.raises_dc, power.guard)
    return bool(
        _harm(power.damage) * power.rays > 2 * limits.damage
        or heals > limits.healing
        or added > limits.extra
        or bonus > _BONUS
        or max(power.base_ac, power.least_ac) > 15 + _BONUS
        or max(power.attacks, power.actions, power.strikes) > _BONUS
        or any((power.revives, power.gives, power.restores, power.recovers, power.shape))
        or (power.then and _is_too_strong(power.then, limits))
    )


def fault_in_arrival(play: Play, name: str, sheet: Sheet, items: Mapping[str, int]) -> str | None:
    """Why a creature that an agent has written up is past the limits, if it is."""
    limits, campaign = _limits(play), play.campaign
    if sheet.kind == "pc":
        limits = limits_at(max(limits.level, _level_of(sheet)))
    if sum(price(*it) for it in items.items()) > _SETTING_UP * limits.gold:
        return f"It carries more than {_SETTING_UP * limits.gold:,} gp"
    if any(_harm(it.damage) > 2 * limits.damage for it in sheet.attacks.values()):
        return f"One of its attacks averages more than {2 * limits.damage} damage"
    if any(_is_too_strong(Known(*it).power(sheet), limits) for it in sheet.powers.items()):
        return "One of its powers is past the limits on what is improvised"
    earlier = play.state.creatures.find_all([creature_key(play.name, it) for it in campaign.party])
    party = [it.sheet for it in earlier.values()]
    if any(it.name.casefold() == name.casefold() for it in earlier.values()):
        return "A player character of that name has died, and only a revival brings them back"
    has_begun = campaign.moment or any(it.vitals.life == "dead" for it in earlier.values())
    if sheet.kind == "pc" and party and has_begun:
        is_higher = sheet.classes and _level_of(sheet) > max(map(_level_of, party)) + 1
        if is_higher or sheet.max_hp > 2 * max(it.max_hp for it in party):
            return "It is far stronger than the party that it joins"
    return None
