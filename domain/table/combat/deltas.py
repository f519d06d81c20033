"""Changes to a creature that the DM asks for. Each cites a roll, or is a ruling."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.arguments import Handle, Text, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import (
    CONDITIONS,
    INSPIRATION,
    STABLE,
    Ability,
    Condition,
    D20Test,
    DamageType,
    Effect,
)
from dreamledger.domain.table.combat import improvising, vitals
from dreamledger.domain.table.commands import AtTable, Duration, Points, Who
from dreamledger.domain.table.dice import expressions
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Creature

Signed = Annotated[int, Meta(ge=-limits.HIT_POINTS, le=limits.HIT_POINTS)]


class Warranted(AtTable, frozen=True, kw_only=True):
    reason: Annotated[Text, about("Why.")]
    roll: Annotated[Handle | None, about("The id of the roll behind it.")] = None
    ruling: Annotated[
        bool, about("It was ruled, not rolled. An agent's ruling waits for the player.")
    ] = False


class Amount(Warranted, frozen=True):
    target: Who
    amount: Annotated[Points | None, about("How much, if it is a ruling.")] = None


class Damage(Amount, frozen=True, kw_only=True):
    type: Annotated[DamageType, about("The damage type.")]
    critical: Annotated[bool, about("A critical hit: two failed death saves at 0 HP.")] = False


class Heal(Amount, frozen=True):
    revive: Annotated[bool, about("Bring back the dead. This is always a ruling.")] = False


class OfferTempHp(Amount, frozen=True):
    replace: Annotated[bool, about("Take the new figure even if it is lower.")] = False


class Lasting(Warranted, frozen=True, kw_only=True):
    remove: Annotated[bool, about("End it instead.")] = False
    duration: Duration = None
    caster: Annotated[Handle | None, about("It ends with this creature's concentration.")] = None
    save: Annotated[Ability | None, about("A save, owed every turn, that ends it.")] = None
    dc: Annotated[Annotated[int, Meta(ge=1, le=50)] | None, about("That save's DC.")] = None


class SetCondition(Lasting, frozen=True):
    target: Who
    name: Annotated[
        Literal[Condition, "stable"], about("Exhaustion comes and goes a level at a time.")
    ]


class SetEffect(Lasting, frozen=True):
    target: Who
    name: Annotated[Handle, about("Such as Bless or Rage. This cannot be erased.")]
    max_hp: Annotated[Signed, about("Added to the hit point maximum.")] = 0
    ac: Annotated[int, Meta(ge=-30, le=30), about("Added to Armor Class.")] = 0
    bonus: Annotated[Handle | None, about("Added to d20 rolls, such as 1d4 or -2.")] = None
    bonus_to: Annotated[list[D20Test] | None, about("Which rolls; by default all.")] = None
    resistances: Annotated[list[DamageType] | None, about("Damage that is halved.")] = None


class Inspire(Warranted, frozen=True):
    target: Who


def warrant(play: Play, command: Warranted, what: str) -> int | None:
    """The position of the roll that a change cites. Without one it must be called a ruling."""
    if command.roll is None:
        if not command.ruling:
            raise Refused(
                "needs_ruling",
                f"{what} that was not rolled is a ruling. Cite a roll, or set ruling to true.",
            )
        play.is_ruling = True
        return None
    if command.ruling:
        raise InvalidInput("invalid_argument", "Give either roll or ruling, and not both.")
    position, roll = play.roll(command.roll)
    if roll.session != play.campaign.session:
        raise Refused("stale_roll", f"Roll {roll.id} is from an earlier session. Roll again.")
    return position


def total_of(play: Play, id: str, target: Creature, use: type[ev.TableEvent]) -> int:
    _, roll = play.roll(id)
    if roll.purpose != "free":
        raise Refused(
            "wrong_roll",
            f"Roll {id} was made as {quoted(roll.purpose)}, and code has applied it."
            " For an amount, cite a table.roll.",
        )
    if target.name in roll.applied:
        raise Refused("roll_used", f"Roll {id} has already been applied to {quoted(target.name)}.")
    if roll.used_as not in (None, use.wire):
        raise Refused("roll_used", f"Roll {id} has already been used, by {roll.used_as}.")
    return max(roll.total, 0)


def _amount(
    play: Play, command: Amount, target: Creature, use: type[ev.Delta]
) -> tuple[int, int | None]:
    if command.roll is not None and command.amount is not None:
        raise InvalidInput("invalid_argument", "The roll gives the amount. Leave amount out.")
    if command.roll is None and command.amount is None:
        raise InvalidInput("missing_argument", "Give roll, or amount with ruling set to true.")
    roll = warrant(play, command, "An amount")
    if not command.roll:
        return command.amount or 0, roll
    improvising.weigh_amount(play, target, play.roll(command.roll)[1], use is not ev.DamageTaken)
    return total_of(play, command.roll, target, use), roll


def wound(
    play: Play,
    target: Creature,
    wounds: tuple[ev.Wound, ...],
    reason: str | None = None,
    *,
    roll: int | None = None,
    halved: bool = False,
    critical: bool = False,
    by: int | None = None,
    spares: bool = False,
    soaked: int = 0,
) -> None:
    play.change(
        target,
        ev.DamageTaken,
        reason,
        tuple(each.roll for each in wounds if each.roll),
        wounds=wounds,
        halved=halved,
        critical=critical,
        roll=roll,
        by=by,
        ruling=play.is_ruling,
        spares=spares,
        soaked=soaked,
        taken=(taken := vitals.damage_taken(target.sheet, target.vitals, wounds, halved, soaked)),
        hp_before=target.vitals.hp,
    )
    if spares and taken >= target.vitals.hp + target.vitals.temp_hp and target.vitals.hp:
        out = play.lasting(Effect("unconscious"), notation.HOUR)
        play.change(play.creature(target.name), ev.EffectBegan, effect=out, roll=roll, by=by)


def damage(play: Play, command: Damage) -> None:
    target = play.living(command.target)
    amount, roll = _amount(play, command, target, ev.DamageTaken)
    wounds = (ev.Wound(amount, command.type, roll),)
    wound(play, target, wounds, command.reason, critical=command.critical)


def heal(play: Play, command: Heal) -> None:
    target = play.creature(command.target) if command.revive else play.living(command.target)
    amount, roll = _amount(play, command, target, ev.HitPointsRegained)
    if target.vitals.life == "dead":
        play.is_ruling = True
        revive(play, target, amount, command.reason, roll=roll, ruling=True)
        return
    play.change(
        target,
        ev.HitPointsRegained,
        command.reason,
        amount=amount,
        roll=roll,
        ruling=play.is_ruling,
        hp_before=target.vitals.hp,
    )


def revive(
    play: Play,
    target: Creature,
    amount: int,
    reason: str | None,
    roll: int | None = None,
    **ground: Any,
) -> None:
    """What it was under when it died goes on, unless that has run out."""
    play.change(
        target,
        ev.HitPointsRegained,
        reason,
        amount=amount,
        roll=roll,
        hp_before=0,
        revives=True,
        **ground,
    )
    for effect in target.lingering if amount else ():
        has_run_out = effect.cast or (
            effect.until is not None and effect.until <= play.campaign.time
        )
        if not has_run_out and effect not in (now := play.creature(target.name)).vitals.effects:
            play.change(now, ev.EffectBegan, effect=effect, **ground)


def offer_temp_hp(play: Play, command: OfferTempHp) -> None:
    target = play.living(command.target)
    amount, roll = _amount(play, command, target, ev.TemporaryHitPointsOffered)
    play.change(
        target,
        ev.TemporaryHitPointsOffered,
        command.reason,
        amount=amount,
        roll=roll,
        ruling=play.is_ruling,
        replaces=command.replace,
    )


def set_condition(play: Play, command: SetCondition) -> None:
    target = play.living(command.target)
    if command.remove:
        _lift(play, target, command.name, command)
    elif command.name == STABLE and target.vitals.life != "dying":
        raise Refused("not_dying", f"{quoted(target.name)} is not dying.")
    elif vitals.is_immune(target.sheet, target.vitals, command.name):
        raise Refused("immune", f"{quoted(target.name)} cannot be {command.name}.")
    else:
        _begin(play, target, Effect(command.name), command)


def set_effect(play: Play, command: SetEffect) -> None:
    target = play.living(command.target)
    if notation.folded(command.name) in (*CONDITIONS, STABLE, INSPIRATION):
        raise Refused("wrong_operation", "For that, use table.condition or table.inspire.")
    if command.remove:
        _lift(play, target, command.name, command)
        return
    bonus = expressions.parse(command.bonus) if command.bonus else ()
    if len(bonus) > 2 or any(term.sides and term.number > 10 for term in bonus):
        raise Refused("too_large", "A bonus is at most ten dice and a number.")
    effect = Effect(
        command.name if play.unseen(target) else play.sealable(command.name, "effect"),
        max_hp=command.max_hp,
        ac=command.ac,
        bonus=expressions.written(bonus) or None,
        bonus_to=tuple(command.bonus_to or ("check", "save", "attack")) if bonus else (),
        resistances=tuple(command.resistances or ()),
    )
    if command.roll and (effect.max_hp or effect.ac or effect.bonus):
        raise Refused("needs_ruling", "No roll gives those numbers. Make it a ruling instead.")
    _begin(play, target, effect, command)


def _begin(play: Play, target: Creature, effect: Effect, command: Lasting) -> None:
    if (command.save is None) != (command.dc is None):
        raise InvalidInput("missing_argument", "Give both save and dc, or neither.")
    effect = replace(effect, save=command.save, dc=command.dc or 0)
    if command.caster:
        spell = vitals.concentrating_on(play.creature(command.caster).vitals)
        if spell is None:
            raise Refused("not_concentrating", f"{quoted(command.caster)} is not concentrating.")
        effect = replace(effect, cast=spell.cast)
    effect = play.lasting(effect, notation.seconds(command.duration) if command.duration else None)
    roll = _recent(play, command, "A condition or an effect")
    if command.roll:
        improvising.weigh_ground(play, target, play.roll(command.roll)[1], effect.name, True)
        improvising.weigh_effect(play, effect)
    play.change(
        target, ev.EffectBegan, command.reason, effect=effect, roll=roll, ruling=play.is_ruling
    )


def _recent(play: Play, command: Warranted, what: str) -> int | None:
    """A condition has no amount to tie it to a roll, so the roll must be one just made."""
    position = warrant(play, command, what)
    if command.roll and not is_latest(play, command.roll):
        raise Refused(
            "stale_roll", f"Dice have been rolled since {command.roll}. Make this a ruling instead."
        )
    return position


def is_latest(play: Play, roll: str) -> bool:
    """Whether the roll was made by the last command that rolled."""
    key = play.state.dice.find(play.name)
    latest = key and play.state.rolls.find(key.latest)
    return bool(latest and latest.id.partition("-")[2] == roll.partition("-")[2])


def ends_freely(target: Creature, name: str) -> bool:
    """Anyone awake may stand up or come out of hiding, and a caster may let a spell go."""
    standing = name in ("prone", "invisible") and not vitals.is_incapacitated(target.vitals)
    return standing or name == target.vitals.concentration


def _lift(play: Play, target: Creature, asked: str, command: Lasting) -> None:
    has = [effect.name for effect in target.vitals.effects]
    has += ["exhaustion"] * bool(target.vitals.exhaustion)
    name = notation.among(asked, has)
    if asked in ("unconscious", "prone") and not target.vitals.hp:
        raise Refused("at_zero", f"{quoted(target.name)} is at 0 HP. Only healing ends that.")
    if name is None:
        hint = did_you_mean(asked, has)
        raise Refused("not_found", f"{quoted(target.name)} is not under {quoted(asked)}.{hint}")
    free = ends_freely(target, name) and not command.roll
    roll = None if free else _recent(play, command, "The end of a condition or an effect")
    if command.roll:
        improvising.weigh_ground(play, target, play.roll(command.roll)[1], name, False)
    play.change(
        target,
        ev.EffectEnded,
        command.reason,
        name=name,
        why="lifted",
        roll=roll,
        ruling=play.is_ruling,
    )


def inspire(play: Play, command: Inspire) -> None:
    target = play.living(command.target)
    if target.vitals.inspired:
        raise Refused("already_inspired", f"{quoted(target.name)} has Heroic Inspiration already.")
    roll = _recent(play, command, "Heroic Inspiration")
    play.is_ruling |= bool(command.roll and not play.roll(command.roll)[1].declared)
    play.change(
        target,
        ev.EffectBegan,
        command.reason,
        effect=Effect(INSPIRATION),
        roll=roll,
        ruling=play.is_ruling,
    )
