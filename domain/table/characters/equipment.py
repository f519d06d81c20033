"""The armor and weapons of SRD 5.2, and what a loadout of them gives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import permutations

from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import Attack, DamageType, Harm, Sheet
from dreamledger.domain.table.dice import expressions

_ARMOR = {
    "padded": (11, 9), "leather": (11, 9), "studded leather": (12, 9), "hide": (12, 2),
    "chain shirt": (13, 2), "scale mail": (14, 2), "breastplate": (14, 2), "half plate": (15, 2),
    "ring mail": (14, 0), "chain mail": (16, 0), "splint": (17, 0), "plate": (18, 0),
}  # fmt: skip
"""Base Armor Class, and the most that Dexterity adds."""

_WEAPONS: dict[DamageType, dict[str, str]] = {
    "bludgeoning": {
        "club": "1d4", "greatclub": "1d8", "light hammer": "1d4", "mace": "1d6",
        "quarterstaff": "1d6", "sling": "1d4", "flail": "1d8", "maul": "2d6", "warhammer": "1d8",
    },
    "piercing": {
        "dagger": "1d4", "javelin": "1d6", "spear": "1d6", "dart": "1d4", "light crossbow": "1d8",
        "shortbow": "1d6", "lance": "1d10", "morningstar": "1d8", "pike": "1d10", "rapier": "1d8",
        "shortsword": "1d6", "trident": "1d8", "war pick": "1d8", "blowgun": "1",
        "hand crossbow": "1d6", "heavy crossbow": "1d10", "longbow": "1d8", "musket": "1d12",
        "pistol": "1d10",
    },
    "slashing": {
        "handaxe": "1d6", "sickle": "1d4", "battleaxe": "1d8", "glaive": "1d10",
        "greataxe": "1d12", "greatsword": "2d6", "halberd": "1d10", "longsword": "1d8",
        "scimitar": "1d6", "whip": "1d4",
    },
}  # fmt: skip
WEAPON_NAMES = tuple(it for weapons in _WEAPONS.values() for it in weapons)
_FINESSE = ("dagger", "dart", "rapier", "scimitar", "shortsword", "whip")
_LIGHT = (
    "club", "dagger", "handaxe", "light hammer", "sickle", "scimitar", "shortsword",
    "hand crossbow",
)  # fmt: skip
_MONKS = (
    "club", "dagger", "greatclub", "handaxe", "javelin", "light hammer", "mace", "quarterstaff",
    "scimitar", "shortsword", "sickle", "spear",
)  # fmt: skip
_MATERIALS = ("wooden", "steel", "iron", "bronze", "silver", "silvered", "old", "plain", "a", "an")
_ALSO_CALLED = {
    "platemail": "plate", "fullplate": "plate", "splintmail": "splint", "scale": "scalemail",
    "studded": "studdedleather", "staff": "quarterstaff", "buckler": "shield",
}  # fmt: skip
_SOUNDS_MARTIAL = r"(?i)(?:armou?r|mail|plate|shield|sword|blade|axe|bow|mace|spear|dagger)s?\b"
_RANGED = ("dart", "sling", "blowgun", "musket", "pistol", "bow")


def _kinds(loadout: Iterable[str]) -> Iterator[tuple[str, str, int]]:
    """Each item's name, the plain thing that it is, and its magic bonus."""
    for name in loadout:
        magic = re.search(r"\+([1-3])\b", name)
        plain = notation.folded(re.sub(r"\+[1-3]\b|[(),]", " ", name).replace("-", " "))
        yield name, re.sub(r" armou?r$", "", plain), int(magic[1]) if magic else 0


def by_the_book(name: str) -> str:
    """The name, or the rules' own if it is armor or a weapon under another spelling."""
    [(_, kind, magic)] = _kinds([name])
    known = ["shield", *_ARMOR, *WEAPON_NAMES]
    if kind in known or kind.removesuffix("s") in known:
        return name
    letters = sorted(it for it in kind.split() if it not in _MATERIALS)
    spelt = {"".join(it) for it in permutations(letters[:4])} if len(letters) <= 4 else set()
    spelt |= {re.sub(r"(?:armou?r|s)\Z", "", it) for it in spelt}
    spelt |= {_ALSO_CALLED[it] for it in spelt & _ALSO_CALLED.keys()}
    meant = next((it for it in known if it.replace(" ", "") in spelt), None)
    return f"{f'+{magic} ' * bool(magic)}{meant.title()}" if meant else name


