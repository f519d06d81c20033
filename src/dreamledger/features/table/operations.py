"""Operations at the table: sessions, creatures, rolls, fights and rulings."""

from __future__ import annotations

from dreamledger.domain.ledger.record import Role
from dreamledger.domain.table import commands
from dreamledger.domain.table.characters import builds, creatures
from dreamledger.domain.table.combat import checks, fights, proposals, resources, rests, rulings
from dreamledger.domain.table.dice import rolls
from dreamledger.engine.operations import EVERYONE, OWNER, Decision, Operation
from dreamledger.engine.operations import OWNER_AND_AGENT as DM
from dreamledger.engine.results import Created
from dreamledger.features.table import builds as building
from dreamledger.features.table import narration, reads, sessions
from dreamledger.features.table.play import (
    Played,
    Rolled,
    added,
    answer,
    created,
    played,
    playing,
    rolled,
    rulable,
)
from dreamledger.projections.table.reports import Audit
from dreamledger.projections.table.scene import Scene
from dreamledger.projections.table.views import CreatureView

PLAYER: tuple[Role, ...] = ("owner", "player")

OPEN = Operation(
    "table.open", "Start a session of a campaign, and commit to its dice key.",
    commands.Open, sessions.Opened, Decision(sessions.open_table, sessions.opened), "write", DM,
)  # fmt: skip
CLOSE = Operation(
    "table.close", "End the session: reveal the dice key, audit, and write the world folder.",
    commands.Close, sessions.Closed, Decision(sessions.close_table, sessions.closed), "write", DM,
)  # fmt: skip
PHRASE = Operation(
    "table.phrase", "Mix the player's own words into the coming rolls.",
    commands.AddPhrase, Played, playing(commands.add_phrase, played), "write", PLAYER,
)  # fmt: skip
SCENE = Operation(
    "table.scene", "Give one turn's context: who is here, and what bears on them.",
    reads.SetScene, Scene, reads.scene, "read", EVERYONE,
)  # fmt: skip
NARRATE = Operation(
    "table.narrate", "Check prose against the ledger and the secrets, and remember it.",
    narration.Narrate, narration.Narration,
    Decision(narration.narrate, narration.narration), "write", DM,
)  # fmt: skip
GUIDE = Operation(
    "table.guide", "Print the contract and the persona for a model that runs the table.",
    reads.AskGuide, reads.Guide, reads.guide, "read", EVERYONE,
)  # fmt: skip
ADD = Operation(
    "table.add", "Bring a creature to the table, from its stat block.",
    creatures.Add, CreatureView, playing(creatures.add, added), "write", DM,
)  # fmt: skip
TEMPLATE = Operation(
    "table.template", "Keep a stat block to make creatures from.",
    creatures.MakeTemplate, Created, playing(creatures.make_template, created), "write", DM,
)  # fmt: skip
SPAWN = Operation(
    "table.spawn", "Make creatures from a template, or from the library's stat block.",
    creatures.Spawn, Played, playing(creatures.spawn, played), "write", DM,
)  # fmt: skip
MOVE = Operation(
    "table.move", "Put a creature in a zone or a place, or make it a companion.",
    creatures.MoveCreature, Played, playing(creatures.move, played), "write", DM,
)  # fmt: skip
UNHIDE = Operation(
    "table.reveal", "Let the player see a hidden creature.",
    creatures.One, Played, playing(creatures.reveal, played), "write", DM,
)  # fmt: skip
REMOVE = Operation(
    "table.remove", "Take a creature off the table for good.",
    creatures.One, Played, playing(creatures.remove, played), "write", DM,
)  # fmt: skip
IMPORT_MASTER = Operation(
    "table.import_master", "Keep a character's sheet as a master, for any campaign.",
    builds.ImportMaster, building.MasterKept, building.import_master, "write", OWNER,
)  # fmt: skip
DEVOLVE = Operation(
    "table.devolve", "Build a master at the campaign's level, and seat it.",
    builds.Devolve, builds.Build, building.devolve, "write", DM,
)  # fmt: skip
LEVEL_UP = Operation(
    "table.level_up", "Raise a build by one level. This is a ruling.",
    builds.LevelUp, Played, rulable("table.level_up", builds.LevelUp, builds.level_up), "write", DM,
)  # fmt: skip
ROLL = Operation(
    "table.roll", "Roll dice, for a change to cite.",
    rolls.RollDice, Rolled, playing(rolls.roll, rolled), "write", DM,
)  # fmt: skip
CHECK = Operation(
    "table.check", "Declare an ability check, roll it, and apply its outcome.",
    checks.AbilityCheck, Rolled, playing(checks.check, rolled), "write", DM,
)  # fmt: skip
SAVE = Operation(
    "table.save", "Make the save that is owed, or a new one.",
    checks.Save, Rolled, playing(checks.save, rolled), "write", DM,
)  # fmt: skip
DEATH_SAVE = Operation(
    "table.death_save", "Make a death save.",
    checks.DeathSave, Rolled, playing(checks.death_save, rolled), "write", DM,
)  # fmt: skip
AREA = Operation(
    "table.area", "Make everyone in a zone save against one effect.",
    checks.Area, Played, playing(checks.area, played), "write", DM,
)  # fmt: skip
ATTACK = Operation(
    "table.attack", "Roll an attack and, on a hit, roll and deal its damage.",
    fights.Strike, Rolled, playing(fights.strike, rolled), "write", DM,
)  # fmt: skip
ATTEST = Operation(
    "table.attest", "Record what the player's physical dice show.",
    rolls.Attest, Rolled, playing(rolls.attest, rolled), "write", PLAYER,
)  # fmt: skip
AMEND = Operation(
    "table.amend", "Pay to change a roll just made, as with Heroic Inspiration.",
    rulings.Amend, Rolled, playing(rulings.amend, rolled), "write", DM,
)  # fmt: skip
INITIATIVE = Operation(
    "table.initiative", "Start a fight, or bring more creatures into it.",
    fights.RollInitiative, Played, playing(fights.roll_initiative, played), "write", DM,
)  # fmt: skip
NEXT = Operation(
    "table.next", "Pass the turn. It is refused while a save is owed.",
    commands.AtTable, Played, playing(fights.next_turn, played), "write", DM,
)  # fmt: skip
END_FIGHT = Operation(
    "table.end_fight", "End the fight. Dead monsters that carry nothing leave the table.",
    commands.AtTable, Played, playing(fights.end_fight, played), "write", DM,
)  # fmt: skip
CAST = Operation(
    "table.cast", "Cast a spell, and pay for it.",
    resources.Cast, Played, playing(resources.cast, played), "write", DM,
)  # fmt: skip
USE = Operation(
    "table.use", "Spend something that comes back with rest.",
    resources.Spend, Played, playing(resources.spend, played), "write", DM,
)  # fmt: skip
RESTORE = Operation(
    "table.restore", "Give back a slot or a use without a rest. This is a ruling.",
    resources.Restore, Played,
    rulable("table.restore", resources.Restore, resources.restore), "write", DM,
)  # fmt: skip
REST = Operation(
    "table.rest", "Take a short or a long rest.",
    rests.TakeRest, Played, playing(rests.rest, played), "write", DM,
)  # fmt: skip
WAIT = Operation(
    "table.wait", "Let game time pass.",
    rests.Wait, Played, playing(rests.wait, played), "write", DM,
)  # fmt: skip
RULE = Operation(
    "table.rule", "Make a ruling in words, such as to allow another try.",
    rulings.Rule, Played, rulable("table.rule", rulings.Rule, rulings.rule), "write", DM,
)  # fmt: skip
ANSWER = Operation(
    "table.answer", "Accept or reject an agent's ruling.",
    proposals.Answer, Played, playing(answer, played), "write", PLAYER,
)  # fmt: skip
CORRECT = Operation(
    "table.correct", "Take back what a mistaken command did. This is a ruling.",
    rulings.Correct, Played,
    rulable("table.correct", rulings.Correct, rulings.correct), "write", DM,
)  # fmt: skip
AUDIT = Operation(
    "ledger.audit", "Recompute every roll and every change at the table.",
    sessions.RunAudit, Audit, sessions.audit, "read", EVERYONE,
)  # fmt: skip
