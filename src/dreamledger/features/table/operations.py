"""Operations that set a table and tell of it: sessions, creatures, scenes and narration."""

from __future__ import annotations

import msgspec

from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.table import commands
from dreamledger.domain.table.characters import builds, creatures
from dreamledger.domain.table.combat import proposals
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Proposal
from dreamledger.engine.operations import (
    EVERYONE,
    OWNER,
    OWNER_AND_PLAYER,
    Operations,
    Write,
    created,
    reads,
    writes,
)
from dreamledger.features.table import builds as building
from dreamledger.features.table import narration, sessions, views
from dreamledger.features.table.play import Rulable, playing
from dreamledger.features.table.replies import added, played
from dreamledger.features.table.turns import TurnOperations


def _answer(play: Play, command: proposals.Answer) -> None:
    """An accepted ruling is decided afresh, for the table may have changed meanwhile."""
    for id in proposals.meant(play, command):
        proposal = proposals.answer(play, id, not command.reject)
        if not command.reject:
            _apply(play, proposal)


def _apply(play: Play, proposal: Proposal) -> None:
    ruled = {**vars(TurnOperations), **vars(TableOperations)}[proposal.op.removeprefix("table.")]
    needed = (it for it in ("reason", "task") if it in ruled.arguments.__struct_fields__)
    words = dict.fromkeys(needed, "An accepted ruling.") | proposals.words_of(play, proposal)
    try:
        play.is_ruling = True
        ruled.handler.act(play, msgspec.convert(proposal.arguments | words, ruled.arguments))
    except Refused as error:
        why = "" if error.code in ("leak", "not_found") else f" {error.message}"
        raise Refused(
            "no_longer_possible",
            f"The ruling {proposal.id} can no longer be applied.{why} Reject it instead.",
        ) from None


class TableOperations(Operations, group="table"):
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
        OWNER_AND_PLAYER,
    )
    scene = reads(
        views.SetScene,
        views.scene,
        "Give one turn's context: who is here, and what bears on them.",
        EVERYONE,
    )
    narrate = writes(
        narration.Narrate,
        Write(narration.narrate, narration.narration, comment=narration.proofread),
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
        creatures.Reveal,
        playing(creatures.reveal, played),
        "Let the player see a hidden creature, or a foe's hit points.",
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
        builds.LevelUp,
        Rulable(builds.level_up, played),
        "Raise a build by one level. This is a ruling.",
    )
    answer = writes(
        proposals.Answer,
        playing(_answer, played),
        "Accept or reject an agent's ruling.",
        OWNER_AND_PLAYER,
    )
