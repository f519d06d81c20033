"""Working a power on its targets. It has been paid for, and nothing here is refused."""

from __future__ import annotations

from typing import Any, NamedTuple

from msgspec.structs import replace

from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import STABLE, Effect, Harm, armor_class
from dreamledger.domain.table.combat import checks, vitals
from dreamledger.domain.table.combat.aiming import attack, check_reach
from dreamledger.domain.table.combat.deltas import revive, wound
from dreamledger.domain.table.dice import d20, rolls
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.powers import gains
from dreamledger.domain.table.powers.owned import casts_with
from dreamledger.domain.table.powers.vocabulary import Power
from dreamledger.domain.table.state import Creature


class Use(NamedTuple):
    """`at` is the event that has its rule, and `cast` the spell whose concentration holds it."""

    who: str
    name: str
    power: Power
    at: int
    cast: int | None = None
    zone: str | None = None


def aimed(
    play: Play,
    who: Creature,
    name: str,
    power: Power,
    named: list[str],
    zone: str | None,
    spare: list[str] | None,
) -> list[str]:
    """Its targets, checked before anything is paid. Each ray has one."""
    if named and zone:
        raise InvalidInput("invalid_argument", "Give either targets or zone, and not both.")
    if (named or zone) and not power.works:
        raise Refused(
            "cannot_apply",
            f"Code does not know what {quoted(name)} does. Use it without targets, then"
            " table.attack, table.save, table.area or table.effect.",
        )
    if power.after_a_hit:
        return [last_hit(play, who, name).target or ""]
    caught = checks.in_zone(play, zone, spare) if zone else []
    # Only a spell that is aimed at a point can catch the one who makes it.
    if (power.save or power.damage) and (not power.level or "me" in power.spares):
        caught = [it for it in caught if it.name != who.name]
        if zone and not caught:
            raise Refused("empty_zone", f"Nobody else is in {quoted(zone)}.")
    caught += [(play.creature if power.revives else play.living)(it) for it in named]
    names = [it.name for it in caught] or [who.name] * power.on_self
    if power.on_self and names != [who.name]:
        raise Refused("wrong_target", f"{quoted(name)} works only on the one who uses it.")
    most = power.rays if power.rays > 1 else power.targets
    names = names if power.rays > 1 else list(dict.fromkeys(names))
    if len(names) > most > 0:
        count = "one target" if most == 1 else f"{most} targets"
        raise Refused("too_many_targets", f"{quoted(name)} has {count}.")
    for it in caught:
        if power.only and it.sheet.type and it.sheet.type not in power.only and not zone:
            raise Refused(
                "wrong_target", f"{quoted(name)} works only on {' or '.join(power.only)}."
            )
        if power.revives and it.vitals.life != "dead":
            raise Refused("wrong_target", f"{quoted(it.name)} is not dead.")
        if power.attack:
            check_reach(play, who, it, power.attack != "melee" or bool(power.again))
    return [names[n % len(names)] for n in range(power.rays)] if power.rays > 1 and names else names


def last_hit(play: Play, who: Creature, name: str) -> ev.RollDeclared:
    roll = play.state.rolls.find(play.campaign.blow)
    if not (roll and roll.success and roll.who == who.name and roll.declared):
        raise Refused(
            "no_hit", f"{quoted(name)} follows a hit that {quoted(who.name)} has just made."
        )
    return rolls.terms_at(play, roll.declared)


def work(play: Play, use: Use, targets: list[str]) -> None:
    power, who = use.power, play.creature(use.who)
    play.is_veiled, first = play.unseen(who), len(play.drafts)
    targets = [it for it in targets if _is_open_to(play.creature(it), power)]
    if power.revives:
        for name in targets:
            revive(play, play.creature(name), 1, None, by=use.at)
        _unopposed(play, use, targets)
    elif power.attack:
        for name in targets[:1] if power.then else targets:
            if (target := play.creature(name)).vitals.life != "dead":
                aim: dict[str, Any] = {
                    "ability": casts_with(who.sheet),
                    "ranged": power.attack == "ranged",
                }
                aim["on_failure"] = (
                    ev.Stakes(power.damage, halved=True) if power.half else ev.Stakes()
                )
                attack(play, play.creature(who.name), target, _stakes(play, use, target), 0, aim)
    elif power.save:
        _save(play, use, who, targets)
    else:
        _unopposed(play, use, targets)
    if power.drains:
        drain(play, use, first)
    gains.gain(play, use.who, power, targets, use.at)
    if power.then and not power.then.again:
        work(play, use._replace(power=power.then), targets)


