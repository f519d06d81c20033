"""One line for each event at the table."""

from __future__ import annotations

from dreamledger.domain.table import events
from dreamledger.projections.ledger.summaries import Summaries


def _vitals(vitals: events.Vitals) -> str:
    temporary = f" + {vitals.temp_hp} temporary" if vitals.temp_hp else ""
    return f"{vitals.hp} HP{temporary}" + ("" if vitals.life == "up" else f", {vitals.life}")


def _damaged(event: events.DamageTaken) -> str:
    declared = "" if event.taken == event.amount else f" (of {event.amount})"
    return f"{event.target} takes {event.taken}{declared} {event.type}: {_vitals(event.vitals)}"


SUMMARIES: Summaries = {
    events.TableOpened: lambda e: e.campaign,
    events.TableClosed: lambda e: e.campaign,
    events.CreatureAdded: lambda e: f"{e.name}, {e.sheet.kind}: {_vitals(e.vitals)}",
    events.DamageTaken: _damaged,
    events.HitPointsRegained: lambda e: f"{e.target} is healed for {e.amount}: {_vitals(e.vitals)}",
    events.TemporaryHitPointsOffered: lambda e: f"{e.target} gets {e.amount}: {_vitals(e.vitals)}",
}
