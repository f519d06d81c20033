"""What each thing that can befall a creature does to it, by the rules of SRD 5.2."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from msgspec.structs import asdict, replace

from dreamledger.domain.table.characters.sheets import (
    CONDITIONS,
    INSPIRATION,
    STABLE,
    Effect,
    Owed,
    Sheet,
    Vitals,
    capacities,
    max_hp,
)
from dreamledger.domain.table.events import Rest, Wound

RULES = "srd-5.2/1"
"""Recorded with each session. Raise the last number whenever an outcome would differ."""

INCAPACITATING = frozenset(("incapacitated", "paralyzed", "petrified", "stunned", "unconscious"))
DEATH_SAVE = Owed("death", 10)
_SUMMARIES = ("conditions", "concentration", "max_bonus")


def is_incapacitated(vitals: Vitals) -> bool:
    return vitals.life != "up" or not INCAPACITATING.isdisjoint(vitals.conditions)


def concentrating_on(vitals: Vitals) -> Effect | None:
    return next((effect for effect in vitals.effects if effect.concentration), None)


def settled(sheet: Sheet, vitals: Vitals) -> Vitals:
    """Draws the consequences of a creature's effects and hit points."""
    # Effects of one name do not add up: the strongest counts.
    by_strength = sorted(vitals.effects, key=lambda effect: abs(effect.max_hp))
    bonus = sum({effect.name: effect.max_hp for effect in by_strength}.values())
    if vitals.life == "dead" or vitals.exhaustion >= 6 or sheet.max_hp + bonus <= 0:
        return _dead(vitals)
    effects = vitals.effects
    names = {effect.name for effect in effects if not effect.concentration}.intersection(CONDITIONS)
    if not vitals.hp:
        names.add("unconscious")
    if "unconscious" in names and "prone" not in {*names, *sheet.condition_immunities}:
        names.add("prone")
        effects += (Effect("prone"),)
    if vitals.exhaustion:
        names.add("exhaustion")
    if names & INCAPACITATING:
        effects = tuple(effect for effect in effects if not effect.concentration)
    spell = next((effect.name for effect in effects if effect.concentration), None)
    due = {"concentration": spell is not None, "death": vitals.life == "dying"}
    return replace(
        vitals,
        hp=min(vitals.hp, sheet.max_hp + bonus),
        effects=effects,
        conditions=tuple(sorted(names)),
        concentration=spell,
        max_bonus=bonus,
        owed=tuple(
            owed
            for owed in vitals.owed
            if due.get(owed.kind, any(effect.name == owed.effect for effect in effects))
        ),
    )


def _dead(vitals: Vitals) -> Vitals:
    return Vitals(
        0,
        life="dead",
        successes=vitals.successes,
        failures=vitals.failures,
        exhaustion=vitals.exhaustion,
        spent=vitals.spent,
    )


def starting(sheet: Sheet, hp: int) -> Vitals:
    return Vitals(hp) if hp else _fallen(sheet, Vitals(0))


def _fallen(sheet: Sheet, vitals: Vitals) -> Vitals:
    return settled(sheet, replace(vitals, life="dead" if sheet.kind == "monster" else "dying"))


def damage_taken(
    sheet: Sheet, vitals: Vitals, wounds: Iterable[Wound], halved: bool, soaked: int = 0
) -> int:
    total = 0
    for wound in wounds:
        amount = wound.amount // 2 if halved else wound.amount
        amount, soaked = max(amount - soaked, 0), max(soaked - amount, 0)
        if wound.type in sheet.resistances or (
            vitals.effects
            and any(e.name == "petrified" or wound.type in e.resistances for e in vitals.effects)
        ):
            amount //= 2
        if wound.type not in sheet.immunities:
            total += amount * 2 if wound.type in sheet.vulnerabilities else amount
    return total


