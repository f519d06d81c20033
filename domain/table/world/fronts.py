"""Fronts: agendas with clocks, which fill while the party is elsewhere."""

from __future__ import annotations

from typing import Annotated

from msgspec import Meta

from dreamledger.domain.ledger.arguments import Handle, Label, about
from dreamledger.domain.ledger.errors import InvalidInput, Refused, did_you_mean, quoted
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.commands import AtTable, Prose
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.world.canon import Aliases, add_fact, one_to_a_line
from dreamledger.domain.table.world.places import place_named
from dreamledger.domain.table.world.state import Front, world_of


class MakeFront(AtTable, frozen=True):
    name: Annotated[Label, about("Who or what is at work.")]
    wants: Annotated[Prose, about("What it is after.")]
    doing: Annotated[Prose, about("How it goes about that.")]
    consequence: Annotated[Prose, about("What becomes canon when its clock is full.")]
    segments: Annotated[int, Meta(ge=1, le=100), about("The size of its clock.")] = 6
    every: Annotated[Handle, about("The game time that fills one segment.")] = "1 day"
    place: Annotated[Label | None, about("It stands still while the party is here.")] = None
    known: Annotated[bool, about("The player sees its name and clock, and its end.")] = False
    aliases: Aliases = None


class Tick(AtTable, frozen=True):
    front: Annotated[Label, about("Its name.")]
    reason: Annotated[Prose, about("What moved it.")]
    by: Annotated[int, Meta(ge=-100, le=100), about("Segments; negative to set it back.")] = 1


def _fronts(play: Play) -> dict[int, Front]:
    positions = world_of(play.state, play.name).fronts
    found = play.state.fronts.find_all(positions)
    return {at: found[at] for at in positions}


def _names(play: Play) -> dict[str, int]:
    return {play.texts_at(at).get("name", it.id): at for at, it in _fronts(play).items()}


def make_front(play: Play, command: MakeFront) -> None:
    if notation.among(command.name, _names(play)):
        raise Refused("name_taken", f"There is a front called {quoted(command.name)} already.")
    if command.known:
        play.sealable(command.name, "front")
    place = place_named(play, command.place) if command.place else None
    every = notation.seconds(command.every)
    texts = {name: getattr(command, name) for name in ("name", "wants", "doing", "consequence")}
    texts |= {"aliases": one_to_a_line(command.aliases)} if command.aliases else {}
    event = ev.FrontMade(play.name, command.segments, every, place, command.known)
    play.record(event, texts, hidden=True)


def tick(play: Play, command: Tick) -> None:
    names = _names(play)
    name = notation.among(command.front, names)
    if name is None:
        hint = did_you_mean(command.front, names)
        raise Refused("not_found", f"There is no front {quoted(command.front)}.{hint}")
    front = _fronts(play)[names[name]]
    if front.filled == front.segments:
        raise Refused("already_full", "That clock is full, and what followed is canon.")
    if not command.by:
        raise InvalidInput("invalid_argument", "by must not be 0.")
    _move(play, names[name], front, command.by, 0, command.reason)


def advance(play: Play) -> None:
    for position, front in _fronts(play).items():
        if by := min(front.unwatched // front.every, front.segments - front.filled):
            _move(play, position, front, by, by * front.every, None)


def _move(play: Play, position: int, front: Front, by: int, used: int, reason: str | None) -> None:
    words = play.texts_at(position)
    filled = min(max(front.filled + by, 0), front.segments)
    texts = {name: it for name, it in (("name", words.get("name")), ("reason", reason)) if it}
    event = ev.ClockMoved(play.name, position, by, filled, used)
    play.record(event, texts, (position,), hidden=not front.known)
    if filled == front.segments and (consequence := words.get("consequence")):
        told = front.known and not play.secret_in(consequence)
        fact = ev.FactEstablished(play.name, "known" if told else "true")
        add_fact(play, fact, consequence, words.get("aliases", ""), (position,))
