"""The table, for people."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from dreamledger.adapters.cli.terminal import Part, Styled, Terminal, bar, bold, dim
from dreamledger.app.operations.table import CreatureChanged
from dreamledger.projections.table.views import CreatureView, TableView


def _creature_row(creature: CreatureView) -> list[Part]:
    hp, saves = creature.hp, creature.death_saves
    status: list[str] = [] if creature.life == "up" else [creature.life]
    status += creature.conditions
    if creature.life == "dying":
        status.append(f"death saves {saves.successes} made, {saves.failures} failed")
    return [
        bold(creature.name),
        bar(hp, creature.max_hp, "green" if 2 * hp > creature.max_hp else "red"),
        f"{hp}/{creature.max_hp} HP" + (f" +{creature.temp_hp}" if creature.temp_hp else ""),
        f"AC {creature.ac}",
        dim(creature.kind),
        Styled(", ".join(status), "red"),
    ]


def table(out: Terminal, view: TableView) -> None:
    out.say(bold(view.campaign), dim(f"  {view.session or 'closed'}"))
    out.table(map(_creature_row, view.creatures.values()), indent="  ")
    if not view.creatures:
        out.say(dim("  Nobody is here yet."))


def _changed(out: Terminal, change: CreatureChanged) -> None:
    row = _creature_row(change.creature)
    out.table([[*row[:3], dim(f"was {change.hp_before}"), row[-1]]])


RENDERERS: dict[str, Callable[[Terminal, Any], None]] = {
    "table.open": lambda out, it: out.say(f"Opened {it.campaign}, as session {it.session}"),
    "table.close": lambda out, it: out.say(f"Closed {it.campaign}, ending session {it.session}"),
    "table.add": lambda out, creature: out.table([_creature_row(creature)]),
    "table.damage": _changed,
    "table.heal": _changed,
    "table.temp_hp": _changed,
    "table.state": table,
}
