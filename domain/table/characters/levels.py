"""From a master to the same character at another level. What cannot be placed is refused."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.table.characters import classes, equipment
from dreamledger.domain.table.characters.chassis import chassis
from dreamledger.domain.table.characters.classes import (
    CLASSES,
    EPIC_BOON,
    EPIC_BOON_LEVEL,
    INCREASE,
)
from dreamledger.domain.table.characters.masters import (
    Build,
    Gain,
    Gained,
    KnownSpell,
    Master,
    Recipe,
)
from dreamledger.domain.table.characters.sheets import (
    ABILITIES,
    Ability,
    ClassName,
    Sheet,
    Use,
    modifier,
)
from dreamledger.domain.table.notation import folded

Levels = Mapping[ClassName, int]

_ORIGIN_FEATS = ("alert", "magic initiate", "savage attacker", "skilled")
_FIGHTING_STYLES = ("archery", "defense", "great weapon fighting", "two-weapon fighting")
_SPECIES_TRAITS = {
    **dict.fromkeys(
        (
            "darkvision",
            "draconic ancestry",
            "breath weapon",
            "damage resistance",
            "dwarven resilience",
            "dwarven toughness",
            "stonecunning",
            "elven lineage",
            "fey ancestry",
            "keen senses",
            "trance",
            "gnomish cunning",
            "gnomish lineage",
            "giant ancestry",
            "powerful build",
            "brave",
            "halfling nimbleness",
            "luck",
            "naturally stealthy",
            "resourceful",
            "skillful",
            "versatile",
            "adrenaline rush",
            "relentless endurance",
            "fiendish legacy",
            "otherworldly presence",
        ),
        1,
    ),
    "draconic flight": 5,
    "large form": 5,
}


def levels_at(master: Master, level: int, asked: Levels | None) -> dict[ClassName, int]:
    """How the character's first levels divide among their classes."""
    top = sum(master.classes.values())
    if level > top:
        raise Refused(
            "above_master",
            f"{quoted(master.name)} is level {top}. Devolve to that or less, and then level up.",
        )
    if asked:
        over = [name for name, n in asked.items() if n > master.classes.get(name, 0)]
        if over or sum(asked.values()) != level:
            has = ", ".join(f"{name} {n}" for name, n in master.classes.items())
            raise Refused("bad_classes", f"classes must be {level} of the master's levels: {has}.")
        return {name: asked[name] for name in master.classes if name in asked}
    if master.order:
        return dict(Counter(master.order[:level]))
    if level == top or len(master.classes) == 1:
        return {name: min(n, level) for name, n in master.classes.items()}
    raise Refused(
        "needs_classes",
        f"{quoted(master.name)} has several classes, and the sheet does not say in what order."
        " Give classes, or an order on the sheet.",
    )


def _by_the_tables(master: Master, levels: Levels) -> Iterator[Gained]:
    for name, reached in levels.items():
        for level in range(1, reached + 1):
            for feature in classes.features(name, level, master.subclasses.get(name)):
                yield Gained(feature, level, name)


def _stem(name: str) -> str:
    """`Divine Order: Protector` and `Magic Initiate (Cleric)` are choices within a feature."""
    return folded(name.replace("(", ":").replace(",", ":").partition(":")[0])


def placed(master: Master) -> list[Gain]:
    """The master's gains, with a level for each that the rules can place."""
    table: dict[str, Gained] = {}
    for each in _by_the_tables(master, master.classes):
        table.setdefault(folded(each.name), each)
    gains = []
    for gain in master.gains:
        stem = _stem(gain.name)
        known = table.get("fighting style" if stem in _FIGHTING_STYLES else stem)
        if gain.level is None and not gain.abilities:
            if known:
                gain = replace(gain, level=known.level, of=known.of)
            elif stem in _ORIGIN_FEATS or stem in _SPECIES_TRAITS:
                gain = replace(gain, level=_SPECIES_TRAITS.get(stem, 1), of=None)
            elif stem in (folded(INCREASE), folded(EPIC_BOON)) or stem.endswith(" subclass"):
                continue  # The name of a slot. What filled it is asked for below.
        gains.append(gain)
    for name, scores in classes.CAPSTONES.items():
        if master.classes.get(name) == 20 and not any(g.level == 20 and g.abilities for g in gains):
            feature = classes.features(name, 20)[0]
            gains.append(Gain(feature, 20, name, abilities=dict.fromkeys(scores, 4)))
    return gains


