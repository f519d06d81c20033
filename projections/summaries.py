"""One line for each event, from its exact fields alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from dreamledger.domain.ledger import events as ledger
from dreamledger.domain.ledger.record import Event
from dreamledger.domain.memory import events as memory
from dreamledger.domain.progress import events as progress
from dreamledger.domain.progress.achievements import name_of
from dreamledger.domain.table import events as table


def summary(event: Event) -> str:
    return SUMMARIES[type(event)](event)


def _listed(positions: Iterable[int]) -> str:
    marks = [f"#{position}" for position in positions]
    return ", ".join(marks[:5]) + (f" and {len(marks) - 5} more" if len(marks) > 5 else "")


def _vitals(vitals: table.Vitals) -> str:
    temporary = f" + {vitals.temp_hp} temporary" if vitals.temp_hp else ""
    return f"{vitals.hp} HP{temporary}" + ("" if vitals.life == "up" else f", {vitals.life}")


def _damaged(event: table.DamageTaken) -> str:
    declared = "" if event.taken == event.amount else f" (of {event.amount})"
    return f"{event.target} takes {event.taken}{declared} {event.type}: {_vitals(event.vitals)}"


def _completed(event: progress.QuestCompleted) -> str:
    verb = "rescued" if event.rescued else "kept"
    return f"#{event.quest} {verb}, streak {event.streak}"


SUMMARIES: dict[type[Event], Callable[[Any], str]] = {
    ledger.LedgerCreated: lambda e: f"ledger {e.ledger}",
    ledger.LedgerForked: lambda e: f"from ledger {e.parent} at #{e.length}",
    ledger.TextErased: lambda e: f"text of {_listed(e.positions)}",
    ledger.KeyUsed: lambda e: "nothing to change",
    memory.ProjectNamed: lambda e: "",
    memory.MemoryObserved: lambda e: "" if e.layer == "episodic" else e.layer,
    memory.MemoriesRecalled: lambda e: f"gave {_listed(e.memories)}",
    memory.MemoryErased: lambda e: f"#{e.memory}",
    table.TableOpened: lambda e: e.campaign,
    table.TableClosed: lambda e: e.campaign,
    table.CreatureAdded: lambda e: f"{e.name}, {e.sheet.kind}: {_vitals(e.vitals)}",
    table.DamageTaken: _damaged,
    table.HitPointsRegained: lambda e: f"{e.target} is healed for {e.amount}: {_vitals(e.vitals)}",
    table.TemporaryHitPointsOffered: lambda e: f"{e.target} gets {e.amount}: {_vitals(e.vitals)}",
    progress.QuestOpened: lambda e: f"due {e.due:%Y-%m-%d %H:%M} UTC" if e.due else "",
    progress.QuestCompleted: _completed,
    progress.CapabilityUsed: lambda e: e.event,
    progress.XpGained: lambda e: f"+{e.amount} XP: {e.total}, level {e.level}",
    progress.AchievementUnlocked: lambda e: name_of(e.achievement),
}
