"""What a creature is, and how it is. Events carry these whole, so their shapes are frozen."""

from __future__ import annotations

from typing import Literal, get_args

from msgspec import Struct, field

Kind = Literal["pc", "npc", "monster"]
Life = Literal["up", "dying", "stable", "dead"]
Runner = Literal["player", "dm"]
Ability = Literal["str", "dex", "con", "int", "wis", "cha"]
ClassName = Literal[
    "barbarian", "bard", "cleric", "druid", "fighter", "monk",
    "paladin", "ranger", "rogue", "sorcerer", "warlock", "wizard",
]  # fmt: skip
DamageType = Literal[
    "acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic",
    "piercing", "poison", "psychic", "radiant", "slashing", "thunder",
]  # fmt: skip
Condition = Literal[
    "blinded", "charmed", "deafened", "exhaustion", "frightened", "grappled", "incapacitated",
    "invisible", "paralyzed", "petrified", "poisoned", "prone", "restrained", "stunned",
    "unconscious",
]  # fmt: skip
Skill = Literal[
    "acrobatics", "animal_handling", "arcana", "athletics", "deception", "history", "insight",
    "intimidation", "investigation", "medicine", "nature", "perception", "performance",
    "persuasion", "religion", "sleight_of_hand", "stealth", "survival",
]  # fmt: skip
Recharge = Literal["short", "long", "short_one"]
"""`short_one`: one use comes back on a short rest, and all on a long one."""
Cost = Literal["action", "attack", "bonus", "reaction", "free"]
"""An `attack` is one of those that an action has."""
D20Test = Literal["check", "save", "attack"]

ABILITIES: tuple[Ability, ...] = get_args(Ability)
DAMAGE_TYPES: tuple[DamageType, ...] = get_args(DamageType)
CONDITIONS: tuple[Condition, ...] = get_args(Condition)
SKILLS: dict[Skill, Ability] = {
    "acrobatics": "dex", "animal_handling": "wis", "arcana": "int", "athletics": "str",
    "deception": "cha", "history": "int", "insight": "wis", "intimidation": "cha",
    "investigation": "int", "medicine": "wis", "nature": "int", "perception": "wis",
    "performance": "cha", "persuasion": "cha", "religion": "int", "sleight_of_hand": "dex",
    "stealth": "dex", "survival": "wis",
}  # fmt: skip

STABLE = "stable"
INSPIRATION = "heroic inspiration"
PACT_SLOT = "pact slot"