def _slots(levels: Levels) -> Iterator[tuple[ClassName, int]]:
    """Where each increase or feat is due."""
    for name, reached in levels.items():
        due = (*CLASSES[name].increases, EPIC_BOON_LEVEL)
        yield from ((name, level) for level in due if level <= reached)


def _fills(master: Master, gain: Gain, name: ClassName, level: int) -> bool:
    if not (gain.feat or gain.abilities):
        return False
    if gain.of or not master.order:
        return gain.level == level and gain.of in (name, None)
    nth = [at for at, each in enumerate(master.order, 1) if each == name]
    return gain.level == nth[level - 1]


def _refuse_unplaced(master: Master, gains: list[Gain], levels: Levels) -> None:
    unplaced = [
        quoted(f"{gain.name} ({_rises(gain.abilities)})" if gain.abilities else gain.name)
        for gain in gains
        if gain.level is None
    ]
    if unplaced:
        raise Refused(
            "needs_level",
            f"The rules cannot place {', '.join(unplaced[:20])}. On {quoted(master.name)}'s sheet,"
            " give the level at which each was gained.",
        )
    unrecorded = [
        f"{name} level {level}"
        for name, level in _slots(master.classes)
        if level > levels.get(name, 0) and not any(_fills(master, g, name, level) for g in gains)
    ]
    if unrecorded:
        raise Refused(
            "needs_level",
            f"{quoted(master.name)}'s sheet does not say which ability increase or feat came at"
            f" {', '.join(unrecorded)}. List each with its level."
            " Until then the scores cannot be wound back.",
        )


def _rises(abilities: Mapping[Ability, int]) -> str:
    return ", ".join(f"{ability} {by:+}" for ability, by in abilities.items())


def _reached(level: int | None, of: ClassName | None, levels: Levels) -> bool:
    return level is not None and level <= (levels.get(of, 0) if of else sum(levels.values()))


def devolve(recipe: Recipe) -> tuple[Sheet, Build]:
    master, levels, notes = recipe.master, recipe.classes, []
    level, gains = sum(levels.values()), placed(master)
    _refuse_unplaced(master, gains, levels)
    kept = [gain for gain in gains if _reached(gain.level, gain.of, levels)]
    abilities = dict.fromkeys(ABILITIES, 10) | master.abilities
    for gain in (gain for gain in gains if not _reached(gain.level, gain.of, levels)):
        for ability, by in gain.abilities.items():
            abilities[ability] -= max(by, 0)
            if by < 0:
                notes.append(f"Ignored {ability} {by} at level {gain.level}: it is no increase.")
    if low := [ability for ability, score in abilities.items() if score < 1]:
        raise Refused("bad_sheet", f"The increases to {low[0]} come to more than the score itself.")

    named: dict[str, Gained] = {}
    own = (
        Gained(gain.name, max(gain.level or 1, 1), gain.of)
        for gain in kept
        if gain.name != INCREASE and not (gain.skills or gain.expertise or gain.resistances)
    )
    for each in (*_by_the_tables(master, levels), *own):
        named.setdefault(folded(each.name), each)
    features = sorted(named.values(), key=lambda each: each.level)
    names = [each.name for each in features]
    subclasses = {
        name: master.subclasses[name]
        for name, reached in levels.items()
        if reached >= classes.SUBCLASS_LEVEL and name in master.subclasses
    }
    notes += _unchosen(master, gains, levels)

    cantrips, prepared = _limits(levels, names)
    spells, spell_notes = _spells(recipe, cantrips, prepared)
    bonus = classes.proficiency(level)
    bare = Sheet(
        "pc",
        _hit_points(master, levels, abilities["con"], names),
        10,
        abilities,
        dict(levels),
        resistances=tuple(sorted({*master.resistances, *(t for g in kept for t in g.resistances)})),
        features=tuple(names),
        spells=tuple(spells),
    )
    skills = [skill for gain in kept for skill in gain.skills]
    sheet = chassis(bare, None, None, skills, [s for gain in kept for s in gain.expertise])
    uses = {
        named.get(folded(gain.name), gain).name: (
            Use(bonus, gain.use.recharge) if gain.use_per_proficiency else gain.use
        )
        for gain in kept
        if gain.use
    }
    sheet = replace(
        sheet,
        ac=equipment.armor_class(sheet, recipe.loadout) if recipe.ac is None else recipe.ac,
        attacks=equipment.attacks(sheet, recipe.loadout),
        uses=uses | sheet.uses,
    )
    build = Build(
        name=master.name,
        level=level,
        classes=dict(levels),
        subclasses=subclasses,
        subclass_levels={
            name: [at for at in CLASSES[name].subclass_levels if at <= reached]
            for name, reached in levels.items()
        },
        abilities=abilities,
        max_hp=sheet.max_hp,
        ac=sheet.ac,
        proficiency=bonus,
        features=features,
        increases=[_increase(master, gains, *slot) for slot in _slots(levels)],
        slots={str(n): count for n, count in enumerate(sheet.slots, 1)},
        pact_slots={str(sheet.pact_level): sheet.pact_slots} if sheet.pact_slots else {},
        cantrips=cantrips,
        prepared=prepared,
        spells=spells,
        loadout=recipe.loadout,
        notes=notes
        + spell_notes
        + [
            f"{it} is no armor or weapon that the rules know, so it is only carried."
            for it in recipe.loadout
            if equipment.is_doubtful(it)
        ],
    )
    return sheet, build


