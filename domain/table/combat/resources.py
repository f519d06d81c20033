"""Spells, slots and uses per rest."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from dreamledger.domain.ledger.arguments import Handle, Text, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import (
    INSPIRATION,
    PACT_SLOT,
    Ability,
    Effect,
    Harm,
    capacities,
    left,
    slot_name,
)
from dreamledger.domain.table.combat import checks, fights
from dreamledger.domain.table.combat.deltas import Warranted, warrant
from dreamledger.domain.table.combat.rests import pass_time, refuse_in_a_fight
from dreamledger.domain.table.commands import AtTable, Duration, Names, Who
from dreamledger.domain.table.dice import expressions, rolls
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Creature

if TYPE_CHECKING:
    from dreamledger.domain.table.characters.rulebook import Spell

_MENTAL: tuple[Ability, ...] = ("int", "wis", "cha")

Resource = Annotated[Handle, about("Such as Rage, 'level 2 slot' or 'pact slot'.")]
Few = Annotated[int, Meta(ge=1, le=10_000), about("How many.")]


class Cast(AtTable, frozen=True):
    who: Who
    spell: Annotated[Handle, about("Its name. This cannot be erased.")]
    slot: Annotated[
        Annotated[int, Meta(ge=0, le=9)] | None,
        about("The slot's level. By default the spell's own, if a library gives it; else none."),
    ] = None
    pact: Annotated[bool, about("Use a pact slot.")] = False
    concentration: Annotated[bool, about("It takes concentration. A library knows this.")] = False
    duration: Duration = None
    ritual: Annotated[bool, about("Take ten minutes instead of a slot.")] = False
    use: Annotated[Handle | None, about("Pay with one of these uses instead of a slot.")] = None
    targets: Annotated[Names | None, about("Whom a library's spell is rolled against.")] = None
    zone: Annotated[Handle | None, about("Or the zone that it fills.")] = None
    spare: Annotated[Names | None, about("Those in the zone whom it leaves out.")] = None


class Spend(AtTable, frozen=True):
    who: Who
    resource: Resource
    amount: Few = 1
    reason: Annotated[Text | None, about("What for.")] = None


class Restore(Warranted, frozen=True):
    who: Who
    resource: Resource
    amount: Few = 1


def resource_named(who: Creature, asked: str) -> str:
    known = [*capacities(who.sheet), INSPIRATION]
    name = notation.among(asked, known)
    if name is None and notation.folded(asked) == "inspiration":
        return INSPIRATION
    if name is None:
        hint = did_you_mean(asked, known) or f" There is {', '.join(map(quoted, known))}."
        raise Refused("not_found", f"{quoted(who.name)} has no {quoted(asked)}.{hint}")
    return name


def afford(who: Creature, resource: str, amount: int = 1) -> None:
    has = left(who.sheet, who.vitals, resource)
    if has < amount:
        raise Refused(
            "not_enough", f"{quoted(who.name)} has {has} of {quoted(resource)} left, not {amount}."
        )


def spend(play: Play, command: Spend) -> None:
    who = play.living(command.who)
    resource = resource_named(who, command.resource)
    afford(who, resource, command.amount)
    play.change(who, ev.ResourceSpent, command.reason, resource=resource, amount=command.amount)


def restore(play: Play, command: Restore) -> None:
    who = play.living(command.who)
    resource = resource_named(who, command.resource)
    if (spent := who.vitals.spent.get(resource, 0)) < command.amount:
        raise Refused(
            "over_maximum", f"{quoted(who.name)} has spent only {spent} of {quoted(resource)}."
        )
    if command.roll:
        raise Refused("needs_ruling", "No roll gives that back. Make it a ruling instead.")
    warrant(play, command, "A recovery")
    play.change(
        who,
        ev.ResourceRestored,
        command.reason,
        resource=resource,
        amount=command.amount,
        ruling=True,
    )


def cast(play: Play, command: Cast) -> None:
    who = checks.able(play, command.who)
    name, spell = _spell(play, who, command.spell)
    if who.sheet.kind != "pc" and not play.unseen(who):
        play.sealable(name, "spell")
    level, resource = _cost(who, command, spell)
    targets = _targets(play, command, spell)
    if command.ritual:
        refuse_in_a_fight(play)
        pass_time(play, 10 * notation.MINUTE)
        who = play.creature(who.name)
    seconds = notation.seconds(command.duration) if command.duration else spell and spell.seconds
    concentration = command.concentration or bool(spell and spell.concentration)
    effect = None
    if concentration or seconds:
        running = Effect(name, cast=play.next_position, concentration=concentration)
        effect = play.lasting(running, seconds or None)
    position = play.change(
        who, ev.SpellCast, spell=name, slot=level, resource=resource, effect=effect
    )
    if spell and targets:
        play.causes += (position,)
        _work(play, play.creature(who.name), spell, level, targets, command.zone, position)


def _spell(play: Play, who: Creature, asked: str) -> tuple[str, Spell | None]:
    listed = notation.among(asked, who.sheet.spells)
    asked = notation.without_a_note(asked)
    noted = (it for it in who.sheet.spells if notation.among(notation.without_a_note(it), [asked]))
    listed = listed or next(noted, None)
    if who.sheet.spells and listed is None:
        hint = did_you_mean(asked, who.sheet.spells)
        raise Refused("not_prepared", f"{quoted(who.name)} has not prepared {quoted(asked)}.{hint}")
    book = play.sources.rulebook(play.campaign)
    spell = book.spell(asked) if book else None
    if book and not spell and not listed and (known := book.spell_names()):
        hint = did_you_mean(asked, known) or " A spell of your own goes on the caster's sheet."
        raise Refused("not_found", f"The library has no spell {quoted(asked)}.{hint}")
    return listed or (spell.name if spell else asked), spell


def _cost(who: Creature, command: Cast, spell: Spell | None) -> tuple[int, str | None]:
    """The level that the spell is cast at, and the resource that pays for it."""
    sheet, least = who.sheet, spell.level if spell else 0
    if sum(map(bool, (command.ritual, command.use, command.pact))) > 1:
        raise InvalidInput("invalid_argument", "Give only one of pact, ritual and use.")
    if command.ritual:
        if command.slot or (spell and not spell.ritual):
            raise Refused("not_a_ritual", "Only a ritual spell is cast so, and it takes no slot.")
        return least, None
    level = least if command.slot is None else command.slot
    if level < least:
        raise Refused("slot_too_low", f"{quoted(command.spell)} needs a slot of level {least}.")
    if spell and not least and (level or command.pact):
        raise Refused("cantrip", f"{quoted(spell.name)} is a cantrip, and takes no slot.")
    innate = not (any(sheet.slots) or sheet.pact_slots)  # As a stat block casts.
    if use := command.use or (innate and notation.among(command.spell, sheet.uses)):
        if (resource := resource_named(who, use)) not in sheet.uses:
            raise Refused(
                "wrong_resource",
                f"A {resource} is not a use that pays for a spell. For a slot, give slot or pact.",
            )
        afford(who, resource)
        return level, resource
    if notation.among(command.spell, sheet.at_will):
        return level, None
    pact = command.pact or (not any(sheet.slots) and 0 < level <= sheet.pact_level)
    if not pact and not level:
        return 0, None
    if pact and level > sheet.pact_level > 0:
        raise Refused("no_slot", f"{quoted(who.name)} has pact slots of level {sheet.pact_level}.")
    resource = PACT_SLOT if pact else slot_name(level)
    if left(sheet, who.vitals, resource) < 1:
        slots = (name for name in capacities(sheet) if name.endswith(" slot"))
        others = [f"{n} × {name}" for name in slots if (n := left(sheet, who.vitals, name))]
        has = f" There is still {', '.join(others)}." if others else ""
        raise Refused("no_slot", f"{quoted(who.name)} has no {resource} left.{has}")
    return sheet.pact_level if pact else level, resource


def _targets(play: Play, command: Cast, spell: Spell | None) -> list[str]:
    if not command.targets and not command.zone:
        return []
    if command.targets and command.zone:
        raise InvalidInput("invalid_argument", "Give either targets or zone, and not both.")
    if spell is None or spell.working is None:
        raise Refused(
            "cannot_apply",
            f"Code does not know what {quoted(command.spell)} does. Cast it without targets, then"
            " use table.attack, table.save, table.area or table.effect.",
        )
    caught = checks.in_zone(play, command.zone, command.spare) if command.zone else []
    caught += [play.living(name) for name in command.targets or ()]
    names = list(dict.fromkeys(each.name for each in caught))
    if spell.working.single and len(names) > 1:
        raise Refused("too_many_targets", f"{quoted(spell.name)} has one target.")
    return names


def _work(
    play: Play,
    who: Creature,
    spell: Spell,
    level: int,
    targets: list[str],
    zone: str | None,
    cast: int,
) -> None:
    working, sheet = spell.working, who.sheet
    assert working is not None
    ability = sheet.casts_with or sorted(_MENTAL, key=sheet.modifier)[-1]
    # A cantrip grows at levels 5, 11 and 17; a monster's proficiency stands in for its level.
    caster = sum(sheet.classes.values()) or 4 * sheet.proficiency - 7
    steps = level - spell.level if spell.level else sum(caster >= n for n in (5, 11, 17))
    first, *rest = expressions.parse(working.dice)
    terms = (first._replace(number=first.number + steps * working.growth), *rest)
    bonus = expressions.plus(sheet.modifier(ability) if working.adds_modifier else 0)
    written = expressions.written(expressions.summed(terms, bonus))
    if working.type is None:
        rolls.restore(play, targets, written, cast)
        return
    damage = (Harm(written, working.type),)
    notation.check_size(damage)
    if working.save is None:
        aim = {"ability": ability, "ranged": working.ranged}
        fights.attack(play, who, play.creature(targets[0]), damage, 0, aim)
        return
    caught = [play.creature(name) for name in targets]
    saves: dict[str, Any] = {
        "dc": 8 + sheet.proficiency + sheet.modifier(ability),
        "on_failure": ev.Stakes(damage),
        "on_success": ev.Stakes(damage, halved=True) if working.half else ev.Stakes(),
        "zone": caught[0].whereabouts.zone if zone else None,
    }
    checks.save_all(
        play, caught, working.save, {} if play.unseen(who) else {"task": spell.name}, saves
    )
