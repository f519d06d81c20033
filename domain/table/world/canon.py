"""What is true, and what the player holds to be."""

from __future__ import annotations

from typing import Annotated

from msgspec.structs import replace

from dreamledger.domain.ledger.arguments import Handle, Label, about
from dreamledger.domain.ledger.errors import Refused, quoted
from dreamledger.domain.ledger.record import position_in
from dreamledger.domain.table import events as ev
from dreamledger.domain.table import notation
from dreamledger.domain.table.characters.creatures import relocate, sighted
from dreamledger.domain.table.commands import AtTable, Lines, Prose
from dreamledger.domain.table.play import Play
from dreamledger.domain.table.world.places import find_place

Aliases = Annotated[Lines | None, about("Words that would give it away, in any inflection.")]


class Establish(AtTable, frozen=True):
    text: Annotated[Prose, about("The fact.")]
    visibility: Annotated[
        ev.Visibility,
        about(
            "true: a secret. known, suspected: the player's. false: the player wrongly holds it."
        ),
    ]
    aliases: Aliases = None
    about: Annotated[
        Label | None, about("The creature or place it concerns. Scenes hold it only there.")
    ] = None


class Reveal(AtTable, frozen=True):
    id: Annotated[Handle, about("The fact.")]
    stance: Annotated[
        ev.Stance | None,
        about("What the player now holds. By default known, or disproved for a false belief."),
    ] = None


def establish(play: Play, command: Establish) -> None:
    creature = place = None
    if command.about:
        creature = notation.among(command.about, play.campaign.seated)
        place = None if creature else find_place(play, command.about)
        if creature is None and place is None:
            raise Refused("not_found", f"No creature or place is called {quoted(command.about)}.")
    event = ev.FactEstablished(play.name, command.visibility, creature, place)
    add_fact(play, event, command.text, one_to_a_line(command.aliases))


def one_to_a_line(aliases: list[str] | None) -> str:
    return "\n".join(filter(None, (" ".join(alias.split()) for alias in aliases or ())))


def add_fact(
    play: Play, event: ev.FactEstablished, text: str, aliases: str, causes: tuple[int, ...] = ()
) -> None:
    """A false belief and a known fact look the same to the player, in every read."""
    texts = {"text": text} | ({"aliases": aliases} if aliases else {})
    position = play.record(event, texts, causes, hidden=True)
    if event.visibility != "true":
        _tell(play, position, "suspected" if event.visibility == "suspected" else "known")


def _tell(play: Play, fact: int, stance: ev.Stance) -> int:
    text = play.texts_at(fact).get("text")
    event = ev.FactTold(play.name, fact, stance)
    return play.record(event, {"text": text} if text else None, (fact,), vetted=True)


def reveal(play: Play, command: Reveal) -> None:
    position = position_in(command.id) or 0
    fact = play.state.canon.find(position)
    if fact is None or (fact.id, fact.campaign) != (command.id, play.name):
        raise Refused("not_found", f"No fact has the id {quoted(command.id)}. See canon.list.")
    stance = command.stance or ("disproved" if fact.visibility == "false" else "known")
    if fact.stance in (stance, "disproved") or fact.visibility == "known":
        raise Refused("already_told", f"The player holds that as {fact.stance} already.")
    if (fact.visibility, stance) in (("true", "disproved"), ("false", "known")):
        raise Refused("contradiction", f"That fact is {fact.visibility}, so it cannot be {stance}.")
    told = _tell(play, position, stance)
    # A play holds to the secrets that it began with, and there is now one fewer.
    after = Play(play.state, play.campaign, play.call, play.sources)
    for each in play.roster():
        if each.whereabouts.secret == position and stance == "known":
            where = replace(each.whereabouts, hidden=False, secret=None)
            relocate(play, each, sighted(after, each, where), (told,))
