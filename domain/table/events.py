"""What happens at the table.

The names of campaigns, creatures, zones, items, spells, effects and features are sealed, and
cannot be erased. Other events, rolls among them, are named by position.
"""

from __future__ import annotations

from typing import Any, Literal

from msgspec import field

from dreamledger.domain.ledger.record import Event
from dreamledger.domain.table.characters.masters import Master, Recipe
from dreamledger.domain.table.characters.sheets import (
    Ability,
    Attack,
    Cost,
    DamageType,
    Effect,
    Harm,
    Owed,
    Sheet,
    Skill,
    Value,
    Vitals,
    Whereabouts,
)

Trial = Literal["check", "save", "attack", "initiative", "concentration", "death", "effect"]
Purpose = Literal["free", "damage", "healing", "amendment", "recharge"]
Visibility = Literal["true", "known", "suspected", "false"]
Stance = Literal["known", "suspected", "disproved"]
Rest = Literal["short", "long"]


class TableEvent(Event, frozen=True, omit_defaults=True):
    campaign: str


class TableOpened(TableEvent, frozen=True):
    """`rules` decide this session's outcomes. `commitment` is the hash of its dice key."""

    wire = "table.opened"
    rules: str
    commitment: str


class KeyReplaced(TableEvent, frozen=True):
    """The session's key is not here, as in a fork or an import, so a new one is committed to."""

    wire = "table.rekeyed"
    commitment: str


class PhraseAdded(TableEvent, frozen=True):
    """The player's share in the session's later rolls."""

    wire = "table.phrase_added"
    phrase: str


class TableClosed(TableEvent, frozen=True):
    """`dice_key` is null if it was not here. `problems` is the audit's count. Text: `summary`."""

    wire = "table.closed"
    dice_key: str | None
    problems: int


class LoopsNoted(TableEvent, frozen=True):
    """Text: `loops`, one to a line. They replace those noted before."""

    wire = "table.loops_noted"


class Narrated(TableEvent, frozen=True):
    """The words are the memory that follows. `doubted` are failed rolls it may have reversed."""

    wire = "table.narrated"
    doubted: tuple[int, ...] = ()


class TextWithheld(TableEvent, frozen=True):
    """Text of the event before, kept from the player because it names a secret."""

    wire = "table.withheld"


class LibraryPinned(TableEvent, frozen=True):
    wire = "table.library_pinned"
    edition: str
    hash: str


class MasterImported(Event, frozen=True):
    wire = "table.master_imported"
    master: Master


class TemplateMade(TableEvent, frozen=True):
    """Text: `description`, if it has one."""

    wire = "table.template_made"
    name: str
    sheet: Sheet


class CreatureAdded(TableEvent, frozen=True):
    """`recipe` is there if it was devolved from a master. Text: `description`, if it has one."""

    wire = "table.added"
    name: str
    sheet: Sheet
    vitals: Vitals
    whereabouts: Whereabouts
    items: dict[str, int] = field(default_factory=dict)
    recipe: Recipe | None = None


class CreatureMoved(TableEvent, frozen=True):
    wire = "table.moved"
    target: str
    whereabouts: Whereabouts


class CreatureRemoved(TableEvent, frozen=True):
    wire = "table.removed"
    target: str


class Stakes(Value, frozen=True):
    """What code does on one outcome of a roll."""

    damage: tuple[Harm, ...] = ()
    halved: bool = False
    healing: str | None = None
    effects: tuple[Effect, ...] = ()
    spares: bool = False
    """Its damage knocks out one whom it would bring to 0 hit points."""


class RollDeclared(TableEvent, frozen=True, kw_only=True):
    """The terms of a d20 roll, fixed before it falls. Text: `task`, `on_success`, `on_failure`.

    `mark` is one byte of the task's hash. A second try names the first, and what allowed it.
    """

    wire = "table.declared"
    who: str
    kind: Trial
    dice: str
    dc: int | None
    ability: Ability | None = None
    skill: Skill | None = None
    advantage: bool = False
    disadvantage: bool = False
    doomed: bool = False
    target: str | None = None
    attack: str | None = None
    ranged: bool = False
    cover: int = 0
    zone: str | None = None
    owed: Owed | None = None
    on_success: Stakes = Stakes()
    on_failure: Stakes = Stakes()
    hidden: bool = False
    hidden_dc: bool = False
    physical: bool = False
    mark: int | None = None
    retry_of: int | None = None
    allowed_by: int | None = None
    improvised: bool = False
    """Its stakes come from neither a sheet nor the rules. They average `heals` in healing."""
    heals: int = 0
    sneaks: bool = False
    tool: str | None = None
    ruling: bool = False