def drain(play: Play, use: Use, first: int) -> None:
    """For the damage drafted from `first` on. Each drain holds the earlier ones too."""
    for blow in [it.event for it in play.drafts[first:]]:
        if isinstance(blow, ev.DamageTaken) and blow.taken and blow.roll:
            target = play.creature(blow.target)
            before = min(
                (it.max_hp for it in target.vitals.effects if it.name == use.name), default=0
            )
            effect = Effect(use.name, max_hp=before - blow.taken)
            play.change(target, ev.EffectBegan, effect=effect, roll=blow.roll)


def _is_open_to(target: Creature, power: Power) -> bool:
    type = target.sheet.type
    is_meant = not power.only or type in power.only or (type is None and "humanoid" in power.only)
    return is_meant and type not in power.spares and (power.revives or target.vitals.life != "dead")


def _dc(who: Creature, power: Power) -> int:
    sheet = who.sheet
    more = max((it.raises_dc for it in who.vitals.effects), default=0)
    return power.dc or 8 + sheet.proficiency + sheet.modifier(casts_with(sheet)) + more


def effects_of(play: Play, use: Use, target: Creature) -> list[Effect]:
    power = use.power
    ends: dict[str, Any] = {"cast": use.cast, "breaks": power.breaks}
    reacting = use.who if power.cost == "reaction" else None
    if power.repeats:
        ends |= {"save": power.save or "con", "dc": _dc(play.creature(use.who), power)}
    if "grappled" in power.conditions:
        ends["held_by"] = use.who
    found = [
        Effect(name) if name in ("prone", STABLE) else Effect(name, **ends)
        for name in power.conditions
    ]
    if power.lingers:
        own, dexterity = armor_class(target.sheet, target.vitals), target.sheet.modifier("dex")
        # A shield counts on top of a new base, so one who seems to have no armor gains it whole.
        bare = (
            min(target.sheet.ac, 10 + dexterity)
            if target.sheet.ac <= 12 + dexterity
            else target.sheet.ac
        )
        gain = max(
            power.base_ac + dexterity - bare if power.base_ac else 0, power.least_ac - own, 0
        )
        versus = tuple(use.who if it == "me" else it for it in power.effect.versus)
        found.append(
            replace(power.effect, name=use.name, versus=versus, ac=power.effect.ac + gain, **ends)
        )
    return [
        it
        if it.name in ("prone", STABLE)
        else play.lasting(it, power.span or power.lasts, power.through, reacting)
        for it in found
    ]


def _stakes(play: Play, use: Use, target: Creature) -> ev.Stakes:
    return ev.Stakes(use.power.damage, effects=tuple(effects_of(play, use, target)))


def _save(play: Play, use: Use, who: Creature, targets: list[str]) -> None:
    power, caught = use.power, [play.creature(it) for it in targets]
    if not caught or power.save is None:
        return
    terms: dict[str, Any] = {
        "dc": _dc(who, power),
        "on_failure": _stakes(play, use, caught[0]),
        "on_success": ev.Stakes(power.damage, halved=True)
        if power.half and power.damage
        else ev.Stakes(),
        "zone": caught[0].whereabouts.zone if use.zone else None,
    }
    texts = {} if play.unseen(who) else {"task": use.name}
    checks.save_all(
        play, caught, power.save, texts, terms, magical=use.power.level > 0 or use.cast is not None
    )


def hurt(
    play: Play,
    name: str,
    damage: tuple[Harm, ...],
    cause: int,
    critical: bool = False,
    **declared: Any,
) -> None:
    """Damage that takes no attack and allows no save."""
    hidden, wounds = play.is_veiled or play.unseen(play.creature(name)), []
    for harm in d20.damage_dice(ev.Stakes(damage), critical):
        roll, total = rolls.amount(play, harm.dice, "damage", cause, hidden)
        wounds.append(ev.Wound(total, harm.type, roll))
    wound(play, play.creature(name), tuple(wounds), **declared)


def _unopposed(play: Play, use: Use, targets: list[str]) -> None:
    power, by = use.power, use.at
    blow = play.state.rolls.find(play.campaign.blow) if power.after_a_hit else None
    if power.healing and targets:
        rolls.restore(play, targets, power.healing, by, by=by)
    for name in targets:
        if power.damage and play.creature(name).vitals.life != "dead":
            hurt(play, name, power.damage, by, bool(blow and blow.critical), by=by)
        if power.temporary:
            roll, total = rolls.amount(
                play, power.temporary, "healing", by, play.unseen(play.creature(name))
            )
            play.change(
                play.creature(name), ev.TemporaryHitPointsOffered, amount=total, roll=roll, by=by
            )
        has = [it.name for it in play.creature(name).vitals.effects]
        for condition in [it for it in power.ends if it in has][:1]:
            play.change(play.creature(name), ev.EffectEnded, name=condition, why="lifted", by=by)
        for effect in effects_of(play, use, play.creature(name)):
            if not vitals.is_immune((now := play.creature(name)).sheet, now.vitals, effect.name):
                play.change(now, ev.EffectBegan, effect=effect, by=by)
