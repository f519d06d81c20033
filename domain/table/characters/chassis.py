"""What class levels and training put on a sheet: bonuses, slots, Hit Dice and uses."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from msgspec.structs import replace

from dreamledger.domain.table.characters import classes
from dreamledger.domain.table.characters.classes import CLASSES, at_level
from dreamledger.domain.table.characters.sheets import (
    ABILITIES,
    SKILLS,
    Ability,
    ClassName,
    Sheet,
    Skill,
    Use,
)


def chassis(
    bare: Sheet,
    proficiency: int | None,
    saves: Collection[Ability] | None,
    skills: Collection[Skill],
    expertise: Collection[Skill],
) -> Sheet:
    """Only the first class gives its saves."""
    levels = bare.classes
    bonus = proficiency or classes.proficiency(sum(levels.values()))
    features = [
        feature
        for name, reached in levels.items()
        for level in range(1, reached + 1)
        for feature in classes.features(name, level)
    ]
    features = list(dict.fromkeys([*bare.features, *features]))
    trained = set(CLASSES[next(iter(levels))].saves if saves is None and levels else saves or ())
    trained.update(("wis", "cha") if "Slippery Mind" in features else ())
    trained.update(ABILITIES if "Disciplined Survivor" in features else ())
    aura = replace(bare, features=tuple(features)).aura()
    hit_dice: dict[int, int] = {}
    uses: dict[str, Use] = {}
    for name, level in levels.items():
        hit_dice[CLASSES[name].hit_die] = hit_dice.get(CLASSES[name].hit_die, 0) + level
        for feature, use in _uses(name, level, bare):
            if use.max > (uses[feature].max if feature in uses else 0):
                uses[feature] = use
    casters = [name for name in sorted(levels, key=lambda n: -levels[n]) if CLASSES[name].caster]
    pact_level, pact_slots = classes.pact_magic(levels.get("warlock", 0))
    return replace(
        bare,
        proficiency=bonus,
        initiative=bare.modifier("dex") + bonus if "Alert" in features else None,
        saves={
            ability: bare.modifier(ability) + bonus * (ability in trained) + aura
            for ability in ABILITIES
            if ability in trained or aura
        },
        skills={
            skill: bare.modifier(SKILLS[skill]) + bonus * (2 if skill in expertise else 1)
            for skill in sorted({*skills, *expertise})
        },
        slots=classes.slots(levels),
        pact_level=pact_level,
        pact_slots=pact_slots,
        casts_with=CLASSES[casters[0]].casts_with if casters else None,
        uses=bare.uses | {name: use for name, use in uses.items() if not _has(bare.uses, name)},
        hit_dice=hit_dice,
        features=tuple(features),
    )


def _has(uses: Collection[str], name: str) -> bool:
    return name.casefold() in map(str.casefold, uses)


def _uses(name: ClassName, level: int, sheet: Sheet) -> Iterator[tuple[str, Use]]:
    """A maximum of 0 stands for a feature that is yet to come."""
    match name:
        case "barbarian":
            yield "Rage", Use(at_level({1: 2, 3: 3, 6: 4, 12: 5, 17: 6}, level), "short_one")
        case "bard":
            dice = max(sheet.modifier("cha"), 1)
            yield "Bardic Inspiration", Use(dice, "short" if level >= 5 else "long")
        case "cleric":
            yield "Channel Divinity", Use(at_level({2: 2, 6: 3, 18: 4}, level), "short_one")
            yield "Divine Intervention", Use(int(level >= 10), "long")
        case "druid":
            yield "Wild Shape", Use(at_level({2: 2, 6: 3, 17: 4}, level), "short_one")
        case "fighter":
            yield "Second Wind", Use(at_level({1: 2, 4: 3, 10: 4}, level), "short_one")
            yield "Action Surge", Use(at_level({2: 1, 17: 2}, level), "short")
            yield "Indomitable", Use(at_level({9: 1, 13: 2, 17: 3}, level), "long")
        case "monk":
            yield "Focus Points", Use(level * (level >= 2), "short")
            yield "Uncanny Metabolism", Use(int(level >= 2), "long")
        case "paladin":
            yield "Lay On Hands", Use(5 * level, "long")
            yield "Channel Divinity", Use(at_level({3: 2, 11: 3}, level), "short_one")
            yield "Paladin's Smite", Use(int(level >= 2), "long")
            yield "Faithful Steed", Use(int(level >= 5), "long")
        case "ranger":
            wisdom = max(sheet.modifier("wis"), 1)
            yield "Favored Enemy", Use(classes.proficiency(level), "long")
            yield "Tireless", Use(wisdom * (level >= 10), "long")
            yield "Nature's Veil", Use(wisdom * (level >= 14), "long")
        case "rogue":
            yield "Stroke of Luck", Use(int(level == 20), "short")
        case "sorcerer":
            yield "Innate Sorcery", Use(2, "long")
            yield "Sorcery Points", Use(level * (level >= 2), "long")
        case "warlock":
            yield "Magical Cunning", Use(int(level >= 2), "long")
            yield "Mystic Arcanum", Use(at_level({11: 1, 13: 2, 15: 3, 17: 4}, level), "long")
        case "wizard":
            yield "Arcane Recovery", Use(1, "long")
