"""What the player may see of one who is not of the party. All that is not listed is the DM's."""

from __future__ import annotations

from typing import Any, Literal

from dreamledger.domain.ledger.record import Event
from dreamledger.domain.table import events as ev
from dreamledger.domain.table.characters.sheets import Sheet, Vitals, is_bloodied, max_hp
from dreamledger.domain.table.state import Creature, TableState, creature_key
from dreamledger.projections.table.inspection import in_figures

Health = Literal["unhurt", "hurt", "bloodied", "down"]

_OF_AN_EVENT = frozenset(
    """campaign target who name whereabouts roll by ruling wounds taken amount halved critical
    revives spell why success natural kind round now undoes item change giver""".split()
)
_OF_VITALS = frozenset(("life", "conditions"))
_ONCE_OPENED = _OF_VITALS | {"hp", "temp_hp"}
_BY_WHOM = frozenset(("held_by", "versus"))


def is_a_stranger(creature: Creature) -> bool:
    return creature.sheet.kind != "pc" and creature.whereabouts.place is not None


def has_hidden_figures(creature: Creature) -> bool:
    return is_a_stranger(creature) and not creature.whereabouts.open


def outwardly(sheet: Sheet) -> Sheet:
    """The rest could tell what it really is."""
    return Sheet(sheet.kind, sheet.max_hp, sheet.ac, {})


def health(sheet: Sheet, vitals: Vitals) -> Health:
    if is_bloodied(sheet, vitals):
        return "bloodied" if vitals.hp else "down"
    return "hurt" if vitals.hp < max_hp(sheet, vitals) else "unhurt"


def stranger_in(state: TableState, event: Event) -> Creature | None:
    if isinstance(event, ev.Delta | ev.ItemChanged | ev.GearChanged):
        name = event.target
    elif isinstance(event, ev.CreatureAdded | ev.PowerUsed):
        name = event.who if isinstance(event, ev.PowerUsed) else event.name
    else:
        return None
    found = state.creatures.find(creature_key(event.campaign, name))
    return found if found and is_a_stranger(found) else None


def veiled_summary(state: TableState, event: Event, summary: str) -> str:
    if (who := stranger_in(state, event)) is None:
        return summary
    if isinstance(event, ev.GearChanged):
        return f"{who.name}'s gear changes"
    if isinstance(event, ev.Delta | ev.CreatureAdded) and not who.whereabouts.open:
        vitals = event.vitals
        words = health(who.sheet, vitals) if vitals.life == "up" else vitals.life
        before, figures, after = summary.rpartition(in_figures(vitals))
        return before + words * bool(figures) + after
    return summary


def _unattributed(data: Any) -> Any:
    """An effect on one of the party may be the work of a creature that is still hidden."""
    if isinstance(data, dict):
        return {name: _unattributed(it) for name, it in data.items() if name not in _BY_WHOM}
    return [_unattributed(it) for it in data] if isinstance(data, list | tuple) else data


def veiled_data(state: TableState, event: Event, data: dict[str, Any]) -> dict[str, Any]:
    if (who := stranger_in(state, event)) is None:
        return _unattributed(data) if isinstance(event, ev.Delta) else data
    shown = {name: it for name, it in data.items() if name in _OF_AN_EVENT}
    if isinstance(event, ev.Delta | ev.CreatureAdded):
        allowed = _ONCE_OPENED if who.whereabouts.open else _OF_VITALS
        shown["vitals"] = {name: it for name, it in data["vitals"].items() if name in allowed}
        shown["vitals"]["health"] = health(who.sheet, event.vitals)
    return shown
