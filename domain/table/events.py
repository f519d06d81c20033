"""What happens at the table. Campaign and creature names are sealed and cannot be erased."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from dreamledger.domain.ledger.record import Event

Kind = Literal["pc", "npc", "monster"]
Life = Literal["up", "dying", "stable", "dead"]
Ability = Literal["str", "dex", "con", "int", "wis", "cha"]
ClassName = Literal[
    "barbarian", "bard", "cleric", "druid", "fighter", "monk",
    "paladin", "ranger", "rogue", "sorcerer", "warlock", "wizard",
]  # fmt: skip
DamageType = Literal[
    "acid", "bludgeoning", "cold", "fire", "force", "lightning", "necrotic",
    "piercing", "poison", "psychic", "radiant", "slashing", "thunder",
]  # fmt: skip


class Sheet(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """What a creature is."""

    kind: Kind
    max_hp: int
    ac: int
    classes: dict[ClassName, int]
    abilities: dict[Ability, int]
    resistances: tuple[DamageType, ...]
    vulnerabilities: tuple[DamageType, ...]
    immunities: tuple[DamageType, ...]


class Vitals(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """How a creature is."""

    hp: int
    temp_hp: int = 0
    life: Life = "up"
    conditions: tuple[str, ...] = ()
    successes: int = 0
    failures: int = 0


class TableOpened(Event, frozen=True):
    """`rules` names the rules that decided this session's outcomes."""

    wire = "table.opened"
    campaign: str
    rules: str


class TableClosed(Event, frozen=True):
    wire = "table.closed"
    campaign: str


class CreatureAdded(Event, frozen=True):
    wire = "table.added"
    campaign: str
    name: str
    sheet: Sheet
    vitals: Vitals


class VitalsChanged(Event, frozen=True):
    """`amount` is what was declared, and `vitals` is the outcome. Text: `reason`."""

    campaign: str
    target: str
    amount: int
    ruling: bool
    hp_before: int
    vitals: Vitals


class DamageTaken(VitalsChanged, frozen=True):
    """`taken` is the amount after immunity, resistance and vulnerability."""

    wire = "table.damaged"
    type: DamageType
    critical: bool
    taken: int


class HitPointsRegained(VitalsChanged, frozen=True):
    wire = "table.healed"


class TemporaryHitPointsOffered(VitalsChanged, frozen=True):
    wire = "table.temp_hp_offered"
