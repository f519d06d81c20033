"""Canon, places and fronts as they stand. Their names and words stay in the ledger."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from dreamledger.domain.ledger.record import Stamp, event_id
from dreamledger.domain.ledger.shelf import Shelf
from dreamledger.domain.ledger.state import Evolve, State
from dreamledger.domain.table import events as ev


class World(Struct, frozen=True, gc=False):
    """Where a campaign's things are on their shelves. `secrets` are the facts not yet told."""

    facts: tuple[int, ...] = ()
    secrets: tuple[int, ...] = ()
    places: tuple[int, ...] = ()
    fronts: tuple[int, ...] = ()


class Fact(Struct, frozen=True, gc=False):
    """`stance` is what the player has been told of it, if anything."""

    id: str
    campaign: str
    visibility: ev.Visibility
    creature: str | None
    place: int | None
    stance: ev.Stance | None = None


class Place(Struct, frozen=True, gc=False):
    """The DM's words are at `described`, and the player's at `shown`."""

    id: str
    campaign: str
    described: int
    shown: int | None = None
    exits: tuple[int, ...] = ()
    secret_exits: tuple[int, ...] = ()


class Front(Struct, frozen=True, gc=False):
    """`unwatched` is the seconds of the party's absence that have not yet moved the clock."""

    id: str
    campaign: str
    segments: int
    every: int
    place: int | None
    known: bool
    filled: int = 0
    unwatched: int = 0


class WorldState(State):
    worlds: Shelf[str, World]
    canon: Shelf[int, Fact]
    places: Shelf[int, Place]
    fronts: Shelf[int, Front]


_EMPTY = World()


def world_of(state: WorldState, campaign: str) -> World:
    return state.worlds.find(campaign) or _EMPTY


def count_absence(state: WorldState, event: ev.TimePassed, party: int | None) -> None:
    for position, front in state.fronts.find_all(world_of(state, event.campaign).fronts).items():
        if front.filled < front.segments and (front.place is None or front.place != party):
            state.fronts[position] = replace(front, unwatched=front.unwatched + event.seconds)


def learn_route(state: WorldState, start: int | None, end: int) -> None:
    """A secret way is secret no more once the party has taken it."""
    if start and (place := state.places.find(start)) and end in place.secret_exits:
        _join(state, start, end, secret=False)


def _join(state: WorldState, one: int, other: int, secret: bool) -> None:
    for here, there in ((one, other), (other, one)):
        if place := state.places.find(here):
            exits, hidden = set(place.exits) - {there}, set(place.secret_exits) - {there}
            (hidden if secret else exits).add(there)
            state.places[here] = replace(
                place, exits=tuple(sorted(exits)), secret_exits=tuple(sorted(hidden))
            )


def _list(state: WorldState, campaign: str, position: int, *names: str) -> None:
    world = world_of(state, campaign)
    longer: dict[str, Any] = {name: (*getattr(world, name), position) for name in names}
    state.worlds[campaign] = replace(world, **longer)


def _established(state: WorldState, event: ev.FactEstablished, stamp: Stamp) -> None:
    id = event_id(stamp.position, stamp.command)
    state.canon[stamp.position] = Fact(
        id, event.campaign, event.visibility, event.creature, event.place
    )
    lists = ("facts", "secrets") if event.visibility == "true" else ("facts",)
    _list(state, event.campaign, stamp.position, *lists)


def _told(state: WorldState, event: ev.FactTold, stamp: Stamp) -> None:
    if fact := state.canon.find(event.fact):
        visibility: ev.Visibility = "false"
        if event.stance != "disproved" and fact.visibility != "false":
            visibility = event.stance
        state.canon[event.fact] = replace(fact, visibility=visibility, stance=event.stance)
        world = world_of(state, event.campaign)
        if event.fact in world.secrets:
            secrets = tuple(at for at in world.secrets if at != event.fact)
            state.worlds[event.campaign] = replace(world, secrets=secrets)


def _described(state: WorldState, event: ev.PlaceDescribed, stamp: Stamp) -> None:
    at = event.place or stamp.position
    if was := state.places.find(at):
        state.places[at] = replace(was, described=stamp.position)
    else:
        state.places[at] = Place(event_id(at, stamp.command), event.campaign, stamp.position)
        _list(state, event.campaign, at, "places")
    for other in (*event.exits, *event.secret_exits):
        _join(state, at, other, other in event.secret_exits)


def _shown(state: WorldState, event: ev.PlaceShown, stamp: Stamp) -> None:
    if place := state.places.find(event.place):
        state.places[event.place] = replace(place, shown=stamp.position)


def _front_made(state: WorldState, event: ev.FrontMade, stamp: Stamp) -> None:
    id = event_id(stamp.position, stamp.command)
    state.fronts[stamp.position] = Front(
        id, event.campaign, event.segments, event.every, event.place, event.known
    )
    _list(state, event.campaign, stamp.position, "fronts")


def _clock_moved(state: WorldState, event: ev.ClockMoved, stamp: Stamp) -> None:
    if front := state.fronts.find(event.front):
        unwatched = front.unwatched - event.used
        state.fronts[event.front] = replace(front, filled=event.filled, unwatched=unwatched)


EVOLVE: Evolve = {
    ev.FactEstablished: _established,
    ev.FactTold: _told,
    ev.PlaceDescribed: _described,
    ev.PlaceShown: _shown,
    ev.FrontMade: _front_made,
    ev.ClockMoved: _clock_moved,
}
