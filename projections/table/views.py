"""Views of the table."""

from __future__ import annotations

from msgspec import Struct

from dreamledger.domain.table.events import Kind, Life
from dreamledger.domain.table.state import Campaign, Creature, TableState, roster


class DeathSaves(Struct, frozen=True):
    successes: int
    failures: int


class CreatureView(Struct, frozen=True, kw_only=True):
    name: str
    kind: Kind
    hp: int
    max_hp: int
    temp_hp: int
    ac: int
    life: Life
    conditions: list[str]
    death_saves: DeathSaves


class TableView(Struct, frozen=True):
    """`session` is null while the campaign is closed."""

    campaign: str
    session: str | None
    creatures: dict[str, CreatureView]


def creature_view(creature: Creature) -> CreatureView:
    sheet, vitals = creature.sheet, creature.vitals
    return CreatureView(
        name=creature.name,
        kind=sheet.kind,
        hp=vitals.hp,
        max_hp=sheet.max_hp,
        temp_hp=vitals.temp_hp,
        ac=sheet.ac,
        life=vitals.life,
        conditions=list(vitals.conditions),
        death_saves=DeathSaves(vitals.successes, vitals.failures),
    )


def table_view(state: TableState, campaign: Campaign) -> TableView:
    creatures = {each.name: creature_view(each) for each in roster(state, campaign.name)}
    return TableView(campaign.name, campaign.session, creatures)
