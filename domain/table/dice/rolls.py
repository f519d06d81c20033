"""Rolling: declare, draw, apply. Nothing is refused once a die has fallen, or it could be seen."""

from __future__ import annotations

from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Handle, Label, Text, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, quoted
from dreamledger.domain.ledger.record import Texts
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import limits, notation
from dreamledger.domain.table.characters.sheets import Harm
from dreamledger.domain.table.combat.deltas import wound
from dreamledger.domain.table.commands import AtTable
from dreamledger.domain.table.dice import d20, fair
from dreamledger.domain.table.dice import expressions as dice
from dreamledger.domain.table.dice.expressions import Fall
from dreamledger.domain.table.play import KeyLost, Play
from dreamledger.domain.table.powers import standing
from dreamledger.domain.table.state import Creature

Notation = Annotated[Label, about("Such as 2d6+3, 4d6kh3, 1d20+5 adv, 2d6ro<3, 1d6! or d%.")]
Rolled = dict[Harm, ev.Wound]
"""Damage that a command has rolled. All the targets of one effect take the same roll."""


class RollDice(AtTable, frozen=True):
    dice: Notation
    reason: Annotated[Text, about("What it is for.")]
    hidden: Annotated[bool, about("Keep it from the player.")] = False


class Attest(AtTable, frozen=True):
    faces: Annotated[
        list[int],
        Meta(min_length=1, max_length=limits.DICE),
        about("What the physical dice show, in order, without modifiers."),
    ]
    who: Annotated[Handle | None, about("Whose declared roll, if several wait.")] = None
    dice: Annotated[Label | None, about("For a roll that was not declared: its dice.")] = None
    reason: Annotated[Text | None, about("For such a roll: what it is for.")] = None


def draw(play: Play, written: str, purpose: str, terms: ev.RollDeclared | None) -> tuple[int, Fall]:
    """The next roll of the session: its counter, and how it fell."""
    current = play.state.dice.find(play.name)
    assert current is not None
    key = play.sources.key(current.commitment)
    if key is None:
        if (key := play.spare_key) is None:
            raise KeyLost
        play.record(ev.KeyReplaced(play.name, fair.commitment(key)))
    counter = current.rolls + 1
    faces = fair.drawing(key, current.phrase, counter, fair.declaration(written, purpose, terms))
    return counter, dice.evaluate(dice.parse(written), faces)


def throw(
    play: Play,
    written: str,
    purpose: ev.Purpose,
    who: str | None = None,
    texts: Texts | None = None,
    causes: tuple[int, ...] = (),
    hidden: bool = False,
) -> tuple[int, Fall]:
    """A roll with no DC: its position, and how it fell."""
    counter, fall = draw(play, written, purpose, None)
    event = ev.DiceRolled(
        campaign=play.name,
        purpose=purpose,
        dice=written,
        counter=counter,
        faces=fall.faces,
        total=fall.total,
        who=who,
    )
    return play.record(event, texts, causes, hidden=hidden), fall


def rollable(text: str) -> str:
    terms = dice.parse(text)
    if not dice.has_dice(terms):
        raise Refused("bad_dice", f"{quoted(text)} has no dice. A number of your own is a ruling.")
    return dice.written(terms)


def roll(play: Play, command: RollDice) -> None:
    texts = {"reason": command.reason}
    throw(play, rollable(command.dice), "free", texts=texts, hidden=command.hidden)


def declare(
    play: Play, who: Creature, texts: Texts, causes: tuple[int, ...] = (), **given: Any
) -> int:
    """The sheet and the conditions give the dice. The caller has no way to add a modifier."""
    target = play.creature(given["target"]) if given.get("target") else None
    for position in play.campaign.waiting:
        if terms_at(play, position).who == who.name:
            raise Refused(
                "roll_waiting",
                f"{quoted(who.name)} has physical dice to roll first. The player gives their"
                " faces with table.attest.",
            )
    unseen = play.unseen(who) or bool(target and play.unseen(target))
    given["hidden"] = given.get("hidden", False) or unseen
    if given.get("physical") and (who.whereabouts.run_by != "player" or given["hidden"]):
        raise Refused(
            "not_the_players", "Physical dice are for open rolls of creatures that the player runs."
        )
    keen, forgoes = given.pop("keen", ()), given.pop("forgoes", 0)
    terms = ev.RollDeclared(
        campaign=play.name, who=who.name, dice="", ruling=play.is_ruling, **given
    )
    terms = replace(terms, **standing.edges(play, terms))
    terms = replace(terms, dice=d20.dice_for(who, target, terms), doomed=d20.is_doomed(who, terms))
    dice.parse(terms.dice)
    if terms.kind == "attack":
        terms = replace(terms, **standing.on_a_hit(play, terms, keen, forgoes))
        notation.check_size(terms.on_success.damage) if terms.on_success.damage else None
    return play.record(terms, texts, causes, hidden=True)


def terms_at(play: Play, position: int) -> ev.RollDeclared:
    declaration = play.state.declarations.find(position)
    assert declaration is not None
    return declaration.terms


