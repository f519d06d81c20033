"""Campaigns, their creatures, their dice and their worlds as they stand."""

from typing import Annotated, Any

from msgspec import Struct

from dreamledger.domain.ledger.shelf import Holds, Shelf
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.masters import Master, Recipe
from dreamledger.domain.table.characters.sheets import Cost, Effect, Sheet, Vitals, Whereabouts
from dreamledger.domain.table.world.state import WorldState


class Campaign(Struct, frozen=True, gc=False):
    """`session` is the open one, if any. `waiting` and `proposals` are for the player to answer."""

    name: str
    session: str | None = None
    sessions: int = 0
    seated: tuple[str, ...] = ()
    time: int = 0
    place: int = 0
    edition: str | None = None
    library: str | None = None
    loops: int | None = None
    waiting: tuple[int, ...] = ()
    proposals: tuple[int, ...] = ()
    party: tuple[str, ...] = ()
    """Every player character that it has had."""
    moment: int = 0
    """Where the last turn, attack, spell or wait was. Each may call for a save anew."""
    turn_began: int = 0
    blow: int = 0
    """The last attack roll of this turn, while it can still be answered."""
    has_hidden: bool = False
    """Whether a creature has ever been hidden here. If not, no text need be searched for one."""


class Sitting(Struct, frozen=True, gc=False):
    """One session of a campaign."""

    campaign: str
    number: int
    opened: int
    closed: int | None = None


class Creature(Struct, frozen=True, gc=False):
    """`paid` is where it last spent something, or slept: either lets it try a task again."""

    campaign: str
    name: str
    added: int
    sheet: Sheet
    vitals: Vitals
    whereabouts: Whereabouts
    items: dict[str, int]
    paid: int = 0
    saved: int = 0
    """Where its last save that was not owed was declared."""
    healed: int = 0
    enriched: float = 0.0
    """The improvised healing and gold that it has had since its last long rest."""
    acted: tuple[Cost, ...] = ()
    more_actions: int = 0
    more_attacks: int = 0
    """What it has taken, and been given, since its turn last began."""
    sneaked: int = 0
    """Where it last added damage that it may add only once a turn."""
    hurt_by: tuple[str, ...] = ()
    """The types of damage that it has taken since its turn last began, if a power of its asks."""
    xp: int = 0
    lingering: tuple[Effect, ...] = ()
    """What it was under when it died."""


class Dice(Struct, frozen=True, gc=False):
    commitment: str
    phrase: str = ""
    rolls: int = 0
    latest: int = 0


class Roll(Struct, frozen=True, gc=False):
    """`applied` names those it was used on, and `used_as` the type of event that used it."""

    id: str
    campaign: str
    session: str | None
    purpose: str
    dice: str
    faces: tuple[int, ...]
    total: int
    who: str | None
    declared: int | None
    success: bool | None
    attested: bool
    hidden: bool
    applied: tuple[str, ...] = ()
    used_as: str | None = None
    amended: bool = False
    critical: bool = False


class Declaration(Struct, frozen=True, gc=False):
    """`reopened` is the ruling that allows the task again."""

    id: str
    terms: ev.RollDeclared
    place: int | None
    round: int
    reopened: int | None = None


class Attempts(Struct, frozen=True, gc=False):
    """A creature's latest declared checks whose tasks share a mark."""

    declared: tuple[int, ...] = ()


class Fight(Struct, frozen=True, gc=False):
    """It is over when `order` is empty."""

    order: dict[str, int]
    round: int = 0
    turn: str | None = None


class Proposal(Struct, frozen=True, gc=False):
    """`worded` is where its reason is, which may have been withheld from the player."""

    id: str
    campaign: str
    op: str
    arguments: dict[str, Any]
    hidden: bool
    worded: int
    accepted: bool | None = None


class Correction(Struct, frozen=True, gc=False):
    """Kept under the position of the event that was taken back."""

    by: int


class Template(Struct, frozen=True, gc=False):
    name: str
    made: int
    sheet: Sheet


class TableState(WorldState):
    campaigns: Shelf[str, Campaign]
    sittings: Annotated[Shelf[str, Sitting], Holds("session")]
    creatures: Shelf[str, Creature]
    dice: Annotated[Shelf[str, Dice], Holds("dice key")]
    rolls: Shelf[int, Roll]
    declarations: Shelf[int, Declaration]
    attempts: Annotated[Shelf[str, Attempts], Holds("attempt")]
    fights: Shelf[str, Fight]
    proposals: Annotated[Shelf[int, Proposal], Holds("ruling")]
    corrections: Shelf[int, Correction]
    templates: Shelf[str, Template]
    masters: Shelf[str, Master]
    recipes: Annotated[Shelf[str, Recipe], Holds("build")]


def creature_key(campaign: str, name: str) -> str:
    """A campaign's name has no slash, so its creatures lie together on the shelf."""
    return f"{campaign}/{name}"


def attempts_key(campaign: str, who: str, mark: int) -> str:
    return f"{campaign}/{who}/{mark}"


def roster(state: TableState, campaign: Campaign) -> list[Creature]:
    """A campaign's creatures, in the order they joined."""
    found = (state.creatures.find(creature_key(campaign.name, name)) for name in campaign.seated)
    return [it for it in found if it is not None]


def fight_in(state: TableState, campaign: str) -> Fight | None:
    fight = state.fights.find(campaign)
    return fight if fight and fight.order else None


def is_present(creature: Creature, campaign: Campaign) -> bool:
    return creature.whereabouts.place in (None, campaign.place)


def is_seen(creature: Creature, campaign: Campaign) -> bool:
    return not creature.whereabouts.hidden and is_present(creature, campaign)
