"""Operations at the table: sessions, creatures, rolls, fights and rulings."""

from __future__ import annotations

import msgspec

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.ledger.record import Role
from dreamledger.domain.table import commands
from dreamledger.domain.table.characters import builds, creatures
from dreamledger.domain.table.combat import (
    checks,
    deltas,
    fights,
    proposals,
    resources,
    rests,
    rulings,
)
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.play import Play
from dreamledger.engine.operations import EVERYONE, OWNER, Operations, Write, created, reads, writes
from dreamledger.features.table import builds as building
from dreamledger.features.table import narration, sessions, views
from dreamledger.features.table.play import Rulable, added, played, playing, rolled

PLAYER: tuple[Role, ...] = ("owner", "player")


def _answer(play: Play, command: proposals.Answer) -> None:
    """An accepted ruling is decided afresh, for the table may have changed meanwhile."""
    proposal = proposals.answer(play, command)
    if command.reject:
        return
    ruled = vars(TableOperations)[proposal.op.removeprefix("table.")]
    reason = play.texts_at(proposal.worded).get("reason", "An accepted ruling.")
    try:
        asked = msgspec.convert(proposal.arguments | {"reason": reason}, ruled.arguments)
        ruled.handler.act(play, asked)
    except Refused as error:
        why = "" if error.code in ("leak", "not_found") else f" {error.message}"
        raise Refused(
            "no_longer_possible", f"That ruling can no longer be applied.{why} Reject it instead."
        ) from None


class TableOperations(Operations, group="table"):
    """Run a game table whose dice and numbers are owned by code."""

    open = writes(
        commands.Open,
        Write(sessions.open_table, sessions.opened),
        "Start a session of a campaign, and commit to its dice key.",
    )
    close = writes(
        commands.Close,
        Write(sessions.close_table, sessions.closed),
        "End the session: reveal the dice key, audit, and write the world folder.",
    )
    phrase = writes(
        commands.AddPhrase,
        playing(commands.add_phrase, played),
        "Mix the player's own words into the coming rolls.",
        PLAYER,
    )
    scene = reads(
        views.SetScene,
        views.scene,
        "Give one turn's context: who is here, and what bears on them.",
        EVERYONE,
    )
    narrate = writes(
        narration.Narrate,
        Write(narration.narrate, narration.narration),
        "Check prose against the ledger and the secrets, and remember it.",
    )
    guide = reads(
        views.AskGuide,
        views.guide,
        "Print the contract and the persona for a model that runs the table.",
        EVERYONE,
    )
    add = writes(
        creatures.Add,
        playing(creatures.add, added),
        "Bring a creature to the table, from its stat block.",
    )
    template = writes(
        creatures.MakeTemplate,
        playing(creatures.make_template, created),
        "Keep a stat block to make creatures from.",
    )
    spawn = writes(
        creatures.Spawn,
        playing(creatures.spawn, played),
        "Make creatures from a template, or from the library's stat block.",
    )
    move = writes(
        creatures.MoveCreature,
        playing(creatures.move, played),
        "Put a creature in a zone or a place, or make it a companion.",
    )
    reveal = writes(
        creatures.One, playing(creatures.reveal, played), "Let the player see a hidden creature."
    )
    remove = writes(
        creatures.One, playing(creatures.remove, played), "Take a creature off the table for good."
    )
    import_master = writes(
        builds.ImportMaster,
        building.import_master,
        "Keep a character's sheet as a master, for any campaign.",
        OWNER,
    )
    devolve = writes(
        builds.Devolve, building.devolve, "Build a master at the campaign's level, and seat it."
    )
    level_up = writes(
        builds.LevelUp, Rulable(builds.level_up), "Raise a build by one level. This is a ruling."
    )
    roll = writes(rolls.RollDice, playing(rolls.roll, rolled), "Roll dice, for a change to cite.")
    check = writes(
        checks.AbilityCheck,
        playing(checks.check, rolled),
        "Declare an ability check, roll it, and apply its outcome.",
    )
    save = writes(
        checks.Save, playing(checks.save, rolled), "Make the save that is owed, or a new one."
    )
    death_save = writes(checks.DeathSave, playing(checks.death_save, rolled), "Make a death save.")
    area = writes(
        checks.Area,
        playing(checks.area, played),
        "Make everyone in a zone save against one effect.",
    )
    attack = writes(
        fights.Strike,
        playing(fights.strike, rolled),
        "Roll an attack and, on a hit, roll and deal its damage.",
    )
    attest = writes(
        rolls.Attest,
        playing(rolls.attest, rolled),
        "Record what the player's physical dice show.",
        PLAYER,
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
        commands.AtTable,
        playing(fights.end_fight, played),
        "End the fight. Dead monsters that carry nothing leave the table.",
    )
    cast = writes(resources.Cast, playing(resources.cast, played), "Cast a spell, and pay for it.")
    use = writes(
        resources.Spend,
        playing(resources.spend, played),
        "Spend something that comes back with rest.",
    )
    restore = writes(
        resources.Restore,
        Rulable(resources.restore),
        "Give back a slot or a use without a rest. This is a ruling.",
    )
    rest = writes(rests.TakeRest, playing(rests.rest, played), "Take a short or a long rest.")
    wait = writes(rests.Wait, playing(rests.wait, played), "Let game time pass.")
    rule = writes(
        rulings.Rule, Rulable(rulings.rule), "Make a ruling in words, such as to allow another try."
    )
    answer = writes(
        proposals.Answer, playing(_answer, played), "Accept or reject an agent's ruling.", PLAYER
    )
    correct = writes(
        rulings.Correct,
        Rulable(rulings.correct),
        "Take back what a mistaken command did. This is a ruling.",
    )
    state = reads(
        views.Look, views.state, "Show the creatures, the fight, and what is owed.", EVERYONE
    )
    damage = writes(
        deltas.Damage, Rulable(deltas.damage), "Deal damage. Code works out what it does."
    )
    heal = writes(deltas.Heal, Rulable(deltas.heal), "Restore hit points, up to the maximum.")
    temp_hp = writes(
        deltas.OfferTempHp,
        Rulable(deltas.offer_temp_hp),
        "Offer temporary HP. The higher figure is kept.",
    )
    condition = writes(
        deltas.SetCondition, Rulable(deltas.set_condition), "Impose or end a condition."
    )
    effect = writes(
        deltas.SetEffect, Rulable(deltas.set_effect), "Begin or end any other effect that lasts."
    )
    inspire = writes(deltas.Inspire, Rulable(deltas.inspire), "Grant Heroic Inspiration.")
    item = writes(
        deltas.ChangeItem, Rulable(deltas.change_item), "Gain, use up or hand over items."
    )