def resolve(
    play: Play, declared: int, rolled: Rolled | None = None, attested: Fall | None = None
) -> Fall:
    """Rolls what was declared, unless it is the player's to roll, and applies the outcome."""
    terms, words = terms_at(play, declared), play.texts_at(declared)
    counter, fall = (None, attested) if attested else draw(play, terms.dice, terms.kind, terms)
    success, critical = judge(play, terms, fall)
    event = ev.DiceRolled(
        campaign=play.name,
        purpose=terms.kind,
        dice=terms.dice,
        counter=counter,
        faces=fall.faces,
        total=fall.total,
        who=terms.who,
        target=terms.target,
        declared=declared,
        dc=None if terms.hidden_dc else terms.dc,
        success=success,
        critical=critical,
    )
    texts = {"reason": words["task"]} if "task" in words else {}
    position = play.record(event, texts | outcome(words, success), (declared,), hidden=terms.hidden)
    standing.use_up(play, terms, position)
    apply(play, terms, position, fall, success, critical, {} if rolled is None else rolled)
    return fall


def attempt(play: Play, who: Creature, texts: Texts, **given: Any) -> None:
    declared = declare(play, who, texts, **given)
    if not given.get("physical"):
        resolve(play, declared)


def judge(play: Play, terms: ev.RollDeclared, fall: Fall) -> tuple[bool | None, bool]:
    target = play.creature(terms.target) if terms.target else None
    return d20.verdict(play.creature(terms.who), target, terms, fall)


def outcome(declared: Texts, success: bool | None) -> Texts:
    words = declared.get("on_success" if success else "on_failure")
    return {"outcome": words} if words else {}


def apply(
    play: Play,
    terms: ev.RollDeclared,
    roll: int,
    fall: Fall,
    success: bool | None,
    critical: bool,
    rolled: Rolled,
) -> None:
    if terms.owed:
        play.change(
            play.creature(terms.who),
            ev.SaveSettled,
            roll=roll,
            owed=terms.owed,
            success=bool(success),
            natural=fall.natural,
        )
    stakes, name = d20.stakes_of(terms, success), terms.target or terms.who
    if play.creature(name).vitals.life == "dead":
        return
    # The player sees the damage, but its dice would tell what an unseen attacker is.
    hidden = play.unseen(play.creature(name)) and terms.zone is None
    hidden |= play.is_veiled or (terms.kind == "attack" and play.unseen(play.creature(terms.who)))
    wounds = []
    for harm in d20.damage_dice(stakes, critical):
        if harm not in rolled:
            at, total = amount(play, harm.dice, "damage", roll, hidden)
            rolled[harm] = ev.Wound(total, harm.type, at)
        wounds.append(rolled[harm])
    if wounds:
        target = play.creature(name)
        wound(
            play,
            target,
            tuple(wounds),
            roll=roll,
            halved=stakes.halved,
            critical=critical,
            spares=stakes.spares,
        )
    if stakes.healing:
        restore(play, [name], stakes.healing, roll)
    for effect in stakes.effects:
        play.change(play.creature(name), ev.EffectBegan, effect=effect, roll=roll)


def amount(
    play: Play, written: str, purpose: ev.Purpose, cause: int, hidden: bool
) -> tuple[int | None, int]:
    """The roll, if there are dice to roll, and what it comes to."""
    terms = dice.parse(written)
    if not dice.has_dice(terms):
        return None, max(dice.from_faces(terms, ()).total, 0)
    position, fall = throw(play, written, purpose, causes=(cause,), hidden=hidden)
    return position, max(fall.total, 0)


def restore(play: Play, names: list[str], written: str, cause: int, **declared: Any) -> None:
    """Healing that code rolls: once, for all who get it."""
    hidden = all(play.unseen(play.creature(name)) for name in names)
    roll, total = amount(play, written, "healing", cause, hidden)
    for target in map(play.creature, names):
        play.change(
            target,
            ev.HitPointsRegained,
            amount=total,
            roll=roll,
            hp_before=target.vitals.hp,
            **declared,
        )


def attest(play: Play, command: Attest) -> None:
    if command.dice is not None:
        if command.reason is None:
            raise InvalidInput("missing_argument", "Say what the roll is for: give reason.")
        written = rollable(command.dice)
        fall = dice.from_faces(dice.parse(written), command.faces)
        event = ev.DiceRolled(
            campaign=play.name,
            purpose="free",
            dice=written,
            counter=None,
            faces=fall.faces,
            total=fall.total,
        )
        play.record(event, {"reason": command.reason}, vetted=True)
        return
    waiting = {terms_at(play, position).who: position for position in play.campaign.waiting}
    who = notation.among(command.who, waiting) if command.who else next(iter(waiting), None)
    if who is None:
        raise Refused(
            "nothing_waiting",
            "No such roll has been declared. The DM declares one with physical set to true;"
            " for any other roll, give dice and reason.",
        )
    if len(waiting) > 1 and command.who is None:
        raise Refused("ambiguous", f"Say who rolled: {', '.join(map(quoted, waiting))}.")
    terms = terms_at(play, waiting[who])
    resolve(play, waiting[who], attested=dice.from_faces(dice.parse(terms.dice), command.faces))
