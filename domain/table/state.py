"""Campaigns and their creatures as they stand."""

from __future__ import annotations

from itertools import takewhile

from msgspec import Struct

from dreamledger.domain.ledger.record import Stamp
from dreamledger.domain.ledger.shelf import Holds, Shelf
from dreamledger.domain.ledger.state import Evolve
from dreamledger.domain.table.events import (
    CreatureAdded,
    DamageTaken,
    HitPointsRegained,
    Sheet,
    TableClosed,
    TableOpened,
    TemporaryHitPointsOffered,
    Vitals,
    VitalsChanged,
)


class Campaign(Struct, frozen=True, gc=False):
    name: str
    session: str | None
    """The open session, if there is one."""


class Creature(Struct, frozen=True, gc=False):
    campaign: str
    name: str
    added: int
    sheet: Sheet
    vitals: Vitals


class TableState:
    campaigns: Shelf[str, Campaign]
    creatures: Shelf[str, Creature]


SHELVES = {
    "campaigns": Holds("campaign", Campaign),
    "creatures": Holds("creature", Creature),
}
VERSION = 1


def creature_key(campaign: str, name: str) -> str:
    """A campaign's name has no slash, so its creatures lie together on the shelf."""
    return f"{campaign}/{name}"


def roster(state: TableState, campaign: str) -> list[Creature]:
    """A campaign's creatures, in the order they joined."""
    onwards = (creature for _, creature in state.creatures.scan(creature_key(campaign, "")))
    members = takewhile(lambda creature: creature.campaign == campaign, onwards)
    return sorted(members, key=lambda creature: creature.added)


def _opened(state: TableState, event: TableOpened, stamp: Stamp) -> None:
    state.campaigns[event.campaign] = Campaign(event.campaign, stamp.session)


def _closed(state: TableState, event: TableClosed, stamp: Stamp) -> None:
    state.campaigns[event.campaign] = Campaign(event.campaign, None)


def _added(state: TableState, event: CreatureAdded, stamp: Stamp) -> None:
    state.creatures[creature_key(event.campaign, event.name)] = Creature(
        event.campaign, event.name, stamp.position, event.sheet, event.vitals
    )


def _vitals_changed(state: TableState, event: VitalsChanged, stamp: Stamp) -> None:
    key = creature_key(event.campaign, event.target)
    if was := state.creatures.find(key):
        state.creatures[key] = Creature(was.campaign, was.name, was.added, was.sheet, event.vitals)


EVOLVE: Evolve = {
    TableOpened: _opened,
    TableClosed: _closed,
    CreatureAdded: _added,
    DamageTaken: _vitals_changed,
    HitPointsRegained: _vitals_changed,
    TemporaryHitPointsOffered: _vitals_changed,
}
