"""Places, in two layers: what the DM knows of them, and what the player has been shown."""

from __future__ import annotations

from typing import Annotated

from dreamledger.domain.ledger.arguments import Label, about
from dreamledger.domain.ledger.errors import Refused, did_you_mean, quoted
from dreamledger.domain.ledger.record import Texts
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.commands import AtTable, Lines, Prose
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.world.state import world_of

_PLAYERS_LAYER = ("name", "description", "map")


class Describe(AtTable, frozen=True):
    name: Annotated[Label, about("A new place, or one to add to.")]
    description: Annotated[Prose | None, about("What anyone there would notice.")] = None
    map: Annotated[Prose | None, about("The player's layer: a sketch, or a picture's name.")] = None
    dm_map: Annotated[Prose | None, about("The true layer, which is never shown.")] = None
    exits: Annotated[Lines | None, about("Places it leads to. New names become places.")] = None
    secret_exits: Annotated[Lines | None, about("Ways left off the map until taken.")] = None
    known: Annotated[bool, about("Put it on the player's map before they get there.")] = False


def _names(play: Play) -> dict[str, int]:
    places = play.state.places.find_all(world_of(play.state, play.name).places)
    return {play.texts_at(it.described).get("name", it.id): at for at, it in places.items()}


def find_place(play: Play, name: str) -> int | None:
    names = _names(play)
    return names.get(notation.among(name, names) or "")


def place_named(play: Play, name: str) -> int:
    if position := find_place(play, name):
        return position
    hint = did_you_mean(name, _names(play)) or " Make it with world.place."
    raise Refused("not_found", f"There is no place {quoted(name)}.{hint}")


def describe(play: Play, command: Describe) -> None:
    """The place's own event comes first, so that the id in the reply is that of its words."""
    ways = dict.fromkeys(command.exits or (), False) | dict.fromkeys(
        command.secret_exits or (), True
    )
    if notation.among(command.name, ways):
        raise Refused("circular", "A place cannot lead to itself.")
    position = find_place(play, command.name)
    was = play.state.places.find(position or 0)
    given = {"description": command.description, "map": command.map, "dm_map": command.dm_map}
    texts = {"name": command.name} | (play.texts_at(was.described) if was else {})
    texts |= {name: text for name, text in given.items() if text}
    known = {at: secret for name, secret in ways.items() if (at := find_place(play, name))}
    described = _record(play, position, known, texts, (was.described,) if was else ())
    position = position or described
    for name, secret in ways.items():
        if not find_place(play, name):
            _record(play, None, {position: secret}, {"name": name})
    if command.known or (was and was.shown and (command.description or command.map)):
        show(play, position)


def _record(
    play: Play, place: int | None, ways: dict[int, bool], texts: Texts, causes: tuple[int, ...] = ()
) -> int:
    """`ways` says of each whether it is secret. A way leads in both directions."""
    exits = tuple(at for at, secret in ways.items() if not secret)
    secret_exits = tuple(at for at, secret in ways.items() if secret)
    event = ev.PlaceDescribed(play.name, place, exits, secret_exits)
    return play.record(event, texts, causes, hidden=True)


def show(play: Play, position: int) -> None:
    place = play.state.places.find(position)
    assert place is not None
    words = play.texts_at(place.described)
    texts = {name: words[name] for name in _PLAYERS_LAYER if name in words}
    play.record(ev.PlaceShown(play.name, position), texts, (place.described,))
