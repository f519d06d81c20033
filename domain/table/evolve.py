"""What each event at a table does to the state."""

from typing import Any

from msgspec.structs import replace

from dreamledger.domain.ledger.record import Stamp, event_id
from dreamledger.domain.ledger.shelf import Shelf
from dreamledger.domain.ledger.state import Evolve
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.experience import needed_for
from dreamledger.domain.table.notation import price
from dreamledger.domain.table.state import (
    Attempts,
    Campaign,
    Correction,
    Creature,
    Declaration,
    Dice,
    Fight,
    Proposal,
    Roll,
    Sitting,
    TableState,
    Template,
    attempts_key,
    creature_key,
    fight_in,
)
from dreamledger.domain.table.world import state as world_state

_ATTEMPTS_KEPT = 16
_FRESH: dict[str, Any] = {"acted": (), "more_actions": 0, "more_attacks": 0}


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
        xp=needed_for(sum(event.sheet.classes.values())),
    )
    _change(state, event, seated=(*_campaign(state, event.campaign).seated, event.name))
    if event.whereabouts.hidden:
        _change(state, event, has_hidden=True)
    if event.sheet.kind == "pc":
        _change(state, event, party=(*_campaign(state, event.campaign).party, event.name))
    if event.recipe:
        state.recipes[key] = event.recipe


def _moved(state: TableState, event: ev.CreatureMoved, stamp: Stamp) -> None:
    key = creature_key(event.campaign, event.target)
    _alter(state.creatures, key, whereabouts=event.whereabouts)
    if event.whereabouts.hidden:
        _change(state, event, has_hidden=True)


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
    was = state.creatures.find(key := creature_key(event.campaign, event.target))
    if was and any("unless" in it for it in was.sheet.powers.values()):
        types = tuple(sorted({*was.hurt_by, *(it.type for it in event.wounds)}))
        state.creatures[key] = replace(was, hurt_by=types)
    for wound in event.wounds:
        if wound.roll:
            _cite(state, wound.roll, event)


def _paid(state: TableState, event: ev.Delta, stamp: Stamp) -> None:
    _delta(state, event, stamp)
    if isinstance(event, ev.SpellCast):
        _change(state, event, moment=stamp.position)
    was = state.creatures.find(key := creature_key(event.campaign, event.target))
    if was and isinstance(event, ev.Rested) and event.kind == "long":
        sheet = replace(was.sheet, spells=event.spells or was.sheet.spells)
        state.creatures[key] = replace(was, sheet=sheet, healed=0, enriched=0.0)
    cantrip = isinstance(event, ev.SpellCast) and not event.resource
    if not cantrip and not (isinstance(event, ev.Rested) and event.kind == "short"):
        _alter(state.creatures, creature_key(event.campaign, event.target), paid=stamp.position)


def _turn_began(state: TableState, event: ev.TurnBegan, stamp: Stamp) -> None:
    _delta(state, event, stamp)
    _alter(state.fights, event.campaign, round=event.round, turn=event.target)
    _change(state, event, time=event.now, moment=stamp.position, turn_began=stamp.position, blow=0)
    _alter(state.creatures, creature_key(event.campaign, event.target), hurt_by=(), **_FRESH)


def _acted(state: TableState, event: ev.ActionTaken, stamp: Stamp) -> None:
    if was := state.creatures.find(key := creature_key(event.campaign, event.who)):
        state.creatures[key] = replace(
            was,
            acted=(*was.acted, event.cost),
            more_actions=was.more_actions + event.more,
            more_attacks=was.more_attacks + event.strikes,
        )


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
        _favour(state, event, event.target, "enriched", price(event.item, event.change))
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
        _alter(state.creatures, creature_key(event.campaign, name), **_FRESH)
    for name in event.earners:
        _favour(state, event, name, "xp", event.xp)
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
