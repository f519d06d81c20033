"""Canon, places and clocks with their words, for the DM or for the player."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from dreamledger.domain.ledger.record import TextsAt
from dreamledger.domain.table.state import Campaign, Creature, TableState
from dreamledger.domain.table.world.state import Fact, world_of
from dreamledger.projections.table.views import View

if TYPE_CHECKING:
    from dreamledger.domain.table.narration.leaks import Secrets

ERASED = "(erased)"


class FactView(Struct, frozen=True):
    """To the player a false belief is `known`, until it is `disproved`. Erased `text` is null."""

    id: str
    text: str | None
    visibility: Literal["true", "known", "suspected", "false", "disproved"]
    aliases: list[str]
    about: str | None


class Canon(Struct, frozen=True):
    facts: list[FactView]


class PlaceView(Struct, frozen=True):
    """Of an exit to a place that they have not seen, the player knows only that it is there."""

    name: str
    description: str | None
    map: str | None
    exits: list[str]
    unexplored: int
    here: bool


class Map(Struct, frozen=True):
    """The player's layer. No operation draws the other."""

    places: list[PlaceView]


class FrontView(Struct, frozen=True):
    name: str
    filled: int
    segments: int
    known: bool
    wants: str | None = None
    doing: str | None = None
    consequence: str | None = None

    @property
    def clock(self) -> str:
        return f"{self.filled}/{self.segments}"


class Lore:
    def __init__(self, state: TableState, campaign: Campaign, texts_at: TextsAt, view: View):
        self.state, self.campaign, self.texts_at, self.view = state, campaign, texts_at, view
        self.world = world_of(state, campaign.name)

    def facts(self) -> list[tuple[int, Fact]]:
        found = self.state.canon.find_all(self.world.facts)
        facts = ((position, found[position]) for position in self.world.facts)
        return [(position, fact) for position, fact in facts if self.view == "dm" or fact.stance]

    def fact(self, position: int, fact: Fact) -> FactView:
        texts = self.texts_at(position)
        if self.view == "player":
            return FactView(fact.id, texts.get("text"), fact.stance or "known", [], None)
        about = fact.creature or (self.place_name(fact.place) if fact.place else None)
        return FactView(
            fact.id,
            texts.get("text"),
            "disproved" if fact.stance == "disproved" else fact.visibility,
            texts.get("aliases", "").splitlines(),
            about,
        )

    def canon(self) -> Canon:
        return Canon([self.fact(*each) for each in self.facts()])

    def looks(self, creature: Creature) -> str:
        """One who was added out of sight has a description that was never checked for secrets."""
        words = self.texts_at(creature.added).get("description", "")
        return "" if words and self.view == "player" and self._secrets.leaks(words) else words

    @cached_property
    def _secrets(self) -> Secrets:
        from dreamledger.domain.table.narration.leaks import Secrets

        return Secrets({fact: self.texts_at(fact) for fact in self.world.secrets})

    def place_words(self, position: int) -> dict[str, str]:
        place = self.state.places.find(position)
        at = place and (place.described if self.view == "dm" else place.shown)
        return self.texts_at(at) if at else {}

    def place_name(self, position: int) -> str:
        return self.place_words(position).get("name", "(unnamed)")

    def knows(self, position: int) -> bool:
        place = self.state.places.find(position)
        return bool(place and (self.view == "dm" or place.shown))

    def place(self, position: int) -> PlaceView:
        place, words = self.state.places.find(position), self.place_words(position)
        assert place is not None
        exits = [self.place_name(other) for other in place.exits if self.knows(other)]
        unexplored = len(place.exits) - len(exits)
        if self.view == "dm":
            exits += [f"{self.place_name(other)} (secret)" for other in place.secret_exits]
        return PlaceView(
            self.place_name(position),
            words.get("description"),
            words.get("map"),
            exits,
            unexplored,
            position == self.campaign.place,
        )

    def places(self) -> list[int]:
        return list(filter(self.knows, self.world.places))

    def fronts(self) -> list[FrontView]:
        views = []
        for position, front in sorted(self.state.fronts.find_all(self.world.fronts).items()):
            if front.known or self.view == "dm":
                words = self.texts_at(position)
                agenda = map(words.get, ("wants", "doing", "consequence") * (self.view == "dm"))
                name = words.get("name", ERASED)
                views.append(FrontView(name, front.filled, front.segments, front.known, *agenda))
        return views

    def loops(self) -> list[str]:
        """Loops that name a secret were set aside for the DM, in the next event."""
        if (position := self.campaign.loops) is None:
            return []
        words = self.texts_at(position)
        if not words and self.view == "dm":
            words = self.texts_at(position + 1)
        return words.get("loops", "").splitlines()