def weapon_of(name: str) -> str | None:
    [(_, kind, _)] = _kinds([by_the_book(name)])
    return next((it for it in WEAPON_NAMES if kind in (it, f"{it}s")), None)


def is_thrown(name: str) -> bool:
    """It is a melee weapon, and so keeps its ability when it is used from a distance."""
    return bool((kind := weapon_of(name)) and not kind.endswith(_RANGED))


def is_light(name: str) -> bool:
    return weapon_of(name) in _LIGHT


def is_finesse(name: str) -> bool:
    return any(it in notation.folded(name) for it in _FINESSE)


def is_doubtful(name: str) -> bool:
    """It sounds like armor or a weapon, but is none that the rules have."""
    sheet = Sheet("pc", 1, 10, {})
    counts = armor_class(sheet, [name]) != 10 or len(attacks(sheet, [name])) > 1
    return not counts and bool(re.search(_SOUNDS_MARTIAL, name))


def armor_class(sheet: Sheet, loadout: Iterable[str]) -> int:
    dexterity, kinds = sheet.modifier("dex"), list(_kinds(loadout))
    shield = max((2 + magic for _, kind, magic in kinds if kind == "shield"), default=0)
    worn = [
        base + magic + (min(dexterity, most) if most else 0) + ("Defense" in sheet.features)
        for _, kind, magic in kinds
        for base, most in ([_ARMOR[kind]] if kind in _ARMOR else [])
    ]
    unarmored = [0]
    unarmored += [sheet.modifier("con")] if "barbarian" in sheet.classes else []
    unarmored += [sheet.modifier("wis")] if "monk" in sheet.classes and not shield else []
    unarmored += [sheet.modifier("cha")] if "Draconic Resilience" in sheet.features else []
    return max(worn or [10 + dexterity + max(unarmored)]) + shield


def attacks(sheet: Sheet, loadout: Iterable[str]) -> dict[str, Attack]:
    """Whoever authors a loadout is taken to give weapons that the character is trained in."""
    strength, dexterity = sheet.modifier("str"), sheet.modifier("dex")
    kinds, found = list(_kinds(loadout)), {}
    burdened = any(kind == "shield" or kind in _ARMOR for _, kind, _ in kinds)
    monk = 0 if burdened else sheet.classes.get("monk", 0)
    martial_arts = 6 + 2 * sum(monk >= level for level in (5, 11, 17))

    def attack(written: str, type: DamageType, bonus: int, ranged: bool = False) -> Attack:
        damage = expressions.written(
            expressions.summed(expressions.parse(written), expressions.plus(bonus))
        )
        archery = 2 * (ranged and "Archery" in sheet.features)
        return Attack(bonus + sheet.proficiency + archery, (Harm(damage, type),), ranged)

    for name, kind, magic in kinds:
        for type, weapons in _WEAPONS.items():
            if weapon := next((w for w in weapons if kind in (w, f"{w}s")), None):
                ranged = weapon.endswith(_RANGED)
                bonus = dexterity if ranged else strength
                if weapon in _FINESSE or (monk and weapon in _MONKS):
                    bonus = max(strength, dexterity)
                damage = weapons[weapon]
                if monk and weapon in _MONKS:
                    damage = f"1d{max(martial_arts, int(damage.removeprefix('1d')))}"
                found[name] = attack(damage, type, bonus + magic, ranged)
    fist = f"1d{martial_arts}" if monk else "1"
    bare_handed = attack(fist, "bludgeoning", max(strength, dexterity) if monk else strength)
    return found | {"Unarmed Strike": bare_handed}


def refitted(
    sheet: Sheet, had: Mapping[str, int], item: str, count: int
) -> tuple[int, dict[str, Attack]]:
    """Armor Class and attacks, once it has `count` of an item. A monster's stay as they are."""
    if sheet.kind == "monster" or bool(count) == (item in had):
        return sheet.ac, sheet.attacks
    before = [by_the_book(it) for it in had]
    after = [by_the_book(it) for it, n in {**had, item: count}.items() if n]
    was, now = armor_class(sheet, before), armor_class(sheet, after)
    # Where the gear never explained the sheet's figure, only a shield is sure to change it.
    is_sure = was == sheet.ac or "shield" in item.casefold()
    kept = {
        name: it
        for name, it in sheet.attacks.items()
        if count or not notation.among(name, [item, by_the_book(item)])
    }
    gained = attacks(sheet, after).get(by_the_book(item)) if count else None
    return sheet.ac + (now - was) * is_sure, kept | (
        {item: gained} if gained and not notation.among(item, kept) else {}
    )