def _increase(master: Master, gains: list[Gain], name: ClassName, level: int) -> Gained:
    taken = [
        _rises(gain.abilities) if gain.name == INCREASE else gain.name
        for gain in gains
        if _fills(master, gain, name, level)
    ]
    slot = EPIC_BOON if level == EPIC_BOON_LEVEL else INCREASE
    return Gained(f"{slot}: {', '.join(taken)}" if taken else slot, level, name)


def _unchosen(master: Master, gains: list[Gain], levels: Levels) -> Iterator[str]:
    for name, reached in levels.items():
        subclass = master.subclasses.get(name)
        if reached >= classes.SUBCLASS_LEVEL and subclass is None:
            yield f"The sheet names no {name} subclass."
        elif subclass != CLASSES[name].subclass:
            listed = {gain.level for gain in gains if gain.of in (name, None)}
            for level in CLASSES[name].subclass_levels:
                if level <= reached and level not in listed:
                    yield f"The sheet lists no {subclass} feature for {name} level {level}."


def _hit_points(master: Master, levels: Levels, constitution: int, features: list[str]) -> int:
    total, bonus = 0, modifier(constitution)
    for name, reached in levels.items():
        die, rolls = CLASSES[name].hit_die, master.hit_point_rolls.get(name, {})
        for level in range(1, reached + 1):
            total += max((rolls.get(level, die // 2 + 1) if total else die) + bonus, 1)
    dwarf = "Dwarven Toughness" in features or "dwarf" in folded(master.species or "")
    total += sum(levels.values()) * (dwarf + 2 * ("Tough" in features))
    return total + levels.get("sorcerer", 0) * ("Draconic Resilience" in features)


def _limits(levels: Levels, features: list[str]) -> tuple[int, int]:
    """How many cantrips are known, and how many spells prepared."""
    extra = sum(name.endswith(("Thaumaturge", "Magician")) for name in features)
    return (
        sum(classes.cantrips(name, level) for name, level in levels.items()) + extra,
        sum(CLASSES[name].prepared[level - 1] for name, level in levels.items()),
    )


def _spells(recipe: Recipe, cantrips: int, prepared: int) -> tuple[list[str], list[str]]:
    """The master's spells that fit, taken from each spell level in turn, unless some are chosen."""
    master, levels = recipe.master, recipe.classes
    highest = max(classes.highest_spell(name, level) for name, level in levels.items())
    granted = [spell.name for spell in master.spells if _reached(spell.granted, spell.of, levels)]
    free = [spell for spell in master.spells if spell.granted is None and spell.name not in granted]
    if recipe.spells:
        known = {folded(spell.name): spell for spell in master.spells}
        asked = [known.get(folded(name), KnownSpell(name, None)) for name in recipe.spells]
        asked = [spell for spell in asked if spell.name not in granted]
        if high := [spell for spell in asked if (spell.level or 0) > highest]:
            raise Refused("spell_too_high", f"{quoted(high[0].name)} is over level {highest}.")
        if len(asked) > cantrips + prepared or sum(bool(s.level) for s in asked) > prepared:
            raise Refused(
                "too_many_spells", f"The limit is {cantrips} cantrips and {prepared} spells."
            )
        return list(dict.fromkeys([*granted, *(spell.name for spell in asked)])), []
    notes = []
    if unknown := [spell.name for spell in free if spell.level is None]:
        notes.append(f"Left out, for want of a spell level: {', '.join(unknown)}.")
    turns: Counter[int] = Counter()
    ranked = []
    for spell in free:
        if spell.level and spell.level <= highest:
            turns[spell.level] += 1
            ranked.append((turns[spell.level], spell.level, spell.name))
    if len(ranked) > prepared:
        notes.append(
            f"Prepared {prepared} of the {len(ranked)} spells that fit. Give spells to choose."
        )
    chosen = [name for *_, name in sorted(sorted(ranked)[:prepared], key=lambda each: each[1])]
    tricks = [spell.name for spell in free if spell.level == 0][:cantrips]
    return list(dict.fromkeys([*tricks, *granted, *chosen])), notes


def raised(
    recipe: Recipe,
    name: ClassName | None,
    increase: Mapping[Ability, int],
    feat: str | None,
    subclass: str | None,
) -> Recipe:
    """One level more. The master supplies the choices for as long as it has any."""
    master, levels = recipe.master, dict(recipe.classes)
    level = sum(levels.values()) + 1
    if level > 20:
        raise Refused("over_maximum", "Level 20 is the highest.")
    if name is None and level <= len(master.order):
        name = master.order[level - 1]
    if name is None and len(master.classes) > 1:
        raise Refused("ambiguous", f"Say which class gains the level: {', '.join(master.classes)}.")
    name = name or next(iter(levels))
    reached = levels[name] = levels.get(name, 0) + 1
    beyond = reached > master.classes.get(name, 0)
    due = beyond and (name, reached) in _slots(levels)
    if (increase or feat) and not due:
        why = "gives none" if beyond else "is on the master's sheet, with its choices"
        raise Refused("no_choice", f"No increase or feat is open: {name} level {reached} {why}.")
    if due and (sum(increase.values()) not in ((0, 1) if feat else (2,))):
        raise Refused(
            "needs_choice",
            f"{name} level {reached} takes an increase of 2 points, or a feat with at most 1.",
        )
    if reached == classes.SUBCLASS_LEVEL and name not in master.subclasses:
        if subclass is None:
            raise Refused("needs_choice", f"{name} level {reached} takes a subclass. Give one.")
        chosen = {name: classes.subclass_named(name, subclass)}
        master = replace(master, subclasses=master.subclasses | chosen)
    elif subclass:
        raise Refused("no_choice", f"No subclass is open at {name} level {reached}.")
    if beyond:
        master = _extended(master, name, reached, dict(increase), feat)
    after = replace(recipe, master=master, classes=levels)
    scores = devolve(after)[0].abilities
    if over := [a for a in increase if scores[a] > (30 if reached == EPIC_BOON_LEVEL else 20)]:
        raise Refused("over_maximum", f"That would take {over[0]} to {scores[over[0]]}.")
    return after


def _extended(
    master: Master, name: ClassName, level: int, rises: dict[Ability, int], feat: str | None
) -> Master:
    gains = [Gain(feat or INCREASE, level, name, bool(feat), rises)] if rises or feat else []
    if level == 20 and name in classes.CAPSTONES:
        rises = dict.fromkeys(classes.CAPSTONES[name], 4)
    return replace(
        master,
        classes=master.classes | {name: level},
        order=(*master.order, name) if master.order else (),
        abilities={a: master.abilities.get(a, 10) + rises.get(a, 0) for a in ABILITIES},
        gains=(*master.gains, *gains),
    )
