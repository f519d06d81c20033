"""Campaigns, their creatures, their dice and their worlds as they stand."""

from typing import Annotated, Any

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.record import Stamp, event_id
from dreamledger.domain.ledger.shelf import Holds, Shelf
from dreamledger.domain.ledger.state import Evolve
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.masters import Master, Recipe
from dreamledger.domain.table.characters.sheets import Cost, Effect, Sheet, Vitals, Whereabouts
from dreamledger.domain.table.notation import worth
from dreamledger.domain.table.world import state as world_state
from dreamledger.domain.table.world.state import WorldState

_ATTEMPTS_KEPT = 16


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
    """What it has taken, and been given, since its turn last began."""
    sneaked: int = 0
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


def _campaign(state: TableState, name: str) -> Campaign:
    return state.campaigns.find(name) or Campaign(name)


def _change(state: TableState, event: ev.TableEvent, **fields: Any) -> None:
    state.campaigns[event.campaign] = replace(_campaign(state, event.campaign), **fields)


def _alter(shelf: Shelf[Any, Any], key: int | str | None, **fields: Any) -> None:
    if key is not None and (was := shelf.find(key)):
        shelf[key] = replace(was, **fields)


def _opened(state: TableState, event: ev.TableOpened, stamp: Stamp) -> None:
    number = _campaign(state, event.campaign).sessions + 1
    _change(state, event, session=stamp.session, sessions=number)
    state.sittings[stamp.session or ""] = Sitting(event.campaign, number, stamp.position)
    state.dice[event.campaign] = Dice(event.commitment)


def _closed(state: TableState, event: ev.TableClosed, stamp: Stamp) -> None:
    _change(state, event, session=None)
    _alter(state.sittings, stamp.session, closed=stamp.position)


def _added(state: TableState, event: ev.CreatureAdded, stamp: Stamp) -> None:
    key = creature_key(event.campaign, event.name)
    state.creatures[key] = Creature(
        event.campaign,
        event.name,
        stamp.position,
        event.sheet,
        event.vitals,
        event.whereabouts,
        event.items,
    )
    _change(state, event, seated=(*_campaign(state, event.campaign).seated, event.name))
    if event.sheet.kind == "pc":
        _change(state, event, party=(*_campaign(state, event.campaign).party, event.name))
    if event.recipe:
        state.recipes[key] = event.recipe


def _moved(state: TableState, event: ev.CreatureMoved, stamp: Stamp) -> None:
    key = creature_key(event.campaign, event.target)
    _alter(state.creatures, key, whereabouts=event.whereabouts)


def _removed(state: TableState, event: ev.CreatureRemoved, stamp: Stamp) -> None:
    seated = _campaign(state, event.campaign).seated
    _change(state, event, seated=tuple(name for name in seated if name != event.target))


def _declared(state: TableState, event: ev.RollDeclared, stamp: Stamp) -> None:
    campaign, fight = _campaign(state, event.campaign), fight_in(state, event.campaign)
    state.declarations[stamp.position] = Declaration(
        event_id(stamp.position, stamp.command), event, campaign.place, fight.round if fight else 0
    )
    if event.physical:
        _change(state, event, waiting=(*campaign.waiting, stamp.position))
    if event.kind == "attack":
        _change(state, event, moment=stamp.position)
    elif event.kind == "save":
        _alter(state.creatures, creature_key(event.campaign, event.who), saved=stamp.position)
    if event.heals:
        _favour(state, event, event.target or event.who, "healed", event.heals)
    if event.mark is not None:
        key = attempts_key(event.campaign, event.who, event.mark)
        earlier = (state.attempts.find(key) or Attempts()).declared
        state.attempts[key] = Attempts((*earlier, stamp.position)[-_ATTEMPTS_KEPT:])


def _favour(state: TableState, event: ev.TableEvent, name: str, field: str, more: float) -> None:
    if was := state.creatures.find(key := creature_key(event.campaign, name)):
        _alter(state.creatures, key, **{field: getattr(was, field) + more})


def _rolled(state: TableState, event: ev.DiceRolled, stamp: Stamp) -> None:
    state.rolls[stamp.position] = Roll(
        event_id(stamp.position, stamp.command),
        event.campaign,
        stamp.session,
        event.purpose,
        event.dice,
        event.faces,
        event.total,
        event.who,
        event.declared,
        event.success,
        event.counter is None,
        stamp.audience == "dm",
        critical=event.critical,
    )
    if event.purpose == "attack":
        _change(state, event, blow=stamp.position)
        declared = state.declarations.find(event.declared or 0)
        if event.success and declared and declared.terms.sneaks:
            _alter(
                state.creatures,
                creature_key(event.campaign, event.who or ""),
                sneaked=stamp.position,
            )
    if dice := state.dice.find(event.campaign):
        rolls = dice.rolls if event.counter is None else event.counter
        state.dice[event.campaign] = Dice(dice.commitment, dice.phrase, rolls, stamp.position)
    if event.counter is None and event.declared:
        waiting = _campaign(state, event.campaign).waiting
        _change(state, event, waiting=tuple(at for at in waiting if at != event.declared))


