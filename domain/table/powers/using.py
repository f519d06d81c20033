"""Using a feature or a monster's action, and answering an attack with a reaction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from msgspec import field

from dreamledger.domain.ledger.arguments import Handle, Text, about
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import PACT_SLOT, capacities, left, slot_name
from dreamledger.domain.table.combat import checks, economy, rulings
from dreamledger.domain.table.combat.deltas import wound
from dreamledger.domain.table.combat.items import count_item
from dreamledger.domain.table.combat.resources import Few, Resource, afford, resource_named
from dreamledger.domain.table.combat.rests import pass_time, refuse_in_a_fight
from dreamledger.domain.table.combat.vitals import is_incapacitated
from dreamledger.domain.table.commands import AtTable, Who
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.play import Play, Srd
from dreamledger.domain.table.powers import casting, gains, owned, working
from dreamledger.domain.table.powers.vocabulary import Power, read
from dreamledger.domain.table.state import Creature


class Spend(casting.Aimed, frozen=True):
    who: Who
    resource: Resource
    amount: Few = 1
    reason: Annotated[Text | None, about("What for, or why it may go over the turn's actions.")] = (
        None
    )


class React(AtTable, frozen=True):
    who: Who
    with_: Annotated[Handle, about("A spell or a feature, such as Shield.")] = field(name="with")
    reason: economy.Excuse = None


def spend(play: Play, command: Spend) -> None:
    srd, who = play.sources.srd(), play.creature(command.who)
    item = owned.item_named(srd, who, command.resource)
    known = item or owned.power_named(srd, who.sheet, command.resource)
    rule = known.rule(who.sheet, 0, command.choice, command.amount) if known else ""
    power = read(rule := owned.improved(srd, who.sheet, known.name, rule) if known else "")
    is_a_last_act = power.when == "dropped" and not power.on_self
    who = who if is_a_last_act else play.living(who.name)
    # Several uses at once are bookkeeping, unless its rule is made for an amount.
    if known and command.amount > 1 and "amount" not in known.text:
        known = None
    if known is None or not rule or power.always or power.casts or (power.when and power.on_self):
        resource = resource_named(who, command.resource)
        afford(who, resource, command.amount)
        play.change(who, ev.ResourceSpent, command.reason, resource=resource, amount=command.amount)
        return
    _check_the_moment(who, known.name, power)
    who = who if is_a_last_act else checks.able(play, who.name)
    if power.shape:
        power.effect = gains.shape_of(play, who, known.name, power, command.choice)
    named = command.targets or [who.name] * bool(item and power.healing)
    targets = working.aimed(play, who, known.name, power, named, command.zone, command.spare)
    taken = economy.price(play, who, power.cost, command.reason, power.actions, power.strikes)
    if power.casting:
        refuse_in_a_fight(play)
        pass_time(play, power.casting)
        who = play.creature(who.name)
    if item:
        count_item(play, who, item.name, -1, command.reason or "It is used.")
    at = _begin(play, who, known.name, rule, command.amount, command.reason)
    working.work(play, working.Use(who.name, known.name, power, at, None, command.zone), targets)
    economy.pay(play, taken, command.reason)


def _check_the_moment(who: Creature, name: str, power: Power) -> None:
    elsewhere = {"table.amend": power.amends, "table.attack, as its rider": power.forgoes}
    for operation in (it for it, is_so in elsewhere.items() if is_so):
        raise Refused("wrong_operation", f"Use {quoted(name)} with {operation}.")
    if power.when == "dropped" and who.vitals.hp:
        raise Refused("too_soon", f"{quoted(name)} works when {quoted(who.name)} drops.")
    if not owned.holds(power, who):
        raise Refused("too_soon", f"{quoted(name)} needs {' and '.join(power.during)}.")
    if (power.restores or power.recovers) and not (power.healing or gains.given_back(who, power)):
        raise Refused("over_maximum", f"{quoted(name)} has nothing to give back.")


def _begin(
    play: Play, who: Creature, name: str, rule: str, amount: int = 1, reason: str | None = None
) -> int:
    power = read(rule)
    if costs := power.costs or notation.among(name, who.sheet.uses):
        afford(who, resource := resource_named(who, costs), price := amount * power.price)
        play.change(who, ev.ResourceSpent, reason, resource=resource, amount=price)
    return play.record(ev.PowerUsed(play.name, who.name, name, rule), hidden=play.unseen(who))


def reactions_of(srd: Srd, who: Creature) -> Iterator[owned.Known]:
    """Those that answer a hit, and that it can pay for."""
    sheet, powers = who.sheet, list(owned.powers_of(srd, who.sheet))
    yield from (it for it in powers if "reaction" in it.text and _answers(it.power(sheet)))
    slots = (it for it in capacities(sheet) if it == PACT_SLOT or it.endswith(" slot"))
    spells = [*sheet.spells] * any(left(sheet, who.vitals, it) for it in slots)
    for power in (it.power(sheet) for it in powers if "casts" in it.text):
        spells += power.casts * (not power.costs or left(sheet, who.vitals, power.costs) > 0)
    for name in filter(None, (notation.among(it, srd.spells) for it in spells)):
        if "reaction" in srd.spells[name] and _answers(
            owned.Known(name, srd.spells[name]).power(sheet)
        ):
            yield owned.Known(name, srd.spells[name])


def _answers(power: Power) -> bool:
    return power.cost == "reaction" and bool(
        power.guard or power.halves or power.soaks or power.damage
    )


def react(play: Play, command: React) -> None:
    who, position = play.creature(command.who), play.campaign.blow
    roll = play.state.rolls.find(position)
    terms = rolls.terms_at(play, roll.declared) if roll and roll.declared else None
    if not (roll and terms and roll.success and terms.target == who.name):
        raise Refused("too_late", f"No attack has just hit {quoted(who.name)}.")
    feature = owned.power_named(play.sources.srd(), who.sheet, command.with_)
    known = feature or owned.spell_named(play, who.sheet, command.with_)
    if known is None or not _answers(power := known.power(who.sheet)):
        names = [it.name for it in reactions_of(play.sources.srd(), who)]
        hint = did_you_mean(command.with_, names) or f" It has {', '.join(names) or 'none'}."
        raise Refused("not_found", f"{quoted(command.with_)} is no reaction to a hit.{hint}")
    steps = [it for it in play.sources.command_at(roll.id) if it.position > position and it.before]
    steps = [
        it
        for it in steps
        if rulings.can_undo(play, it) and not play.state.corrections.find(it.position)
    ]
    before = next((it.before for it in steps if it.before and it.before.name == who.name), who)
    averts = bool(power.guard and not roll.critical and roll.total < (terms.dc or 0) + power.guard)
    softens = bool(power.halves or power.soaks)
    if is_incapacitated((before if averts or softens else who).vitals):
        raise Refused("incapacitated", f"{quoted(who.name)} cannot react.")
    if averts or softens:
        rulings.undo(play, steps, None)
    if feature:
        taken = economy.price(play, who, "reaction", command.reason)
        by = _begin(play, play.creature(who.name), known.name, known.rule(who.sheet))
        economy.pay(play, taken, command.reason)
    else:
        has = (n for n in range(power.level, 10) if left(who.sheet, who.vitals, slot_name(n)))
        targets = [terms.who] if power.damage else None
        spell = casting.Cast(
            who.name, known.name, next(has, None), targets=targets, reason=command.reason
        )
        by = casting.cast(play, spell)
    play.record(
        ev.Reacted(play.name, who.name, position, by), causes=(position,), hidden=roll.hidden
    )
    die, soaked = (
        rolls.amount(play, power.soaks, "healing", by, roll.hidden) if power.soaks else (None, 0)
    )
    for event in (it.event for it in steps) if softens else ():
        if isinstance(event, ev.DamageTaken):
            is_the_hit = event.roll == position
            wound(
                play,
                play.creature(event.target),
                event.wounds,
                roll=die if is_the_hit else None,
                soaked=soaked * is_the_hit,
                spares=event.spares,
                halved=(is_the_hit and power.halves) or event.halved,
                critical=event.critical,
                by=by,
            )
        elif isinstance(event, ev.EffectBegan) and event.effect.name != "unconscious":
            play.change(play.creature(event.target), ev.EffectBegan, effect=event.effect, by=by)
