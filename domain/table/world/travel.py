"""The party goes somewhere else, and the world moves while it is on the road."""

from __future__ import annotations

from typing import Annotated

from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Handle, Label, about
from dreamledger.domain.ledger.errors import Refused
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.creatures import relocate, sighted
from dreamledger.domain.table.combat.rests import pass_time, refuse_in_a_fight
from dreamledger.domain.table.commands import AtTable
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.world import places


class Travel(AtTable, frozen=True):
    place: Annotated[Label, about("Where to.")]
    duration: Annotated[Handle | None, about("How long it takes, such as 4h or 2 days.")] = None


def travel(play: Play, command: Travel) -> None:
    refuse_in_a_fight(play)
    position = places.place_named(play, command.place)
    if position == play.campaign.place:
        raise Refused("already_there", "The party is there already.")
    seconds = notation.seconds(command.duration) if command.duration else 0
    place = play.state.places.find(position)
    assert place is not None
    for each in play.roster():
        if each.whereabouts.place is None and each.whereabouts.zone:
            relocate(play, each, replace(each.whereabouts, zone=None))
    if seconds:
        pass_time(play, seconds, travelling=True)
    if not place.shown:
        places.show(play, position)
    name = play.texts_at(place.described).get("name")
    event = ev.PartyTravelled(play.name, position)
    play.record(event, {"name": name} if name else None, (place.described,))
    for each in play.roster():
        where = each.whereabouts
        if where.place == position and (now := sighted(play, each, where)) != where:
            relocate(play, each, now)
