"""Casting a spell: what it costs, and how it is begun."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Handle, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import (
    PACT_SLOT,
    Effect,
    capacities,
    left,
    slot_name,
)
from dreamledger.domain.table.combat import checks, economy
from dreamledger.domain.table.combat.resources import afford, resource_named
from dreamledger.domain.table.combat.rests import pass_time, refuse_in_a_fight
from dreamledger.domain.table.commands import AtTable, Duration, Names, Who
from dreamledger.domain.table.dice import expressions
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers import owned, working
from dreamledger.domain.table.powers.vocabulary import Power, read
from dreamledger.domain.table.state import Creature


class Aimed(AtTable, frozen=True, kw_only=True):
    targets: Annotated[
        Names | None, about("Whom code works it on. Rays are shared among them.")
    ] = None
    zone: Annotated[Handle | None, about("Or the zone that it fills.")] = None
    spare: Annotated[Names | None, about("Those in the zone whom it leaves out.")] = None
    choice: Annotated[
        Handle | None, about("Its damage type or the like, if it offers several.")
    ] = None


class Cast(Aimed, frozen=True):
    who: Who
    spell: Annotated[Handle, about("Its name. This cannot be erased.")]
    slot: Annotated[
        Annotated[int, Meta(ge=0, le=9)] | None,
        about("The slot's level. By default the spell's own."),
    ] = None
    pact: Annotated[bool, about("Use a pact slot.")] = False
    concentration: Annotated[bool, about("It takes concentration. The rules know this.")] = False
    duration: Duration = None
    ritual: Annotated[bool, about("Take ten minutes instead of a slot.")] = False
    use: Annotated[Handle | None, about("Pay with one of these uses instead of a slot.")] = None
    again: Annotated[
        bool, about("It is running, and works once more, as Spirit Guardians does.")
    ] = False
    reason: economy.Excuse = None


def cast(play: Play, command: Cast) -> int:
    """Gives the position of the event that has its rule."""
    who = checks.able(play, command.who)
    name, known = _spell(play, who, command.spell)
    if who.sheet.kind != "pc" and not play.unseen(who):
        play.sealable(name, "spell")
    if command.again:
        return _again(play, who, name, known, command)
    through = _granting(play, who, name)
    if known and not through and _is_the_dms_own(play, who, command, known.power(who.sheet)):
        known = None
    level, resource = _cost(who, command, known and known.power(who.sheet), through)
    rule = _rule(play, who, known, level, command.choice) if known else ""
    rule += f"; dc {through.dc}" if through and through.dc and known else ""
    power = read(rule)
    targets = working.aimed(
        play, who, name, power, command.targets or [], command.zone, command.spare
    )
    if power.after_a_hit and play.creature(targets[0]).sheet.type in ("fiend", "undead"):
        rule += "; 1d8 radiant" * (name == "Divine Smite")
        power = read(rule)
    cost = through.cost if through and through.cost != "action" else power.cost
    taken = economy.price(play, who, cost, command.reason)
    if waiting := power.casting + 10 * notation.MINUTE * command.ritual:
        refuse_in_a_fight(play)
        pass_time(play, waiting)
        who = play.creature(who.name)
    power.lasts = (
        notation.seconds(command.duration) if command.duration and not power.works else power.lasts
    )
    concentration = command.concentration or power.concentration
    again = (power.then or power).again
    effect, is_on_others = None, targets and (power.lingers or power.conditions) and not again
    if concentration or (power.lasts and not is_on_others):
        running = Effect(
            name, cast=play.next_position, concentration=concentration, slot=level * bool(again)
        )
        effect = play.lasting(running, power.lasts, whose=who.name if cost == "reaction" else None)
    at = play.change(
        who,
        ev.SpellCast,
        spell=name,
        slot=level,
        resource=resource,
        effect=effect,
        rule=rule or None,
    )
    play.causes += (at,) if targets else ()
    working.work(
        play,
        working.Use(who.name, name, power, at, at if concentration else None, command.zone),
        targets,
    )
    economy.pay(play, taken, command.reason)
    return at


def _is_the_dms_own(play: Play, who: Creature, command: Cast, spell: Power) -> bool:
    """A cast that gives its own terms, and has code work nothing, is only recorded and paid for."""
    if play.campaign.library or command.targets or command.zone:
        return False
    sheet = who.sheet
    has_slots = any(sheet.slots) or sheet.pact_slots or sheet.uses or sheet.at_will
    is_unpaid = command.slot is None and bool(spell.level) and not has_slots
    is_below = command.slot is not None and (
        command.slot < spell.level or command.slot > spell.level == 0
    )
    return bool(command.concentration or command.duration or is_unpaid or is_below)


def _rule(play: Play, who: Creature, known: owned.Known, level: int, choice: str | None) -> str:
    """With what the caster's features add to it."""
    sheet, rule = who.sheet, known.rule(who.sheet, level, choice)
    if read(rule).attack == "weapon":
        return rule + _with_a_weapon(who, choice)
    # A sheet may note an invocation beside its spell, as in Eldritch Blast (Agonizing).
    noted = ["Agonizing Blast"] * any(
        "agonizing" in it.lower() for it in (*sheet.spells, *sheet.features)
    )
    sheet = replace(sheet, features=(*sheet.features, *noted))
    return owned.improved(play.sources.srd(), sheet, known.name, rule, level)