def _amended(state: TableState, event: ev.RollAmended, stamp: Stamp) -> None:
    outcome = {
        "faces": event.faces,
        "total": event.total,
        "success": event.success,
        "critical": event.critical,
    }
    _alter(state.rolls, event.roll, amended=True, **outcome)


def _cite(state: TableState, position: int | None, event: ev.Delta | ev.ItemChanged) -> None:
    if position and (roll := state.rolls.find(position)) and roll.declared is None:
        applied = (*roll.applied, event.target)
        state.rolls[position] = replace(roll, applied=applied, used_as=event.wire)


def _delta(state: TableState, event: ev.Delta, stamp: Stamp) -> None:
    key = f"{event.campaign}/{event.target}"
    if was := state.creatures.find(key):
        dies = event.vitals.life == "dead" != was.vitals.life
        lingering = was.vitals.effects if dies else was.lingering
        state.creatures[key] = replace(was, vitals=event.vitals, lingering=lingering)
    if event.roll:
        _cite(state, event.roll, event)


def _healed(
    state: TableState, event: ev.HitPointsRegained | ev.TemporaryHitPointsOffered, stamp: Stamp
) -> None:
    _delta(state, event, stamp)
    roll = state.rolls.find(event.roll or 0)
    if roll and roll.purpose == "free" and not event.ruling:
        _favour(state, event, event.target, "healed", event.amount)


def _damaged(state: TableState, event: ev.DamageTaken, stamp: Stamp) -> None:
    _delta(state, event, stamp)
    for wound in event.wounds:
        if wound.roll:
            _cite(state, wound.roll, event)


def _paid(state: TableState, event: ev.Delta, stamp: Stamp) -> None:
    _delta(state, event, stamp)
    if isinstance(event, ev.SpellCast):
        _change(state, event, moment=stamp.position)
    elif isinstance(event, ev.Rested) and event.kind == "long":
        _alter(state.creatures, creature_key(event.campaign, event.target), healed=0, enriched=0.0)
    cantrip = isinstance(event, ev.SpellCast) and not event.resource
    if not cantrip and not (isinstance(event, ev.Rested) and event.kind == "short"):
        _alter(state.creatures, creature_key(event.campaign, event.target), paid=stamp.position)


def _turn_began(state: TableState, event: ev.TurnBegan, stamp: Stamp) -> None:
    _delta(state, event, stamp)
    _alter(state.fights, event.campaign, round=event.round, turn=event.target)
    _change(state, event, time=event.now, moment=stamp.position, turn_began=stamp.position, blow=0)
    _alter(state.creatures, creature_key(event.campaign, event.target), acted=(), more_actions=0)


def _acted(state: TableState, event: ev.ActionTaken, stamp: Stamp) -> None:
    if was := state.creatures.find(key := creature_key(event.campaign, event.who)):
        more = was.more_actions + event.more
        state.creatures[key] = replace(was, acted=(*was.acted, event.cost), more_actions=more)


def _levelled(state: TableState, event: ev.LevelGained, stamp: Stamp) -> None:
    key = creature_key(event.campaign, event.target)
    _alter(state.creatures, key, sheet=event.sheet, vitals=event.vitals)
    state.recipes[key] = event.recipe


def _corrected(state: TableState, event: ev.Corrected, stamp: Stamp) -> None:
    _alter(state.creatures, creature_key(event.campaign, event.target), vitals=event.vitals)
    state.corrections[event.undoes] = Correction(stamp.position)
    for position, roll in state.rolls.find_all(event.frees).items():
        applied = tuple(name for name in roll.applied if name != event.target)
        used_as = roll.used_as if applied else None
        state.rolls[position] = replace(roll, applied=applied, used_as=used_as)


def _item_changed(state: TableState, event: ev.ItemChanged, stamp: Stamp) -> None:
    key = creature_key(event.campaign, event.target)
    if was := state.creatures.find(key):
        items = {name: n for name, n in (was.items | {event.item: event.count}).items() if n}
        paid = stamp.position if event.change < 0 and not event.giver else was.paid
        state.creatures[key] = replace(was, items=items, paid=paid)
    _cite(state, event.roll, event)
    is_from_within = event.giver in _campaign(state, event.campaign).party
    if event.change > 0 and not (event.ruling or is_from_within):
        _favour(state, event, event.target, "enriched", worth(event.item, event.change))
    if event.undoes:
        state.corrections[event.undoes] = Correction(stamp.position)


