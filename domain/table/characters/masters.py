"""A master: a character at their highest level, with the level at which each thing was gained."""

from __future__ import annotations

from msgspec import Struct, field

from dreamledger.domain.table.characters.sheets import (
    Ability,
    ClassName,
    DamageType,
    Skill,
    Use,
    Value,
)


class Gain(Value, frozen=True):
    """Something gained at `level`: of the class `of`, or of the character. Null if nobody said.

    It is a feature or a feat by `name`, a rise in `abilities`, or training in skills.
    """

    name: str
    level: int | None
    of: ClassName | None = None
    feat: bool = False
    abilities: dict[Ability, int] = field(default_factory=dict)
    skills: tuple[Skill, ...] = ()
    expertise: tuple[Skill, ...] = ()
    resistances: tuple[DamageType, ...] = ()
    use: Use | None = None
    use_per_proficiency: bool = False


class KnownSpell(Value, frozen=True):
    """One that is `granted` at a level is always prepared, and counts against no limit."""

    name: str
    level: int | None
    granted: int | None = None
    of: ClassName | None = None


class Master(Value, frozen=True):
    """`abilities` are as they stand at the master's level. `order` is the class of each level."""

    name: str
    classes: dict[ClassName, int]
    abilities: dict[Ability, int]
    subclasses: dict[ClassName, str] = field(default_factory=dict)
    order: tuple[ClassName, ...] = ()
    species: str | None = None
    gains: tuple[Gain, ...] = ()
    spells: tuple[KnownSpell, ...] = ()
    hit_point_rolls: dict[ClassName, dict[int, int]] = field(default_factory=dict)
    resistances: tuple[DamageType, ...] = ()
    gear: tuple[str, ...] = ()


class Recipe(Value, frozen=True):
    """All that a build is made from. `ac` and `spells` overrule what would be worked out."""

    master: Master
    classes: dict[ClassName, int]
    loadout: dict[str, int]
    ac: int | None = None
    spells: tuple[str, ...] = ()


class Gained(Struct, frozen=True):
    """At this level of the class `of`, or else of the character."""

    name: str
    level: int
    of: ClassName | None


class Build(Struct, frozen=True, kw_only=True):
    """`cantrips` and `prepared` are how many the tables allow. `notes` want the DM's eye."""

    name: str
    level: int
    classes: dict[ClassName, int]
    subclasses: dict[ClassName, str]
    subclass_levels: dict[ClassName, list[int]]
    abilities: dict[Ability, int]
    max_hp: int
    ac: int
    proficiency: int
    features: list[Gained]
    increases: list[Gained]
    slots: dict[str, int]
    pact_slots: dict[str, int]
    cantrips: int
    prepared: int
    spells: list[str]
    loadout: dict[str, int]
    notes: list[str]
