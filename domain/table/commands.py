"""What may be asked at the table, and what is decided. No command sets a number."""

from __future__ import annotations

from typing import Annotated, get_args

from msgspec import Meta

from dreamledger.domain.ledger import limits
from dreamledger.domain.ledger.arguments import PLAIN_NO_SLASH, Arguments, Handle, Text, about
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import Draft, Occasion, event_id
from dreamledger.domain.table import hit_points
from dreamledger.domain.table.events import (
    Ability,
    ClassName,
    CreatureAdded,
    DamageTaken,
    DamageType,
    HitPointsRegained,
    Kind,
    Sheet,
    TableClosed,
    TableOpened,
    TemporaryHitPointsOffered,
    VitalsChanged,
)
from dreamledger.domain.table.state import Campaign, Creature, TableState, creature_key, roster

SESSION_PREFIX = "table:"
"""Begins the id of every table session, and of no other session."""

CampaignName = Annotated[str, Meta(pattern=PLAIN_NO_SLASH, max_length=limits.HANDLE_CHARS)]
InCampaign = Annotated[CampaignName | None, about("Needed only when several are open.")]
Points = Annotated[int, Meta(ge=0, le=limits.HIT_POINTS)]
DamageTypes = list[DamageType] | None


class Open(Arguments, frozen=True):
    campaign: Annotated[CampaignName, about("A new campaign, or one to resume.")]


class Close(Arguments, frozen=True):
    campaign: InCampaign = None


class Add(Arguments, frozen=True):
    name: Annotated[Handle, about("What the creature is called. This cannot be erased.")]
    max_hp: Annotated[int, Meta(ge=1, le=limits.HIT_POINTS), about("Hit point maximum.")]
    ac: Annotated[int, Meta(ge=0, le=100), about("Armor Class.")]
    hp: Annotated[Points | None, about("Hit points now, if under the maximum.")] = None
    kind: Annotated[Kind, about("A monster dies at 0 hit points; the others are dying.")] = "pc"
    classes: Annotated[
        dict[ClassName, Annotated[int, Meta(ge=1, le=20)]] | None, about("Levels by class.")
    ] = None
    abilities: Annotated[
        dict[Ability, Annotated[int, Meta(ge=1, le=30)]] | None,
        about("Ability scores. Those left out are 10."),
    ] = None
    resistances: Annotated[DamageTypes, about("Damage that is halved.")] = None
    vulnerabilities: Annotated[DamageTypes, about("Damage that is doubled.")] = None
    immunities: Annotated[DamageTypes, about("Damage that is ignored.")] = None
    campaign: InCampaign = None


class Delta(Arguments, frozen=True):
    target: Annotated[Handle, about("The creature's name.")]
    reason: Annotated[Text, about("Why.")]
    amount: Annotated[Points, about("How much. Needs ruling.")]
    ruling: Annotated[bool, about("Says that the amount was ruled, not rolled.")] = False
    campaign: InCampaign = None


class Damage(Delta, frozen=True, kw_only=True):
    type: Annotated[DamageType, about("The damage type.")]
    critical: Annotated[bool, about("A critical hit: two failed death saves at 0 HP.")] = False


def open_table(state: TableState, command: Open, occasion: Occasion) -> list[Draft]:
    campaign = state.campaigns.find(command.campaign)
    if campaign and campaign.session:
        raise Refused(
            "already_open", f"{quoted(campaign.name)} is already open, as {campaign.session}."
        )
    session = SESSION_PREFIX + event_id(occasion.position, occasion.command)
    return [Draft(TableOpened(command.campaign, hit_points.RULES), session=session)]


def close_table(state: TableState, command: Close) -> list[Draft]:
    campaign = _in_play(state, command.campaign)
    return [Draft(TableClosed(campaign.name), session=campaign.session)]


