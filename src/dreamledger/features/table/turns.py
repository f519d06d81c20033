"""Operations of a turn: rolls, fights, changes to a creature, and rulings."""

from __future__ import annotations

from dreamledger.domain.table import commands
from dreamledger.domain.table.combat import (
    attacks,
    checks,
    deltas,
    fights,
    items,
    resources,
    rests,
    rulings,
)
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.powers import casting, using
from dreamledger.engine.operations import EVERYONE, OWNER_AND_PLAYER, Operations, reads, writes
from dreamledger.features.table import views
from dreamledger.features.table.play import Rulable, playing
from dreamledger.features.table.replies import played, reacted, rolled


class TurnOperations(Operations, group="table"):
    """Run a game table whose dice and numbers are owned by code."""

    state = reads(
        views.Look, views.state, "Show the creatures, the fight, and what is owed.", EVERYONE
    )
    roll = writes(rolls.RollDice, playing(rolls.roll, rolled), "Roll dice, for a change to cite.")
    check = writes(
        checks.AbilityCheck,
        Rulable(checks.check, rolled),
        "Declare an ability check, roll it, and apply its outcome.",
    )
    save = writes(
        checks.Save, Rulable(checks.save, rolled), "Make the save that is owed, or a new one."
    )
    death_save = writes(checks.DeathSave, playing(checks.death_save, rolled), "Make a death save.")
    area = writes(
        checks.Area,
        Rulable(checks.area, played),
        "Make everyone in a zone save against one effect.",
    )
    attack = writes(
        attacks.Strike,
        Rulable(attacks.strike, rolled),
        "Roll an attack and, on a hit, roll and deal its damage.",
    )
    attest = writes(
        rolls.Attest,
        playing(rolls.attest, rolled),
        "Record what the player's physical dice show.",
        OWNER_AND_PLAYER,
    )
    amend = writes(
        rulings.Amend,
        playing(rulings.amend, rolled),
        "Pay to change a roll just made, as with Heroic Inspiration.",
    )
    initiative = writes(
        fights.RollInitiative,
        playing(fights.roll_initiative, played),
        "Start a fight, or bring more creatures into it.",
    )
    next = writes(
        commands.AtTable,
        playing(fights.next_turn, played),
        "Pass the turn. It is refused while a save is owed.",
    )
    end_fight = writes(
        fights.EndFight,
        playing(fights.end_fight, played),
        "End the fight, and share its XP. Dead monsters that carry nothing leave the table.",
    )
    cast = writes(
        casting.Cast, playing(casting.cast, played), "Cast a spell, pay for it, and work it."
    )
    use = writes(
        using.Spend,
        playing(using.spend, played),
        "Use a feature, a potion or a monster's action, or spend something that a rest gives back.",
    )
    react = writes(
        using.React,
        playing(using.react, reacted),
        "Answer the hit just made, as with Shield or Uncanny Dodge.",
    )
    restore = writes(
        resources.Restore,
        Rulable(resources.restore, played),
        "Give back a slot or a use without a rest. This is a ruling.",
    )
    rest = writes(rests.TakeRest, playing(rests.rest, played), "Take a short or a long rest.")
    wait = writes(rests.Wait, playing(rests.wait, played), "Let game time pass.")
    rule = writes(
        rulings.Rule,
        Rulable(rulings.rule, played),
        "Make a ruling in words, such as to allow another try.",
    )
    correct = writes(
        rulings.Correct,
        Rulable(rulings.correct, played),
        "Take back what a mistaken command did. This is a ruling.",
    )
    damage = writes(
        deltas.Damage, Rulable(deltas.damage, played), "Deal damage. Code works out what it does."
    )
    heal = writes(
        deltas.Heal, Rulable(deltas.heal, played), "Restore hit points, up to the maximum."
    )
    temp_hp = writes(
        deltas.OfferTempHp,
        Rulable(deltas.offer_temp_hp, played),
        "Offer temporary HP. The higher figure is kept.",
    )
    condition = writes(
        deltas.SetCondition, Rulable(deltas.set_condition, played), "Impose or end a condition."
    )
    effect = writes(
        deltas.SetEffect,
        Rulable(deltas.set_effect, played),
        "Begin or end any other effect that lasts.",
    )
    inspire = writes(deltas.Inspire, Rulable(deltas.inspire, played), "Grant Heroic Inspiration.")
    item = writes(
        items.ChangeItem, Rulable(items.change_item, played), "Gain, use up or hand over items."
    )
