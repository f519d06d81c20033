"""One attack roll, whether by a weapon or a spell."""

from __future__ import annotations

from typing import Any

from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import armor_class
from dreamledger.domain.table.dice import rolls
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.state import Creature, is_present


def check_reach(play: Play, who: Creature, target: Creature, ranged: bool) -> None:
    here, there = who.whereabouts.zone, target.whereabouts.zone
    if is_present(who, play.campaign) != is_present(target, play.campaign):
        raise Refused("out_of_reach", f"{quoted(target.name)} is not where {quoted(who.name)} is.")
    if not ranged and here and there and here != there:
        raise Refused(
            "out_of_reach",
            f"{quoted(who.name)} is in {quoted(here)} and {quoted(target.name)} in {quoted(there)}."
            " Use table.move first, or attack from range.",
        )


def attack(
    play: Play,
    who: Creature,
    target: Creature,
    stakes: ev.Stakes,
    cover: int,
    terms: dict[str, Any],
) -> None:
    dc = armor_class(target.sheet, target.vitals) + cover
    rolls.attempt(
        play,
        who,
        {},
        kind="attack",
        target=target.name,
        cover=cover,
        dc=dc,
        on_success=stakes,
        **terms,
    )
