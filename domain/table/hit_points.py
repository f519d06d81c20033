"""Damage and healing, by the rules of SRD 5.2."""

from __future__ import annotations

from msgspec.structs import replace

from dreamledger.domain.table.events import DamageType, Sheet, Vitals

RULES = "srd-5.2/1"
"""Recorded with each session. Raise the last number whenever an outcome would differ."""

_DEAD = Vitals(hp=0, life="dead")


def starting(sheet: Sheet, hp: int) -> Vitals:
    return Vitals(hp) if hp else _fallen(sheet, Vitals(0))


def damage_taken(sheet: Sheet, amount: int, type: DamageType) -> int:
    if type in sheet.immunities:
        return 0
    if type in sheet.resistances:
        amount //= 2
    return amount * 2 if type in sheet.vulnerabilities else amount


def after_damage(sheet: Sheet, vitals: Vitals, taken: int, critical: bool) -> Vitals:
    if not taken:
        return vitals
    absorbed = min(vitals.temp_hp, taken)
    left = vitals.hp - (taken - absorbed)
    hurt = replace(vitals, hp=max(left, 0), temp_hp=vitals.temp_hp - absorbed)
    if left > 0:
        return hurt
    if -left >= sheet.max_hp:
        return _DEAD
    if vitals.hp:
        return _fallen(sheet, hurt)
    failures = min(vitals.failures + (2 if critical else 1), 3)
    if failures == 3:
        return replace(_DEAD, successes=vitals.successes, failures=failures)
    return replace(hurt, life="dying", failures=failures)


def after_healing(sheet: Sheet, vitals: Vitals, amount: int) -> Vitals:
    hp = min(vitals.hp + amount, sheet.max_hp)
    if vitals.hp or not hp:
        return replace(vitals, hp=hp)
    awake = tuple(condition for condition in vitals.conditions if condition != "unconscious")
    return Vitals(hp, vitals.temp_hp, "up", awake)


def after_temporary(vitals: Vitals, amount: int) -> Vitals:
    """Temporary hit points never add up: the creature keeps the higher figure."""
    return replace(vitals, temp_hp=max(vitals.temp_hp, amount))


def _fallen(sheet: Sheet, vitals: Vitals) -> Vitals:
    if sheet.kind == "monster":
        return _DEAD
    conditions = tuple(sorted({*vitals.conditions, "prone", "unconscious"}))
    return replace(vitals, life="dying", conditions=conditions)