def after_damage(
    sheet: Sheet, vitals: Vitals, taken: int, critical: bool, spares: bool = False
) -> Vitals:
    if not taken or vitals.life == "dead":
        return vitals
    for broken in (it for it in vitals.effects if it.breaks == "damage"):
        vitals = without_effect(sheet, vitals, broken.name, broken)
    absorbed = min(vitals.temp_hp, taken)
    left = vitals.hp - (taken - absorbed)
    ward = next((it for it in vitals.effects if it.wards), None)
    if left <= 0 < vitals.hp and (spares or ward):
        left = 1
        vitals = without_effect(sheet, vitals, ward.name, ward) if ward and not spares else vitals
    hurt = replace(vitals, hp=max(left, 0), temp_hp=vitals.temp_hp - absorbed)
    if left > 0:
        if not vitals.concentration:
            return hurt
        owed = Owed("concentration", min(max(taken // 2, 10), 30), "con")
        return replace(hurt, owed=(*hurt.owed, owed))
    if -left >= max_hp(sheet, vitals):
        return _dead(vitals)
    return _fallen(sheet, hurt) if vitals.hp else _failing(hurt, 2 if critical else 1)


def _failing(vitals: Vitals, more: int) -> Vitals:
    failing = replace(vitals, life="dying", failures=min(vitals.failures + more, 3))
    return _dead(failing) if failing.failures == 3 else failing


def after_healing(sheet: Sheet, vitals: Vitals, amount: int, revives: bool = False) -> Vitals:
    if vitals.life == "dead":
        if not revives or not amount:
            return vitals
        exhaustion = max(vitals.exhaustion - 1, 0)
        vitals = replace(vitals, exhaustion=exhaustion, effects=(Effect("prone"),))
    hp = min(vitals.hp + amount, max_hp(sheet, vitals))
    if vitals.hp or not hp:
        return replace(vitals, hp=hp)
    return settled(sheet, replace(vitals, hp=hp, life="up", successes=0, failures=0))


def after_temporary(vitals: Vitals, amount: int, replaces: bool) -> Vitals:
    """Temporary hit points never add up: the creature keeps one figure or the other."""
    return replace(vitals, temp_hp=amount if replaces else max(vitals.temp_hp, amount))


def is_immune(sheet: Sheet, vitals: Vitals, name: str) -> bool:
    stone = name == "poisoned" and "petrified" in vitals.conditions
    return stone or name in sheet.condition_immunities


def with_effect(sheet: Sheet, vitals: Vitals, effect: Effect) -> Vitals:
    if vitals.life == "dead" or is_immune(sheet, vitals, effect.name):
        return vitals
    if effect.name == INSPIRATION:
        return replace(vitals, inspired=True)
    if effect.name == STABLE:
        return settled(sheet, _stable(vitals)) if vitals.life == "dying" else vitals
    if effect.name == "exhaustion":
        return settled(sheet, replace(vitals, exhaustion=vitals.exhaustion + 1))
    others = tuple(each for each in vitals.effects if each != effect)
    after = settled(sheet, replace(vitals, effects=(*others, effect)))
    gained = after.max_bonus - vitals.max_bonus
    return after_healing(sheet, after, gained) if gained > 0 else after


def without_effect(sheet: Sheet, vitals: Vitals, name: str, only: Effect | None) -> Vitals:
    """A maximum that falls takes hit points with it. That is not damage, and no save is owed."""
    if name == "exhaustion":
        return settled(sheet, replace(vitals, exhaustion=max(vitals.exhaustion - 1, 0)))
    rest = (each for each in vitals.effects if (each != only if only else each.name != name))
    return settled(sheet, replace(vitals, effects=tuple(rest)))


def _stable(vitals: Vitals) -> Vitals:
    return replace(vitals, life="stable", successes=0, failures=0)


def after_save(sheet: Sheet, vitals: Vitals, owed: Owed, success: bool, natural: int) -> Vitals:
    rest = list(vitals.owed)
    if owed in rest:
        rest.remove(owed)
    vitals = replace(vitals, owed=tuple(rest))
    if owed.kind == "effect":
        return without_effect(sheet, vitals, owed.effect or "", None) if success else vitals
    if owed.kind == "concentration":
        spell = concentrating_on(vitals)
        return vitals if success or not spell else without_effect(sheet, vitals, spell.name, spell)
    if vitals.life != "dying":
        return vitals
    if natural == 20:
        return after_healing(sheet, vitals, 1)
    if natural == 1 or not success:
        return _failing(vitals, 2 if natural == 1 else 1)
    if vitals.successes == 2:
        return _stable(vitals)
    return replace(vitals, successes=vitals.successes + 1)


def at_turn(vitals: Vitals) -> Vitals:
    """The saves that a creature must make before its turn can end."""
    owed = [DEATH_SAVE] if vitals.life == "dying" else []
    owed += [Owed("effect", e.dc, e.save, e.name) for e in vitals.effects if e.save]
    return replace(vitals, owed=(*vitals.owed, *dict.fromkeys(owed)))


def after_spending(vitals: Vitals, resource: str, amount: int) -> Vitals:
    """A negative amount gives some back."""
    if resource == INSPIRATION:
        return replace(vitals, inspired=amount < 0)
    spent = vitals.spent | {resource: vitals.spent.get(resource, 0) + amount}
    return replace(vitals, spent={name: n for name, n in spent.items() if n > 0})


def after_cast(sheet: Sheet, vitals: Vitals, resource: str | None, spell: Effect | None) -> Vitals:
    if resource:
        vitals = after_spending(vitals, resource, 1)
    if spell is None:
        return vitals
    if spell.concentration and (earlier := concentrating_on(vitals)):
        vitals = without_effect(sheet, vitals, earlier.name, earlier)
    return settled(sheet, replace(vitals, effects=(*vitals.effects, spell)))


def after_rest(sheet: Sheet, vitals: Vitals, kind: Rest) -> Vitals:
    """A rest that is begun at 0 hit points does nothing."""
    if not vitals.hp:
        return vitals
    if kind == "short":
        for name, use in capacities(sheet).items():
            if use.recharge != "long":
                back = use.max if use.recharge == "short" else 1
                vitals = after_spending(vitals, name, -back)
        return vitals
    lasting = tuple(
        effect
        for effect in vitals.effects
        if not effect.concentration and effect.max_hp >= 0 and effect.name != "prone"
    )
    exhaustion = max(vitals.exhaustion - 1, 0)
    rested = settled(
        sheet, replace(vitals, temp_hp=0, exhaustion=exhaustion, effects=lasting, spent={})
    )
    return replace(rested, hp=max_hp(sheet, rested))


def after_level(old: Sheet, new: Sheet, vitals: Vitals) -> Vitals:
    """New hit points are gained whole, except by the fallen."""
    gained = max(new.max_hp - old.max_hp, 0) if vitals.hp else 0
    return settled(new, replace(vitals, hp=vitals.hp + gained))


def reverted(sheet: Sheet, before: Vitals, after: Vitals, now: Vitals) -> Vitals | None:
    """`now` without the change from `before` to `after`; None if later changes rest on it."""
    if now == after:
        return before
    if not before.life == after.life == now.life:
        return None
    fields: dict[str, Any] = asdict(now)
    for name, is_now in list(fields.items()):
        was, became = getattr(before, name), getattr(after, name)
        if was == became or name in _SUMMARIES:
            continue
        if is_now == became:
            fields[name] = was
        elif name in ("hp", "temp_hp", "exhaustion"):
            fields[name] = max(is_now + was - became, 0)
        elif name == "spent":
            counts = {
                key: is_now.get(key, 0) + was.get(key, 0) - became.get(key, 0)
                for key in (*is_now, *was)
            }
            fields[name] = {key: count for key, count in counts.items() if count > 0}
        elif name in ("effects", "owed"):
            kept = [each for each in is_now if each in was or each not in became]
            fields[name] = (*kept, *(each for each in was if each not in (*became, *kept)))
        else:
            return None
    result = settled(sheet, Vitals(**fields))
    limits = capacities(sheet)
    overdrawn = any(name in limits and n > limits[name].max for name, n in result.spent.items())
    return None if overdrawn or bool(result.hp) != (result.life == "up") else result
