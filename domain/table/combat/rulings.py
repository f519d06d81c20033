"""Going back on something, in the open: rulings, corrections and paid amendments."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Handle, Label, Text, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import INSPIRATION, Harm
from dreamledger.domain.table.combat.deltas import is_latest
from dreamledger.domain.table.combat.items import count_item
from dreamledger.domain.table.combat.resources import afford, resource_named
from dreamledger.domain.table.combat.vitals import reverted
from dreamledger.domain.table.commands import AtTable
from dreamledger.domain.table.dice import expressions, rolls
from dreamledger.domain.table.play import PastEvent, Play
from dreamledger.domain.table.powers import owned
from dreamledger.domain.table.powers.vocabulary import Power
from dreamledger.domain.table.state import Roll


class Rule(AtTable, frozen=True):
    reason: Annotated[Text, about("The ruling, in words.")]
    retry: Annotated[Handle | None, about("The id of a check that may be tried again.")] = None


class Correct(AtTable, frozen=True):
    id: Annotated[Handle, about("Any event of the command that was a mistake.")]
    reason: Annotated[Text, about("What was wrong.")]


class Amend(AtTable, frozen=True):
    roll: Annotated[Handle, about("A roll just made.")]
    spend: Annotated[Handle, about("What pays for it, such as Bardic Inspiration.")] = INSPIRATION
    payer: Annotated[Handle | None, about("Who pays, if not the roller.")] = None
    add: Annotated[Label | None, about("Add these dice, such as 1d8, instead of rerolling.")] = None
    die: Annotated[
        Annotated[int, Meta(ge=1)] | None, about("Which face to reroll; by default the lowest.")
    ] = None


def rule(play: Play, command: Rule) -> None:
    play.is_ruling, declared = True, None
    if command.retry:
        declared = position_in(command.retry) or 0
        found = play.state.declarations.find(declared)
        if found is None or found.id != command.retry:
            declared = play.roll(command.retry)[1].declared or 0
            found = play.state.declarations.find(declared)
        if found is None or found.terms.kind != "check" or found.terms.campaign != play.name:
            raise Refused("wrong_roll", f"{quoted(command.retry)} is not a check of this campaign.")
    play.record(ev.Ruled(play.name, declared), {"reason": command.reason})


def correct(play: Play, command: Correct) -> None:
    play.is_ruling = True
    steps = [step for step in play.sources.command_at(command.id) if can_undo(play, step)]
    if not steps:
        raise Refused(
            "nothing_to_correct",
            "That command changed no hit points, conditions, resources or items here."
            " Rolls, turns, levels and time stand.",
        )
    steps = [step for step in steps if not play.state.corrections.find(step.position)]
    if not steps:
        raise Refused("already_corrected", "That command has been corrected already.")
    undo(play, steps, command.reason)


def can_undo(play: Play, step: PastEvent) -> bool:
    event = step.event
    if isinstance(event, ev.TurnBegan | ev.LevelGained):
        return False
    return isinstance(event, ev.Delta | ev.ItemChanged) and event.campaign == play.name


def undo(play: Play, steps: Sequence[PastEvent], reason: str | None) -> None:
    first = play.next_position
    for position, event, before, after in reversed(steps):
        if reason and play.next_position > first and first not in play.causes:
            play.causes += (first,)  # An erasure must lead from the first to each copy of `reason`.
        assert isinstance(event, ev.Delta | ev.ItemChanged) and before and after
        now = play.creature(event.target)
        if isinstance(event, ev.ItemChanged):
            count_item(play, now, event.item, -event.change, reason or "", undoes=position)
            continue
        vitals = reverted(now.sheet, before.vitals, after.vitals, now.vitals)
        if vitals is None or now.added != before.added:
            raise Refused(
                "too_late",
                f"What has happened to {quoted(now.name)} since rests on #{position}."
                " Correct the later events first, or make a ruling.",
            )
        wounds = event.wounds if isinstance(event, ev.DamageTaken) else ()
        frees = tuple(at for at in (event.roll, *(each.roll for each in wounds)) if at)
        correction = ev.Corrected(
            campaign=play.name,
            target=now.name,
            vitals=vitals,
            ruling=play.is_ruling,
            undoes=position,
            frees=frees,
        )
        play.commit_to(now, correction, reason, (position,))


def amend(play: Play, command: Amend) -> None:
    """What the first result did is taken back, the price is paid, and the new result stands."""
    position, roll = play.roll(command.roll)
    terms = rolls.terms_at(play, roll.declared) if roll.declared else None
    _amendable(play, roll)
    if not (payer := command.payer or roll.who):
        raise InvalidInput("missing_argument", "Say who pays: give payer.")
    sheet = play.creature(payer).sheet
    known = owned.power_named(play.sources.srd(), sheet, command.spend)
    power = known.power(sheet) if known else Power()
    resource = resource_named(play.creature(payer), (power.amends and power.costs) or command.spend)
    command = replace(command, add=power.amends or command.add)
    if resource == INSPIRATION and (command.add or (roll.who or payer) != payer):
        raise Refused("wrong_resource", "Heroic Inspiration rerolls one of your own dice.")
    expression = expressions.parse(roll.dice)
    fall = expressions.from_faces(expression, roll.faces)
    die = None if command.add else _die(expression, fall, command.die)
    written = _added(command.add or "") if die is None else f"1d{fall.sides[die]}"

    rolled: rolls.Rolled = {}
    if terms:
        steps = _consequences(play.sources.command_at(roll.id), position)
        for step in steps:
            for each in step.event.wounds if isinstance(step.event, ev.DamageTaken) else ():
                if each.roll and (earlier := play.state.rolls.find(each.roll)):
                    rolled[Harm(earlier.dice, each.type)] = each
        standing = [step for step in steps if not play.state.corrections.find(step.position)]
        undo(play, [step for step in standing if can_undo(play, step)], None)
    afford(who := play.living(payer), resource)
    paid = play.change(who, ev.ResourceSpent, None, (position,), resource=resource, amount=1)
    by, new = rolls.throw(play, written, "amendment", causes=(paid,), hidden=roll.hidden)
    fall = amended(expression, roll.faces, die, new.total)
    success, critical = rolls.judge(play, terms, fall) if terms else (None, False)
    event = ev.RollAmended(
        campaign=play.name,
        roll=position,
        by=by,
        paid=paid,
        die=die,
        faces=fall.faces,
        total=fall.total,
        success=success,
        critical=critical,
    )
    texts = rolls.outcome(play.texts_at(roll.declared), success) if roll.declared else None
    play.record(event, texts, (position, by), hidden=roll.hidden)
    if terms:
        rolls.apply(play, terms, position, fall, success, critical, rolled)


def amended(
    terms: expressions.Expression, faces: Sequence[int], die: int | None, new: int
) -> expressions.Fall:
    if die is not None:
        return expressions.from_faces(terms, [*faces[:die], new, *faces[die + 1 :]])
    fall = expressions.from_faces(terms, faces)
    return fall._replace(total=fall.total + new)


def _amendable(play: Play, roll: Roll) -> None:
    if roll.purpose in ("damage", "healing", "amendment", "initiative", "recharge") or roll.applied:
        raise Refused("wrong_roll", "Only a check, a save, an attack or an unused roll is amended.")
    if roll.amended:
        raise Refused(
            "already_amended", f"Roll {roll.id} has been amended, and that result stands."
        )
    if not is_latest(play, roll.id):
        raise Refused("too_late", f"Dice have been rolled since {roll.id}, so it stands.")


def _added(text: str) -> str:
    terms = expressions.parse(text)
    if len(terms) > 1 or terms[0].number != 1 or not 1 < terms[0].sides <= 12:
        raise Refused("bad_dice", "An amendment adds or takes away one die, of at most 12 sides.")
    return expressions.written(terms)


def _die(terms: expressions.Expression, fall: expressions.Fall, asked: int | None) -> int:
    if any(term.reroll or term.explode for term in terms):
        raise Refused("wrong_roll", "Dice that reroll or explode cannot be rerolled singly.")
    if asked is None:
        return min(range(len(fall.faces)), key=lambda i: (-fall.sides[i], fall.faces[i]))
    if asked > len(fall.faces):
        raise Refused("bad_faces", f"That roll has only {len(fall.faces)} faces.")
    return asked - 1


def _consequences(steps: Sequence[PastEvent], roll: int) -> list[PastEvent]:
    """What follows a roll in its command, up to the next creature's roll."""
    found = []
    for step in (step for step in steps if step.position > roll):
        if isinstance(step.event, ev.DiceRolled) and step.event.declared:
            break
        found.append(step)
    return found