class Value(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """A part of an event."""


class Use(Value, frozen=True):
    max: int
    recharge: Recharge


class Harm(Value, frozen=True):
    """Damage that is yet to be rolled."""

    dice: str
    type: DamageType


class Attack(Value, frozen=True):
    bonus: int
    damage: tuple[Harm, ...]
    ranged: bool = False


class Sheet(Value, frozen=True):
    """What a creature is. `saves` and `skills` hold whole bonuses, where it has training."""

    kind: Kind
    max_hp: int
    ac: int
    abilities: dict[Ability, int]
    classes: dict[ClassName, int] = field(default_factory=dict)
    proficiency: int = 2
    initiative: int | None = None
    saves: dict[Ability, int] = field(default_factory=dict)
    skills: dict[Skill, int] = field(default_factory=dict)
    resistances: tuple[DamageType, ...] = ()
    vulnerabilities: tuple[DamageType, ...] = ()
    immunities: tuple[DamageType, ...] = ()
    condition_immunities: tuple[Condition, ...] = ()
    attacks: dict[str, Attack] = field(default_factory=dict)
    slots: tuple[int, ...] = ()
    pact_level: int = 0
    pact_slots: int = 0
    casts_with: Ability | None = None
    spells: tuple[str, ...] = ()
    at_will: tuple[str, ...] = ()
    uses: dict[str, Use] = field(default_factory=dict)
    hit_dice: dict[int, int] = field(default_factory=dict)
    features: tuple[str, ...] = ()
    type: str | None = None
    powers: dict[str, str] = field(default_factory=dict)
    """Its actions, traits and own spells, in the vocabulary. What code cannot run is empty."""
    xp: int = 0
    """What it is worth to those who overcome it."""
    tools: tuple[str, ...] = ()

    def modifier(self, ability: Ability) -> int:
        return modifier(self.abilities.get(ability, 10))

    def aura(self) -> int:
        """What Aura of Protection adds to its own saves."""
        return max(self.modifier("cha"), 1) if "Aura of Protection" in self.features else 0


class Effect(Value, frozen=True):
    """A condition, a spell that is running, or anything else that lasts a while.

    It ends at game time `until`, on the turn of the creature that was added at `turn`; or with the
    concentration on the spell cast at `cast`; or on a `save` against `dc`, owed every turn.
    """

    name: str
    until: int | None = None
    turn: int | None = None
    cast: int | None = None
    concentration: bool = False
    save: Ability | None = None
    dc: int = 0
    max_hp: int = 0
    ac: int = 0
    bonus: str | None = None
    bonus_to: tuple[D20Test, ...] = ()
    resistances: tuple[DamageType, ...] = ()
    skill: Skill | None = None
    """The only one that its `bonus` is for."""
    edges: tuple[str, ...] = ()
    """Advantage, as +attack, and disadvantage, as -save:dex. With `once`, one roll ends it."""
    once: bool = False
    adds: str | None = None
    adds_type: DamageType | None = None
    adds_to: str | None = None
    """Damage on its holder's `hits`, or only on `weapon` or `strength` ones."""
    marks: tuple[Harm, ...] = ()
    """Damage on its caster's hits against its holder."""
    burns: tuple[Harm, ...] = ()
    """Damage as each of its holder's turns begins."""
    slot: int = 0
    versus: tuple[str, ...] = ()
    """The only attackers, by name or by type, for whom its edges `against` hold."""
    held_by: str | None = None
    """The grappler, whose fall ends it."""
    breaks: str | None = None
    """It ends when its holder takes `damage`, or makes an `attack`."""
    wards: bool = False
    """It ends, and leaves its holder at 1 hit point, in place of a fall to 0."""
    raises_dc: int = 0
    attacks: tuple[tuple[str, Attack], ...] = ()
    """Those of a shape that its holder has taken."""


class Owed(Value, frozen=True):
    kind: Literal["concentration", "death", "effect"]
    dc: int
    ability: Ability | None = None
    effect: str | None = None


class Vitals(Value, frozen=True):
    """How a creature is. `conditions`, `concentration` and `max_bonus` sum up its `effects`."""

    hp: int
    temp_hp: int = 0
    life: Life = "up"
    conditions: tuple[str, ...] = ()
    successes: int = 0
    failures: int = 0
    exhaustion: int = 0
    effects: tuple[Effect, ...] = ()
    concentration: str | None = None
    max_bonus: int = 0
    owed: tuple[Owed, ...] = ()
    inspired: bool = False
    spent: dict[str, int] = field(default_factory=dict)
    """What is used up, by the names that `capacities` gives."""


class Whereabouts(Value, frozen=True):
    """Without a `place` it goes with the party. It is hidden until the fact `secret` is told."""

    run_by: Runner
    place: int | None = None
    zone: str | None = None
    hidden: bool = False
    secret: int | None = None
    open: bool = False
    """The player may see its numbers, though it is not of the party."""


def modifier(score: int) -> int:
    return (score - 10) // 2


def slot_name(level: int) -> str:
    return f"level {level} slot"


def hit_die_name(sides: int) -> str:
    return f"d{sides} hit die"


def capacities(sheet: Sheet) -> dict[str, Use]:
    """All that the creature can spend and get back by resting."""
    found = {slot_name(n): Use(count, "long") for n, count in enumerate(sheet.slots, 1) if count}
    if sheet.pact_slots:
        found[PACT_SLOT] = Use(sheet.pact_slots, "short")
    found |= {hit_die_name(sides): Use(count, "long") for sides, count in sheet.hit_dice.items()}
    return found | sheet.uses


def left(sheet: Sheet, vitals: Vitals, resource: str) -> int:
    if resource == INSPIRATION:
        return int(vitals.inspired)
    capacity = capacities(sheet).get(resource)
    return capacity.max - vitals.spent.get(resource, 0) if capacity else 0


def max_hp(sheet: Sheet, vitals: Vitals) -> int:
    return max(sheet.max_hp + vitals.max_bonus, 0)


def armor_class(sheet: Sheet, vitals: Vitals) -> int:
    return sheet.ac + sum({effect.name: effect.ac for effect in vitals.effects}.values())


def attacks_of(sheet: Sheet, vitals: Vitals) -> dict[str, Attack]:
    return next((dict(it.attacks) for it in vitals.effects if it.attacks), sheet.attacks)


def is_bloodied(sheet: Sheet, vitals: Vitals) -> bool:
    return 2 * vitals.hp <= max_hp(sheet, vitals)
