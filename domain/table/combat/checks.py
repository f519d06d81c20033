"""Checks and saves. The DC and both outcomes are fixed before the die falls."""

from __future__ import annotations

import re
from hashlib import sha256
from typing import Annotated, Any, NamedTuple

from msgspec import Meta
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Handle, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import Texts, TextsAt
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.sheets import CONDITIONS, STABLE, Ability, Effect, Skill
from dreamledger.domain.table.combat import improvising
from dreamledger.domain.table.combat.vitals import DEATH_SAVE, concentrating_on, is_incapacitated
from dreamledger.domain.table.commands import AtTable, Lines, Names, Prose, Who
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.events import Stakes
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import (
    Attempts,
    Campaign,
    Creature,
    TableState,
    attempts_key,
    fight_in,
)

Dc = Annotated[int, Meta(ge=0, le=100)]
_EFFECTS = "'2d6 fire', 'heal 1d4', 'prone', 'poisoned 1h', 'stunned 1m save'"


class D20(AtTable, frozen=True, kw_only=True):
    advantage: Annotated[bool, about("From circumstance. Conditions are counted by code.")] = False
    disadvantage: Annotated[bool, about("Likewise.")] = False


class Physical(D20, frozen=True, kw_only=True):
    physical: Annotated[bool, about("Only declare it: the player rolls, and attests.")] = False


class AtStake(D20, frozen=True, kw_only=True):
    on_success: Annotated[Prose | None, about("What success will mean, in words.")] = None
    on_failure: Annotated[Prose | None, about("What failure will mean, in words.")] = None
    success_effects: Annotated[
        Lines | None, about("As failure_effects; also 'half', for half of their damage.")
    ] = None
    failure_effects: Annotated[Lines | None, about(f"What code does on failure: {_EFFECTS}.")] = (
        None
    )
    caster: Annotated[
        Handle | None, about("Conditions end with this creature's concentration.")
    ] = None
    hidden_dc: Annotated[bool, about("The player sees the roll, but not the DC.")] = False


class Single(AtStake, frozen=True, kw_only=True):
    hidden: Annotated[bool, about("The player does not see the roll at all.")] = False
    physical: Annotated[bool, about("Only declare it: the player rolls, and attests.")] = False


class AbilityCheck(Single, frozen=True):
    who: Who
    task: Annotated[Prose, about("What is attempted. One task gets one try.")]
    ability: Annotated[Ability, about("The ability it tests.")]
    dc: Annotated[Dc, about("The total to reach.")]
    skill: Annotated[Skill | None, about("A skill that applies.")] = None
    tool: Annotated[Handle | None, about("A tool that it carries and uses.")] = None
    target: Annotated[Handle | None, about("Whom the effects fall on, if not the roller.")] = None


class Save(Single, frozen=True):
    who: Who
    ability: Annotated[Ability | None, about("Leave it out to make the save that is owed.")] = None
    dc: Annotated[Dc | None, about("The total to reach.")] = None
    reason: Annotated[Prose | None, about("What it is against.")] = None


class DeathSave(Physical, frozen=True):
    who: Who


class Area(AtStake, frozen=True):
    zone: Annotated[Handle, about("Everyone alive in it saves, friend or foe, seen or not.")]
    ability: Annotated[Ability, about("The save.")]
    dc: Annotated[Dc, about("The total to reach.")]
    reason: Annotated[Prose, about("What it is.")]
    spare: Annotated[Names | None, about("Those whom the effect may leave out.")] = None


def _stakes(play: Play, lines: list[str] | None, failure: Stakes | None, **ends: Any) -> Stakes:
    stakes = Stakes()
    for line in lines or ():
        word, _, rest = " ".join(line.lower().split()).partition(" ")
        if word == "half":
            if not failure or not failure.damage or stakes.damage:
                raise InvalidInput("invalid_argument", "'half' needs damage in failure_effects.")
            stakes = replace(stakes, damage=failure.damage, halved=True)
        elif word == "heal":
            stakes = replace(stakes, healing=rolls.rollable(rest))
        elif word in (*CONDITIONS, STABLE):
            rest, repeats = re.subn(r"\bsave( ends)?$", "", rest)
            if repeats and not ends.get("save"):
                raise InvalidInput("invalid_argument", f"{quoted(line)}: only a save is repeated.")
            effect = Effect(word, **ends) if repeats else Effect(word, cast=ends["cast"])
            effect = replace(effect, breaks="attack") if word == "invisible" else effect
            span = rest.strip().removeprefix("for ")
            effect = play.lasting(effect, notation.seconds(span) if span else None)
            stakes = replace(stakes, effects=(*stakes.effects, effect))
        elif re.match(r"d?[0-9%]", word):
            harms = notation.harms(line)
            for harm in harms:
                rolls.rollable(harm.dice)
            stakes = replace(stakes, damage=(*stakes.damage, *harms))
            notation.check_size(stakes.damage)
        else:
            raise InvalidInput(
                "invalid_argument",
                f"Code cannot apply {quoted(line)}.{did_you_mean(word, CONDITIONS)} Effects are"
                f" such as {_EFFECTS}; words go in on_success and on_failure.",
            )
    return stakes


