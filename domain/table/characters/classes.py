"""The class tables of SRD 5.2, as facts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from dreamledger.domain.table.characters.sheets import Ability, ClassName

INCREASE = "Ability Score Improvement"
EPIC_BOON = "Epic Boon"
EPIC_BOON_LEVEL = 19
SUBCLASS_LEVEL = 3

Steps = Mapping[int, int]
"""A figure by the class level at which it changes."""
Features = Mapping[int, str]
"""Names by class level, joined with semicolons."""


class Class(NamedTuple):
    hit_die: int
    saves: tuple[Ability, Ability]
    features: Features
    subclass_levels: tuple[int, ...]
    subclass: str
    subclass_features: tuple[str, ...]
    """Those of the SRD's own subclass, one entry for each of `subclass_levels`."""
    increases: tuple[int, ...] = (4, 8, 12, 16)
    caster: Literal["full", "half", "pact"] | None = None
    casts_with: Ability | None = None
    cantrips: int = 0
    """At level 1. Whoever has any gains one at level 4, and one at 10."""
    prepared: tuple[int, ...] = (0,) * 20


_FULL = (4, 5, 6, 7, 9, 10, 11, 12, 14, 15, 16, 16, 17, 17, 18, 18, 19, 20, 21, 22)
_HALF = (2, 3, 4, 5, 6, 6, 7, 7, 9, 9, 10, 10, 11, 11, 12, 12, 14, 14, 15, 15)
_PACT = (2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14, 15, 15)
_SORCERER = (2, 4, *_FULL[2:])
_WIZARD = (*_FULL[:13], 18, 19, 21, 22, 23, 24, 25)