def _geared(state: TableState, event: ev.GearChanged, stamp: Stamp) -> None:
    if was := state.creatures.find(key := creature_key(event.campaign, event.target)):
        state.creatures[key] = replace(
            was, sheet=replace(was.sheet, ac=event.ac, attacks=event.attacks)
        )


def _order_set(state: TableState, event: ev.OrderSet, stamp: Stamp) -> None:
    fight = fight_in(state, event.campaign) or Fight({})
    state.fights[event.campaign] = replace(fight, order=event.order)


def _fight_ended(state: TableState, event: ev.FightEnded, stamp: Stamp) -> None:
    for name in (fight_in(state, event.campaign) or Fight({})).order:
        _alter(state.creatures, creature_key(event.campaign, name), acted=(), more_actions=0)
    state.fights[event.campaign] = Fight({})


def _time_passed(state: TableState, event: ev.TimePassed, stamp: Stamp) -> None:
    _change(state, event, time=event.now, moment=stamp.position, turn_began=stamp.position, blow=0)
    party = None if event.travelling else _campaign(state, event.campaign).place
    world_state.count_absence(state, event, party)


def _travelled(state: TableState, event: ev.PartyTravelled, stamp: Stamp) -> None:
    world_state.learn_route(state, _campaign(state, event.campaign).place, event.place)
    _change(state, event, place=event.place)


def _proposed(state: TableState, event: ev.RulingProposed, stamp: Stamp) -> None:
    id, hidden = event_id(stamp.position, stamp.command), stamp.audience == "dm"
    state.proposals[stamp.position] = Proposal(
        id, event.campaign, event.op, event.arguments, hidden, stamp.position
    )
    _change(state, event, proposals=(*_campaign(state, event.campaign).proposals, stamp.position))


def _answered(state: TableState, event: ev.RulingAnswered, stamp: Stamp) -> None:
    _alter(state.proposals, event.proposal, accepted=event.accepted)
    waiting = _campaign(state, event.campaign).proposals
    _change(state, event, proposals=tuple(at for at in waiting if at != event.proposal))


def _template_made(state: TableState, event: ev.TemplateMade, stamp: Stamp) -> None:
    key = creature_key(event.campaign, event.name.casefold())
    state.templates[key] = Template(event.name, stamp.position, event.sheet)


def _master_imported(state: TableState, event: ev.MasterImported, stamp: Stamp) -> None:
    state.masters[event.master.name.casefold()] = event.master


def _words_only(state: TableState, event: ev.TableEvent, stamp: Stamp) -> None:
    """No later decision depends on it."""


EVOLVE: Evolve = {
    ev.TableOpened: _opened,
    ev.KeyReplaced: lambda s, e, _: _alter(s.dice, e.campaign, commitment=e.commitment),
    ev.PhraseAdded: lambda s, e, _: _alter(s.dice, e.campaign, phrase=e.phrase),
    ev.TableClosed: _closed,
    ev.LoopsNoted: lambda s, e, stamp: _change(s, e, loops=stamp.position),
    ev.Narrated: _words_only,
    ev.TextWithheld: lambda s, _, it: _alter(s.proposals, it.position - 1, worded=it.position),
    ev.LibraryPinned: lambda s, e, _: _change(s, e, edition=e.edition, library=e.hash),
    ev.MasterImported: _master_imported,
    ev.TemplateMade: _template_made,
    ev.CreatureAdded: _added,
    ev.CreatureMoved: _moved,
    ev.CreatureRemoved: _removed,
    ev.RollDeclared: _declared,
    ev.DiceRolled: _rolled,
    ev.RollAmended: _amended,
    ev.DamageTaken: _damaged,
    ev.HitPointsRegained: _healed,
    ev.TemporaryHitPointsOffered: _healed,
    ev.EffectBegan: _delta,
    ev.EffectEnded: _delta,
    ev.SaveSettled: _delta,
    ev.SpellCast: _paid,
    ev.PowerUsed: _words_only,
    ev.Reacted: lambda s, e, _: _change(s, e, blow=0),
    ev.ActionTaken: _acted,
    ev.ResourceSpent: _paid,
    ev.ResourceRestored: _delta,
    ev.Rested: _paid,
    ev.TurnBegan: _turn_began,
    ev.LevelGained: _levelled,
    ev.Corrected: _corrected,
    ev.ItemChanged: _item_changed,
    ev.GearChanged: _geared,
    ev.OrderSet: _order_set,
    ev.FightEnded: _fight_ended,
    ev.TimePassed: _time_passed,
    ev.RulingProposed: _proposed,
    ev.RulingAnswered: _answered,
    ev.Ruled: lambda s, e, stamp: _alter(s.declarations, e.retry, reopened=stamp.position),
    ev.PartyTravelled: _travelled,
    **world_state.EVOLVE,
}