def _terms(
    play: Play, command: AtStake, on: list[Creature], save: Ability | None, dc: int
) -> dict[str, Any]:
    spell = concentrating_on(play.creature(command.caster).vitals) if command.caster else None
    if command.caster and spell is None:
        raise Refused("not_concentrating", f"{quoted(command.caster)} is not concentrating.")
    ends = {"cast": spell.cast if spell else None, "save": save, "dc": dc}
    failure = _stakes(play, command.failure_effects, None, **ends)
    success = _stakes(play, command.success_effects, failure, **ends)
    if command.hidden_dc and any(each.save for each in (*failure.effects, *success.effects)):
        raise InvalidInput("invalid_argument", "A save that is repeated cannot hide its DC.")
    improvising.weigh_stakes(play, on, dc, success, failure)
    terms = {"dc": dc, "on_success": success, "on_failure": failure, **edges(command)}
    terms["improvised"] = (success, failure) != (Stakes(), Stakes())
    terms["heals"] = improvising.healing_in(success, failure)
    if isinstance(command, Single):
        terms |= {"hidden": command.hidden, "physical": command.physical}
    return terms | {"hidden_dc": command.hidden_dc}


def edges(command: D20) -> dict[str, Any]:
    return {"advantage": command.advantage, "disadvantage": command.disadvantage}


def _words(task: str, command: AtStake) -> Texts:
    words = {"task": task, "on_success": command.on_success, "on_failure": command.on_failure}
    return {name: text for name, text in words.items() if text}


def able(play: Play, name: str) -> Creature:
    who = play.living(name)
    if is_incapacitated(who.vitals):
        state = ", ".join(who.vitals.conditions)
        raise Refused("incapacitated", f"{quoted(who.name)} cannot act: {state}.")
    return who


def check(play: Play, command: AbilityCheck) -> None:
    who = able(play, command.who)
    target = play.living(command.target).name if command.target else None
    tool = command.tool and notation.among(command.tool, who.items)
    if command.tool and not tool:
        hint = did_you_mean(command.tool, who.items)
        raise Refused("not_found", f"{quoted(who.name)} carries no {quoted(command.tool)}.{hint}")
    rolls.attempt(
        play,
        who,
        _words(command.task, command),
        kind="check",
        ability=command.ability,
        skill=command.skill,
        tool=tool,
        target=target,
        **_terms(play, command, [play.creature(target or who.name)], None, command.dc),
        **_first_try(play, who, command.task),
    )


def _first_try(play: Play, who: Creature, task: str) -> dict[str, Any]:
    mark, earlier = earlier_try(play.state, play.campaign, who, task, play.texts_at)
    if earlier is None:
        return {"mark": mark}
    if earlier.allowed_by is None:
        raise Refused(
            "already_tried",
            f"{quoted(who.name)} tried that at #{earlier.position}, and the result stands. Another"
            f" try takes a spent resource, a long rest, or table.rule with retry {earlier.id}.",
        )
    return {"mark": mark, "retry_of": earlier.position, "allowed_by": earlier.allowed_by}


class Earlier(NamedTuple):
    position: int
    id: str
    allowed_by: int | None


def earlier_try(
    state: TableState, campaign: Campaign, who: Creature, task: str, texts_at: TextsAt
) -> tuple[int, Earlier | None]:
    """The task's mark, and the creature's last try at it in this place, if that still counts."""
    from dreamledger.domain.table.narration.words import gist

    meant = gist(task)
    mark = sha256(meant.encode()).digest()[0]
    tried = state.attempts.find(attempts_key(campaign.name, who.name, mark)) or Attempts()
    fight = fight_in(state, campaign.name)
    for position in reversed(tried.declared):
        earlier = state.declarations.find(position)
        if not earlier or position < who.added or earlier.place != campaign.place:
            continue
        if gist(texts_at(position).get("task", "")) != meant:
            continue
        if fight and fight.round != earlier.round:
            break  # Another round's action is the price.
        paid = who.paid if who.paid > position else None
        return mark, Earlier(position, earlier.id, earlier.reopened or paid)
    return mark, None