CLASSES: dict[ClassName, Class] = {
    "barbarian": Class(
        12, ("str", "con"),
        {1: "Rage; Unarmored Defense; Weapon Mastery", 2: "Danger Sense; Reckless Attack",
         3: "Primal Knowledge", 5: "Extra Attack; Fast Movement",
         7: "Feral Instinct; Instinctive Pounce", 9: "Brutal Strike", 11: "Relentless Rage",
         13: "Improved Brutal Strike", 15: "Persistent Rage", 17: "Improved Brutal Strike",
         18: "Indomitable Might", 20: "Primal Champion"},
        (3, 6, 10, 14), "Path of the Berserker",
        ("Frenzy", "Mindless Rage", "Retaliation", "Intimidating Presence"),
    ),
    "bard": Class(
        8, ("dex", "cha"),
        {1: "Bardic Inspiration; Spellcasting", 2: "Expertise; Jack of All Trades",
         5: "Font of Inspiration", 7: "Countercharm", 9: "Expertise", 10: "Magical Secrets",
         18: "Superior Inspiration", 20: "Words of Creation"},
        (3, 6, 14), "College of Lore",
        ("Bonus Proficiencies; Cutting Words", "Magical Discoveries", "Peerless Skill"),
        caster="full", casts_with="cha", cantrips=2, prepared=_FULL,
    ),
    "cleric": Class(
        8, ("wis", "cha"),
        {1: "Divine Order; Spellcasting", 2: "Channel Divinity", 5: "Sear Undead",
         7: "Blessed Strikes", 10: "Divine Intervention", 14: "Improved Blessed Strikes",
         20: "Greater Divine Intervention"},
        (3, 6, 17), "Life Domain",
        ("Disciple of Life; Life Domain Spells; Preserve Life", "Blessed Healer",
         "Supreme Healing"),
        caster="full", casts_with="wis", cantrips=3, prepared=_FULL,
    ),
    "druid": Class(
        8, ("int", "wis"),
        {1: "Druidic; Primal Order; Spellcasting", 2: "Wild Shape; Wild Companion",
         5: "Wild Resurgence", 7: "Elemental Fury", 15: "Improved Elemental Fury",
         18: "Beast Spells", 20: "Archdruid"},
        (3, 6, 10, 14), "Circle of the Land",
        ("Circle of the Land Spells; Land's Aid", "Natural Recovery", "Nature's Ward",
         "Nature's Sanctuary"),
        caster="full", casts_with="wis", cantrips=2, prepared=_FULL,
    ),
    "fighter": Class(
        10, ("str", "con"),
        {1: "Fighting Style; Second Wind; Weapon Mastery", 2: "Action Surge; Tactical Mind",
         5: "Extra Attack; Tactical Shift", 9: "Indomitable; Tactical Master",
         11: "Two Extra Attacks", 13: "Indomitable; Studied Attacks",
         17: "Action Surge; Indomitable", 20: "Three Extra Attacks"},
        (3, 7, 10, 15, 18), "Champion",
        ("Improved Critical; Remarkable Athlete", "Additional Fighting Style", "Heroic Warrior",
         "Superior Critical", "Survivor"),
        increases=(4, 6, 8, 12, 14, 16),
    ),
    "monk": Class(
        8, ("str", "dex"),
        {1: "Martial Arts; Unarmored Defense",
         2: "Monk's Focus; Unarmored Movement; Uncanny Metabolism", 3: "Deflect Attacks",
         4: "Slow Fall", 5: "Extra Attack; Stunning Strike", 6: "Empowered Strikes", 7: "Evasion",
         9: "Acrobatic Movement", 10: "Heightened Focus; Self-Restoration", 13: "Deflect Energy",
         14: "Disciplined Survivor", 15: "Perfect Focus", 18: "Superior Defense",
         20: "Body and Mind"},
        (3, 6, 11, 17), "Warrior of the Open Hand",
        ("Open Hand Technique", "Wholeness of Body", "Fleet Step", "Quivering Palm"),
    ),
    "paladin": Class(
        10, ("wis", "cha"),
        {1: "Lay On Hands; Spellcasting; Weapon Mastery", 2: "Fighting Style; Paladin's Smite",
         3: "Channel Divinity", 5: "Extra Attack; Faithful Steed", 6: "Aura of Protection",
         9: "Abjure Foes", 10: "Aura of Courage", 11: "Radiant Strikes", 14: "Restoring Touch",
         18: "Aura Expansion"},
        (3, 7, 15, 20), "Oath of Devotion",
        ("Oath of Devotion Spells; Sacred Weapon", "Aura of Devotion", "Smite of Protection",
         "Holy Nimbus"),
        caster="half", casts_with="cha", prepared=_HALF,
    ),
    "ranger": Class(
        10, ("str", "dex"),
        {1: "Favored Enemy; Spellcasting; Weapon Mastery", 2: "Deft Explorer; Fighting Style",
         5: "Extra Attack", 6: "Roving", 9: "Expertise", 10: "Tireless", 13: "Relentless Hunter",
         14: "Nature's Veil", 17: "Precise Hunter", 18: "Feral Senses", 20: "Foe Slayer"},
        (3, 7, 11, 15), "Hunter",
        ("Hunter's Lore; Hunter's Prey", "Defensive Tactics", "Superior Hunter's Prey",
         "Superior Hunter's Defense"),
        caster="half", casts_with="wis", prepared=_HALF,
    ),
    "rogue": Class(
        8, ("dex", "int"),
        {1: "Expertise; Sneak Attack; Thieves' Cant; Weapon Mastery", 2: "Cunning Action",
         3: "Steady Aim", 5: "Cunning Strike; Uncanny Dodge", 6: "Expertise",
         7: "Evasion; Reliable Talent", 11: "Improved Cunning Strike", 14: "Devious Strikes",
         15: "Slippery Mind", 18: "Elusive", 20: "Stroke of Luck"},
        (3, 9, 13, 17), "Thief",
        ("Fast Hands; Second-Story Work", "Supreme Sneak", "Use Magic Device", "Thief's Reflexes"),
        increases=(4, 8, 10, 12, 16),
    ),
    "sorcerer": Class(
        6, ("con", "cha"),
        {1: "Innate Sorcery; Spellcasting", 2: "Font of Magic; Metamagic",
         5: "Sorcerous Restoration", 7: "Sorcery Incarnate", 10: "Metamagic", 17: "Metamagic",
         20: "Arcane Apotheosis"},
        (3, 6, 14, 18), "Draconic Sorcery",
        ("Draconic Resilience; Draconic Spells", "Elemental Affinity", "Dragon Wings",
         "Dragon Companion"),
        caster="full", casts_with="cha", cantrips=4, prepared=_SORCERER,
    ),
    "warlock": Class(
        8, ("wis", "cha"),
        {1: "Eldritch Invocations; Pact Magic", 2: "Magical Cunning", 9: "Contact Patron",
         11: "Mystic Arcanum", 13: "Mystic Arcanum", 15: "Mystic Arcanum", 17: "Mystic Arcanum",
         20: "Eldritch Master"},
        (3, 6, 10, 14), "Fiend Patron",
        ("Dark One's Blessing; Fiend Spells", "Dark One's Own Luck", "Fiendish Resilience",
         "Hurl Through Hell"),
        caster="pact", casts_with="cha", cantrips=2, prepared=_PACT,
    ),
    "wizard": Class(
        6, ("int", "wis"),
        {1: "Arcane Recovery; Ritual Adept; Spellcasting", 2: "Scholar", 5: "Memorize Spell",
         18: "Spell Mastery", 20: "Signature Spells"},
        (3, 6, 10, 14), "Evoker",
        ("Evocation Savant; Potent Cantrip", "Sculpt Spells", "Empowered Evocation",
         "Overchannel"),
        caster="full", casts_with="int", cantrips=3, prepared=_WIZARD,
    ),
}  # fmt: skip