def _with_a_weapon(who: Creature, choice: str | None) -> str:
    """Its dice, with the caster's modifier in place of the wielder's."""
    weapons = {name: it for name, it in who.sheet.attacks.items() if "d" in it.damage[0].dice}
    if not (name := notation.among(choice, weapons) if choice else next(iter(weapons), None)):
        raise Refused("not_found", f"As choice, give a weapon that {quoted(who.name)} has.")
    dice = expressions.written(
        tuple(it for it in expressions.parse(weapons[name].damage[0].dice) if it.sides)
    )
    modifier = who.sheet.modifier(owned.casts_with(who.sheet))
    return f"; {'ranged' if weapons[name].ranged else 'melee'} attack; {dice}{modifier:+} radiant"


def _again(play: Play, who: Creature, name: str, known: owned.Known | None, command: Cast) -> int:
    running = next((it for it in who.vitals.effects if it.name == name and it.cast), None)
    rule = known.rule(who.sheet, running.slot, command.choice) if known and running else ""
    first, _, second = rule.partition("; then ")
    rule = second or first
    if running is None or (power := read(rule)).again is None:
        raise Refused("not_running", f"{quoted(who.name)} has no {quoted(name)} that works again.")
    targets = working.aimed(
        play, who, name, power, command.targets or [], command.zone, command.spare
    )
    turn = play.campaign.turn_began
    if (
        power.again == "free"
        and power.save
        and any(play.creature(it).saved > max(turn, running.cast or 0) for it in targets)
    ):
        raise Refused("too_soon", f"A creature saves against {quoted(name)} only once a turn.")
    taken = economy.price(play, who, power.again, command.reason)
    at = play.record(ev.PowerUsed(play.name, who.name, name, rule), hidden=play.unseen(who))
    held = running.cast if running.concentration else None
    working.work(play, working.Use(who.name, name, power, at, held, command.zone), targets)
    economy.pay(play, taken, command.reason)
    return at


def _granting(play: Play, who: Creature, spell: str) -> Power | None:
    """The action by which a stat block casts it."""
    own = (
        it.power(who.sheet)
        for it in owned.powers_of(play.sources.srd(), who.sheet)
        if "casts" in it.text
    )
    return next((it for it in own if notation.among(spell, it.casts)), None)


def _spell(play: Play, who: Creature, asked: str) -> tuple[str, owned.Known | None]:
    listed = notation.among(asked, who.sheet.spells)
    asked = notation.without_a_note(asked)
    noted = (it for it in who.sheet.spells if notation.among(notation.without_a_note(it), [asked]))
    listed = (
        listed
        or next(noted, None)
        or notation.among(asked, owned.always_prepared(play.sources.srd(), who))
    )
    known, book = owned.spell_named(play, who.sheet, asked), play.sources.rulebook(play.campaign)
    if who.sheet.spells and listed is None and not notation.among(asked, who.sheet.powers):
        hint = did_you_mean(asked, who.sheet.spells)
        raise Refused("not_prepared", f"{quoted(who.name)} has not prepared {quoted(asked)}.{hint}")
    if book and not known and not listed and (names := book.spell_names()):
        hint = did_you_mean(asked, names) or " A spell of your own goes on the caster's sheet."
        raise Refused("not_found", f"The library has no spell {quoted(asked)}.{hint}")
    return known.name if known else listed or asked, known


def _cost(
    who: Creature, command: Cast, spell: Power | None, through: Power | None
) -> tuple[int, str | None]:
    """The level that the spell is cast at, and the resource that pays for it."""
    sheet, least = who.sheet, spell.level if spell else 0
    if sum(map(bool, (command.ritual, command.use, command.pact))) > 1:
        raise InvalidInput("invalid_argument", "Give only one of pact, ritual and use.")
    if command.ritual:
        if command.slot or (spell and not spell.ritual):
            raise Refused("not_a_ritual", "Only a ritual spell is cast so, and it takes no slot.")
        return least, None
    level = max(least, through.at if through else 0) if command.slot is None else command.slot
    if through and level > max(least, through.at) and not (any(sheet.slots) or sheet.pact_slots):
        raise Refused(
            "no_slot", f"{quoted(who.name)} casts that at level {max(least, through.at)}."
        )
    if level < least:
        raise Refused("slot_too_low", f"{quoted(command.spell)} needs a slot of level {least}.")
    if spell and not least and (level or command.pact):
        raise Refused("cantrip", f"{quoted(command.spell)} is a cantrip, and takes no slot.")
    innate = not (any(sheet.slots) or sheet.pact_slots)  # As a stat block casts.
    own = innate and (notation.among(command.spell, sheet.uses) or (through and through.costs))
    if through and innate and not (own or command.use):
        return level, None
    if use := command.use or own:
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