class DiceRolled(TableEvent, frozen=True, kw_only=True):
    """`counter` is null for dice that the player attests. Text: `reason`, and `outcome`."""

    wire = "table.rolled"
    purpose: Purpose | Trial
    dice: str
    counter: int | None
    faces: tuple[int, ...]
    total: int
    who: str | None = None
    target: str | None = None
    declared: int | None = None
    dc: int | None = None
    success: bool | None = None
    critical: bool = False


class RollAmended(TableEvent, frozen=True, kw_only=True):
    """The roll `by` replaces the face at index `die`, or else is added. Text: `outcome`."""

    wire = "table.amended"
    roll: int
    by: int
    paid: int
    die: int | None
    faces: tuple[int, ...]
    total: int
    success: bool | None = None
    critical: bool = False


class Delta(TableEvent, frozen=True, kw_only=True):
    """A change to a creature. The other fields are what was declared; `vitals` is the outcome."""

    target: str
    vitals: Vitals
    roll: int | None = None
    ruling: bool = False
    by: int | None = None
    """The spell or the power, used in the same command, whose rule calls for it."""


class Wound(Value, frozen=True):
    amount: int
    type: DamageType
    roll: int | None = None


class DamageTaken(Delta, frozen=True, kw_only=True):
    """`taken` is after halving, immunity, resistance and vulnerability. Text: `reason`."""

    wire = "table.damaged"
    wounds: tuple[Wound, ...]
    taken: int
    hp_before: int
    halved: bool = False
    critical: bool = False
    spares: bool = False
    soaked: int = 0
    """What a reaction took off it, by the `roll`."""


class HitPointsRegained(Delta, frozen=True, kw_only=True):
    wire = "table.healed"
    amount: int
    hp_before: int
    revives: bool = False


class TemporaryHitPointsOffered(Delta, frozen=True, kw_only=True):
    wire = "table.temp_hp_offered"
    amount: int
    replaces: bool = False


class EffectBegan(Delta, frozen=True, kw_only=True):
    """Also a level of exhaustion, being stabilised, and Heroic Inspiration."""

    wire = "table.effect_began"
    effect: Effect


class EffectEnded(Delta, frozen=True, kw_only=True):
    """`effect` is the one that ended; null for all of that name."""

    wire = "table.effect_ended"
    name: str
    why: Literal["lifted", "expired", "concentration"]
    effect: Effect | None = None


class SaveSettled(Delta, frozen=True, kw_only=True):
    """A death save, a concentration save, or a save against an effect."""

    wire = "table.save_settled"
    owed: Owed
    success: bool
    natural: int


class SpellCast(Delta, frozen=True, kw_only=True):
    """`slot` is the level it was cast at, and `resource` what that cost."""

    wire = "table.cast"
    spell: str
    slot: int = 0
    resource: str | None = None
    effect: Effect | None = None
    rule: str | None = None
    """What it does, in the vocabulary, as it was cast."""


class PowerUsed(TableEvent, frozen=True):
    """A feature or a monster's action, or a running spell once more. `rule` is as for a spell."""

    wire = "table.power_used"
    who: str
    name: str
    rule: str


class Reacted(TableEvent, frozen=True):
    """What the attack `roll` did has been taken back, as the rule of the power `by` allows."""

    wire = "table.reacted"
    who: str
    roll: int
    by: int


class ActionTaken(TableEvent, frozen=True):
    """In a fight. It may give `more` actions, or `strikes`. If it is `over`, text: `reason`."""

    wire = "table.acted"
    who: str
    cost: Cost
    over: bool = False
    more: int = 0
    strikes: int = 0