CAPSTONES: dict[ClassName, tuple[Ability, Ability]] = {
    "barbarian": ("str", "con"),
    "monk": ("dex", "wis"),
}
"""The scores that rise by 4 at level 20."""

_SLOTS: tuple[Steps, ...] = (
    {1: 2, 2: 3, 3: 4},
    {3: 2, 4: 3},
    {5: 2, 6: 3},
    {7: 1, 8: 2, 9: 3},
    {9: 1, 10: 2, 18: 3},
    {11: 1, 19: 2},
    {13: 1, 20: 2},
    {15: 1},
    {17: 1},
)
"""For each spell level, the slots by caster level."""


def at_level(steps: Steps, level: int) -> int:
    return next((steps[start] for start in sorted(steps, reverse=True) if start <= level), 0)


def proficiency(level: int) -> int:
    return 2 + max(level - 1, 0) // 4


def slots(classes: Mapping[ClassName, int]) -> tuple[int, ...]:
    """Half casters round up, so one table serves a single class and several."""
    shares = {"full": 2, "half": 1, "pact": 0, None: 0}
    level = sum((n * shares[CLASSES[name].caster] + 1) // 2 for name, n in classes.items())
    return tuple(filter(None, (at_level(steps, level) for steps in _SLOTS)))


def pact_magic(warlock: int) -> tuple[int, int]:
    """The level of the slots, and their number."""
    return min((warlock + 1) // 2, 5), at_level({1: 1, 2: 2, 11: 3, 17: 4}, warlock)


def highest_spell(name: ClassName, level: int) -> int:
    """The level of the highest spell that the class prepares."""
    return pact_magic(level)[0] if name == "warlock" else len(slots({name: level}))


def cantrips(name: ClassName, level: int) -> int:
    first = CLASSES[name].cantrips
    return first and first + (level >= 4) + (level >= 10)


def features(name: ClassName, level: int, subclass: str | None = None) -> list[str]:
    """Those gained at just this level. Of subclasses, only the SRD's own is known."""
    table = CLASSES[name]
    found = table.features.get(level, "")
    if subclass == table.subclass and level in table.subclass_levels:
        found += "; " + table.subclass_features[table.subclass_levels.index(level)]
    return [feature for feature in found.split("; ") if feature]


def subclass_named(name: ClassName, given: str) -> str:
    """The SRD's spelling, if `given` is its subclass by a shorter name, such as Life or Lore."""
    filler = {"of", "the", "path", "college", "domain", "circle", "warrior", "oath", "patron"}
    filler |= {"way", "school", "sorcery", "bloodline"}
    own = CLASSES[name].subclass
    words = set(given.casefold().replace("evocation", "evoker").split()) - filler
    return own if words == set(own.casefold().split()) - filler else given