def add(state: TableState, command: Add) -> list[Draft]:
    campaign = _in_play(state, command.campaign)
    if state.creatures.find(creature_key(campaign.name, command.name)):
        raise Refused("name_taken", f"{quoted(command.name)} is at the table. Use another name.")
    hp = command.max_hp if command.hp is None else command.hp
    if hp > command.max_hp:
        raise Refused("over_maximum", f"hp is {hp}, which is over max_hp, {command.max_hp}.")
    classes = command.classes or {}
    if (level := sum(classes.values())) > 20:
        raise Refused("over_maximum", f"The classes add up to level {level}; the most is 20.")
    sheet = Sheet(
        command.kind,
        command.max_hp,
        command.ac,
        classes,
        dict.fromkeys(get_args(Ability), 10) | (command.abilities or {}),
        _distinct(command.resistances),
        _distinct(command.vulnerabilities),
        _distinct(command.immunities),
    )
    event = CreatureAdded(campaign.name, command.name, sheet, hit_points.starting(sheet, hp))
    return [Draft(event, session=campaign.session)]


def damage(state: TableState, command: Damage) -> list[Draft]:
    campaign, target = _target(state, command)
    taken = hit_points.damage_taken(target.sheet, command.amount, command.type)
    vitals = hit_points.after_damage(target.sheet, target.vitals, taken, command.critical)
    event = DamageTaken(*_declared(target, command), vitals, command.type, command.critical, taken)
    return _with_reason(event, campaign, target, command)


def heal(state: TableState, command: Delta) -> list[Draft]:
    campaign, target = _target(state, command)
    vitals = hit_points.after_healing(target.sheet, target.vitals, command.amount)
    event = HitPointsRegained(*_declared(target, command), vitals)
    return _with_reason(event, campaign, target, command)


def offer_temp_hp(state: TableState, command: Delta) -> list[Draft]:
    campaign, target = _target(state, command)
    vitals = hit_points.after_temporary(target.vitals, command.amount)
    event = TemporaryHitPointsOffered(*_declared(target, command), vitals)
    return _with_reason(event, campaign, target, command)


def choose_campaign(state: TableState, name: str | None) -> Campaign:
    """The campaign of that name; without one, the only open campaign or the only one there is."""
    if name is not None and (named := state.campaigns.find(name)):
        return named
    known = [campaign for _, campaign in state.campaigns.scan()]
    if name is not None:
        hint = did_you_mean(name, (campaign.name for campaign in known))
        raise Refused("not_found", f"There is no campaign {quoted(name)}.{hint}")
    candidates = [campaign for campaign in known if campaign.session] or known
    if not candidates:
        raise Refused("no_open_table", "No table is open. Open one with table.open.")
    if len(candidates) > 1:
        names = ", ".join(quoted(campaign.name) for campaign in candidates[:10])
        raise Refused("ambiguous", f"Say which campaign: {names}.")
    return candidates[0]


def _in_play(state: TableState, name: str | None) -> Campaign:
    campaign = choose_campaign(state, name)
    if not campaign.session:
        raise Refused(
            "no_open_table", f"{quoted(campaign.name)} is closed. Resume it with table.open."
        )
    return campaign


def _target(state: TableState, command: Delta) -> tuple[Campaign, Creature]:
    campaign = _in_play(state, command.campaign)
    target = state.creatures.find(creature_key(campaign.name, command.target))
    if target is None:
        hint = did_you_mean(command.target, (each.name for each in roster(state, campaign.name)))
        raise Refused("not_found", f"{quoted(command.target)} is not at the table.{hint}")
    if not command.ruling:
        raise Refused(
            "needs_ruling", "An amount that was not rolled is a ruling. Say so: set ruling to true."
        )
    if target.vitals.life == "dead":
        raise Refused("dead", f"{quoted(target.name)} is dead.")
    return campaign, target


def _declared(target: Creature, command: Delta) -> tuple[str, str, int, bool, int]:
    return target.campaign, target.name, command.amount, command.ruling, target.vitals.hp


def _with_reason(
    event: VitalsChanged, campaign: Campaign, target: Creature, command: Delta
) -> list[Draft]:
    return [Draft(event, {"reason": command.reason}, (target.added,), campaign.session)]


def _distinct(types: DamageTypes) -> tuple[DamageType, ...]:
    return tuple(sorted(set(types or ())))