def save(play: Play, command: Save) -> None:
    who = play.living(command.who)
    owed = next(iter(who.vitals.owed), None)
    matching = [o for o in who.vitals.owed if (o.ability, o.dc) == (command.ability, command.dc)]
    plain = not (command.reason or command.failure_effects or command.success_effects)
    if matching and plain:
        owed = matching[0]
    elif command.ability or command.dc is not None or not plain:
        if command.ability is None or command.dc is None or command.reason is None:
            raise InvalidInput(
                "missing_argument",
                "A new save needs ability, dc and reason. For one that is owed, give only who.",
            )
        terms = _terms(play, command, [who], command.ability, command.dc)
        play.is_ruling |= _is_saved_again(play, who, command.ability, command.dc, command.reason)
        texts = _words(command.reason, command)
        rolls.attempt(play, who, texts, kind="save", **_evading(who, command.ability, terms))
        return
    if owed is None:
        raise Refused(
            "nothing_owed",
            f"{quoted(who.name)} owes no save. For a new one, give ability, dc and reason.",
        )
    rolls.attempt(
        play,
        who,
        {},
        kind=owed.kind,
        ability=owed.ability,
        dc=owed.dc,
        owed=owed,
        physical=command.physical,
        **edges(command),
    )


def _is_saved_again(play: Play, who: Creature, ability: Ability, dc: int, reason: str) -> bool:
    """It has just made this save, and no turn, attack, spell or wait has come between."""
    from dreamledger.domain.table.narration.words import gist

    last = play.state.declarations.find(who.saved)
    if (
        last is None
        or who.saved < max(play.campaign.moment, who.added)
        or last.place != play.campaign.place
    ):
        return False
    before, now = (
        set(gist(it).split()) for it in (play.texts_at(who.saved).get("task", ""), reason)
    )
    return before == now or (
        last.terms.ability == ability and (last.terms.dc == dc or bool(before & now))
    )


def _evading(who: Creature, ability: Ability, terms: dict[str, Any]) -> dict[str, Any]:
    evades = "Evasion" in who.sheet.features and not is_incapacitated(who.vitals)
    if ability == "dex" and evades and terms["on_success"].halved:
        terms = terms | {
            "on_success": replace(terms["on_success"], damage=(), halved=False),
            "on_failure": replace(terms["on_failure"], halved=True),
        }
    return terms | {"ability": ability}


def death_save(play: Play, command: DeathSave) -> None:
    who = play.living(command.who)
    if who.vitals.life != "dying":
        raise Refused("not_dying", f"{quoted(who.name)} is not dying.")
    fight = fight_in(play.state, play.name)
    if fight and who.name in fight.order and DEATH_SAVE not in who.vitals.owed:
        raise Refused("nothing_owed", f"{quoted(who.name)} makes one death save, on their turn.")
    rolls.attempt(
        play,
        who,
        {},
        kind="death",
        dc=DEATH_SAVE.dc,
        owed=DEATH_SAVE,
        physical=command.physical,
        **edges(command),
    )


def in_zone(play: Play, zone: str, spare: list[str] | None) -> list[Creature]:
    """Everyone alive there but the spared, in the order they joined the table."""
    spared = {play.creature(name).name for name in spare or ()}
    zones = {each.whereabouts.zone or "": None for each in play.present()}
    meant = notation.among(zone, zones)
    caught = [c for c in play.present() if c.whereabouts.zone == meant and c.name not in spared]
    if meant is None or not caught:
        known = ", ".join(quoted(each) for each in zones if each)
        hint = f"The zones in use are {known}." if known else "table.move puts a creature in one."
        raise Refused("empty_zone", f"Nobody in {quoted(zone)} would be caught. {hint}")
    return caught


def area(play: Play, command: Area) -> None:
    caught = in_zone(play, command.zone, command.spare)
    terms = _terms(play, command, caught, command.ability, command.dc)
    again = (
        _is_saved_again(play, it, command.ability, command.dc, command.reason) for it in caught
    )
    play.is_ruling |= any(again)
    terms["zone"] = caught[0].whereabouts.zone
    save_all(play, caught, command.ability, _words(command.reason, command), terms)


def save_all(
    play: Play,
    caught: list[Creature],
    ability: Ability,
    texts: Texts,
    terms: dict[str, Any],
    magical: bool = False,
) -> None:
    declared: list[int] = []
    for each in caught:
        given = _evading(each, ability, terms)
        given |= {"advantage": True} if magical and "Magic Resistance" in each.sheet.powers else {}
        # The later ones repeat the words of the first, so an erasure must lead from it to them.
        declared.append(rolls.declare(play, each, texts, (*declared[:1],), kind="save", **given))
    rolled: rolls.Rolled = {}
    for position in declared:
        rolls.resolve(play, position, rolled)