class ResourceSpent(Delta, frozen=True, kw_only=True):
    wire = "table.spent"
    resource: str
    amount: int


class ResourceRestored(Delta, frozen=True, kw_only=True):
    wire = "table.restored"
    resource: str
    amount: int


class Rested(Delta, frozen=True, kw_only=True):
    """`spells` are those prepared from now on, if they change."""

    wire = "table.rested"
    kind: Rest
    spells: tuple[str, ...] = ()


class TurnBegan(Delta, frozen=True, kw_only=True):
    """`now` is the game time, in seconds."""

    wire = "table.turn_began"
    round: int
    now: int


class LevelGained(Delta, frozen=True, kw_only=True):
    wire = "table.levelled"
    sheet: Sheet
    recipe: Recipe


class Corrected(Delta, frozen=True, kw_only=True):
    """Takes back what the event `undoes` did. The rolls it cited, `frees`, are unused again."""

    wire = "table.corrected"
    undoes: int
    frees: tuple[int, ...] = ()


class ItemChanged(TableEvent, frozen=True, kw_only=True):
    """`count` is what is left after the `change`. `giver` is empty if unseen, or for loot."""

    wire = "table.item_changed"
    target: str
    item: str
    change: int
    count: int
    giver: str | None = None
    roll: int | None = None
    ruling: bool = False
    undoes: int | None = None


class GearChanged(TableEvent, frozen=True):
    """What the item event before it has made of the creature's Armor Class and attacks."""

    wire = "table.gear_changed"
    target: str
    ac: int
    attacks: dict[str, Attack]


class OrderSet(TableEvent, frozen=True):
    """Initiative, highest first. It starts a fight, or brings more into one."""

    wire = "table.order_set"
    order: dict[str, int]


class FightEnded(TableEvent, frozen=True):
    """Each of the `earners` gains `xp`, as a share of what those `overcome` are worth."""

    wire = "table.fight_ended"
    overcome: tuple[str, ...] = ()
    earners: tuple[str, ...] = ()
    xp: int = 0


class TimePassed(TableEvent, frozen=True):
    """Seconds of game time."""

    wire = "table.time_passed"
    seconds: int
    now: int
    travelling: bool = False


class RulingProposed(TableEvent, frozen=True):
    """An operation that waits for the player. Text: `reason`."""

    wire = "table.proposed"
    op: str
    arguments: dict[str, Any]


class RulingAnswered(TableEvent, frozen=True):
    wire = "table.answered"
    proposal: int
    accepted: bool


class Ruled(TableEvent, frozen=True):
    """A ruling in words. It may allow the task declared at `retry` once more. Text: `reason`."""

    wire = "table.ruled"
    retry: int | None = None


class FactEstablished(TableEvent, frozen=True):
    """For the DM alone, even when the player knows the fact. Text: `text`, `aliases`."""

    wire = "canon.established"
    visibility: Visibility
    creature: str | None = None
    place: int | None = None


class FactTold(TableEvent, frozen=True):
    """What the player now holds. A false belief is told as known. Text: `text`."""

    wire = "canon.told"
    fact: int
    stance: Stance


class PlaceDescribed(TableEvent, frozen=True):
    """`place` is null for a new one. Text: `name`, `description`, `map`, `dm_map`."""

    wire = "world.place_described"
    place: int | None = None
    exits: tuple[int, ...] = ()
    secret_exits: tuple[int, ...] = ()


class PlaceShown(TableEvent, frozen=True):
    """The player's layer. Text: `name`, `description`, `map`."""

    wire = "world.place_shown"
    place: int


class PartyTravelled(TableEvent, frozen=True):
    """Text: `name`."""

    wire = "world.travelled"
    place: int


class FrontMade(TableEvent, frozen=True):
    """Text: `name`, `wants`, `doing`, `consequence`, `aliases`. `every` is in seconds."""

    wire = "world.front_made"
    segments: int
    every: int
    place: int | None = None
    known: bool = False


class ClockMoved(TableEvent, frozen=True):
    """`used` is the seconds of the party's absence that moved it. Text: `name`, `reason`."""

    wire = "world.clock_moved"
    front: int
    by: int
    filled: int
    used: int = 0
